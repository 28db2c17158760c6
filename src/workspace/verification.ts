import { unitFlags } from '../analysis/added-flags.js';
import type { Analysis } from '../analysis/analysis.js';
import type { Change } from '../tree/change.js';
import type { ChangedText } from '../host/target.js';
import { planOnCopy } from '../host/terraform.js';
import { AllowedUpdates } from '../verify/allowed-updates.js';
import { type Comparison, compare } from '../verify/expectation.js';
import { readPlan } from '../verify/plan.js';
import { blocksForCommands } from './command-blocks.js';
import { type Effect, effectsOf, reachOf, type Unreached } from '../migrate/effects.js';
import { programOf } from '../analysis/programs.js';
import { targetOf } from './targets.js';

/** What planning showed. Its sentences hold no value from a plan. */
export interface Verification {
  /** Whether no deployment has a failure. */
  readonly ok: boolean;
  /** Each deployment that the migration affects, and each rewritten module that none uses. */
  readonly deployments: readonly {
    readonly name: string;
    /** What the plan does that the transforms did not declare, or why there is no plan. */
    readonly failures: readonly string[];
    /** What the plan would do without the migration too. */
    readonly drift: readonly string[];
    /** The updates that `allowUpdate` let pass. Absent if there are none. */
    readonly updates?: readonly string[];
  }[];
}

/** No later flag undoes these, and the plan of OpenTofu does not always show them. */
const NARROWING = /^((target|exclude)(-file)?|destroy)$/;

const NOT_PLANNED: Record<Unreached['kind'], string> = {
  module:
    'No deployment here uses this module, so there is nothing to plan. ' +
    'Run on a folder that holds its callers, name it with --root if it is deployed, or leave out --verify.',
  file:
    'No deployment here is known to read this file, so there is nothing to plan. ' +
    'Name it with --env if it is deployed, leave it alone with --exclude, or leave out --verify.',
  unit:
    'The module of this unit is not at hand, so the unit is not planned. ' +
    'Run `terragrunt init` there, give the code with --module, or leave out --verify.',
};

/** @internal Plans each affected deployment on a copy, before and after. */
export async function verifyChanges(
  start: Analysis,
  typed: string | undefined,
  changes: readonly Change[],
  changed: readonly ChangedText[],
  allowUpdate: readonly string[],
): Promise<Verification> {
  const allowed = new AllowedUpdates(allowUpdate);
  const deployments: Verification['deployments'][number][] = reachOf(changes).unreached.map(({ path, kind }) => ({
    name: start.snapshot.display(path),
    failures: [NOT_PLANNED[kind]],
    drift: [],
  }));
  for (const effect of effectsOf(changes)) {
    const comparison = await verifyOne(start, typed, effect, changed, allowed);
    const { failures } = comparison;
    if (failures.length > 0 && sharesState(start, effect)) {
      failures.push(
        'This root has several environments, and this one was planned against the state that the root is set up for. ' +
          'Say where each has its own, with --env ROOT@WORKSPACE=FILE or --state.',
      );
    }
    deployments.push({ name: effect.deployment.name, ...comparison });
  }
  return { ok: deployments.every(({ failures }) => failures.length === 0), deployments };
}

async function verifyOne(
  start: Analysis,
  typed: string | undefined,
  effect: Effect,
  changed: readonly ChangedText[],
  updates: AllowedUpdates,
): Promise<Comparison> {
  const { unit, environment } = effect.deployment;
  if (environment.pool)
    return { failures: [`It is not planned with each of those files. ${environment.pool.hint}`], drift: [] };
  const narrowing =
    unit && unitFlags(unit, 'plan').find(({ name, value }) => NARROWING.test(name) && value !== 'false');
  if (narrowing) {
    const failure = `The unit's extra_arguments give plan -${narrowing.name}, so its plan would be partial. Take that out, if only for this run.`;
    return { failures: [failure], drift: [] };
  }
  const program = programOf(start, effect.deployment, typed);
  const target = targetOf(start, effect.deployment, typed);
  const { imports, creates, settles } = effect.expected;
  const expectation = {
    moves: effect.moves,
    imports: [...imports],
    creates: [...creates],
    settles: [...settles],
    updates,
  };
  const blocks = await blocksForCommands(program, target, effect);
  if ('missing' in blocks)
    return { failures: [`The state lacks ${blocks.missing}, which an import needs.`], drift: [] };
  const after = await planOnCopy(program, target, [...changed, ...blocks]);
  if ('errors' in after) {
    return { failures: after.errors.map((error) => `The new code cannot be planned: ${error}.`), drift: [] };
  }
  // With nothing deployed the two plans share no address, so all that counts is that the new one only creates.
  if (start.options.undeployed) return { ...compare(undefined, readPlan(after.plan), expectation), drift: [] };

  const before = await planOnCopy(program, target, []);
  if ('plan' in before) return compare(readPlan(before.plan), readPlan(after.plan), expectation);
  const { failures, drift, ...rest } = compare(undefined, readPlan(after.plan), expectation);
  const errors = before.errors.map((error) => `The old code cannot be planned: ${error}.`);
  // Without a first plan, an object that the rewrite lost looks like one that was still to be created.
  return drift.length > 0 && creates.size === 0
    ? { failures: [...failures, ...errors, ...drift], drift: [] }
    : { ...rest, failures, drift: [...errors, ...drift] };
}

function sharesState(start: Analysis, { deployment }: Effect): boolean {
  if (deployment.workspace !== undefined || deployment.state) return false;
  return start.deploymentsOf(deployment.root).filter(({ dir }) => dir === deployment.dir).length > 1;
}
