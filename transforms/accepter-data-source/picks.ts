import { type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  branchesOf,
  enabledOf,
  forEachOf,
  isBlankLiteral,
  lifecycleWith,
  localOf,
  localValue,
  repetitionOf,
  rootOf,
  type Value,
  valuesOf,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsAfterAddress } from '../shared/traversals.js';

/** One instance of a resource or data source, as an expression of the same module picks it. */
export interface Picked {
  readonly address: string;
  /** The code of its key; undefined if the block is not repeated. */
  readonly key: string | undefined;
  /** The key is that of a `for_each` that leaves some instances out. */
  readonly isFiltered?: boolean;
}

interface Instances {
  readonly address: string;
  readonly isFiltered: boolean;
}

const MAX_LOCALS = 50;

export function codeOf({ address, key }: Picked, attribute?: string): Fragment {
  const instance = key === undefined ? hcl.raw(address) : hcl`${hcl.raw(address)}[${hcl.raw(key)}]`;
  return attribute === undefined ? instance : hcl`${instance}.${hcl.raw(attribute)}`;
}

export const isOwnKey = (key: string | undefined): boolean => key === 'each.key' || key === 'count.index';
export const isFixedKey = (key: string | undefined): boolean => key === undefined || /^(\d+|"[^"$%]*")$/.test(key);

/** The code of a block's `count` or `for_each`. Blocks that have the same code there have the same instances. */
export function repetitionCode(block: Block | undefined): string | undefined {
  return block && repetitionOf(block)?.value.unwrapped.source;
}

/** The code of a block's `lifecycle.enabled`. Blocks that have the same code there, or none, are on together. */
export function switchCode(block: Block | undefined): string | undefined {
  return enabledOf(block)?.value.unwrapped.source;
}

/** The `lifecycle` that switches a new block on and off with this one, if that is switched. */
export function switchedWith(block: Block): Fragment | undefined {
  const enabled = enabledOf(block);
  return lifecycleWith(enabled && hcl`enabled = ${enabled.value}`);
}

/** The code by which a block names the key of its own instance. */
export function ownKeyOf(block: Block): string | undefined {
  const repetition = repetitionOf(block);
  return repetition && (repetition.name === 'count' ? 'count.index' : 'each.key');
}

/** The expressions among which a conditional, `try` or `coalesce` chooses. */
export function choicesIn({ unwrapped: node }: Expression): Expression[] | undefined {
  return node.name === 'try' || node.name === 'coalesce' ? [...node.elements()] : branchesOf(node);
}

/** The instance of a block of one type that an expression is, or reads an attribute of; undefined if not plain to see. */
export function pickedBy(expression: Expression | undefined, type: string, depth: number = 0): Picked | undefined {
  const node = expression?.unwrapped;
  if (!node || depth > MAX_LOCALS) return undefined;
  const { syntax, name = '' } = node;
  const [first, second] = node.elements();
  const among = (collection: Expression | undefined, key: string | undefined): Picked | undefined => {
    const all = instancesIn(collection, type, depth);
    // A splat makes a list of a block that has no keys.
    if (all && enabledOf(node.module.block(all.address))) return { address: all.address, key: undefined };
    return all && key !== undefined ? { ...all, key } : undefined;
  };
  if (name === 'element' || name === 'lookup') return among(first, second && keyCode(second));
  if (name === 'one' || name === 'join') return among(second ?? first, '0');
  const choices = choicesIn(node);
  if (choices) {
    const [only, other] = choices.filter((choice) => !isBlankLiteral(choice));
    return other ? undefined : pickedBy(only, type, depth);
  }
  if (syntax.kind !== 'traversal') return undefined;
  const steps = stepsAfterAddress(node);
  const index = steps.find((step) => step.kind === 'index-step');
  const key = index && keyCode(node.child(index.key));
  if (isReference(node) && isOfType(node, type)) {
    const block = node.module.block(node.address);
    const isWhole = key === undefined && block !== undefined && repetitionOf(block) !== undefined;
    return isWhole ? undefined : { address: node.address, key: enabledOf(block) ? undefined : key };
  }
  if (isReference(node) && node.address === 'each.value')
    return index ? undefined : among(forEachOf(node.top), 'each.key');
  if (!isReference(node) && syntax.source.kind === 'variable') return undefined;
  const start = isReference(node) ? localOf(node)?.value : node.child(syntax.source);
  if (!index) return pickedBy(start, type, depth + 1);
  return index === steps[0] ? among(start, key) : undefined;
}

/** The block whose instances a collection holds, or holds an attribute of, under their own keys. */
export function instancesIn(
  collection: Expression | undefined,
  type: string,
  depth: number = 0,
): Instances | undefined {
  const node = collection?.unwrapped;
  if (!node || depth > MAX_LOCALS) return undefined;
  const { syntax } = node;
  if (isReference(node)) {
    if (!isOfType(node, type)) return instancesIn(localValue(node), type, depth + 1);
    const isWhole = node.rawSteps.every(({ kind }) => kind !== 'index-step');
    return isWhole ? { address: node.address, isFiltered: false } : undefined;
  }
  const [first, ...padding] = node.elements();
  const isPadding = (list: Expression): boolean =>
    list.unwrapped.syntax.kind === 'tuple' && !list.elements().some(({ literal }) => literal === undefined);
  if (/^(tolist|tomap|concat|coalescelist)$/.test(node.name ?? '') && padding.every(isPadding))
    return instancesIn(first, type, depth);
  if (syntax.kind !== 'for' || rootOf(syntax.value) !== syntax.valueVariable.name) return undefined;
  const all = instancesIn(node.child(syntax.collection), type, depth);
  const keepsKeys = syntax.key
    ? syntax.key.kind === 'variable' && syntax.key.name === syntax.keyVariable?.name
    : !syntax.condition && node.module.block(all?.address ?? '')?.has('count');
  return all && keepsKeys ? { ...all, isFiltered: all.isFiltered || syntax.condition !== undefined } : undefined;
}

/** Over a set, `each.value` is `each.key`, which alone may stand in `replace_triggered_by`. */
function keyCode({ unwrapped: key }: Expression): string {
  const forEach = key.source === 'each.value' ? forEachOf(key.top) : undefined;
  if (!forEach) return key.source;
  const isSet = (value: Value): boolean => (value.kind === 'unknown' ? value.type : value).kind === 'set';
  const values = valuesOf(forEach);
  return forEach.unwrapped.name === 'toset' || values.some(isSet) ? 'each.key' : key.source;
}

function isOfType({ address }: Reference, type: string): boolean {
  return address.startsWith(`${type}.`);
}
