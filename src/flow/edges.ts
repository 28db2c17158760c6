// Where the value of one expression goes next. Every analysis that follows a value forwards walks these edges.
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { For } from '../tree/for.js';
import type { AnyNode } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import type { TraversalStep } from '../tree/steps.js';
import { type Passage, passageThrough } from './calls.js';
import { ANY, type Path, stepFor } from './paths.js';

/** The value, or the part of it that `picks` leads to, is at `wraps` in what the `steps` of `to` start from. */
export interface Edge extends Passage {
  readonly to: Expression;
  readonly steps: readonly TraversalStep[];
}

/** What the code around an expression does with its value. */
export interface Outflow {
  /** The expression, property, argument or local value that takes it. */
  readonly reader: AnyNode;
  readonly edges: readonly Edge[];
  /** Whether the value, or something made of it, also goes where no edge leads: into a provider, an operator or a caller out of sight. */
  readonly ends: boolean;
}

/** `expression` is taken with the parentheses around it. */
export function outflowOf(expression: Expression): Outflow {
  const node = expression.wrapped;
  const reader = node.parent as AnyNode;
  const edges = edgesInto(reader, node);
  return {
    reader,
    edges: edges ?? [],
    ends: edges === undefined || (reader.kind === 'attribute' && leavesSight(reader)),
  };
}

/** An output may have readers out of sight, and the type of a module's variable reads the parts that it names. */
function leavesSight({ name, module, top }: Attribute): boolean {
  if (top?.keyword !== 'module') return top?.keyword === 'output';
  const type = module.callee(top)?.block(`var.${name}`)?.attribute('type')?.value;
  return type !== undefined && !(type.kind === 'name' && type.root === 'any');
}

function into(to: Expression, wraps: Path = []): Edge[] {
  return [{ to, steps: [], picks: [], wraps }];
}

/** An edge to each of some references or names. */
export function toReaders(
  readers: Iterable<Expression & { steps: readonly TraversalStep[] }>,
  picks: Path,
  wraps: Path = [],
): Edge[] {
  return Array.from(readers, (to) => ({ to, steps: to.steps, picks, wraps }));
}

function edgesInto(reader: AnyNode, node: Expression): Edge[] | undefined {
  switch (reader.kind) {
    case 'attribute':
      return edgesOfArgument(reader);
    case 'property':
      return reader.value === node
        ? into(reader.parent as Expression, [reader.key ? stepFor(reader.key) : reader.name])
        : undefined;
    case 'tuple':
      return into(reader, [ANY]);
    case 'traversal':
      return reader.operand === node ? toReaders([reader], []) : undefined;
    case 'conditional':
      return reader.condition === node ? undefined : into(reader);
    case 'for':
      return edgesOfLoop(reader, node);
    case 'call': {
      const passage = passageThrough(reader, node);
      return passage && [{ ...passage, to: reader, steps: [] }];
    }
    default:
      return undefined;
  }
}

function edgesOfLoop(loop: For, node: Expression): Edge[] | undefined {
  if (loop.value === node) return into(loop, loop.groups ? [ANY, ANY] : [ANY]);
  return loop.collection === node ? toReaders(loop.usesOf('value'), [ANY]) : undefined;
}

function edgesOfArgument(argument: Attribute): Edge[] | undefined {
  const { name, module, top } = argument;
  const block = argument.parent as Block;
  if (name === 'for_each' && block.keyword === 'dynamic') return toReaders(iteratorUses(block), [ANY], ['value']);
  if (block !== top) return undefined;
  if (top.keyword === 'locals') return toReaders(valueReaders(module.ownReferences(`local.${name}`)), []);
  if (name === 'for_each') return toReaders(top.find('reference', { address: 'each.value' }), [ANY]);
  if (top.keyword === 'output' && name === 'value')
    return [...module.callers()].flatMap((call) => edgesFrom(call, [top.name]));
  const variable = top.keyword === 'module' ? module.callee(top)?.block(`var.${name}`) : undefined;
  return variable && toReaders(valueReaders(variable.module.ownReferences(variable.address)), []);
}

/** The edges to the code that reads a block, for a value that each of its instances has at `path`. */
export function edgesFrom(block: Block, path: Path = []): Edge[] {
  const { module, address } = block;
  return toReaders(
    valueReaders(module.ownReferences(address)),
    [],
    module.model.repetition(address) ? [ANY, ...path] : path,
  );
}

/** The uses of a dynamic block's iterator. */
export function iteratorUses(dynamic: Block): Extract<Expression, { kind: 'name' }>[] {
  const uses = dynamic.find('name', (use) => use.root === dynamic.iterator && use.binder === dynamic);
  return [...uses].filter(({ parent }) => parent !== dynamic.attribute('iterator'));
}

function valueReaders(references: readonly Reference[]): Reference[] {
  return references.filter(({ role }) => role === 'value');
}
