import type { Expression, Node } from 'tf-codemod';
import {
  type ast,
  binderOf,
  FLAT,
  forEachReference,
  KEY,
  type ListCode,
  literalKey,
  rootOf,
  traversalsIn,
} from '#analysis';
import { isReference } from './expressions.js';

/** All the steps of a traversal, and none of any other expression. */
export function stepsOf({ syntax }: Expression): readonly ast.Step[] {
  return syntax.kind === 'traversal' ? syntax.steps : [];
}

/** The steps that pick from a value: of `var.zones[0]`, only the `[0]`. */
export function stepsAfterAddress(node: Expression): readonly ast.Step[] {
  return isReference(node) ? node.rawSteps : stepsOf(node);
}

/** The name that a step spells out, as `.name` or `["name"]`. */
export function nameOfStep(step: ast.Step | undefined): string | undefined {
  if (step?.kind === 'attribute-step') return step.name;
  const key = step?.kind === 'index-step' ? literalKey(step.key) : undefined;
  return typeof key === 'string' ? key : undefined;
}

/** Those that start with a name as one loop or dynamic block declares it, or with no `binder`, as none does. */
export function usesOfName(scope: Node, name: string | undefined, binder: ast.Node | undefined): Expression[] {
  return traversalsIn(scope).filter((use) => rootOf(use.syntax) === name && use.rawBinder === binder);
}

/** Whether a node, or a part of it, means the same anywhere in its module: it reads no loop variable, `count`, `each` or `self`. */
export function isClosed(node: Node, part: ast.Node = node.syntax): boolean {
  const path = node.syntaxPath;
  let closed = true;
  forEachReference(part, (_, root) => {
    closed &&= root !== 'count' && root !== 'each' && root !== 'self' && !binderOf(root, path);
  });
  return closed;
}

/** The list that `syntax` spells, which is that of `node`, or takes fewer or more steps from the same start. */
export function listCodeOf(node: Expression, syntax: ast.Expression): ListCode {
  const start = node.syntax.kind === 'traversal' ? node.syntax.source : node.syntax;
  if (syntax === node.syntax) return { node };
  if (syntax === start) return { node, steps: 0 };
  if (syntax.kind === 'call' && syntax.name === 'keys') return { node, items: [KEY] };
  if (syntax.kind !== 'traversal' || syntax.source !== start) return { node };
  const steps = syntax.steps.slice(stepsOf(node).length - stepsAfterAddress(node).length);
  const at = steps.findIndex((step) => !stepsOf(node).includes(step));
  if (at < 0) return { node, steps: steps.length };
  return { node, steps: at, items: [FLAT, ...steps.slice(at + 1).flatMap((step) => nameOfStep(step) ?? [])] };
}
