import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { followMoves } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import { formatAddress, type Segment } from '../values/address.js';
import { rootIn } from './configurations.js';
import { DeployedInputs } from './deployed-inputs.js';
import { differencesBetween } from './differences.js';
import { failureFindings } from './failures.js';
import { type Finding, isRefutation, undecided } from './findings.js';
import { type ModulePath, nodeAt } from './graph.js';
import type { Side } from './impact.js';
import { importFindings } from './imports.js';
import { lateKeyFindings } from './late-keys.js';
import { objectsOf } from './objects.js';
import { type Deployed, type Inputs, type Stage, Trial } from './trial.js';

/** What a script does to one deployment's state, in place of `moved` and `import` blocks. */
export interface Commands {
  /** New addresses by old ones. */
  readonly moves: ReadonlyMap<string, string>;
  readonly imports: ReadonlySet<string>;
}

/** Where a change lands: a deployment, or a library with its defaults. */
export interface Target {
  readonly before: Analysis;
  readonly after: Analysis;
  readonly root: Root;
  readonly deployment: Deployment | undefined;
  readonly commands: Commands;
}

/** With the deployed inputs the two sides must be equal, through the moves. `inputs` are those to vary next. */
export function tryDeployedInputs(stage: Stage, target: Target): { findings: Finding[]; trial: Trial; inputs: Inputs } {
  const { impact } = stage;
  const { before, after, deployment, commands } = target;
  const newRoot = rootIn(after, target.root);
  const deployed: Deployed = {
    state: deployment?.state,
    // Under --all-callers-here a library that nothing calls is unused, and under --publish its callers move their own objects.
    isServed:
      !before.options.undeployed && (stage.isRoot || !(before.options.allCallersHere || before.options.publish)),
    destinationOf: ({ segments }) =>
      afterCommands(segments, commands) ??
      formatAddress(afterImpliedMove(followMoves(after.project, newRoot, segments), impact.top.new)),
  };
  // A state goes to the environment whose code agrees with it. The new code may not, and the name then lacks the state.
  const counterpartOf = (old: Deployment): Deployment | undefined =>
    after.deploymentNamed(newRoot, old.name) ??
    after.deploymentsOf(newRoot).find((each) => each.nameFrom(old.dir) === old.nameFrom(old.dir));
  const deploymentOn = (side: Side): Deployment | undefined =>
    (side === 'new' && deployment && counterpartOf(deployment)) || deployment;

  // Moves that rest on no state must be right for any value of a variable that has none, so one is made up.
  const pairs = [...impact.reached.keys()];
  const sampled = new DeployedInputs(impact, deploymentOn, true);
  let trial = new Trial(stage, deployed.state ? new DeployedInputs(impact, deploymentOn, false) : sampled, deployed);
  let old = objectsOf(trial, pairs, 'old');
  if (sampled.hasSamples && trial.old.failures.size > 0) {
    trial = new Trial(stage, new DeployedInputs(impact, deploymentOn, false), deployed);
    old = objectsOf(trial, pairs, 'old');
  }
  const inputs = deployed.state ? sampled : trial.inputs;
  const fresh = objectsOf(trial, pairs, 'new');
  const imports = importFindings(trial, commands.imports);
  const failures = failureFindings(trial);
  if (failures.some(isRefutation)) return { findings: failures, trial, inputs };

  const unnamed = impact.edited.filter(
    (pair) => pair.node.isManaged && deployed.isServed && trial.hasUnnamedKeys(pair),
  );
  const findings = [
    ...differencesBetween(old, fresh, stage),
    ...failures,
    ...imports,
    ...lateKeyFindings(trial, deployment),
    ...unnamed.map((pair) => undecided(pair, `the deployed keys of ${pair.node.id} are not known here`)),
  ];
  return { findings, trial, inputs };
}

/** Terraform itself moves a resource's one instance to `[0]` and back, as its block gains or loses `count`. */
function afterImpliedMove(segments: readonly Segment[], top: ModulePath): readonly Segment[] {
  const node = nodeAt(top, segments);
  const { name, key } = segments.at(-1) as Segment;
  if (node?.keyword !== 'resource') return segments;
  const repetition = node.declaration.repetition?.name;
  if (key === undefined && repetition === 'count') return segments.with(-1, { name, key: 0 });
  return key === 0 && repetition === undefined ? segments.with(-1, { name }) : segments;
}

/** A command moves an instance or a whole block, and with a module all that is in it. */
function afterCommands(segments: readonly Segment[], { moves }: Commands): string | undefined {
  for (let end = moves.size > 0 ? segments.length : 0; end > 0; end--) {
    const { name, key } = segments[end - 1] as Segment;
    const exact = moves.get(formatAddress(segments.slice(0, end)));
    const whole = moves.get(formatAddress([...segments.slice(0, end - 1), { name }]));
    const moved = exact !== undefined ? { name: exact } : whole !== undefined && { name: whole, key };
    if (moved) return formatAddress([moved, ...segments.slice(end)]);
  }
  return undefined;
}
