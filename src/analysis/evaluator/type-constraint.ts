import type { Call, Expression, ObjectLiteral } from '../../syntax/ast.js';
import { ANY, BOOL, NUMBER, STRING } from '../../values/construct.js';
import { convert, orDefault } from '../../values/convert.js';
import { EvaluationError } from '../../values/errors.js';
import { listOf, mapOf } from '../../values/types.js';
import type { Type, Value } from '../../values/value.js';
import { type Context, evaluate } from './evaluate.js';

const KEYWORDS = new Map<string, Type>([
  ['any', ANY],
  ['string', STRING],
  ['number', NUMBER],
  ['bool', BOOL],
  ['list', listOf(ANY)],
  ['map', mapOf(ANY)],
]);

/** As Terraform 0.11 wrote them. */
const QUOTED = new Map<string, Type>([
  ['string', STRING],
  ['list', listOf(ANY)],
  ['map', mapOf(ANY)],
]);

const CONSTANTS_ONLY: Context = {
  reference(): never {
    throw new EvaluationError('the default of an optional attribute cannot refer to anything');
  },
};

/** Reads the `type` of a variable. Throws EvaluationError if it is not a type. */
export function typeConstraint(expression: Expression): Type {
  const type = readType(expression);
  if (!type) throw new EvaluationError('this is not a valid type');
  return type;
}

function readType(node: Expression): Type | undefined {
  if (node.kind === 'variable') return KEYWORDS.get(node.name);
  if (node.kind === 'parentheses') return readType(node.expression);
  if (node.kind === 'call') return readConstructor(node);
  const [part] = node.kind === 'template' && node.parts.length === 1 ? node.parts : [];
  return part?.kind === 'text' ? QUOTED.get(part.value) : undefined;
}

function readConstructor({ name, args }: Call): Type | undefined {
  const [arg] = args;
  if (!arg || args.length > 1) return undefined;
  if (name === 'list' || name === 'set' || name === 'map') return { kind: name, element: typeConstraint(arg) };
  if (name === 'tuple' && arg.kind === 'tuple') return { kind: 'tuple', elements: arg.elements.map(typeConstraint) };
  return name === 'object' && arg.kind === 'object' ? readObject(arg) : undefined;
}

function readObject({ properties }: ObjectLiteral): Type | undefined {
  const attributes = new Map<string, Type>();
  const optional = new Map<string, Value | undefined>();
  for (const { key, value } of properties) {
    const isOptional = value.kind === 'call' && value.name === 'optional';
    const [written, fallback, extra] = isOptional ? value.args : [value];
    if (key.kind !== 'bare-key' || !written || extra) return undefined;
    const name = key.name.normalize('NFC');
    const type = typeConstraint(written);
    attributes.set(name, type);
    if (isOptional) optional.set(name, fallback && convert(evaluate(fallback, CONSTANTS_ONLY), type));
  }
  return { kind: 'object', attributes, optional };
}

interface Declaration {
  readonly type: Type;
  /** True unless set. */
  readonly nullable?: boolean | undefined;
  readonly default?: Value | undefined;
}

/** The value that a variable takes; undefined if it is required and not given. Throws if the value does not fit. */
export function variableValue(variable: Declaration, given: Value | undefined): Value | undefined {
  const { type, default: fallback } = variable;
  if (!given) return fallback && convert(fallback, type);
  if (variable.nullable !== false) return convert(given, type);
  const value = orDefault(given, fallback);
  if (value.kind === 'null') throw new EvaluationError('the variable may not be null', value.marks);
  return convert(value, type);
}
