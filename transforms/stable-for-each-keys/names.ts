import type { Block, Expression, Node, Reference } from 'tf-codemod';
import { type ast, singular } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf } from '../shared/traversals.js';
import type { Keyed } from './keyed.js';
import { keysCollide } from './refusals.js';

/** The last name in a reference, or in the first one inside an expression. */
function lastNameIn(expression: Expression): string | undefined {
  const reference = stepsOf(expression).length > 0 ? expression : expression.find('reference').first();
  const step = reference && stepsOf(reference).findLast((each) => each.kind === 'attribute-step');
  return step?.name;
}

/** `availability_zones` to `zone`. */
export function nounFor(expression: Expression): string {
  return singular(lastNameIn(expression)?.split(/[_-]/).at(-1) ?? '') ?? 'key';
}

/** Names for what a reference refers to, the shortest first. */
export function namesFor(expression: Expression): string[] {
  const reference = isReference(expression) ? expression : expression.find('reference').first();
  if (!reference) return [expression.syntax.kind === 'variable' ? expression.syntax.name : 'fixed'];
  return namesOfReference(reference);
}

function namesOfReference({ address, rawSteps: steps }: Reference): string[] {
  const [kind = '', name = ''] = address.split('.').slice(-2);
  const words = (some: readonly ast.Step[]): string[] =>
    some.flatMap((step) => {
      if (step.kind !== 'index-step') return step.kind === 'attribute-step' ? [step.name] : [];
      const { key } = step;
      if (key.kind === 'number') return [key.text];
      return key.kind === 'template' ? key.parts.flatMap((part) => (part.kind === 'text' ? [part.value] : [])) : [];
    });
  const instance = words(steps.slice(0, steps[0]?.kind === 'index-step' ? 1 : 0));
  const candidates = [[name], [name, ...instance], [name, ...words(steps)], [kind, name, ...words(steps)]];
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
