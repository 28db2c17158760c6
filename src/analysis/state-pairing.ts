import { cached } from '../model/groups.js';
import { compareModuleWithState, noAgreement } from './agreement.js';
import { withoutContradictedDefaults } from './contradicted-defaults.js';
import { Deployment, type RootSetting } from './deployment.js';
import type { Environment } from './environments.js';
import { ModuleInstance } from './module-instance.js';
import type { StateSource } from './state.js';
import { variableFile } from './value-sources.js';

/** Each state goes with the environment of its workspace or, failing that, the one that it agrees with best. */
export function deploymentsWithStates(
  setting: RootSetting,
  environments: readonly Environment[],
  states: readonly StateSource[],
): Deployment[] {
  const stateless = new Map<Environment, Deployment>();
  const withoutState = (environment: Environment): Deployment =>
    cached(stateless, environment, () => new Deployment(setting, environment));
  const labels = new Map<Environment, string>();
  const unpaired = new Set(environments);

  const paired = states.map((state) => {
    // Of those that agree equally well, a namesake of the state is preferred, and then one that has no state yet.
    const rankOf = (environment: Environment): number => {
      const label = cached(labels, environment, () => withoutState(environment).label);
      const distance = label === state.workspace ? 0 : state.name.includes(label) ? 1 : 2;
      return 2 * distance + (unpaired.has(environment) ? 0 : 1);
    };
    const ranked = fitting(environments, state).map((environment) => ({ environment, rank: rankOf(environment) }));
    const candidates = ranked.sort((a, b) => a.rank - b.rank).map(({ environment }) => environment);
    const best = state.plan ? nearestToPlan(setting, candidates, state) : bestAgreeing(setting, candidates, state);
    // A state is that of only one of the environments in a pool.
    if (!best.environment.pool) unpaired.delete(best.environment);
    return withoutContradictedDefaults(setting, best);
  });
  return [...paired, ...Array.from(unpaired, withoutState)];
}

/** Never empty. */
function fitting(environments: readonly Environment[], state: StateSource): readonly Environment[] {
  const named = environments.filter(({ workspace }) => workspace === (state.workspace ?? 'default'));
  if (named.length > 0) return named;
  const free = environments.filter(({ workspace }) => workspace === undefined || state.workspace === undefined);
  return free.length > 0 ? free : [{ workspace: state.workspace, flags: [] }];
}

/** The first of those with the fewest mismatches. */
function bestAgreeing(setting: RootSetting, candidates: readonly Environment[], state: StateSource): Deployment {
  let best: { deployment: Deployment; mismatches: number } | undefined;
  for (const environment of candidates) {
    const deployment = new Deployment(setting, environment, state);
    const mismatches = candidates.length === 1 ? 0 : countMismatches(setting, deployment);
    if (mismatches === 0) return deployment;
    if (!best || mismatches < best.mismatches) best = { deployment, mismatches };
  }
  return best?.deployment as Deployment;
}

/**
 * A plan goes with the environment that gives it the most of its values. One whose files were only found, and set
 * mostly other values, is another deployment, and still needs its own moves.
 */
function nearestToPlan(setting: RootSetting, candidates: readonly Environment[], state: StateSource): Deployment {
  const alone = new Deployment(setting, { workspace: state.workspace, flags: [] }, state);
  const ranked = candidates.flatMap((environment) => {
    const deployment = new Deployment(setting, environment, state);
    const differing = deployment.setOnlyInPlan;
    const files = deployment.files.map((file) => variableFile(setting.project.snapshot, file));
    const own = [...(state.plan?.variables.keys() ?? [])].filter((name) => files.some((file) => file.given(name)));
    const isOther = 2 * own.filter((name) => differing.includes(`var.${name}`)).length > own.length;
    return isOther && !environment.isNamed && !environment.pool ? [] : { deployment, distance: differing.length };
  });
  return ranked.sort((a, b) => a.distance - b.distance)[0]?.deployment ?? alone;
}

function countMismatches({ project, root }: RootSetting, deployment: Deployment): number {
  const agreement = noAgreement();
  compareModuleWithState(new ModuleInstance(project, root.module, deployment, undefined, true), agreement);
  return agreement.mismatches.length;
}
