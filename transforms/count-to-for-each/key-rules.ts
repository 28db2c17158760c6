import { hcl } from 'tf-codemod';
import {
  type ast,
  expressionOf,
  isInvalid,
  joinAddress,
  type ModuleInstance,
  chooseKey,
  type NoKey,
  type KeyRule,
  keyOf,
} from '#analysis';
import { listCodeOf } from '../shared/traversals.js';
import type { List } from './lists.js';
import type { Use } from './uses.js';

export { itemsOf } from '#analysis';
export { type KeyRule, keyOf, type NoKey };

/** An expression for the keys of a list's items, in order. */
export function keysExpression({ code, syntax }: Pick<List, 'code' | 'syntax'>, rule: KeyRule): ast.Expression {
  return rule.kind === 'string' || rule.kind === 'primitive'
    ? syntax
    : expressionOf(hcl`[for item in ${code} : ${keyOf(rule, 'item')}]`);
}

/** The causes that the keys of each instance are checked for anyway, by a refusal that names the deployment. */
const CHECKED_LATER: readonly NoKey['cause'][] = ['repeated', 'late', 'sensitive'];

/** Chooses the rule for some lists, from their values in every instance, their origins, and how the blocks read them. */
export function ruleFor(
  lists: readonly List[],
  uses: readonly Use[],
  instances: readonly ModuleInstance[],
): KeyRule | NoKey {
  const values = instances.flatMap((instance) => lists.map(({ syntax }) => instance.evaluate(syntax)));
  const indexed = uses.flatMap((use) => (use.kind === 'item' ? use.list : []));
  const choice = chooseKey(
    [...lists, ...indexed].map(({ node, syntax }) => listCodeOf(node, syntax)),
    values,
  );
  if (choice.kind !== 'none') return choice;
  if (choice.nearest && CHECKED_LATER.includes(choice.cause)) return choice.nearest;
  const hasNoValue = values.every(({ kind }) => kind === 'unknown');
  // A list that fails is refused for that. Keys are read from state only where it holds them as strings or numbers.
  const isSettledLater = values.some(({ marks }) => isInvalid(marks)) || isInState(uses, instances);
  return choice.cause === 'untyped' && hasNoValue && isSettledLater ? { kind: 'primitive' } : choice;
}

/** Whether state has instances of a block that reads the items. */
function isInState(uses: readonly Use[], instances: readonly ModuleInstance[]): boolean {
  const addresses = [...new Set(uses.flatMap(({ index }) => index.top?.address ?? []))];
  return instances.some(
    ({ deployment, address }) =>
      address !== undefined && addresses.some((each) => deployment?.state?.keys(joinAddress(address, each)).length),
  );
}
