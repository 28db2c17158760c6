// The items of a block's lists, where each is an object of its own. One resource block is made for each `Item`.
import { gateOf } from '../../../analysis/secrets/gate.js';
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { factsOf, keepsElements } from '../../../flow/functions.js';
import { isKnownAfterApply } from '../../../flow/values.js';
import type { Substitute } from '../../../tree/copy.js';
import type { Expression } from '../../../tree/expression.js';
import type { Node } from '../../../tree/node.js';
import { deepMarks, originsOf } from '../../../values/marks.js';
import { isPrimitiveType, typeOf } from '../../../values/types.js';
import type { Value } from '../../../values/value.js';
import { AnalyzedBlock, type Argument } from '../analyzed-block.js';
import { conditionOf, type ExistenceCondition, takingNull, whereHolds } from '../existence.js';
import { applyToValue } from '../formulas.js';
import type { Term } from '../terms.js';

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
  /** For a `list`: it was inside a `compact`. */
  readonly skipsBlanks?: boolean;
  /** For a `list`: the same argument of later blocks, whose items it has too. */
  readonly joined?: readonly Expression[];
  /** The later elements of its list, and the arguments of later blocks, that it stands for too. It gets their comments. */
  readonly repeats?: readonly Node[];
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
        : itemsIn(block, argument, value, { conditions: [] });
    })
    .map((item) => new AnalyzedBlock(split, written, item, block));
}

function switchIn(argument: Argument, node: Expression | undefined): Item[] {
  if (!node) return [{ kind: 'switch', argument, node, conditions: [] }];
  if (node.literal !== undefined)
    return String(node.literal) === 'true' ? [{ kind: 'switch', argument, node, conditions: [] }] : [];
  const isOn = takingNull([node], (outer) => applyToValue('coalesce(on, false)', node, outer).code);
  return [{ kind: 'switch', argument, node, conditions: [isOn] }];
}

/** What the code around a part of a list does to its items. */
type Around = Pick<Item, 'conditions' | 'skipsBlanks'>;

/** A list whose values cannot be keys is taken apart as far as its code allows, so that each id has a resource of its own. */
function itemsIn(block: AnalyzedBlock, whole: Argument, list: Expression | undefined, around: Around): Item[] {
  const node = list?.unwrapped;
  if (node?.literal === null) return [];
  const item: Item = { kind: 'list', argument: { ...whole, code: node }, node, ...around };
  if (node?.kind === 'tuple') {
    const elements = [...node.elements()];
    const isPlain = elements.length > 1 && elements.every(({ literal }) => typeof literal === 'string');
    return isPlain ? [item] : elements.flatMap((element) => elementIn(whole, element, around));
  }
  if (givesKeys(block, item.argument)) return [item];
  if (node?.kind === 'conditional')
    return inBranches(node, around, (branch, own) => itemsIn(block, whole, branch, own));
  const parts = node?.kind === 'call' && !node.expands ? itemsInCall(block, whole, node, around) : undefined;
  return parts ?? [{ ...item, lacksKeys: true, skipsBlanks: around.skipsBlanks === true && !countedSplatOf(node) }];
}

function itemsInCall(
  block: AnalyzedBlock,
  whole: Argument,
  call: Extract<Expression, { kind: 'call' }>,
  around: Around,
): Item[] | undefined {
  const { passes, skipsElements } = factsOf(call);
  if (skipsElements === 'blank')
    return call.args.flatMap((each) => itemsIn(block, whole, each, { ...around, skipsBlanks: true }));
  if (passes !== 'flattened')
    return keepsElements(call) ? call.args.flatMap((each) => itemsIn(block, whole, each, around)) : undefined;

  if (call.args[0]?.unwrapped.kind !== 'tuple') return undefined;
  const items = [...call.args[0].unwrapped.elements()].map((part) => {
    if (isOneId(part)) return elementIn(whole, part, around);
    const types = valuesIn(block, { ...whole, code: part }, block.forAnyInput).map(typeOf);
    if (types.length > 0 && types.every(isPrimitiveType)) return elementIn(whole, part, around);
    const isFlat =
      countedSplatOf(part) ??
      (part.kind === 'tuple'
        ? [...part.elements()].every(isOneId)
        : types.length > 0 && types.every((type) => 'element' in type && isPrimitiveType(type.element)));
    return isFlat ? itemsIn(block, whole, part, around) : undefined;
  });
  return items.every((each) => each !== undefined) ? items.flat() : undefined;
}

function elementIn(whole: Argument, node: Expression, around: Around): Item[] {
  const { conditions, skipsBlanks } = around;
  const item: Item = { kind: 'element', argument: { ...whole, code: node }, node, conditions };
  if (!skipsBlanks) return [item];
  const inner = node.unwrapped;
  if (inner.kind === 'conditional') return inBranches(inner, around, (branch, own) => elementIn(whole, branch, own));
  const isSet = (outer?: readonly Substitute[]): Term => applyToValue('item != null && item != ""', node, outer);
  const { literal } = isSet();
  if (literal !== undefined) return literal ? [item] : [];
  return [{ ...item, conditions: [...conditions, conditionOf([node], (outer) => isSet(outer).code)] }];
}

function inBranches(
  { condition, whenTrue, whenFalse }: Extract<Expression, { kind: 'conditional' }>,
  around: Around,
  itemsOf: (branch: Expression, around: Around) => Item[],
): Item[] {
  return [whenTrue, whenFalse].flatMap((branch, index) =>
    itemsOf(branch, { ...around, conditions: [...around.conditions, whereHolds(condition, index === 1)] }),
  );
}

/** `try` gives nothing while planning if its result holds an id that comes with the apply. `lookup` gives the list. */
export function triedAttributeOf(
  block: AnalyzedBlock,
  { node, lacksKeys }: Item,
): { name: string; fallback: Expression } | undefined {
  const [tried, fallback, more] = lacksKeys && node?.kind === 'call' && node.name === 'try' ? node.args : [];
  const [step, later] = block.loop?.valueUses.find((use) => use.node === tried)?.steps ?? [];
  return step?.kind === 'attribute' && fallback && !later && !more ? { name: step.name, fallback } : undefined;
}

/** No schema is at hand to say that the `id` of a resource is a string. */
function isOneId(node: Expression): boolean {
  return (
    node.kind === 'reference' && node.steps.at(-1)?.name === 'id' && node.steps.every(({ kind }) => kind !== 'splat')
  );
}

/** The two halves of `aws_security_group.pool[*].id`, if that resource has a `count`. */
export function countedSplatOf(node: Expression | undefined): { list: Fragment; attribute: Fragment } | undefined {
  if (node?.kind !== 'reference') return undefined;
  const [splat, attribute, more] = node.steps;
  const block = node.module.block(node.address);
  if (splat?.kind !== 'splat' || attribute?.kind !== 'attribute' || more || !block?.has('count')) return undefined;
  return { list: block.ref(), attribute: hcl.raw(attribute.name) };
}

function valuesIn(block: AnalyzedBlock, argument: Argument, inParents: AnalyzedBlock['deployed']): Value[] {
  return inParents.flatMap(({ iterations }) => iterations.map((iteration) => block.valueOf(argument, iteration)));
}

/** Whether the values of a list can be instance keys, for the deployed inputs and for others. */
export function givesKeys(block: AnalyzedBlock, argument: Argument): boolean {
  const { module } = block.split.parent;
  const deployed = valuesIn(block, argument, block.deployed);
  const forAnyInput = valuesIn(block, argument, block.forAnyInput);
  if ([...deployed, ...forAnyInput].some(isKnownAfterApply)) return false;
  if (deployed.some((value) => gateOf(module).whySecret(value) !== undefined)) return false;
  if (block.split.spreadOf(argument.name) !== 'ids') return true;

  // Where no caller passes an id yet, the first may well be of something that it makes.
  const awaitsFirstId =
    module.instances.some(({ link }) => link) &&
    deployed.every((value) => value.kind === 'null' || ('elements' in value && value.elements.length === 0));
  // A set has no positions to go by.
  const mayBeMadeByCaller = (value: Value): boolean =>
    typeOf(value).kind !== 'set' && originsOf([deepMarks(value)]).some(({ kind }) => kind === 'caller');
  return !(awaitsFirstId ? forAnyInput : deployed).some(mayBeMadeByCaller);
}
