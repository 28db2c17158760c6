import { ANY, BOOL, boolValue, NUMBER, STRING, unknownValue } from '../construct.js';
import { isCollection, mapChildren } from '../contents.js';
import { convert } from '../convert.js';
import { mark, originsOnly, SENSITIVE } from '../marks.js';
import { listOf, mapOf, setOf } from '../types.js';
import type { Type, Value } from '../value.js';
import { anyOrNull, type FunctionTable, structural, type TerraformFunction } from './signature.js';

function to(type: Type): TerraformFunction {
  return structural([anyOrNull], (value) => convert(value, type));
}

/** Clears the value's own sensitivity. Terraform keeps that of a set's elements on the set, so theirs goes too. */
function revealed(value: Value, deep = false): Value {
  const marks = originsOnly(value.marks);
  if (isCollection(value) && (deep || value.kind === 'set')) {
    return { ...mapChildren(value, (child) => revealed(child, true)), marks };
  }
  if (value.kind === 'unknown' && value.element && (deep || value.type.kind === 'set')) {
    return { ...value, marks, element: revealed(value.element, true) };
  }
  // An unknown's summaries may have taken its sensitivity with its origins.
  return value.kind === 'unknown' && value.key ? { ...value, marks, key: revealed(value.key) } : { ...value, marks };
}

export const conversionFunctions: FunctionTable = {
  tostring: to(STRING),
  tonumber: to(NUMBER),
  tobool: to(BOOL),
  tolist: to(listOf(ANY)),
  toset: to(setOf(ANY)),
  tomap: to(mapOf(ANY)),
  sensitive: structural([anyOrNull], (value) => mark(value, SENSITIVE)),
  nonsensitive: structural([anyOrNull], (value) => revealed(value)),
  issensitive: structural([anyOrNull], (value) => {
    const marks = originsOnly(value.marks);
    if (value.kind !== 'unknown' || value.marks.sensitive) return boolValue(value.marks.sensitive, marks);
    return unknownValue(value.timing, marks, { type: BOOL });
  }),
};
