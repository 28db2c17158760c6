// Which arguments and nested blocks hold lists, by the output of `terraform providers schema -json`.
import { cached } from '../model/groups.js';
import { JsonError, JsonView } from '../model/json-view.js';
import { ReadError } from '../model/reader.js';
import { UsageError } from '../model/usage-error.js';
import type { Block } from '../tree/block.js';
import { addressPrefixOf } from '../tree/blocks.js';
import { ANY, type Path } from './paths.js';

/** By the dotted name of each argument and nested block: the ways to the lists in it. One of any type is absent. */
type Fields = ReadonlyMap<string, readonly Path[]>;

interface Schema {
  /** By `TYPE` or `data.TYPE`. */
  readonly blocks: ReadonlyMap<string, JsonView | undefined>;
  readonly fields: Map<string, Fields>;
}

const schemas = new WeakMap<object, Map<string, Schema>>();

const entriesOf = (json: unknown): [string, unknown][] =>
  typeof json === 'object' && json !== null ? Object.entries(json) : [];
const member = (json: unknown, name: string): unknown => (json as Record<string, unknown> | null | undefined)?.[name];

/** What a schema file says of a resource or data source; undefined if it lacks the type. Throws UsageError. */
export function listsInSchema(block: Block, path: string): Fields | undefined {
  const { snapshot } = block.module.analysis;
  const byPath = cached(schemas, snapshot.reader, () => new Map<string, Schema>());
  const schema = cached(byPath, path, () => {
    try {
      const document = snapshot.reader.readDocument(snapshot.resolve(path));
      return parse(document?.bytes, path);
    } catch (error) {
      if (error instanceof ReadError) throw new UsageError(`--schema ${path}: ${error.message}`);
      throw error;
    }
  });
  const type = addressPrefixOf(block);
  if (!schema.blocks.has(type)) return undefined;
  return cached(schema.fields, type, () => new Map(fieldsOf(schema.blocks.get(type)?.read(), '')));
}

/** A large provider has thousands of types, so each is parsed only when a block of it is met. */
const BLOCKS = { '*': { block: 'view' } } as const;
const SCHEMA = { provider_schemas: { '*': { resource_schemas: BLOCKS, data_source_schemas: BLOCKS } } };

function parse(bytes: Uint8Array | undefined, name: string): Schema {
  if (bytes === undefined) throw new ReadError('there is no such file.');
  const advice = 'Make it with `terraform providers schema -json`, in a folder where `terraform init` has run.';
  let providers: unknown;
  try {
    providers = member(JsonView.of(bytes, name).read(SCHEMA), 'provider_schemas');
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    throw new ReadError(`it is not JSON. ${advice}`);
  }
  if (entriesOf(providers).length === 0) throw new ReadError(`it holds no provider_schemas. ${advice}`);
  const blocks = new Map<string, JsonView | undefined>();
  const blockIn = (json: unknown): JsonView | undefined => member(json, 'block') as JsonView | undefined;
  for (const [, provider] of entriesOf(providers)) {
    for (const [type, json] of entriesOf(member(provider, 'resource_schemas'))) blocks.set(type, blockIn(json));
    for (const [type, json] of entriesOf(member(provider, 'data_source_schemas')))
      blocks.set(`data.${type}`, blockIn(json));
  }
  return { blocks, fields: new Map() };
}

function* fieldsOf(block: unknown, prefix: string): Generator<[string, Path[]]> {
  for (const [name, attribute] of entriesOf(member(block, 'attributes'))) {
    if (member(attribute, 'type') !== 'dynamic') yield [prefix + name, listsInAttribute(attribute)];
  }
  for (const [name, nested] of entriesOf(member(block, 'block_types'))) {
    yield [prefix + name, isList(nested) ? [[]] : []];
    yield* fieldsOf(member(nested, 'block'), `${prefix}${name}.`);
  }
}

function isList(nested: unknown): boolean {
  return member(nested, 'nesting_mode') === 'list' && member(nested, 'max_items') !== 1;
}

function listsInAttribute(attribute: unknown): Path[] {
  const nested = member(attribute, 'nested_type');
  if (nested === undefined) return listsInType(member(attribute, 'type'));
  const step: Path = member(nested, 'nesting_mode') === 'single' ? [] : [ANY];
  const inner = entriesOf(member(nested, 'attributes')).flatMap(([name, each]) =>
    listsInAttribute(each).map((path): Path => [...step, name, ...path]),
  );
  return isList(nested) ? [[], ...inner] : inner;
}

/** A type is `"string"`, `["list", TYPE]` or `["object", { NAME: TYPE }]`. */
function listsInType(type: unknown): Path[] {
  if (!Array.isArray(type)) return [];
  const [kind, inside] = type as unknown[];
  if (kind === 'object')
    return entriesOf(inside).flatMap(([name, each]) => listsInType(each).map((path): Path => [name, ...path]));
  const inner = listsInType(inside).map((path): Path => [ANY, ...path]);
  return kind === 'list' ? [[], ...inner] : inner;
}
