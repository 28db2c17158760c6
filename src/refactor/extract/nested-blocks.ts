// The three ways to write nested blocks, read into one form: static blocks, dynamic blocks and a list of objects.
import type { Fragment } from '../../edit/fragment.js';
import { iteratorUses } from '../../flow/edges.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import { contentOf, forEachOf } from '../../tree/blocks.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { For } from '../../tree/for.js';
import type { AnyNode, Node } from '../../tree/node.js';
import type { Part } from '../../tree/part.js';
import type { Reference } from '../../tree/reference.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import type { TraversalStep } from '../../tree/steps.js';
import type { Name } from '../../tree/traversal.js';
import type { Split } from './split.js';

/** A place that reads a loop's key or value, or the parent's `each` or `count`. */
export interface Use {
  readonly node: Reference | Name;
  /** The code that names it: the `route.value` of `route.value.id`. */
  readonly part: Part;
  /** The steps after that. */
  readonly steps: readonly TraversalStep[];
}

/** What repeats a nested block: a dynamic block, a `for`, or a list of objects that is made elsewhere. */
export interface Loop {
  readonly collection: Expression;
  /** Undefined for a list that is made elsewhere. */
  readonly binder: Block | For | undefined;
  /** The name that the code gives to an element, or to a dynamic block's iterator. */
  readonly name: string;
  readonly keyUses: readonly Use[];
  readonly valueUses: readonly Use[];
  readonly filter?: Expression | undefined;
}

/** One nested block as the parent writes it. It becomes one resource block, or one for each item that it lists. */
export interface NestedBlock {
  readonly node: AnyNode;
  /** The items whose comments go above the new resource. */
  readonly commented: readonly Node[];
  /** The block or object that has its arguments; undefined for a list that is made elsewhere. */
  readonly body: Block | Expression | undefined;
  readonly attributes: readonly Attribute[];
  readonly loop?: Loop;
  /** The conditional whose branch it is in. */
  readonly branch?: { readonly condition: Expression; readonly negated: boolean };
}

/** The use that a traversal makes of what its first `length` steps name. */
export function useOf(node: Reference | Name, length: number = 0): Use {
  return { node, part: node.upTo(length), steps: node.steps.slice(length) };
}

/** Other code for each of some uses. */
export function substitutesFor(uses: readonly Use[], code: Fragment): Substitute[] {
  return uses.map(({ node, part }) => ({ node, span: part.span, code }));
}

/** Whether a block has nested blocks of a type. An empty list says that there are none, which no resource can say. */
export function hasNestedBlocks(parent: Block, type: string): boolean {
  const value = parent.attribute(type)?.value.unwrapped;
  const isEmpty = !value || value.literal === null || (value.kind === 'tuple' && value.elements().length === 0);
  return !isEmpty || parent.blocks(type).length > 0;
}

/** Where the blocks are, and how to say that one of them cannot be read. */
type Holder = Pick<Split, 'parent' | 'nested' | 'malformed'>;

export function nestedBlocksOf(split: Holder): NestedBlock[] | Refusal {
  const list = split.parent.attribute(split.nested);
  const blocks = list && list.value.literal !== null ? blocksInList(list.value, split.nested) : [];
  if (list && blocks[0]) blocks[0] = { ...blocks[0], commented: [list, ...blocks[0].commented] };
  for (const block of split.parent.blocks(split.nested)) {
    const read = block.keyword === 'dynamic' ? dynamicBlock(block, split) : staticBlock(block);
    if (isRefusal(read)) return read;
    blocks.push(read);
  }
  return blocks;
}

/** The same for code that only reads them. There are none where one is incomplete, which a split then refuses. */
export function readableBlocksOf(parent: Block, nested: string): NestedBlock[] {
  const blocks = nestedBlocksOf({ parent, nested, malformed: (_, reason) => ({ code: '', reason, hint: '' }) });
  return isRefusal(blocks) ? [] : blocks;
}

/** An argument of the parent, read as a block that has only this argument. */
export function blockOfArgument(argument: Attribute): NestedBlock {
  return { node: argument, commented: [argument], body: argument.value, attributes: [argument] };
}

function staticBlock(block: Block): NestedBlock {
  return { node: block, commented: [block], body: block, attributes: [...block.attributes()] };
}

function dynamicBlock(dynamic: Block, split: Holder): NestedBlock | Refusal {
  const collection = forEachOf(dynamic);
  const content = contentOf(dynamic);
  if (!collection || !content) return split.malformed(dynamic, 'A dynamic block lacks its for_each or its content.');
  const name = dynamic.iterator ?? split.nested;
  const uses = iteratorUses(dynamic).filter((use) => content.contains(use));
  const usesOf = (part: string): Use[] => uses.flatMap((use) => (use.steps[0]?.name === part ? useOf(use, 1) : []));
  const [keyUses, valueUses] = [usesOf('key'), usesOf('value')];
  if (keyUses.length + valueUses.length < uses.length)
    return split.malformed(
      content,
      `The dynamic block reads its iterator other than as ${name}.key and ${name}.value.`,
    );
  const loop = { collection, binder: dynamic, name, keyUses, valueUses };
  return { ...staticBlock(content), node: dynamic, commented: [dynamic, ...dynamic.children], loop };
}

function blocksInList(value: Expression, nested: string): NestedBlock[] {
  const list = value.unwrapped;
  const objects = objectsIn(list);
  if (objects) return objects;
  if (list.kind === 'call' && list.name === 'concat' && !list.expands)
    return list.args.flatMap((part) => blocksInList(part, nested));
  if (list.kind === 'conditional') {
    const [whenTrue, whenFalse] = [objectsIn(list.whenTrue), objectsIn(list.whenFalse)];
    const inBranch = (blocks: NestedBlock[], negated: boolean): NestedBlock[] =>
      blocks.map((block) => ({ ...block, branch: { condition: list.condition, negated } }));
    if (whenTrue && whenFalse) return [...inBranch(whenTrue, false), ...inBranch(whenFalse, true)];
  }
  if (list.kind === 'for' && !list.key && list.value.kind === 'object') {
    const loop = {
      collection: list.collection,
      binder: list,
      name: list.valueName,
      keyUses: list.usesOf('key').map((use) => useOf(use)),
      valueUses: list.usesOf('value').map((use) => useOf(use)),
      filter: list.condition,
    };
    return [{ node: list, commented: [], body: list.value, attributes: [...list.value.properties()], loop }];
  }
  const loop = { collection: list, binder: undefined, name: nested, keyUses: [], valueUses: [] };
  return [{ node: list, commented: [], body: undefined, attributes: [], loop }];
}

/** The blocks of a list that holds only objects written in place. */
function objectsIn(list: Expression): NestedBlock[] | undefined {
  const elements = [...list.elements()];
  if (list.unwrapped.kind !== 'tuple' || elements.some(({ kind }) => kind !== 'object')) return undefined;
  return elements.map((node) => ({ node, commented: [node], body: node, attributes: [...node.properties()] }));
}
