import type { Attribute, Block, Expression, Node } from 'tf-codemod';
import { type ast, callOn, mentions } from '#analysis';
import { isReference } from '../shared/expressions.js';

/** These give the same result whatever the order of their list. */
const UNORDERED = /^(length|toset|sort|contains|alltrue|anytrue|sum|one|min|max|setunion|setintersection|setsubtract)$/;

/** These pass the order of their lists on. */
const PASSING = /^(concat|flatten|distinct|compact|tolist|reverse|setproduct)$/;

/** The expression that takes this one's value, and the form in which it has it. */
function readerOf(expression: Expression): { reader: Node; operand: ast.Expression } {
  const { wrapped } = expression;
  return { reader: wrapped.parent as Node, operand: wrapped.syntax };
}

/** The references to the local value that an expression is the whole of; undefined if it is none. */
function readersOfLocal(reader: Node): Expression[] | undefined {
  if (reader.syntax.kind !== 'attribute' || reader.top?.keyword !== 'locals') return undefined;
  return [...reader.module.references(`local.${(reader as Attribute).name}`)];
}

/** The references, in the called module, to the variable that an expression is the argument for. */
function readersOfVariable(reader: Node): Expression[] | undefined {
  const call = reader.parent as Block;
  if (reader.syntax.kind !== 'attribute' || call !== reader.top || call.keyword !== 'module') return undefined;
  const variable = call.module.callee(call)?.block(`var.${(reader as Attribute).name}`);
  if (!variable) return undefined;
  return variable.attribute('type')?.value.name === 'set' ? [] : [...variable.references()];
}

function isSplatOnly(steps: readonly ast.Step[]): boolean {
  const [first, ...rest] = steps;
  return !first || (first.kind === 'splat-step' && rest.every(({ kind }) => kind === 'attribute-step'));
}

/** Whether a loop gives the same result when its collection has other keys, or another order. */
function loopIgnoresKeys(loop: Expression, seen: Set<Node>): boolean {
  const syntax = loop.syntax as ast.For;
  const parts = [syntax.key, syntax.value, syntax.condition].flatMap((part) => (part ? [loop.child(part)] : []));
  if (syntax.keyVariable && parts.some((part) => mentions(part, [syntax.keyVariable?.name]))) return false;
  return syntax.key ? !syntax.groups : ignoresOrder(loop, seen);
}

/** Whether nothing depends on the order of the list that an expression gives. */
export function ignoresOrder(list: Expression, seen: Set<Node> = new Set()): boolean {
  if (seen.has(list)) return true;
  seen.add(list);
  const { reader, operand } = readerOf(list);
  const { syntax } = reader;
  const outer = reader as Expression;
  switch (syntax.kind) {
    case 'call':
      if (syntax.name === 'contains' && operand !== syntax.args[0]) return false;
      return UNORDERED.test(syntax.name) || (PASSING.test(syntax.name) && ignoresOrder(outer, seen));
    case 'for':
      if (operand === syntax.collection) return loopIgnoresKeys(outer, seen);
      return operand === syntax.value && !syntax.key && isFlattened(outer) && ignoresOrder(outer, seen);
    case 'tuple':
      return isFlattened(outer) && ignoresOrder(outer, seen);
    case 'traversal':
      return operand === syntax.source && isSplatOnly(syntax.steps) && ignoresOrder(outer, seen);
    case 'conditional':
      return ignoresOrder(outer, seen);
    default: {
      const readers = readersOfLocal(reader) ?? readersOfVariable(reader);
      return (
        readers?.every((each) => isReference(each) && isSplatOnly(each.rawSteps) && ignoresOrder(each, seen)) ?? false
      );
    }
  }
}

function isFlattened(list: Expression): boolean {
  return callOn(list, 'flatten') !== undefined;
}

/** Whether an expression's reader gets the same from any list, set or map with the same elements. */
export function takesAnyCollection(collection: Expression): boolean {
  const { reader, operand } = readerOf(collection);
  const { syntax } = reader;
  if (syntax.kind === 'call') return syntax.name === 'length';
  if (syntax.kind === 'binary')
    return [syntax.left, syntax.right].some((side) => side.kind === 'keyword' && side.value === null);
  return syntax.kind === 'for' && operand === syntax.collection && loopIgnoresKeys(reader as Expression, new Set());
}

/** Whether nothing depends on the keys of the map that an expression gives, or on the order that they make. */
export function ignoresKeys(map: Expression): boolean {
  const values = callOn(map, 'values');
  return takesAnyCollection(map) || (values !== undefined && ignoresOrder(values));
}
