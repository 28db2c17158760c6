import type { Block, Expression, Node } from 'tf-codemod';
import {
  addressesIn,
  argumentOf,
  type ast,
  attributeIn,
  behindLocals,
  enabledIn,
  isInvalid,
  localValue,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { isClosed } from '../shared/traversals.js';
import type { Walk } from './walks.js';

/** Whether it is somewhere that may not be evaluated, or may fail without harm. */
export function isGuarded(node: Node): boolean {
  return node.syntaxPath.slice(0, -1).some((each) => each.kind === 'conditional' || isTry(each));
}

function isTry(syntax: ast.Node): boolean {
  return syntax.kind === 'call' && (syntax.name === 'try' || syntax.name === 'can');
}

/** Whether some inputs keep Terraform from evaluating it, or from reporting that it fails. */
function mayBeSkipped(node: Node): boolean {
  const path = node.syntaxPath;
  return path.slice(0, -1).some((each, depth) => {
    const child = path[depth + 1];
    if (each.kind === 'for' || each.kind === 'for-directive') return child !== each.collection;
    if (each.kind === 'binary') return each.operator === '&&' || each.operator === '||';
    if (each.kind !== 'block') return each.kind === 'conditional' || each.kind === 'if-directive' || isTry(each);
    const repetition = attributeIn(each, 'for_each') ?? attributeIn(each, 'count');
    const enabled = depth === 1 ? enabledIn(each) : undefined;
    if (enabled) return !path.includes(enabled);
    return each.type === 'check' || (repetition !== undefined && repetition !== child);
  });
}

/** Terraform reads a data source only after the resources that it names itself, and not after those behind a local. */
function delaysRead(node: Expression): boolean {
  return (
    node.top?.keyword === 'data' &&
    [...addressesIn(node.syntax)].some((address) => node.module.block(address)?.keyword === 'resource')
  );
}

/** Where the list of a collection's keys can be computed. `unless-null` is in a local value, behind a test for null. */
export type Placement = 'local' | 'unless-null' | 'in-place';

/** A local value is always evaluated, so it may hold only what cannot fail for the inputs that skip the walk. */
export function placementOf(collection: Expression): Placement {
  if (!isClosed(collection) || delaysRead(collection)) return 'in-place';
  const failsToday = collection.module.instances.some((instance) =>
    isInvalid(instance.evaluate(collection.syntax).marks),
  );
  if (failsToday) return 'in-place';
  const placement = mayBeSkipped(collection) ? placementOfName(collection.unwrapped, 0) : 'local';
  // try() falls back on an error, and not on null.
  return placement === 'unless-null' && collection.syntaxPath.some(isTry) ? 'in-place' : placement;
}

/** Whether a walk may be given null and hand it on, as a set does that is used as a list. The other walks fail on null. */
export function passesNull({ kind, collection }: Walk): boolean {
  if (kind !== 'set') return false;
  const set = behindLocals(collection);
  const [argument] = set.elements();
  const isMade =
    /^set(union|subtract|intersection)$/.test(set.name ?? '') ||
    (set.name === 'toset' && argument !== undefined && !isReference(argument.unwrapped));
  return !isMade && placementOfName(set, 0) !== 'local';
}

const MAX_ALIASES = 20;

function placementOfName(name: Expression, depth: number): Placement {
  if (!isReference(name) || name.rawSteps.length > 0 || depth > MAX_ALIASES) return 'in-place';
  const local = localValue(name);
  if (local) {
    const { syntax } = local;
    const isMade =
      syntax.kind === 'object' ||
      (syntax.kind === 'for' && syntax.key !== undefined) ||
      /^(merge|zipmap|setunion)$/.test(local.name ?? '');
    return isMade ? 'local' : placementOfName(local, depth + 1);
  }
  const block: Block | undefined = name.module.block(name.address);
  if (block?.keyword !== 'variable') return block?.has('for_each') ? 'local' : 'in-place';
  if (!/^(map|set|object)$/.test(argumentOf(block, 'type')?.value.name ?? '')) return 'in-place';
  return argumentOf(block, 'nullable')?.value.literal === false ? 'local' : 'unless-null';
}
