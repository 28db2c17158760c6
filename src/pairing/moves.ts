import type { Analysis } from '../analysis/analysis.js';
import { followMoves } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import { checkVersions } from '../migrate/evidence.js';
import { type Ends, isWhole } from '../migrate/move-clashes.js';
import { MOVED } from '../migrate/moves.js';
import { lineOf, type OneTimeResult, type Verdict } from '../migrate/one-time-files.js';
import { SideFiles } from '../migrate/side-files.js';
import { lookUp } from '../migrate/undo/presence.js';
import { movedBlock } from '../migrate/undo/way-back.js';
import { addTo } from '../model/groups.js';
import { parentOf } from '../model/paths.js';
import { UsageError } from '../model/usage-error.js';
import { Source } from '../syntax/source.js';
import { offLimitsRefusal } from '../tree/guards.js';
import { isRefusal, type Refusal } from '../tree/refusal.js';
import { formatAddress } from '../values/address.js';
import { RECIPE } from '../verify/json.js';
import { describeOmissions } from '../verify/omissions.js';
import { type Plan, PlanError } from '../verify/plan.js';
import { fewestBlocks } from './blocks.js';
import { configurationOf } from './configuration.js';
import { Environments } from './environments.js';
import { type Address, objectsOf, storedAt } from './objects.js';
import { pairUp } from './pairs.js';
import { joinedToChains, type Placed, place } from './placement.js';
import { Providers } from './providers.js';
import { otherCode, requireOwnObjects, rootOfPlan } from './root.js';
import { scriptFor } from './script.js';
import { keyRedactor } from './secret-keys.js';

const SECRET_KEY: Refusal = {
  code: 'sensitive-address',
  reason: 'It has a pair, but the move would name a key that is secret.',
  hint: 'Move it with `terraform state mv`.',
};

/** Writes the moves that pair what a plan destroys with what it creates. Throws PlanError and UsageError. */
export function movesFromPlan(analysis: Analysis, plan: Plan, program: string | undefined): OneTimeResult {
  if (analysis.options.undeployed)
    throw new UsageError('moves works on what is deployed, so it takes no --undeployed.');
  const configuration = configurationOf(plan);
  const root = rootOfPlan(analysis, configuration);
  const objects = objectsOf(analysis, root, plan);
  const redact = keyRedactor(analysis, root, objects, configuration);
  // What a plan leaves out or puts off may be a rival to any pair.
  if (plan.partial) throw new PlanError(`${redact(describeOmissions(plan.partial))} Instead, ${RECIPE}.`);
  if (plan.extras.some(({ action }) => action === 'defer'))
    throw new PlanError(`The plan defers changes, so it does not show all that would be created. Instead, ${RECIPE}.`);

  requireOwnObjects(analysis, root, objects);

  const providers = new Providers(
    configuration,
    (address) => storedAt(analysis, root, address),
    (address) => mayPassProviders(analysis, root, address),
  );
  const { pairs, leftovers } = pairUp(objects, configuration, providers);
  const stale = pairs.find(({ fresh: { address } }) => address.length > 1 && isAbsent(analysis, root, address));
  if (stale)
    throw otherCode(
      analysis.snapshot.display(root.dir),
      `only the plan has ${redact(formatAddress(stale.fresh.address))}`,
    );

  const refused: Verdict[] = [];
  const refuse = (dir: string, from: Address, to: Address | undefined, refusal: Refusal): void => {
    const words = { reason: redact(refusal.reason), hint: redact(refusal.hint) };
    const address = redact(formatAddress(from));
    refused.push({ address, ...placeOfTarget(analysis, root, dir, to), refusal: { ...refusal, ...words } });
  };
  for (const { old, nearest, refusal } of leftovers) refuse(root.dir, old.address, nearest?.address, refusal);
  const hasSecretKey = ({ from, to }: Ends): boolean =>
    [from, to].map(formatAddress).some((address) => redact(address) !== address);
  const environments = new Environments(analysis, root, configuration);
  const result = { command: 'moves', holders: [root.dir] } as const;

  if (analysis.options.stateCommands) {
    const scripted = pairs.filter(({ old, fresh }) => {
      const move = { from: old.address, to: fresh.address };
      const refusal = hasSecretKey(move) ? SECRET_KEY : offLimitsRefusal(analysis, root.dir);
      if (refusal) refuse(root.dir, move.from, move.to, refusal);
      return !refusal;
    });
    const scripts = scriptFor(analysis, environments.planned, scripted, program);
    const verdicts = [...scripts.files.map(({ path }) => ({ address: '', path })), ...refused];
    return { ...result, verdicts, files: [], scripts, deployments: environments.planned };
  }

  const moves = fewestBlocks(pairs, objects, {
    hasLeft: (move) => environments.hasLeft(move),
    follow: (address) => followMoves(analysis.project, root, address),
  });
  const inState = [...objects.destroyed.map(({ address }) => address), ...objects.others.map(({ from }) => from)];
  const versions = checkVersions({ analysis, model: root.module }, [root], MOVED);
  const placed = place(analysis, root, moves, inState);
  const blocks = placed.filter((block) => {
    const refusal =
      (hasSecretKey(block) ? SECRET_KEY : undefined) ??
      (isRefusal(versions) ? versions : undefined) ??
      offLimitsRefusal(analysis, block.holder.dir) ??
      (block.holder === root ? (environments.whyNotForAll(block) ?? whyStillDeclared(environments, block)) : undefined);
    if (refusal) refuse(block.holder.dir, block.from, block.to, refusal);
    return !refusal;
  });
  const { files, verdicts } = write(analysis, blocks, isRefusal(versions) ? [] : versions);
  const [deployment, rival] = environments.planned;
  return {
    ...result,
    verdicts: [...verdicts, ...refused],
    files,
    deployments: environments.deployments,
    destinations: blocks.map(({ holder, to }) => ({ dir: holder.dir, address: to })),
    planned: deployment && !rival && blocks.length === placed.length ? { deployment, moves: pairs.length } : undefined,
  };
}

function mayPassProviders(analysis: Analysis, root: Root, address: Address): boolean {
  const { modules } = lookUp(analysis, root.dir, address, 0);
  return address.slice(0, -1).some(({ name }, depth) => !modules[depth] || modules[depth].argument(name, 'providers'));
}

function isAbsent(analysis: Analysis, root: Root, address: Address): boolean {
  return lookUp(analysis, root.dir, address, 0).presence === 'absent';
}

/** Without a key on either side, Terraform takes a block for a move of the whole resource. */
function whyStillDeclared(environments: Environments, move: Ends): Refusal | undefined {
  if (!isWhole(move) || environments.hasLeft(move)) return undefined;
  return {
    code: 'key-reused',
    reason: `It is now ${formatAddress(move.to)}, but Terraform rejects a move from a resource that is still declared.`,
    hint: 'Rename or delete the old block and plan again, or pass --state-commands.',
  };
}

/** The innermost block of the tree's own code that holds an address, or else the root's first file. */
function placeOfTarget(analysis: Analysis, root: Root, dir: string, to: Address = []): Pick<Verdict, 'path' | 'line'> {
  const declaration = lookUp(analysis, dir, to, 0)
    .modules.flatMap((module, depth) =>
      analysis.remote.holds(module.dir) ? [] : (module.block(to[depth]?.name ?? '') ?? []),
    )
    .at(-1);
  if (declaration) return { path: declaration.file.path, line: lineOf(declaration) };
  return { path: (root.unit ? undefined : root.module.files[0]?.path) ?? root.dir };
}

function write(
  analysis: Analysis,
  blocks: readonly Placed[],
  warnings: readonly string[],
): Pick<OneTimeResult, 'files' | 'verdicts'> {
  const sideFiles = new SideFiles(analysis);
  const byFolder = new Map<string, Placed[]>();
  for (const block of blocks) {
    const code = movedBlock(joinedToChains(analysis, block));
    sideFiles.add({ file: 'moves', holder: block.holder }, code);
    addTo(byFolder, block.holder.dir, block);
  }
  const sources = new Map<string, Source>();
  sideFiles.write(sources);
  return {
    files: Array.from(sources, ([path, { text }]) => {
      const original = analysis.snapshot.original(path);
      return { path, before: original instanceof Source ? original.text : undefined, after: text };
    }),
    verdicts: [...sources].flatMap(([path, source]) => {
      const added = byFolder.get(parentOf(path)) ?? [];
      const items = source.file.items.slice(-added.length);
      return added.map(({ from, to }, index) => ({
        address: formatAddress(from),
        path,
        line: source.positionOf(items[index]?.start ?? 0).line,
        notes: [`It is now ${formatAddress(to)}.`],
        warnings: index === 0 ? warnings : [],
      }));
    }),
  };
}
