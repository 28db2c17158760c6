// Names for the new keys, loop variables and declarations.
import type { Block, Expression, Node, Reference } from 'tf-codemod';
import { singular, stepsIn } from '#analysis';
import type { Keyed } from './keyed.js';
import { keysCollide } from './refusals.js';

/** `availability_zones` to `zone`. */
export function nounFor(list: Expression): string {
  const node = list.kind === 'reference' || stepsIn(list).length > 0 ? list : list.find('reference').first();
  const attribute = node && stepsIn(node).findLast(({ kind }) => kind === 'attribute');
  const name = attribute?.name ?? (node?.kind === 'reference' ? node.address : '');
  return singular(name.split(/[._-]/).at(-1) ?? '') ?? 'key';
}

/** The text that a string holds, or a number. */
export function constantsOf(node: Expression): string[] {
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

/** A loop variable for one instance of a block: `route` for an `aws_route`. */
export function instanceWord({ keyword, type, name }: Block): string {
  if (keyword === 'module') return 'instance';
  return /^(terraform_data|null_resource)$/.test(type) ? name : (type.split('_').at(-1) as string);
}

/** `ids_by_zone` for `ids`, and `table_by_zone` for `table_by_id`. */
export function keyedName(words: readonly string[], { noun }: Keyed): string {
  return `${words.join('_').replace(/_by_\w+$/, '')}_by_${noun}`;
}

/** For each producer, its shortest name that no other has. */
export function distinctNames(at: Node, candidates: readonly (readonly string[])[]): string[] {
  const nameAt = (names: readonly string[], level: number): string =>
    names[Math.min(level, names.length - 1)] as string;
  const levels = candidates.map(() => 0);
  const deepest = candidates.reduce((most, { length }) => Math.max(most, length), 0);
  for (let round = 0; ; round++) {
    const names = candidates.map((each, i) => nameAt(each, levels[i] as number));
    const counts = new Map<string, number>();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    const shared = names.find((name) => counts.get(name) !== 1);
    if (shared === undefined) return names;
    if (round > deepest) throw keysCollide(at, `two of the producers have the same name, ${shared}`);
    for (const [i, name] of names.entries()) if (counts.get(name) !== 1) (levels[i] as number)++;
  }
}
