// A default that may be overridden out of sight is confirmed by a state that agrees with it. This finds those that a
// state shows to be overridden. They count as having no value, so that state supplies what it can.
import { isCollection } from '../values/contents.js';
import { deepMarks, originsOf } from '../values/marks.js';
import type { Marks, Origin } from '../values/value.js';
import { compareModuleWithState, noAgreement } from './agreement.js';
import type { Deployment, RootSetting } from './deployment.js';
import { ModuleInstance } from './module-instance.js';

/** Each takes a comparison of the whole root with its state. */
const MAX_TRIES = 12;

/**
 * The deployment without the defaults that its state contradicts. A value that differs may rest on several defaults,
 * so one is dropped only if that removes a difference. Single values are tried first: where a name differs in its
 * prefix alone, the list that gives the rest of it is kept.
 */
export function withoutContradictedDefaults(setting: RootSetting, deployment: Deployment): Deployment {
  let current = deployment;
  const tried = new Set<string>();
  let differences = doubtfulDefaultsOf(setting, current).length > 0 ? differencesOf(setting, current) : undefined;
  while (differences?.size && tried.size < MAX_TRIES) {
    const origins = new Set(originsOf(differences.values()));
    const suspects = doubtfulDefaultsOf(setting, current).filter(
      ({ address, origin }) => origins.has(origin) && !tried.has(address),
    );
    const suspect = suspects.find(({ isSingle }) => isSingle) ?? suspects[0];
    if (!suspect) break;
    tried.add(suspect.address);
    const without = current.withoutDefault(suspect.address);
    const remaining = differencesOf(setting, without);
    if ([...differences.keys()].some((place) => !remaining.has(place))) [current, differences] = [without, remaining];
  }
  return current;
}

function doubtfulDefaultsOf({ root }: RootSetting, deployment: Deployment): DoubtfulDefault[] {
  return root.module.blocks('variable').flatMap(({ address }) => {
    if (!root.module.argument(address, 'default') || deployment.sets(address)) return [];
    const value = deployment.input(address);
    const origin = originsOf([deepMarks(value)]).find(({ kind }) => kind === 'doubtful-default');
    return origin ? { address, origin, isSingle: !isCollection(value) } : [];
  });
}

interface DoubtfulDefault {
  readonly address: string;
  readonly origin: Origin;
  readonly isSingle: boolean;
}

/** By the address of each argument or block that differs from state: what its value rests on. */
function differencesOf({ project, root }: RootSetting, deployment: Deployment): Map<string, Marks> {
  const causes = new Map<string, Marks>();
  compareModuleWithState(new ModuleInstance(project, root.module, deployment, undefined, true), {
    ...noAgreement(),
    causes,
  });
  return causes;
}
