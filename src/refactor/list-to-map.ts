// What has to follow when a list in a variable or a local value becomes a map of the same elements: its type, its
// defaults and its readers. Whoever asks for that chooses the keys, and rewrites the values.
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { ignoresOrder, takesAnyCollection } from '../flow/order/ignored.js';
import { ANY, type Path } from '../flow/paths.js';
import { writtenPart } from '../flow/selection.js';
import { libraryRefusal } from '../migrate/evidence.js';
import type { Block } from '../tree/block.js';
import { copyOf } from '../tree/copy.js';
import type { Expression } from '../tree/expression.js';
import { callOn, propertyOf } from '../tree/expressions.js';
import { whyLibrary } from '../tree/modules.js';
import type { Refusal } from '../tree/refusal.js';

/** What a variable declares of one part of its value. */
export interface DeclaredPart {
  /** Its type, without `optional()`; undefined if any is allowed. */
  readonly type: Expression | undefined;
  /** The values that it has when a caller gives none, as far as they are written out and are not null. */
  readonly defaults: readonly Expression[];
}

/** Undefined if the type has no code for that part alone. `ANY` in the path stands for every element. */
export function declaredPartOf(variable: Block, path: Path): DeclaredPart | undefined {
  const isAny = (node: Expression | undefined): boolean => !node || (node.kind === 'name' && node.root === 'any');
  let type = variable.attribute('type')?.value.unwrapped;
  const defaults = [{ value: variable.attribute('default')?.value, path }];
  for (const [depth, step] of path.entries()) {
    if (!type || isAny(type)) break;
    const inner: Expression | undefined = type.elements().first();
    if (typeof step === 'string') type = type.name === 'object' ? propertyOf(inner, step)?.value : undefined;
    else type = step === ANY && (type.name === 'map' || type.name === 'list') ? inner : undefined;
    if (!type) return undefined;
    if (type.name !== 'optional') continue;
    const [declared, fallback] = type.elements();
    defaults.push({ value: fallback, path: path.slice(depth + 1) });
    type = declared;
  }
  const found = defaults.flatMap((each) => (each.value ? [writtenPart(each.value, each.path)] : []));
  return {
    type: isAny(type) ? undefined : type,
    defaults: found.filter((each) => each.path.length === 0 && each.value.literal !== null).map(({ value }) => value),
  };
}

/** The type of a map with the elements of a list, a set or a map. */
export function mapTypeFor(type: Expression | undefined): Fragment {
  const element = /^(list|set|map)$/.test(type?.name ?? '') ? type?.elements().first() : undefined;
  return hcl`map(${element ? copyOf(element) : hcl`any`})`;
}

/** The readers that would notice a map and must be given its values; undefined if one needs the order of the list. */
export function readersToConvert(readers: readonly Expression[], isSet: boolean): Expression[] | undefined {
  const noticing = readers.filter((reader) => !takesAnyCollection(reader));
  return isSet || noticing.every((reader) => ignoresOrder(reader)) ? noticing : undefined;
}

export function convertReaders(readers: readonly Expression[], isSet: boolean): void {
  for (const reader of readers)
    reader.replaceWith(isSet && !callOn(reader, 'toset') ? hcl`toset(values(${reader}))` : hcl`values(${reader})`);
}

/** Why a variable cannot become a map: something that we cannot edit sets it. */
export function whyNotRetyped(variable: Block): Refusal | undefined {
  const { module, address, name } = variable;
  const why = whyLibrary(module);
  if (why !== undefined) {
    const reason = `${address} must become a map with other keys, and this module ${why}. Callers that are out of sight would still pass what they do today.`;
    return { ...libraryRefusal(module, reason, 'Otherwise change the input in a new major version.'), at: variable };
  }
  const isTested = module.testFiles().some((file) => file.find('attribute', { name }).length > 0);
  if (!isTested && module.analysis.roots.of(module.model).length === 0) return undefined;
  return {
    code: 'input-set-elsewhere',
    reason: `${address} must become a map, and is also set by ${isTested ? 'a test' : 'a deployment of this module by itself'}.`,
    hint: 'Change the variable and each of its values to a map by hand, and key the for_each by that map.',
    at: variable,
  };
}
