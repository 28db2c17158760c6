// Small questions about the form of an expression.
import type { Attribute } from './attribute.js';
import { type Expression, isExpression } from './expression.js';
import type { Node } from './node.js';
import type { Call } from './operations.js';
import type { Reference } from './reference.js';
import { binderAt, type Name } from './traversal.js';
import { forEachReference } from '../model/references.js';

/** The call that an expression is the first argument of, if it calls this function. */
export function callOn(expression: Expression, name: string): Call | undefined {
  const { wrapped } = expression;
  const call = wrapped.parent;
  return call?.kind === 'call' && call.name === name && !call.expands && call.args[0] === wrapped ? call : undefined;
}

/** The two results of a conditional. */
export function branchesOf(node: Expression): [whenTrue: Expression, whenFalse: Expression] | undefined {
  return node.kind === 'conditional' ? [node.whenTrue, node.whenFalse] : undefined;
}

/** A property of an object that is written out. */
export function propertyOf(object: Expression | undefined, name: string): Attribute | undefined {
  return object?.properties().filter({ name }).first();
}

/** Whether it is written as `null` or `""`, the two ways to say that there is no id. */
export function isBlankLiteral({ literal }: Expression): boolean {
  return literal === null || literal === '';
}

export function isMultiline({ source }: Expression): boolean {
  return source.includes('\n');
}

/** The references and the names in a node, or the node itself if it is one. */
export function traversalsIn(node: Node): (Reference | Name)[] {
  const all = [...(isExpression(node) ? [node] : []), ...node.find('expression')];
  return all.filter((each) => each.kind === 'reference' || each.kind === 'name');
}

/** Whether a node reads one of these names from outside itself. */
export function mentions({ syntax }: Node, names: readonly (string | undefined)[]): boolean {
  let found = false;
  forEachReference(syntax, (_, root) => {
    found ||= names.includes(root);
  });
  return found;
}

/** Whether a node means the same anywhere in its module: it reads no `count`, `each`, `self`, or variable of a loop around `at`. */
export function meansTheSameAnywhere(node: Node, at: Node = node): boolean {
  let isFree = true;
  forEachReference(node.syntax, (_, root) => {
    isFree &&= root !== 'count' && root !== 'each' && root !== 'self' && !binderAt(at, root);
  });
  return isFree;
}
