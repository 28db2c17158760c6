// The arguments of a nested block or a resource, as values.
import { type Formula, PARENT, parseFormula } from '../../model/formula.js';
import { nullValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';
import { fingerprintOf } from '../fingerprints.js';
import type { Instance } from '../instances.js';

export type Entries = readonly (readonly [name: string, value: Value])[];

/** The arguments of one new object; undefined where we cannot tell which objects there are. */
export type NewBody = Entries | undefined;

/** A formula's value for one old block of a parent. An error counts as the old code's, since the provider would reject that block. */
export function formulaValue(formula: Formula, old: Entries, parent: Instance, nested: string): Value {
  const { syntax, names } = parseFormula(formula);
  const { module, node } = parent;
  const values = new Map([...old, [PARENT, parent.value]]);
  const bindings = new Map(names.map((name) => [name, values.get(name) ?? nullValue()]));
  return module.evaluation.compute(node, nested, () => module.evaluate(syntax, bindings));
}

/** A nested block takes "" for unset, where a resource needs null. So the two are alike, and a test for "" is none. */
export function withoutBlanks(value: Value): Value {
  if (value.kind === 'string') return value.value === '' ? nullValue() : value;
  if (value.kind !== 'unknown' || !value.identity) return value;
  const { operation, operands } = value.identity;
  if (!['conditional', 'try()', 'lookup()'].includes(operation)) return value;
  const [condition, whenTrue, whenFalse] = operands;
  const test = operation === 'conditional' && condition?.kind === 'unknown' ? condition.identity : undefined;
  const [tested, blank] = test?.operation === '!=' ? test.operands : [];
  const isGuard =
    tested &&
    blank &&
    whenTrue &&
    whenFalse?.kind === 'null' &&
    textOf(blank) === '' &&
    fingerprintOf(tested, 'converted') === fingerprintOf(whenTrue, 'converted');
  return isGuard
    ? withoutBlanks(whenTrue)
    : { ...value, identity: { operation, operands: operands.map(withoutBlanks) } };
}
