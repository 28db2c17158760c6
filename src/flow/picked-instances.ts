// Which instance of a block an expression reads. Keys are given as code, so the answer holds for every input.
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import type { Block } from '../tree/block.js';
import { enabledOf, forEachOf, repetitionOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { branchesOf, callOn, isBlankLiteral } from '../tree/expressions.js';
import type { Reference } from '../tree/reference.js';
import { areWrittenAlike } from '../tree/shapes.js';
import { typeOf } from '../values/types.js';
import { factsOf } from './functions.js';
import { Iteration, instancesOf } from './iterations.js';
import { localOf, localValue } from './locals.js';
import { convertsTo } from './result-types.js';
import { valuesOf } from './values.js';

/** One instance of a block, as code in the same module names it. */
export interface PickedInstance {
  readonly address: string;
  /** The code of its key; undefined if the block is not repeated. */
  readonly key: string | undefined;
  /** The key is that of a `for_each` that leaves some instances out. */
  readonly isFiltered?: boolean;
}

/** Local values may form a cycle. */
const MAX_LOCALS = 50;

/** Code that refers to an instance, or to one of its attributes. */
export function instanceCode({ address, key }: PickedInstance, attribute?: string): Fragment {
  const instance = key === undefined ? hcl.raw(address) : hcl`${hcl.raw(address)}[${hcl.raw(key)}]`;
  return attribute === undefined ? instance : hcl`${instance}.${hcl.raw(attribute)}`;
}

/** The code by which a block names the key of its own instance. */
export function ownKeyOf(block: Block): string | undefined {
  const repetition = repetitionOf(block);
  return repetition && (repetition.name === 'count' ? 'count.index' : 'each.key');
}

export function isOwnKey(key: string | undefined): boolean {
  return key === 'each.key' || key === 'count.index';
}

/** Whether a key is absent or written out, and so picks the same instance wherever it stands. */
export function isFixedKey(key: string | undefined): boolean {
  return key === undefined || /^(\d+|"[^"$%]*")$/.test(key);
}

/** The expressions among which a conditional, `try` or `coalesce` chooses. */
export function choicesIn({ unwrapped: node }: Expression): Expression[] | undefined {
  const { skips } = factsOf(node);
  return skips === 'error' || skips === 'blank' ? [...node.elements()] : branchesOf(node);
}

/** The instance of a block of one type that an expression is, or reads an attribute of; undefined unless the code shows it. */
export function pickedBy(
  expression: Expression | undefined,
  type: string,
  depth: number = 0,
): PickedInstance | undefined {
  const node = expression?.unwrapped;
  if (!node || depth > MAX_LOCALS) return undefined;
  const among = (collection: Expression | undefined, key: string | undefined): PickedInstance | undefined => {
    const all = instancesIn(collection, type, depth);
    // A splat makes a list of a block that has no keys.
    if (all && enabledOf(node.module.block(all.address))) return { address: all.address, key: undefined };
    return all && key !== undefined ? { ...all, key } : undefined;
  };
  const choices = choicesIn(node);
  if (choices) {
    const [only, other] = choices.filter((choice) => !isBlankLiteral(choice));
    return other ? undefined : pickedBy(only, type, depth);
  }
  const { passes } = factsOf(node);
  const [first, second] = node.elements();
  if (passes === 'one-element') return among(first, second ? keyCode(second) : '0');
  if (passes === 'joined') return among(second, '0');
  if (node.kind !== 'reference' && node.kind !== 'traversal') return undefined;

  const index = node.steps.find((step) => step.kind === 'index');
  const key = index && keyCode(index.key);
  if (node.kind === 'reference' && isOfType(node, type)) {
    const block = node.module.block(node.address);
    // The subscript of a block that has no keys picks one of its attributes, or a part of that.
    if (block && !repetitionOf(block)) return { address: node.address, key: undefined };
    return block && key === undefined ? undefined : { address: node.address, key };
  }
  if (node.kind === 'reference' && node.address === 'each.value')
    return index && index.name === undefined ? undefined : among(forEachOf(node.top), 'each.key');
  const start = node.kind === 'reference' ? localOf(node)?.value : node.operand;
  if (!index) return pickedBy(start, type, depth + 1);
  return index === node.steps[0] ? among(start, key) : undefined;
}

/** The block whose instances a collection holds, or holds an attribute of, under their own keys. */
export function instancesIn(
  collection: Expression | undefined,
  type: string,
  depth: number = 0,
): { address: string; isFiltered: boolean } | undefined {
  const node = collection?.unwrapped;
  if (!node || depth > MAX_LOCALS) return undefined;
  if (node.kind === 'reference') {
    if (!isOfType(node, type)) return instancesIn(localValue(node), type, depth + 1);
    return node.steps.some(({ kind }) => kind === 'index') ? undefined : { address: node.address, isFiltered: false };
  }
  if (node.kind === 'call') {
    // As in `concat(aws_eip.this[*].id, [""])`, where the padding leaves each instance at its position.
    const { keepsKeys, skips, gives } = factsOf(node);
    const [first, ...padding] = node.args;
    const isPadding = (list: Expression): boolean =>
      list.unwrapped.kind === 'tuple' && !list.elements().some(({ literal }) => literal === undefined);
    const keepsFirst = keepsKeys || (skips === 'empty' && gives === 'list' && padding.every(isPadding));
    return keepsFirst ? instancesIn(first, type, depth) : undefined;
  }
  if (node.kind !== 'for' || node.value.kind !== 'name' || node.value.root !== node.valueName) return undefined;
  const all = instancesIn(node.collection, type, depth);
  const { key, condition } = node;
  const keepsKeys = key
    ? key.kind === 'name' && key.root === node.keyName && key.steps.length === 0
    : !condition && node.module.block(all?.address ?? '')?.has('count');
  return all && keepsKeys ? { ...all, isFiltered: all.isFiltered || condition !== undefined } : undefined;
}

/** Over a set, `each.value` is `each.key`, which alone may stand in `replace_triggered_by`. */
function keyCode({ unwrapped: key }: Expression): string {
  const isEachValue = key.kind === 'reference' && key.address === 'each.value' && key.steps.length === 0;
  const forEach = isEachValue ? forEachOf(key.top) : undefined;
  const isOverSet =
    forEach &&
    (convertsTo(forEach.unwrapped) === 'set' || valuesOf(forEach).some((each) => typeOf(each).kind === 'set'));
  return isOverSet ? 'each.key' : key.source;
}

function isOfType({ address }: Reference, type: string): boolean {
  return address.startsWith(`${type}.`);
}

/**
 * Whether two blocks of a module have the same keys for every input: they are repeated or enabled by the same code, or
 * the first is repeated over the second. A block that is not declared counts as a single one.
 */
export function haveSameInstances(block: Block | undefined, other: Block | undefined): boolean {
  const [own, theirs] = [block, other].map((each) => each && (repetitionOf(each) ?? enabledOf(each)));
  if (!own || own.name !== theirs?.name) return own === theirs;
  const isOverOther = own
    .find('reference', (each) => each.declaration === other && each.steps.length === 0)
    .some((each) => (callOn(each, 'length') ?? each) === own.value.unwrapped);
  return isOverOther || areWrittenAlike(own.value, theirs.value);
}

/** The instance of a block that a key picks, if it is written out; else all of them. A block that has none gets one stand-in. */
export function iterationsPicked(block: Block | undefined, instance: ModuleInstance, key?: string): Iteration[] {
  const all = block ? instancesOf(block, [instance]) : [];
  const picked = all.filter((each) => each.key !== undefined && JSON.stringify(each.key) === key);
  if (picked.length > 0) return picked;
  return all.length > 0 ? all : [new Iteration(instance)];
}
