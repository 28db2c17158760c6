// The names that keys take from the code that makes an id.
import { stepsIn } from '../../flow/selection.js';
import type { Expression } from '../../tree/expression.js';
import type { Reference } from '../../tree/reference.js';
import { singular } from '../loop-names.js';

/** `availability_zones` to `zone`. */
export function nounFor(list: Expression): string {
  const node = list.kind === 'reference' || stepsIn(list).length > 0 ? list : list.find('reference').first();
  const attribute = node && stepsIn(node).findLast(({ kind }) => kind === 'attribute');
  const name = attribute?.name ?? (node?.kind === 'reference' ? node.address : '');
  return singular(name.split(/[._-]/).at(-1) ?? '') ?? 'key';
}

/** The text that a string holds, or a number. */
function constantsOf(node: Expression): string[] {
  if (node.kind === 'template') return node.parts.flatMap((part) => (part.kind === 'text' ? part.text : []));
  return node.kind === 'literal' && typeof node.literal === 'number' ? [String(node.literal)] : [];
}

/** Names for what an expression refers to, the shortest first. */
export function namesFor(expression: Expression): string[] {
  const reference = expression.kind === 'reference' ? expression : expression.find('reference').first();
  if (reference) return namesOfReference(reference);
  return [expression.kind === 'name' && expression.steps.length === 0 ? expression.root : 'fixed'];
}

function namesOfReference({ address, steps }: Reference): string[] {
  const [kind = '', name = ''] = address.split('.').slice(-2);
  const words = steps.flatMap((step) => (step.kind === 'index' ? constantsOf(step.key) : (step.name ?? [])));
  const instance = steps[0]?.kind === 'index' ? constantsOf(steps[0].key) : [];
  const candidates = [[name], [name, ...instance], [name, ...words], [kind, name, ...words]];
  return candidates.map((parts) => parts.join('_').replaceAll('/', '_'));
}

/** The text and the numbers in an expression: what tells `"${a.id}/in"` from `"${a.id}/out"`. */
export function constantsIn({ unwrapped }: Expression): string[] {
  return [unwrapped, ...unwrapped.find('expression')].flatMap(constantsOf);
}

/** Names for an id that is written out in a list, the shortest first. */
export function namesForId(id: Expression): string[] {
  if (id.literal !== undefined && id.literal !== null) return [String(id.literal)];
  const names = namesFor(id.unwrapped);
  const words = constantsIn(id).flatMap((text) => text.match(/[\p{L}\p{N}]+/gu) ?? []);
  return words.length > 0 ? [...names, [names[0], ...words].join('_')] : names;
}

/** For each producer, its shortest name that no other has. `shared` is a name that two of them still have. */
export function shortestNames(candidates: readonly (readonly string[])[]): {
  names: string[];
  shared: string | undefined;
} {
  const nameAt = (names: readonly string[], level: number): string =>
    names[Math.min(level, names.length - 1)] as string;
  const levels = candidates.map(() => 0);
  const deepest = candidates.reduce((most, { length }) => Math.max(most, length), 0);
  for (let round = 0; ; round++) {
    const names = candidates.map((each, i) => nameAt(each, levels[i] as number));
    const counts = new Map<string, number>();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    const shared = names.find((name) => counts.get(name) !== 1);
    if (shared === undefined || round > deepest) return { names, shared };
    for (const [i, name] of names.entries()) if (counts.get(name) !== 1) (levels[i] as number)++;
  }
}
