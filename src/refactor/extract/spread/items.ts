// The items of a block's lists, where each is an object of its own. One resource block is made for each `Item`.
import { gateOf } from '../../../analysis/secrets/gate.js';
import { factsOf, keepsElements } from '../../../flow/functions.js';
import { isKnownAfterApply } from '../../../flow/values.js';
import type { Expression } from '../../../tree/expression.js';
import { deepMarks, originsOf } from '../../../values/marks.js';
import { typeOf } from '../../../values/types.js';
import type { Value } from '../../../values/value.js';
import { AnalyzedBlock, type Argument } from '../analyzed-block.js';
import { type ExistenceCondition, takingNull, whereHolds } from '../existence.js';
import { applyFormula } from '../formulas.js';
import { termOf } from '../terms.js';

export interface Item {
  /** An `element` is written in a list. A `list` has any number of items, and a `switch` one if it is true. */
  readonly kind: 'element' | 'list' | 'switch';
  /** The argument that it is in, with the code of the item alone. */
  readonly argument: Argument;
  /** Undefined in a block that is made elsewhere. */
  readonly node: Expression | undefined;
  readonly conditions: readonly ExistenceCondition[];
  /** For a `list`: its values cannot be keys, since they are secret or may come with the apply. */
  readonly lacksKeys?: boolean;
}

/** The parts of a block, each with the arguments that they share and one item. A block that lists nothing has none. */
export function partsOf(block: AnalyzedBlock): AnalyzedBlock[] {
  const { split, written } = block;
  return block.arguments
    .filter(({ name }) => split.spreadOf(name))
    .flatMap((argument) => {
      const value = argument.attribute?.value;
      return split.spreadOf(argument.name) === 'switch'
        ? switchIn(argument, value)
        : itemsIn(block, argument, value, []);
    })
    .map((item) => new AnalyzedBlock(split, written, item, block));
}

function switchIn(argument: Argument, node: Expression | undefined): Item[] {
  if (!node) return [{ kind: 'switch', argument, node, conditions: [] }];
  if (node.literal !== undefined)
    return String(node.literal) === 'true' ? [{ kind: 'switch', argument, node, conditions: [] }] : [];
  const isOn = takingNull(
    [node],
    (outer = []) => applyFormula('coalesce(on, false)', () => termOf(node, outer), node.module).code,
  );
  return [{ kind: 'switch', argument, node, conditions: [isOn] }];
}

/** A list whose values cannot be keys is taken apart as far as its code allows, so that each id has a resource of its own. */
function itemsIn(
  block: AnalyzedBlock,
  whole: Argument,
  list: Expression | undefined,
  conditions: readonly ExistenceCondition[],
): Item[] {
  const node = list?.unwrapped;
  const itemOf = (kind: Item['kind'], code: Expression | undefined): Item => ({
    kind,
    argument: { ...whole, code },
    node: code,
    conditions,
  });
  if (node?.literal === null) return [];
  if (node?.kind === 'tuple') {
    const elements = [...node.elements()];
    const isPlain = elements.length > 1 && elements.every(({ literal }) => typeof literal === 'string');
    return isPlain ? [itemOf('list', node)] : elements.map((element) => itemOf('element', element));
  }
  const item = itemOf('list', node);
  if (givesKeys(block, item.argument)) return [item];
  if (node?.kind === 'conditional') {
    return [node.whenTrue, node.whenFalse].flatMap((branch, index) =>
      itemsIn(block, whole, branch, [...conditions, whereHolds(node.condition, index === 1)]),
    );
  }
  const isJoin = node?.kind === 'call' && !node.expands && keepsElements(node) && factsOf(node).passes !== 'flattened';
  if (isJoin) return node.args.flatMap((each) => itemsIn(block, whole, each, conditions));
  return [{ ...item, lacksKeys: true }];
}

function givesKeys(block: AnalyzedBlock, argument: Argument): boolean {
  const valuesIn = (inParents: AnalyzedBlock['deployed']): Value[] =>
    inParents.flatMap(({ iterations }) => iterations.map((iteration) => block.valueOf(argument, iteration)));
  const [deployed, forAnyInput] = [valuesIn(block.deployed), valuesIn(block.forAnyInput)];
  const gate = gateOf(block.split.parent.module);
  // A set has no positions to go by.
  const mayBeMadeByCaller = (value: Value): boolean =>
    typeOf(value).kind !== 'set' && originsOf([deepMarks(value)]).some(({ kind }) => kind === 'caller');
  return !(
    [...deployed, ...forAnyInput].some(isKnownAfterApply) ||
    deployed.some((value) => gate.whySecret(value) !== undefined) ||
    (block.split.spreadOf(argument.name) === 'ids' && deployed.some(mayBeMadeByCaller))
  );
}
