import * as transforms from '../../transforms/index.js';
import type { Transform } from '../engine/transform.js';
import { suggestion, UsageError } from '../model/usage-error.js';

const { allChecks, ...named } = transforms;

/** The name that stands for `ALL_CHECKS`. */
export const ALL = 'all';

export const ALL_CHECKS: readonly Transform[] = allChecks;

export const BUILT_INS: ReadonlyMap<string, Transform> = new Map(
  (Object.values(named) as Transform[])
    .map((transform) => [transform.definition.name, transform] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1)),
);

/** What `check` runs unless it is told otherwise. A new transform does not join these, so that no gate turns red by an upgrade. */
export const CHECKED: readonly Transform[] = [
  transforms.accepterDataSource,
  transforms.countToForEach,
  transforms.fixPerpetualDiffs,
  transforms.mergeProviderCopies,
  transforms.splitInlineRoutes,
  transforms.stableBlockOrder,
  transforms.stableForEachKeys,
];

export function builtIn(name: string): Transform {
  const transform = BUILT_INS.get(name);
  if (transform) return transform;
  const names = [...BUILT_INS.keys()];
  const partly = names.filter((each) => each.includes(name));
  const hint = partly.length === 1 ? ` Did you mean ${partly[0]}?` : suggestion(name, names);
  const all = ` The built-in ones are ${names.join(', ')}; one of your own is a .ts or .js file.`;
  throw new UsageError(`There is no transform ${name}.${hint || all}`);
}
