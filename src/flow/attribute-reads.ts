import { type Expression, isExpression } from '../tree/expression.js';
import type { AttributeRead } from '../tree/indirect-reference.js';
import type { AnyNode, Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import type { TraversalStep } from '../tree/steps.js';
import { factsOf } from './functions.js';
import { ANY, type Path } from './paths.js';
import { type Holder, type Use, usesAlong } from './uses.js';

/** What the code does with the resource or module instances that one reference gives. */
export interface AttributeReads {
  /** The places that name one of their attributes or outputs. */
  readonly reads: AttributeRead[];
  /** For each of those names, one place that has it. */
  readonly names: Map<string, Node>;
  /** Whether an instance also goes somewhere whole, so that any attribute may matter. */
  readonly isWhole: boolean;
  /** The arguments, calls and operators that take one so, as far as they are known. */
  readonly wholeAt: readonly AnyNode[];
}

export function attributeReads(reference: Reference): AttributeReads {
  return readsAlong(reference, reference.steps, reference.scope.model.repetition(reference.address) ? [ANY] : []);
}

/** The same for the object that a reference's own attribute holds, such as the `outputs` of a remote state. */
export function attributeReadsAfter(reference: Reference): AttributeReads {
  const { steps, attribute } = reference;
  const at = steps.findIndex(({ name }) => name === attribute);
  if (at >= 0 && !steps.some(({ kind }) => kind === 'splat')) return readsAlong(reference, steps.slice(at + 1), []);
  return { reads: [], names: new Map(), isWhole: true, wholeAt: [] };
}

function readsAlong(origin: Reference, steps: readonly TraversalStep[], path: Path): AttributeReads {
  const uses = usesAlong([{ to: origin, steps, picks: [], wraps: [] }], path);
  const reads = uses.flatMap((use): AttributeRead[] => {
    if (use.kind !== 'part' || typeof use.step !== 'string') return [];
    const by = use.by as TraversalStep | Expression;
    return [{ name: use.step, node: use.at as Expression, by, mixedAt: mixedAt(use.from, use.at, origin) }];
  });
  // A place that takes an address reads no attribute but the one that it names.
  const wholeAt = origin.role === 'value' ? uses.filter(takesWhole).map(({ at }) => at) : [];
  return {
    reads,
    names: new Map(reads.map(({ name, node }) => [name, node])),
    isWhole: wholeAt.length > 0,
    wholeAt,
  };
}

function takesWhole(use: Use): boolean {
  if (use.kind === 'part') return typeof use.step !== 'string';
  const { at, from } = use;
  if (at.kind === 'binary') return at.left.literal !== null && at.right.literal !== null;
  return !(factsOf(at).readsNoElement && (from.path.length > 0 || factsOf(at).gives === 'bool'));
}

/** The place on the way to a read where the instances join values of another kind, which the same code then reads. */
function mixedAt(last: Holder | undefined, read: AnyNode, origin: Reference): Node | undefined {
  let found: Node | undefined;
  for (let holder = last; holder; holder = holder.from) {
    const node = holder.node.wrapped;
    const reader = node.parent as AnyNode;
    const joinsOthers = operandsJoinedBy(reader, node).some((operand) => operand !== node && !isAlike(operand, origin));
    if (reader !== read && (joinsOthers || isSharedInput(reader))) found = reader;
  }
  return found;
}

/** The values that an expression passes on together with one of its operands. */
function operandsJoinedBy(reader: AnyNode, operand: Expression): readonly Expression[] {
  if (reader.kind === 'conditional') return [reader.whenTrue, reader.whenFalse];
  if (reader.kind === 'tuple') return [...reader.elements()];
  if (reader.kind === 'property')
    return reader.key ? [...(reader.parent as Expression).properties()].map(({ value }) => value) : [];
  if (reader.kind !== 'call') return [];
  const { passes } = factsOf(reader);
  if (passes === 'one-element') return reader.args.filter((_, position) => position !== 1);
  return passes === 'any' || passes === 'all-elements' || passes === 'arguments' ? reader.args : [operand];
}

/** Whether it is an argument for a module that other calls give other values. */
function isSharedInput(reader: AnyNode): boolean {
  const { top } = reader;
  const isInput = reader.kind === 'attribute' && top?.keyword === 'module' && reader.name !== 'for_each';
  return isInput && (top.module.callee(top)?.callers().length ?? 0) > 1;
}

function isAlike(operand: Expression, origin: Reference): boolean {
  const inner = operand.unwrapped;
  if (inner.literal === null) return true;
  if (inner.kind === 'reference') return inner.attribute === undefined && kindOf(inner) === kindOf(origin);
  const isContainer = inner.kind === 'tuple' || inner.kind === 'call' || inner.kind === 'object';
  return isContainer && inner.children.every((child) => isExpression(child) && isAlike(child, origin));
}

/** A resource's type, or the module that a call calls, which for a remote one is its source. */
function kindOf({ address, module, declaration }: Reference): unknown {
  const isCall = declaration?.kind === 'block' && declaration.keyword === 'module';
  return isCall
    ? (module.callee(declaration) ?? module.analysis.project.sourceOf(module.model, address))
    : address.replace(/\.[^.]*$/, '');
}
