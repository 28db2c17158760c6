import type { Expression, Node } from 'tf-codemod';
import { compareText, type ast, unwrap } from '#analysis';

const POSITIONS = new Set(['start', 'end', 'open', 'heredoc']);

/** Blocks of one type keep their order. */
export function byName(a: ast.Item, b: ast.Item): number {
  const nameOf = (item: ast.Item): string =>
    item.kind === 'attribute' ? item.name : (item.labels[0]?.value ?? item.type);
  return compareText(nameOf(a), nameOf(b));
}

/** A number for each variable that a `for` inside some nodes declares, by its declaration and by each of its uses. */
function loopVariablesIn(nodes: readonly Node[]): Map<object, number> {
  const numbers = new Map<object, number>();
  let count = 0;
  for (const each of new Set(nodes.flatMap((node) => [node, ...node.find('expression')]))) {
    const { syntax } = each;
    if (syntax.kind === 'for')
      for (const name of [syntax.keyVariable, syntax.valueVariable]) if (name) numbers.set(name, count++);
    const use = syntax.kind === 'traversal' ? syntax.source : syntax;
    const binder = use.kind === 'variable' ? (each as Expression).rawBinder : undefined;
    if (use.kind !== 'variable' || binder?.kind !== 'for') continue;
    const number = numbers.get(binder.keyVariable?.name === use.name ? binder.keyVariable : binder.valueVariable);
    if (number !== undefined) numbers.set(use, number);
  }
  return numbers;
}

/**
 * Equal for code that differs only in layout, comments, the names of loop variables and the order of arguments.
 * `instead` stands in for some parts, and `behind` is the code outside the node that it brings in.
 */
export function shapeOf(node: Node, instead: ReadonlyMap<object, unknown>, behind: readonly Node[] = []): string {
  const variables = loopVariablesIn([node, ...behind]);
  return JSON.stringify(node.syntax, (key, given: unknown) => {
    if (POSITIONS.has(key)) return undefined;
    if (key === 'items') return (given as ast.Item[]).toSorted(byName);
    let value = given;
    for (let last; value !== last && typeof value === 'object' && value !== null; ) {
      last = value;
      value = instead.get(value) ?? variables.get(value) ?? unwrap(value as ast.Expression);
    }
    return value;
  });
}
