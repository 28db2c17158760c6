import * as transforms from '../../transforms/index.js';
import type { Transform } from '../engine/transform.js';
import { suggestion, UsageError } from '../model/usage-error.js';

export const BUILT_INS: ReadonlyMap<string, Transform> = new Map(
  Object.values<Transform>(transforms)
    .map((transform) => [transform.definition.name, transform] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1)),
);

export function builtIn(name: string): Transform {
  const transform = BUILT_INS.get(name);
  if (transform) return transform;
  const names = [...BUILT_INS.keys()];
  const partly = names.filter((each) => each.includes(name));
  const hint = partly.length === 1 ? ` Did you mean ${partly[0]}?` : suggestion(name, names);
  const all = ` The built-in ones are ${names.join(', ')}; one of your own is a .ts or .js file.`;
  throw new UsageError(`There is no transform ${name}.${hint || all}`);
}
