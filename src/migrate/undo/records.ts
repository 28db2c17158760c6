// What a commit asked of state: the blocks and scripts that it has, and its parent has not.
import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis.js';
import { statementsOf } from '../../analysis/history.js';
import { blocksIn } from '../../model/body.js';
import { isConfiguration, isImportsFile, isStateScript } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import { type Declaration, type Module, readSource } from '../../model/module.js';
import { parentOf } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { formatAddress, literalKey, type Segment } from '../../values/address.js';
import { lookupsIn } from '../imports/lookups.js';
import type { Ends } from '../move-clashes.js';
import { importedResource, type Verdict, withoutLastKey } from '../one-time-files.js';
import { DONE_UPGRADES } from '../publishing/done-upgrades.js';
import { readScript } from '../scripts/stored-script.js';

export interface Revisions {
  readonly before: Analysis;
  readonly after: Analysis;
  /** The files that differ between the two. */
  readonly changed: readonly string[];
}

type Address = readonly Segment[];

/** The new blocks of one folder, or the new scripts of one deployment. */
export interface StateRecord {
  readonly dir: string;
  readonly script?: { readonly name: string; readonly path: string };
  readonly moves: Ends[];
  /** Resources, without their last key. */
  readonly imports: Address[];
  readonly forgets: Address[];
}

export interface Records {
  readonly records: StateRecord[];
  /** The files of the commit that cannot be read. */
  readonly unreadable: Verdict[];
  /** What the revert has left of the commit's own blocks and scripts. */
  readonly leftBlocks: Declaration<Block>[];
  readonly leftScripts: Source[];
}

export function changedModules({ after, changed }: Revisions): Module[] {
  const dirs = changed.filter((path) => isConfiguration(posix.basename(path))).map(parentOf);
  return [...new Set(dirs)].flatMap((dir) => after.project.moduleAt(dir) ?? []);
}

export function recordsOf(revisions: Revisions, now: Analysis): Records {
  const found: Records = { records: [], unreadable: [], leftBlocks: [], leftScripts: [] };
  const byFolder = new Map<string, StateRecord>();
  for (const module of changedModules(revisions)) {
    const { dir } = module;
    const earlier = revisions.before.project.moduleAt(dir);
    for (const { path, message } of module.unreadable.filter((file) => revisions.changed.includes(file.path)))
      found.unreadable.push({ address: '', path, refusal: unreadableInCommit(message) });
    const known = oneTimeBlocksOf(earlier);
    const added = [...oneTimeBlocksOf(module)].filter(([identity]) => !known.has(identity));
    const left = oneTimeBlocksOf(now.project.moduleAt(dir));
    for (const [identity] of added) {
      const blocks = left.get(identity)?.filter(({ kind }) => kind !== 'removed') ?? [];
      for (const { declaration } of blocks) found.leftBlocks.push(declaration);
    }
    for (const { dir: holder, calls } of placesOf(module, revisions.after, now)) {
      for (const [, [{ kind, from, to }]] of added) {
        if (kind === 'output' || kind === 'lookup') continue;
        const record = cached(byFolder, holder, () => ({ dir: holder, moves: [], imports: [], forgets: [] }));
        if (to) record.moves.push({ from: [...calls, ...from], to: [...calls, ...to] });
        else record[kind === 'import' ? 'imports' : 'forgets'].push([...calls, ...from]);
      }
    }
  }
  found.records.push(...byFolder.values());
  addScripts(found, revisions, now);
  found.leftBlocks.push(...upgradesListedAsDone(revisions, now));
  return found;
}

/** An upgrade that stayed on a root's list would pass for done when the module's version is raised again. */
function upgradesListedAsDone({ before, after, changed }: Revisions, now: Analysis): Declaration<Block>[] {
  const entriesIn = ({ snapshot }: Analysis, path: string): Map<string, Declaration<Block>> => {
    const source = readSource(snapshot, path, false);
    if (!(source instanceof Source)) return new Map();
    const file = { path, source, role: 'primary' } as const;
    const identityOf = ({ labels, items }: Block): string =>
      JSON.stringify([
        labels[0]?.value,
        items.map((item) => item.kind === 'attribute' && [item.name, literalKey(item.value)]),
      ]);
    return new Map(blocksIn(source.file, 'done').map((syntax) => [identityOf(syntax), { address: '', syntax, file }]));
  };
  return changed
    .filter((path) => posix.basename(path) === DONE_UPGRADES.name)
    .flatMap((path) => {
      const [earlier, committed] = [entriesIn(before, path), entriesIn(after, path)];
      return [...entriesIn(now, path)].flatMap(([identity, entry]) =>
        committed.has(identity) && !earlier.has(identity) ? entry : [],
      );
    });
}

function unreadableInCommit(message: string): Refusal {
  return {
    code: 'unreadable-file',
    reason: `As the commit has it, this file cannot be read, and it may hold moves or imports. ${message}`,
    hint: 'Name a commit in which the whole migration is sound, such as its merge.',
  };
}

interface OneTimeBlock {
  readonly kind: 'moved' | 'removed' | 'import' | 'output' | 'lookup';
  readonly from: Address;
  readonly to?: Address | undefined;
  readonly declaration: Declaration<Block>;
}

/** By what they say, wherever in the folder they stand. */
function oneTimeBlocksOf(module: Module | undefined): Map<string, [OneTimeBlock, ...OneTimeBlock[]]> {
  const blocks: OneTimeBlock[] = module
    ? [
        ...statementsOf(module).map((each) => ({ ...each, kind: each.to ? 'moved' : 'removed' }) as const),
        ...module.blocks('import').flatMap((declaration) => {
          const from = importedResource(declaration);
          return from ? { kind: 'import' as const, from, declaration } : [];
        }),
        ...module
          .blocks('output')
          .filter(({ file }) => isImportsFile(file.path))
          .map((declaration) => ({ kind: 'output' as const, from: [{ name: declaration.address }], declaration })),
        ...lookupsIn(module).map(({ block, addresses }) => ({
          kind: 'lookup' as const,
          from: addresses.map((name) => ({ name })),
          declaration: block,
        })),
      ]
    : [];
  const byIdentity = new Map<string, [OneTimeBlock, ...OneTimeBlock[]]>();
  for (const block of blocks) {
    const identity = [block.kind, formatAddress(block.from), formatAddress(block.to ?? [])].join('\0');
    if (!byIdentity.get(identity)?.push(block)) byIdentity.set(identity, [block]);
  }
  return byIdentity;
}

/** Where a module's blocks can be reversed: in its folder or, if the revert took the module away, in its callers. */
function placesOf(
  module: Module,
  after: Analysis,
  now: Analysis,
  trail: readonly Module[] = [],
): { dir: string; calls: Segment[] }[] {
  const callers = after.project.callersOf(module);
  const canLift = callers.every(
    ({ caller, address }) => address && !caller.repetition(address) && !trail.includes(caller),
  );
  if (now.project.moduleAt(module.dir) || callers.length === 0 || !canLift) return [{ dir: module.dir, calls: [] }];
  return callers.flatMap(({ caller, address = '' }) =>
    placesOf(caller, after, now, [...trail, module]).map(({ dir, calls }) => ({
      dir,
      calls: [...calls, { name: address }],
    })),
  );
}

function addScripts(found: Records, { before, after, changed }: Revisions, now: Analysis): void {
  const textIn = ({ snapshot }: Analysis, path: string): string | undefined => {
    const source = snapshot.original(path);
    return source instanceof Source ? source.text.replaceAll('\r\n', '\n') : undefined;
  };
  const numberOf = (path: string): number => Number(/\.(\d+)\.sh$/.exec(path)?.[1] ?? 1);
  const byDeployment = new Map<string, StateRecord>();
  for (const path of changed.filter(isStateScript).sort((a, b) => numberOf(a) - numberOf(b))) {
    const text = textIn(after, path);
    if (text === undefined || text === textIn(before, path)) continue;
    const script = readScript(text);
    if (isRefusal(script)) {
      found.unreadable.push({ address: '', path, refusal: script });
      continue;
    }
    const [dir, { name }] = [parentOf(path), script];
    const record = cached(byDeployment, `${dir}\0${name}`, () => ({
      dir,
      script: { name, path },
      moves: [],
      imports: [],
      forgets: [],
    }));
    for (const move of script.moves) record.moves.push(move);
    for (const target of script.imports) record.imports.push(withoutLastKey(target));
    for (const target of script.forgets) record.forgets.push(target);
    if (textIn(now, path) === text) found.leftScripts.push(now.snapshot.original(path) as Source);
  }
  found.records.push(...byDeployment.values());
}
