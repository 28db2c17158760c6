import type { Expression, Node } from 'tf-codemod';
import { type ast, literalKey, rootOf, traversalsIn } from '#analysis';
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
