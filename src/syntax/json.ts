import type { Block, Expression, File, Item, Label, Property } from './ast.js';
import { type BlockSchema, type BodySchema, schemaOf } from './json-schemas.js';
import { interpret } from './json-strings.js';
import { JsonReader, stringOf } from './json-values.js';
import { NONE } from './lexer.js';

/**
 * Parses Terraform's JSON syntax into the tree that the native syntax would give; the path tells what kind of file it
 * is. Only the blocks that the language itself defines can be told from arguments. A block spans its innermost key and
 * its body, or only the body in an array, so the labels that it shares with its neighbours lie before it.
 */
export function parseJsonFile(text: string, path: string): File {
  const reader = new JsonReader(text);
  const root = reader.read();
  if (root.kind !== 'object' && root.kind !== 'tuple') reader.fail('The file must hold a JSON object.', root.start);
  const schema = schemaOf(path);
  if (root.kind === 'tuple' && !schema.blocks) reader.fail('A variable file must hold a JSON object.', root.start);
  const items = itemsOf(reader, root, schema, 0);
  return {
    kind: 'file',
    start: 0,
    end: text.length,
    items,
    comments: reader.comments.sort((a, b) => a.start - b.start),
    functions: reader.functions,
  };
}

/** An array of objects stands for their keys in a row. */
function propertiesOf(reader: JsonReader, value: Expression): Property[] {
  if (isNull(value)) return [];
  return (value.kind === 'tuple' ? value.elements : [value]).flatMap((object) => {
    if (object.kind !== 'object') return reader.fail('Expected a JSON object that defines a block.', object.start);
    for (const { start, end } of object.properties.filter(isComment)) reader.comments.push({ start, end });
    return object.properties.filter((property) => !isComment(property));
  });
}

function isComment({ key }: Property): boolean {
  return stringOf(key) === '//';
}

function isNull(value: Expression): boolean {
  return value.kind === 'keyword' && value.value === null;
}

function itemsOf(reader: JsonReader, body: Expression, schema: BodySchema, depth: number): Item[] {
  const names = new Set<string>();
  return propertiesOf(reader, body).flatMap((property): Item | Item[] => {
    const { start, end } = property;
    const name = stringOf(property.key);
    const nested = schema.blocks?.get(name);
    if (nested) return blocksOf(reader, name, nested, property, NONE, depth + 1);
    // Where a provider defines blocks, a repeated key may be a repeated block.
    const mayRepeat = schema.blocks?.has('dynamic') && ['object', 'tuple'].includes(property.value.kind);
    if (names.has(name) && !mayRepeat)
      reader.fail(`${JSON.stringify(name)} is set twice. Remove one of the two.`, start);
    names.add(name);
    const reading = schema.readings?.get(name) ?? schema.reading ?? 'template';
    return { kind: 'attribute', start, end, name, value: interpret(reader, property.value, reading, depth) };
  });
}

function blocksOf(
  reader: JsonReader,
  type: string,
  schema: BlockSchema,
  { start, value }: Property,
  labels: readonly Label[],
  depth: number,
): Block[] {
  const named = labels.length < schema.labels ? propertiesOf(reader, value) : undefined;
  if (named && !named.some(({ key }) => stringOf(key) === schema.unlabelledWith)) {
    if (named.length === 0)
      reader.fail(`A "${type}" block needs a key for its label here. Add one, or remove this.`, value.start);
    return named.flatMap((property) => {
      const label = { start: property.key.start, end: property.key.end, value: stringOf(property.key) };
      return blocksOf(reader, type, schema, property, [...labels, label], depth);
    });
  }
  if (isNull(value)) return [];
  return (value.kind === 'tuple' ? value.elements : [value]).map((body) => ({
    kind: 'block',
    start: body === value ? start : body.start,
    end: body.end,
    type,
    labels,
    open: body.start,
    items: itemsOf(reader, body, schema, depth),
  }));
}
