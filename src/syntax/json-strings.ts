import type { Expression, Node, Property, Span, Template } from './ast.js';
import { ParseError } from './diagnostics.js';
import { readWholeExpression } from './expressions.js';
import type { Reading } from './json-schemas.js';
import { type JsonReader, stringOf } from './json-values.js';
import { Lexer } from './lexer.js';
import { readBareTemplate } from './templates.js';
import { walk } from './walk.js';

/** Gives the strings in a literal JSON value the meaning that Terraform gives them at that place. */
export function interpret(reader: JsonReader, value: Expression, reading: Reading, depth: number): Expression {
  if (reading === 'literal') return value;
  const { start, end } = value;
  switch (value.kind) {
    case 'tuple': {
      const elements = value.elements.map((element) => interpret(reader, element, reading, depth + 1));
      return { kind: 'tuple', start, end, elements };
    }
    case 'object': {
      const properties = value.properties.map((property) => interpretProperty(reader, property, reading, depth + 1));
      return { kind: 'object', start, end, properties };
    }
    case 'template':
      return reading === 'aliases' ? value : interpretString(reader, value, reading, depth);
    default:
      return value;
  }
}

function interpretProperty(reader: JsonReader, property: Property, reading: Reading, depth: number): Property {
  let key = interpret(reader, property.key, reading, depth);
  if (key.kind === 'variable') key = { kind: 'bare-key', start: key.start, end: key.end, name: key.name };
  const namesAliases = reading === 'aliases' && stringOf(key) === 'configuration_aliases';
  const value = interpret(reader, property.value, namesAliases ? 'expression' : reading, depth);
  return { kind: 'property', start: property.start, end: property.end, key, value };
}

function interpretString(reader: JsonReader, string: Template, reading: Reading, depth: number): Expression {
  if (reading === 'expression') {
    const expression = parseInside(reader, string, depth, readWholeExpression);
    // Otherwise it is in the style of Terraform 0.11, "${a.b}" or "*", and reads as it would in native syntax.
    if (!(expression instanceof ParseError)) return expression;
  }
  if (!/[$%]\{/.test(stringOf(string))) return string;
  const template = parseInside(reader, string, depth, readBareTemplate);
  if (!(template instanceof ParseError)) {
    return { kind: 'template', start: string.start, end: string.end, heredoc: false, parts: template.parts };
  }
  if (reading === 'static') return string;
  throw template;
}

/** Parses the text that a string stands for, and places the result in the file. */
function parseInside<T extends Node>(
  reader: JsonReader,
  string: Template,
  depth: number,
  read: (lexer: Lexer) => T,
): T | ParseError {
  const lexer = new Lexer(stringOf(string));
  const offsetOf = offsetsInside(reader.text, string, lexer.text.length);
  lexer.depth = depth;
  lexer.tokenCount = reader.tokenCount;
  try {
    const root = read(lexer);
    reader.tokenCount = lexer.tokenCount;
    for (const name of lexer.functions) reader.functions.add(name);
    walk(root, (node) => {
      move(node, offsetOf);
      if (node.kind !== 'for' && node.kind !== 'for-directive') return;
      if (node.keyVariable) move(node.keyVariable, offsetOf);
      move(node.valueVariable, offsetOf);
    });
    return root;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return new ParseError(error.message, offsetOf(error.offset));
  }
}

function move(span: Span, offsetOf: (index: number) => number): void {
  Object.assign(span, { start: offsetOf(span.start), end: offsetOf(span.end) });
}

/** Maps an index into a string's value to an offset in the file. Each escape stands for one code unit. */
function offsetsInside(text: string, string: Span, length: number): (index: number) => number {
  const first = string.start + 1;
  if (first + length === string.end - 1) return (index) => first + index;
  const offsets = new Uint32Array(length + 1);
  for (let index = 0, at = first; index <= length; index++) {
    offsets[index] = at;
    if (text[at] !== '\\') at++;
    else at += text[at + 1] === 'u' ? 6 : 2;
  }
  return (index) => offsets[index] as number;
}
