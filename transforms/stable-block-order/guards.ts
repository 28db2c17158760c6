import type { Expression, Node } from 'tf-codemod';
import { addressesIn, type ast } from '#analysis';
import { isClosed } from '../shared/traversals.js';
import { isInvalid } from '../shared/values.js';

/** What decides whether the code in a node is evaluated at all. */
function guardsOf(syntax: ast.Node): ast.Node[] {
  if (syntax.kind === 'conditional') return [syntax.condition];
  if (syntax.kind === 'for') return syntax.condition ? [syntax.collection, syntax.condition] : [syntax.collection];
  if (syntax.kind !== 'block') return [];
  return syntax.items.filter(
    (item) => item.kind === 'attribute' && (item.name === 'count' || item.name === 'for_each'),
  );
}

/** Whether it is somewhere that may not be evaluated, or may fail without harm. */
export function isGuarded(node: Node): boolean {
  return node.syntaxPath.slice(0, -1).some((each) => each.kind === 'conditional' || isTry(each));
}

function isTry(syntax: ast.Node): boolean {
  return syntax.kind === 'call' && (syntax.name === 'try' || syntax.name === 'can');
}

/** Whether a local value could hold it: it reads no loop's names, and nothing around it keeps it from failing. */
export function standsAlone(node: Expression): boolean {
  const path = node.syntaxPath;
  if (!isClosed(node) || path.slice(0, -1).some(isTry)) return false;
  const read = addressesIn(node.syntax);
  const guards = path.slice(0, -1).flatMap(guardsOf);
  if (guards.some((guard) => !path.includes(guard) && [...addressesIn(guard)].some((address) => read.has(address))))
    return false;
  return node.module.instances.every((instance) => {
    const { kind, marks } = instance.evaluate(node.syntax);
    return kind !== 'null' && !isInvalid(marks);
  });
}
