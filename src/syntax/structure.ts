import type { Attribute, Block, Item, Label } from './ast.js';
import { readExpression, SPAN_LINES } from './expressions.js';
import type { Lexer } from './lexer.js';
import { operatorPrecedence } from './precedence.js';
import { readQuoted } from './templates.js';

/** Up to this many items, comparing names is cheaper than hashing them. */
const SHORT_BODY = 16;

/** Reads items up to a closing brace or the end of the file. */
export function readBody(lexer: Lexer): readonly Item[] {
  const mark = lexer.pending.length;
  let names: Set<string> | undefined;
  for (;;) {
    while (lexer.is('newline')) lexer.advance();
    if (lexer.is('}') || lexer.is('end')) return lexer.collect(mark);
    const item = readItem(lexer);
    if (item.kind === 'attribute') {
      if (lexer.pending.length - mark > SHORT_BODY) names ??= attributeNames(lexer.pending.slice(mark) as Item[]);
      if (names ? names.has(item.name) : isPending(lexer, mark, item.name)) {
        lexer.fail(`"${item.name}" is set twice. Remove one of the two.`, item.start);
      }
      names?.add(item.name);
    }
    lexer.pending.push(item);
    if (!lexer.is('newline') && !lexer.is('end')) failAfter(lexer, item);
  }
}

function attributeNames(items: readonly Item[]): Set<string> {
  return new Set(items.filter((item) => item.kind === 'attribute').map((attribute) => attribute.name));
}

function isPending(lexer: Lexer, mark: number, name: string): boolean {
  for (let index = mark; index < lexer.pending.length; index++) {
    const item = lexer.pending[index] as Item;
    if (item.kind === 'attribute' && item.name === name) return true;
  }
  return false;
}

function failAfter(lexer: Lexer, item: Item): never {
  if (item.kind === 'block') lexer.expected('a new line after the "}" of a block');
  lexer.expected('a new line after an argument', lexer.is(',') ? 'Remove the comma.' : undefined);
}

function readItem(lexer: Lexer): Item {
  const { start } = lexer;
  if (!lexer.is('identifier')) lexer.expected('an argument or a block', adviceAtItem(lexer));
  const name = lexer.take();
  return lexer.is('=') ? readAttribute(lexer, start, name) : readBlock(lexer, start, name);
}

function adviceAtItem(lexer: Lexer): string | undefined {
  if (lexer.is('open-quote')) {
    return 'Names take no quotes. A map needs "=" before its "{", which Terraform 0.11 did not ask for.';
  }
  if (lexer.is('{') && lexer.depth === 0) return 'If this file is JSON, its name must end in ".json".';
  if (operatorPrecedence(lexer.kind) > 0 || lexer.is('?') || lexer.is('.')) {
    return SPAN_LINES;
  }
  return undefined;
}

function readAttribute(lexer: Lexer, start: number, name: string): Attribute {
  lexer.advance();
  const value = readExpression(lexer);
  return { kind: 'attribute', start, end: value.end, name, value };
}

function readBlock(lexer: Lexer, start: number, type: string): Block {
  const mark = lexer.pending.length;
  while (lexer.is('open-quote') || lexer.is('identifier')) lexer.pending.push(readLabel(lexer));
  const labels = lexer.collect<Label>(mark);
  if (!lexer.is('{')) lexer.expected(labels.length > 0 ? 'the "{" of a block' : '"=" or "{"', adviceAtHeader(lexer));
  const open = lexer.start;
  lexer.descend();
  lexer.advance();
  const items = lexer.is('newline') || lexer.is('}') || lexer.is('end') ? readBody(lexer) : readOneLineBody(lexer);
  const end = lexer.close('}', open, true, '"}" after the one argument that a block on one line may hold');
  return { kind: 'block', start, end, type, labels, open, items };
}

function adviceAtHeader(lexer: Lexer): string | undefined {
  if (lexer.is('newline')) return 'An argument needs "= value", and a block needs its "{" on this line.';
  if (lexer.is(':')) return 'Set an argument with "=".';
  if (lexer.is('.')) return 'A name cannot hold dots. In a map, put such a key in quotes.';
  if (lexer.is('=')) return 'A block takes no "=", and the name of an argument is one word.';
  return undefined;
}

function readLabel(lexer: Lexer): Label {
  if (lexer.is('identifier')) return { start: lexer.start, end: lexer.end, value: lexer.take() };
  const { start } = lexer;
  const name = lexer.takeQuotedName();
  if (name !== undefined) return { start, end: start + name.length + 2, value: name };
  const { end, parts } = readQuoted(lexer);
  let value = '';
  for (const part of parts) {
    if (part.kind !== 'text') lexer.fail('A label is fixed text, and cannot hold "${" or "%{".', part.start);
    value = part.value;
  }
  return { start, end, value };
}

function readOneLineBody(lexer: Lexer): readonly Item[] {
  const { start } = lexer;
  if (!lexer.is('identifier')) lexer.expected('an argument or "}"', adviceAtItem(lexer));
  const name = lexer.take();
  if (!lexer.is('=')) lexer.expected('"="', 'A block on one line holds one argument and no blocks.');
  return [readAttribute(lexer, start, name)];
}
