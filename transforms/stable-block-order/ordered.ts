import type { Block, Context, Module } from 'tf-codemod';
import { contentOf, ignores, listOf, listsInSchema, type OrderRequirement, type Path } from '#analysis';
import { ORDERED } from './known-lists.js';

export interface Options {
  /** The path of a file with the output of `terraform providers schema -json`. */
  readonly schema?: string;
}

const META_ARGUMENTS = new Set(['count', 'for_each', 'depends_on', 'provider', 'providers', 'source', 'version']);
const META_BLOCKS = new Set(['lifecycle', 'provisioner', 'connection', 'precondition']);

/** @internal An argument or a dynamic block whose order counts. */
interface OrderedPlace {
  /** The block's own argument or nested block type that it is, or is in. */
  readonly name: string;
  readonly requirement: OrderRequirement | Block;
}

const ORDERED_TYPES = [...ORDERED.keys()];

/** The blocks that may have a place where order counts. Without a schema or `--only`, only the table shows any. */
export function candidatesIn(module: Module, { options }: Context<Options>): Iterable<Block> {
  if (options.schema === undefined && listOf(options.only).length === 0)
    return module.find('resource', { type: ORDERED_TYPES });
  const blocks = module.files().map((file) => file.children.filter((child) => child.kind === 'block'));
  return blocks.filter({ keyword: ['resource', 'data', 'module', 'output'] });
}

/** @internal The places in a top-level block where order counts. A schema overrules the table and `--only`. */
export function orderedPlacesOf(block: Block, context: Context<Options>): OrderedPlace[] {
  const { schema } = context.options;
  const fields = schema === undefined ? undefined : listsInSchema(block, schema);
  const table = block.keyword === 'resource' ? ORDERED.get(block.type) : undefined;
  const isNamed = context.isNamed(block);
  if (!fields && !table && !isNamed) return [];

  /** The paths to the lists in an argument or nested block; undefined if neither the schema nor the table has it. */
  const listsIn = (field: readonly string[]): readonly Path[] | undefined =>
    fields?.get(field.join('.')) ?? (table?.includes(field.join('.')) ? [[]] : undefined);
  const places: OrderedPlace[] = [];
  const search = (body: Block, above: readonly string[]): void => {
    for (const attribute of body.attributes()) {
      const { name } = attribute;
      if (above.length === 0 && META_ARGUMENTS.has(name)) continue;
      const requirements =
        listsIn([...above, name])?.map((path) => ({ node: attribute.value, path, asList: true })) ??
        (isNamed ? [{ node: attribute.value, path: [], asList: false, isDeep: true }] : []);
      for (const requirement of requirements) places.push({ name: above[0] ?? name, requirement });
    }
    for (const nested of body.blocks()) {
      if (above.length === 0 && META_BLOCKS.has(nested.type)) continue;
      const field = [...above, nested.type];
      const isList = listsIn(field)?.some((path) => path.length === 0) ?? isNamed;
      if (isList && nested.keyword === 'dynamic') places.push({ name: above[0] ?? nested.type, requirement: nested });
      const content = contentOf(nested);
      if (content) search(content, field);
    }
  };
  search(block, []);
  return isNamed ? places : places.filter(({ name }) => !ignores(block, name));
}
