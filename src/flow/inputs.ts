// A module's input, or one attribute inside it: the code that reads it, and the code that sets it.
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import { callOn, propertyOf } from '../tree/expressions.js';
import type { Reference } from '../tree/reference.js';
import { behindLocals, localOf } from './locals.js';

export interface Input {
  /** The name of the variable. */
  readonly variable: string;
  /** The attributes that lead to the part of it that is meant. */
  readonly path: readonly string[];
}

export function describeInput({ variable, path }: Input): string {
  return ['var', variable, ...path].join('.');
}

/** The input that an expression gives unchanged, directly or through local values. */
export function inputBehind(expression: Expression): Input | undefined {
  const path: string[] = [];
  const chain = new Set([expression.unwrapped]);
  for (const node of chain) {
    if (node.kind !== 'reference' || leadingNames(node).length < node.steps.length) return undefined;
    path.unshift(...leadingNames(node));
    if (node.address.startsWith('var.')) return { variable: node.address.slice('var.'.length), path };
    const local = localOf(node);
    if (local) chain.add(local.value.unwrapped);
  }
  return undefined;
}

/** The names that a reference's steps spell out, up to the first that is computed. */
function leadingNames({ steps }: Reference): string[] {
  const end = steps.findIndex(({ name }) => name === undefined);
  return steps.slice(0, end < 0 ? undefined : end).map(({ name }) => name as string);
}

/** Whether a reference gives an input, a part of it, or something that may hold it. */
export function mayReadInput(reference: Reference, { variable, path }: Input): boolean {
  const names = leadingNames(reference);
  const key = callOn(reference, 'lookup')?.args[1]?.literal;
  if (typeof key === 'string' && names.length === reference.steps.length) names.push(key);
  return reference.address === `var.${variable}` && names.slice(0, path.length).every((name, at) => name === path[at]);
}

/** Whether a reference gives an input or a part of it, and nothing beside it. */
export function readsOnlyInput(reference: Reference, input: Input): boolean {
  return mayReadInput(reference, input) && leadingNames(reference).length >= input.path.length;
}

/** The part of a call's argument that gives an input, as far as objects are written out, and the path that is left. */
export function argumentGiving(
  call: Block,
  { variable, path }: Input,
): { at: Attribute; rest: readonly string[] } | undefined {
  let at = call.attribute(variable);
  for (const [depth, name] of path.entries()) {
    const object: Expression | undefined = at && behindLocals(at.value);
    if (at && object?.kind !== 'object') return { at, rest: path.slice(depth) };
    at = propertyOf(object, name);
  }
  return at && { at, rest: [] };
}
