import type { Expression, TemplatePart } from '../../syntax/ast.js';
import { unknownValue } from '../../values/construct.js';
import { byContents, childrenOf, isCollection, mapChildren } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { deepMarks } from '../../values/marks.js';
import type { Value } from '../../values/value.js';

const childLacksIdentity = byContents((collection) => childrenOf(collection).some(lacksIdentity));

/** Whether a value is, or holds, an unknown that has no identity. */
export function lacksIdentity(value: Value): boolean {
  if (value.kind === 'unknown') return value.identity === undefined;
  return isCollection(value) && childLacksIdentity(value);
}

/** Gives each unknown in a result that has no identity one of its own. Summaries of its elements go, as they have none. */
export function identified(result: Value, operation: string, operands: readonly Value[]): Value {
  if (!lacksIdentity(result)) return result;
  if (result.kind === 'unknown') {
    const { type, near } = result;
    return unknownValue('plan', deepMarks(result), { type, near, identity: { operation, operands } });
  }
  let position = 0;
  return isCollection(result)
    ? mapChildren(result, (child) => identified(child, `${operation} part ${position++}`, operands))
    : result;
}

/** The same for the result of `source.key` or `source[key]`, which are one operation. */
export function identifiedStep(result: Value, source: Value, key: string | Value): Value {
  if (!lacksIdentity(result)) return result;
  const name = typeof key === 'string' ? key : textOf(key);
  return name === undefined
    ? identified(result, '[]', [source, key as Value])
    : identified(result, `.${name}`, [source]);
}

/** The same for the result of an expression, given the values of the expressions in it that did not fail. */
export function identifiedAt(node: Expression, result: Value, operands: readonly Value[]): Value {
  const [condition, taken] = operands;
  // The other branch only lends its type.
  if (node.kind === 'conditional' && condition?.kind === 'bool' && taken) return identified(result, 'branch', [taken]);
  return identified(result, operationOf(node), operands);
}

function operationOf(node: Expression): string {
  switch (node.kind) {
    case 'call':
      return `${node.name}(${node.expands ? '...' : ''})`;
    case 'unary':
    case 'binary':
      return node.operator;
    case 'for':
      return `for${node.key ? ' =>' : ''}${node.groups ? ' ...' : ''}${node.condition ? ' if' : ''}`;
    case 'template':
      return `"${outlineOf(node.parts)}"`;
    default:
      return node.kind;
  }
}

function outlineOf(parts: readonly TemplatePart[]): string {
  const outlines = parts.map((part) => {
    if (part.kind === 'text') return JSON.stringify(part.value);
    if (part.kind === 'interpolation') return '$';
    if (part.kind === 'for-directive') return `for(${outlineOf(part.parts)})`;
    return `if(${outlineOf(part.whenTrue)})(${outlineOf(part.whenFalse)})`;
  });
  return outlines.join('');
}
