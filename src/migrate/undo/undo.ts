import { Analysis, CallGraphError } from '../../analysis/analysis.js';
import { followMoves } from '../../analysis/moved-blocks.js';
import type { FileWrite } from '../../model/file-write.js';
import type { Module } from '../../model/module.js';
import { parentOf, pathIn } from '../../model/paths.js';
import { UsageError } from '../../model/usage-error.js';
import { Source } from '../../syntax/source.js';
import { offLimitsRefusal } from '../../tree/guards.js';
import type { Refusal } from '../../tree/refusal.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { afterMoves, reversed } from '../address-moves.js';
import { deploymentsOfHolder, overlaidRoot, rootsOfHolder, unreadableAround } from '../holders.js';
import type { Ends } from '../move-clashes.js';
import { deploymentsNamed, workspaceNamed } from '../named-deployments.js';
import { blockAddress, importedResource, type OneTimeResult, type Verdict, withoutBlocks } from '../one-time-files.js';
import { stateScripts } from '../scripts/state-scripts.js';
import { blocksOf } from './blocks.js';
import { asScripts, scriptRequests } from './commands.js';
import { Positions } from './positions.js';
import { lookUp } from './presence.js';
import { type Revisions, recordsOf, type StateRecord } from './records.js';
import { whyForgetIsUnfit, whyMoveIsUnfit } from './reverted.js';
import { unrecordedChanges } from './unrecorded.js';
import { movedBlock, type Refuse, undoFileName, undoFileWith, type WayBack } from './way-back.js';

/** Writes what takes state back from a commit that has been reverted. `program` is --terraform. */
export function undoCommit(start: Analysis, revisions: Revisions, program: string | undefined): OneTimeResult {
  if (start.options.undeployed) return { command: 'undo', verdicts: [], files: [], holders: [] };
  try {
    return wayBackFrom(start, revisions, program);
  } catch (error) {
    if (error instanceof CallGraphError)
      throw new UsageError(`The instances of a module cannot be listed: ${error.message}.`);
    throw error;
  }
}

function wayBackFrom(start: Analysis, revisions: Revisions, program: string | undefined): OneTimeResult {
  const { records, unreadable, leftBlocks, leftScripts } = recordsOf(revisions, start);
  // A revert by hand may leave the commit's own blocks, which Terraform rejects in the old code.
  const isEditable = (source: Source): boolean =>
    !source.isJson && !source.isLossy && !start.project.offLimits(parentOf(source.path));
  const cleared = withoutBlocks(leftBlocks.filter(({ file }) => isEditable(file.source)));
  const now = analysisWith(start, cleared);

  const refused = new Map<string, Verdict>();
  const refuse: Refuse = (dir, block, refusal) => {
    const [address, path] = [blockAddress(block), pathIn(dir, undoFileName(now, dir))];
    // What lies outside the folder is another run's, unless its code is reverted too.
    if (refusal.code === 'not-reverted' && now.project.offLimits(dir)) return;
    if (!refused.has(`${path} ${address}`) || refusal.code === 'not-reverted')
      refused.set(`${path} ${address}`, { address, path, refusal });
  };

  const fitting = fittingWays(records, revisions, now, refuse);
  const ways = now.options.stateCommands ? asScripts(now, fitting) : fitting;
  new Positions(revisions.before, now, refuse).update(ways);
  const writable = ways.filter(({ dir, moves, forgets, follow }) => {
    const obstacle = offLimitsRefusal(now, dir);
    if (obstacle) for (const block of [...moves.map(({ to }) => follow(to)), ...forgets]) refuse(dir, block, obstacle);
    return !obstacle;
  });
  const blocks = blocksOf(
    now,
    writable.filter(({ script }) => !script),
    refuse,
  );
  const unrecorded = unrecordedChanges(revisions, now, records);

  const refusals = [...unreadable, ...refused.values(), ...unrecorded.verdicts];
  const deployments = [
    ...new Set(
      writable
        .filter(({ moves, forgets }) => moves.length + forgets.length > 0)
        .flatMap(({ dir, script }) => script?.deployment ?? deploymentsOfHolder(now, dir)),
    ),
  ];
  if (refusals.some(({ refusal }) => refusal?.code === 'not-reverted'))
    return { command: 'undo', verdicts: refusals, files: [], holders: [] };

  const unrun = leftScripts.filter(isEditable);
  const scripts = stateScripts(now, scriptRequests(now, writable), program, new Set(unrun.map(({ path }) => path)));
  const written = new Set([...blocks.files, ...scripts.files].map(({ path }) => path));
  const deleted = unrun.map(({ path, text }) => ({ path, before: text, after: undefined, executable: true }));
  return {
    command: 'undo',
    verdicts: [...blocks.verdicts, ...scripts.files.map(({ path }) => ({ address: '', path })), ...refusals],
    files: [...blocks.files, ...[...cleared, ...deleted].filter(({ path }) => !written.has(path))],
    scripts: { files: scripts.files, cautions: [...scripts.cautions, ...unrecorded.cautions] },
    holders: records.map(({ dir }) => dir),
    deployments,
    destinations: blocks.destinations,
    forgotten: { resources: blocks.forgotten, code: revisions.after },
  };
}

function analysisWith(analysis: Analysis, files: readonly FileWrite[]): Analysis {
  if (files.length === 0) return analysis;
  const sources = files.map(({ path, after = '' }) => new Source(path, after));
  return new Analysis(analysis.snapshot.with(sources), analysis.options, analysis);
}

/** The reverse of each record, less what does not fit the code. */
function fittingWays(records: readonly StateRecord[], revisions: Revisions, now: Analysis, refuse: Refuse): WayBack[] {
  // The moves of several folders may form one chain, so they are followed in a draft that has them all.
  const withBlocks = records.filter(({ script }) => !script);
  const draft = analysisWith(
    now,
    withBlocks.map(({ dir, moves }) => undoFileWith(now, dir, reversed(moves).map(movedBlock))),
  );

  return records.flatMap((record) => {
    const { dir } = record;
    const moves = reversed(record.moves);
    const root = overlaidRoot(draft, dir) ?? { dir, module: draft.project.moduleAt(dir) as Module };
    const follow: WayBack['follow'] = (address) =>
      record.script ? afterMoves(address, moves) : followMoves(draft.project, root, address);
    // An import of a resource that the old code has too stays as it is.
    const forgets = record.imports
      .map(follow)
      .filter((resource) => lookUp(revisions.before, dir, resource, 0).presence !== 'declared');
    const candidates = record.script && deploymentsNamed(record.script.name, dir, deploymentsOfHolder(now, dir));
    const deployment = candidates?.length === 1 ? candidates[0] : undefined;
    const script = record.script && deployment && { deployment, workspace: workspaceNamed(record.script.name) };
    const way: WayBack = { dir, script, moves, forgets, follow };

    const unreadable = unreadableAround(now, dir);
    const unserved = record.script && !deployment ? unknownDeployment(record.script.name) : undefined;
    const unfit = new Set<string>();
    const check = (block: readonly Segment[], refusal: Refusal | undefined): void => {
      if (!refusal) return;
      refuse(dir, block, refusal);
      unfit.add(blockAddress(block));
    };
    for (const move of moves)
      check(follow(move.to), unreadable ?? whyMoveIsUnfit(revisions, now, way, move) ?? acrossTypes(move) ?? unserved);
    for (const resource of forgets)
      check(resource, unreadable ?? whyForgetIsUnfit(revisions, now, dir, resource) ?? unserved);
    for (const resource of record.forgets) check(resource, whyStillForgotten(now, dir, resource));
    way.moves = moves.filter(({ to }) => !unfit.has(blockAddress(follow(to))));
    way.forgets = forgets.filter((resource) => !unfit.has(blockAddress(resource)));
    return unserved ? [] : way;
  });
}

function unknownDeployment(name: string): Refusal {
  return {
    code: 'no-value',
    reason: `The commit has a script for a deployment that this run does not know: ${name}.`,
    hint: 'Pass the --env and --root flags that the migration was made with.',
  };
}

function acrossTypes({ from, to }: Ends): Refusal | undefined {
  const [became, was] = [from, to].map((address) => address.at(-1)?.name.replace(/\.[^.]*$/, ''));
  if (was === became) return undefined;
  return {
    code: 'not-reversible',
    reason: `The commit moved it from the type ${was} to ${became}, and a provider that converts one way need not convert back.`,
    hint: `Forget ${blockAddress(from)} with a \`removed\` block, and import its objects as ${blockAddress(to)}.`,
  };
}

/** Only an import brings back what a commit took out of state. */
function whyStillForgotten(now: Analysis, dir: string, resource: readonly Segment[]): Refusal | undefined {
  const imports = [dir, ...rootsOfHolder(now, dir).map((root) => root.dir)].flatMap(
    (each) => now.project.moduleAt(each)?.blocks('import') ?? [],
  );
  const isImported = imports.some((block) =>
    `.${blockAddress(importedResource(block) ?? [])}`.endsWith(`.${blockAddress(resource)}`),
  );
  if (isImported || lookUp(now, dir, resource, 0).presence === 'absent') return undefined;
  return {
    code: 'not-reversible',
    reason: `The commit took ${formatAddress(resource)} out of state, and does not hold the ids of its objects, so the plan would create them again.`,
    hint: 'Add an `import` block for it. If that commit was an undo, run the migration again in place of reverting it.',
  };
}
