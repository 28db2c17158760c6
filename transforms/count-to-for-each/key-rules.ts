import { type Expression, hcl } from 'tf-codemod';
import {
  chooseKey,
  draftOf,
  evaluateIn,
  isInvalid,
  keyOf,
  type KeyRule,
  keysInState,
  type ModuleInstance,
  type NoKey,
} from '#analysis';
import { indexedLists, type IndexUse } from './count-index-uses.js';
import type { List } from './lists.js';

/** An expression for the keys of a list's items, in order. */
export function keysExpression({ code, expression }: Pick<List, 'code' | 'expression'>, rule: KeyRule): Expression {
  return rule.kind === 'string' || rule.kind === 'primitive'
    ? expression
    : draftOf(hcl`[for item in ${code} : ${keyOf(rule, 'item')}]`, expression.module);
}

/** The causes that the keys of each instance are checked for anyway, by a refusal that names the deployment. */
const CHECKED_LATER: readonly NoKey['cause'][] = ['repeated', 'late', 'sensitive'];

/** Chooses the rule for some lists, from their values in every instance, their origins, and how the blocks read them. */
export function ruleFor(
  lists: readonly List[],
  uses: readonly IndexUse[],
  instances: readonly ModuleInstance[],
): KeyRule | NoKey {
  const values = instances.flatMap((instance) => lists.map(({ expression }) => evaluateIn(instance, expression)));
  const choice = chooseKey([...lists, ...indexedLists(uses)], values);
  if (choice.kind !== 'none') return choice;
  if (choice.nearest && CHECKED_LATER.includes(choice.cause)) return choice.nearest;
  const hasNoValue = values.every(({ kind }) => kind === 'unknown');
  // A list that fails is refused for that. Keys are read from state only where it holds them as strings or numbers.
  const isSettledLater = values.some(({ marks }) => isInvalid(marks)) || isInState(uses, instances);
  return choice.cause === 'untyped' && hasNoValue && isSettledLater ? { kind: 'primitive' } : choice;
}

/** Whether state has instances of a block that reads the items. */
function isInState(uses: readonly IndexUse[], instances: readonly ModuleInstance[]): boolean {
  const blocks = [...new Set(uses.flatMap(({ index }) => index.top ?? []))];
  return instances.some(
    (each) => each.address !== undefined && blocks.some((block) => keysInState(block, each).length > 0),
  );
}
