import type { Expression, Module } from 'tf-codemod';
import {
  type ast,
  bindingsAt,
  isMappingType,
  isPrimitiveType,
  isSequenceType,
  joinMarks,
  loopVariables,
  originsOf,
  stringValue,
  textOf,
  timingOf,
  typeOf,
  unknownValue,
  type Value,
  worstTiming,
} from '#analysis';
import { withOpenInputs } from '../shared/modules.js';
import type { Turn } from './keyed.js';

/** No code can use this name, so binding it hides nothing. */
export const STAND_IN: ast.Variable = { kind: 'variable', name: ' ', start: 0, end: 0 };

/** Also with the inputs unknown, which shows what a collection that is empty today would hold. */
export function turnsAt(expression: Expression): Turn[] {
  const { module } = expression;
  return instancesOf(module).flatMap((instance) =>
    bindingsAt(instance, expression.syntaxPath).map((bindings) => ({ instance, bindings })),
  );
}

function instancesOf(module: Module): Turn['instance'][] {
  return [...new Set([...module.instances, withOpenInputs(module)])];
}

export function valueIn({ instance, bindings }: Turn, syntax: ast.Expression): Value {
  return instance.evaluate(syntax, bindings);
}

export function bind({ instance, bindings }: Turn, ...more: readonly (readonly [string, Value])[]): Turn {
  return { instance, bindings: new Map([...bindings, ...more]) };
}

export function attributeStep(name: string): ast.Step {
  return { kind: 'attribute-step', name, start: 0, end: 0 };
}

export function follow(turn: Turn, value: Value, steps: readonly ast.Step[]): Value {
  if (steps.length === 0) return value;
  return valueIn(bind(turn, [STAND_IN.name, value]), { kind: 'traversal', source: STAND_IN, steps, start: 0, end: 0 });
}

/** What a loop over the value binds; nothing if it is no collection. */
export function pairsOf(value: Value): { key: Value; value: Value }[] {
  return value.kind === 'null' || isPrimitiveType(typeOf(value)) ? [] : loopVariables(value);
}

function keyKind(value: Value): string | undefined {
  return value.kind === 'unknown' && value.key ? typeOf(value.key).kind : undefined;
}

export function isList(value: Value): boolean {
  return isSequenceType(typeOf(value)) || keyKind(value) === 'number';
}

export function isMap(value: Value): boolean {
  return isMappingType(typeOf(value)) || (keyKind(value) === 'string' && !isList(value));
}

export function isSetValue(value: Value): boolean {
  return typeOf(value).kind === 'set';
}

/** Whether it rests on a call of `merge()` that Terraform rejects. */
export function isFailedMerge(value: Pick<Value, 'marks'>): boolean {
  return originsOf([value.marks]).some(
    ({ kind, description }) => kind === 'invalid' && description.includes('merge()'),
  );
}

export function joinKeys(prefix: Value, key: Value): Value {
  const marks = joinMarks(prefix.marks, key.marks);
  const [left, right] = [textOf(prefix), textOf(key)];
  if (left !== undefined && right !== undefined) return stringValue(`${left}/${right}`, marks);
  return unknownValue(worstTiming(timingOf(prefix) ?? 'plan', timingOf(key)), marks);
}
