// Whether the code is back where a commit's moves and imports started from.
import type { Analysis } from '../../analysis/analysis.js';
import { type Declaration, type Module, placeOf } from '../../model/module.js';
import type { Refusal } from '../../tree/refusal.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { type Ends, isWhole } from '../move-clashes.js';
import { blockAddress } from '../one-time-files.js';
import { type Lookup, lookUp, type UnreadSource } from './presence.js';
import type { Revisions } from './records.js';
import type { WayBack } from './way-back.js';

export function notReverted(reason: string, declaration: Declaration | undefined): Refusal {
  return {
    code: 'not-reverted',
    reason: `${reason}, so the commit is not reverted.`,
    hint: 'Run `git revert --no-commit COMMIT` first, with `-m 1` for a merge. If that takes a remote module back, run `terraform init -upgrade` too.',
    place: declaration && placeOf(declaration),
  };
}

/** Why a reverse move does not fit the code as it is now. */
export function whyMoveIsUnfit(revisions: Revisions, now: Analysis, way: WayBack, move: Ends): Refusal | undefined {
  const find = (address: readonly Segment[]): Lookup =>
    lookUp(now, way.dir, address, address.length - (isWhole(move) ? 1 : 0));
  const destination = way.follow(move.to);
  const [source, target] = [find(move.from), find(destination)];
  const name = blockAddress(move.from);
  if (source.presence === 'declared' || (source.presence === 'possible' && target.presence === 'absent'))
    return notReverted(`The code still has ${name} as the commit made it`, source.declaration);
  if (source.presence === 'possible') return stillAsCommitted(revisions, now, source);
  const isForgotten = way.forgets.some((each) => blockAddress(each) === blockAddress(destination));
  if (target.presence !== 'absent' || isForgotten) return undefined;
  return {
    code: 'not-declared',
    reason: `The code has ${name} neither as the commit made it nor as it was before, so its objects have no address to go back to.`,
    hint: `If a later migration changed it, revert and undo that one first. If its folder has moved, write the moves by hand, starting with one to ${formatAddress(move.to)}.`,
    place: target.declaration && placeOf(target.declaration),
  };
}

/** Why an imported resource cannot be forgotten. */
export function whyForgetIsUnfit(
  revisions: Revisions,
  now: Analysis,
  dir: string,
  resource: readonly Segment[],
): Refusal | undefined {
  const found = lookUp(now, dir, resource, 0);
  if (found.presence === 'declared')
    return notReverted(`The code still has ${blockAddress(resource)}, which the commit imported`, found.declaration);
  if (found.presence === 'possible') return stillAsCommitted(revisions, now, found);
  if (found.modules.length === resource.length) return undefined;
  return {
    code: 'not-declared',
    reason: `The module that had ${blockAddress(resource)} is no longer there.`,
    hint: 'If it has moved, add a `removed` block with `destroy = false` for that resource where it is now.',
  };
}

/** Where the addresses do not tell, the code around them has to. */
function stillAsCommitted(
  { before, after }: Revisions,
  now: Analysis,
  { unread, modules, declaration }: Lookup,
): Refusal | undefined {
  if (unread) {
    const [was, became, is] = [before, after, now].map((analysis) => sourceIn(analysis, unread));
    const isBack = was === became ? is !== became : is === was;
    const what = unread.call ?? 'this unit';
    return isBack
      ? undefined
      : notReverted(`The source and version of ${what} are not those from before the migration`, declaration);
  }
  for (const module of modules) {
    const [earlier, committed] = [before, after].map(({ project }) => project.moduleAt(module.dir));
    for (const address of addressesIn(module)) {
      const [was, became, is] = [earlier, committed, module].map((each) => codeOf(each?.declarations(address)[0]));
      if (was !== undefined && was !== became && is === became)
        return notReverted(`The code still has ${address} as the commit made it`, module.declarations(address)[0]);
    }
  }
  return undefined;
}

export function sourceIn({ project, remote }: Analysis, { dir, call }: UnreadSource): string | undefined {
  if (call === undefined)
    return remote.units
      .find((each) => each.dir === dir)
      ?.units.map(({ remoteSource }) => remoteSource)
      .join(' ');
  const caller = project.moduleAt(dir);
  const version = caller?.argument(call, 'version');
  return caller && `${project.sourceOf(caller, call)} ${version && codeOf(version, version.syntax.value)}`;
}

/** What may give a block its keys. */
function addressesIn(module: Module): string[] {
  const locals = module.blocks('locals').flatMap(({ syntax }) => syntax.items);
  return [
    ...['resource', 'module'].flatMap((type) => module.blocks(type)).map(({ address }) => address),
    ...locals.flatMap((item) => (item.kind === 'attribute' ? `local.${item.name}` : [])),
  ];
}

/** A checkout may have other line endings than the commit. */
function codeOf(
  declaration: Declaration | undefined,
  span: { start: number; end: number } | undefined = declaration?.syntax,
): string | undefined {
  return declaration?.file.source.text.slice(span?.start, span?.end).replaceAll('\r\n', '\n');
}
