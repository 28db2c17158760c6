import { type ReferenceNode, rootOf, stepsOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import { Attribute } from '../tree/attribute.js';
import { Expression } from '../tree/expression.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';

/** What the code does with the resource or module instances that one reference gives. */
interface AttributeReads {
  /** The attributes or outputs that it names, each with one place that does. */
  readonly names: Map<string, Node>;
  /** Whether an instance also goes somewhere whole, so that any attribute may matter. */
  isWhole: boolean;
}

/** How many collections are around the instances: 0 for an instance itself. */
type Depth = number;

const NAMES_ONLY = new Set(['depends_on', 'replace_triggered_by']);
const ADDRESS_BLOCKS = new Set(['import', 'override_module', 'override_resource']);
const KEEPS_ELEMENTS = new Set(['values', 'tolist', 'tomap', 'concat', 'slice', 'reverse', 'coalescelist', 'merge']);

/** Follows a reference through steps, local values, loops and the functions that only pick or regroup. */
export function attributeReads(reference: Reference): AttributeReads {
  const reads: AttributeReads = { names: new Map(), isWhole: false };
  const seen = new Set<Node>();
  const pending: [Expression, readonly ast.Step[], Depth][] = [[reference, reference.rawSteps, depthOf(reference)]];
  const follow = (node: Expression, steps: readonly ast.Step[], depth: Depth): void => {
    if (!seen.has(node)) pending.push([node, steps, depth]);
    seen.add(node);
  };
  for (const [node, steps, outer] of pending) {
    const depth = afterSteps(steps, outer, (name) => reads.names.set(name, node));
    if (depth === undefined) continue;
    if (!passOn(node.wrapped, depth, follow, (name) => reads.names.set(name, node))) reads.isWhole = true;
  }
  return reads;
}

/** 1 for a block with `count` or `for_each`, else 0. */
function depthOf({ module, address }: Reference): Depth {
  return module.model.repetition(address) ? 1 : 0;
}

/** Undefined once a step has picked an attribute. */
function afterSteps(steps: readonly ast.Step[], outer: Depth, read: (name: string) => void): Depth | undefined {
  let depth = outer;
  let splats = 0;
  for (const step of steps) {
    if (step.kind === 'splat-step') splats++;
    else if (depth === 0) {
      const name = step.kind === 'attribute-step' ? step.name : literalKey(step.key);
      if (typeof name === 'string') read(name);
      return undefined;
    }
    depth = Math.max(depth - 1, 0);
  }
  return depth + splats;
}

type Follow = (node: Expression, steps: readonly ast.Step[], depth: Depth) => void;

/** False if the value goes where it cannot be followed. */
function passOn(node: Expression, depth: Depth, follow: Follow, read: (name: string) => void): boolean {
  const { parent } = node;
  if (parent instanceof Attribute) return passToArgument(parent, depth, follow);
  if (!(parent instanceof Expression)) return false;
  const { syntax } = parent;
  if (syntax.kind === 'traversal' && syntax.source === node.syntax) follow(parent, syntax.steps, depth);
  else if (syntax.kind === 'binary') return parent.children.some((operand) => (operand as Expression).literal === null);
  else if (syntax.kind === 'conditional') follow(parent, [], depth);
  else if (syntax.kind === 'tuple') {
    if (!(parent.parent instanceof Attribute && NAMES_ONLY.has(parent.parent.name))) follow(parent, [], depth + 1);
  } else if (syntax.kind === 'for' && syntax.collection === node.syntax && depth > 0) {
    for (const use of parent.find('expression', (each) => each.rawBinder === syntax)) {
      if (rootOf(use.syntax) === syntax.valueVariable.name)
        follow(use, stepsOf(use.syntax as ReferenceNode), depth - 1);
    }
  } else if (syntax.kind === 'for' && syntax.value === node.syntax) follow(parent, [], depth + (syntax.groups ? 2 : 1));
  else if (syntax.kind === 'call' && !syntax.expands) {
    const { name, args } = syntax;
    const key = name === 'lookup' && args[0] === node.syntax && args[1] ? literalKey(args[1]) : undefined;
    if (name === 'try') follow(parent, [], depth);
    else if (depth === 0 && typeof key === 'string') read(key);
    else if (depth === 0) return name === 'can';
    else if (KEEPS_ELEMENTS.has(name)) follow(parent, [], depth);
    else if (['one', 'element', 'lookup'].includes(name) && args[0] === node.syntax) follow(parent, [], depth - 1);
    else return ['length', 'keys', 'can'].includes(name);
  } else return false;
  return true;
}

function passToArgument(argument: Attribute, depth: Depth, follow: Follow): boolean {
  const { top, module, name } = argument;
  if (!top || argument.parent !== top) return false;
  if (ADDRESS_BLOCKS.has(top.keyword) && ['to', 'target'].includes(name)) return true;
  if (top.keyword === 'locals') {
    for (const use of module.references(`local.${name}`)) follow(use, use.rawSteps, depth);
    return true;
  }
  if (name === 'for_each' && depth > 0) {
    for (const use of top.find('reference', { address: 'each.value' })) follow(use, use.rawSteps, depth - 1);
    return true;
  }
  // These may have readers out of sight, so they count as whole; the readers in sight still name attributes.
  if (top.keyword === 'output') {
    for (const use of top.references()) {
      const at = use.rawSteps.findIndex((step) => step.kind === 'attribute-step' && step.name === top.name);
      if (at >= 0) follow(use, use.rawSteps.slice(at + 1), depth);
    }
  } else if (top.keyword === 'module') {
    for (const use of module.callee(top)?.references(`var.${name}`) ?? []) follow(use, use.rawSteps, depth);
  }
  return false;
}
