// Where the pinned list of a collection's keys can be computed without a new error for any input.
import { isNeverNull } from '../../flow/any-input.js';
import { declaredTypeAt } from '../../flow/declared-types.js';
import { factsOf } from '../../flow/functions.js';
import { behindLocals } from '../../flow/locals.js';
import type { Sorting } from '../../flow/order/sortings.js';
import { isInvalid } from '../../flow/values.js';
import { attributeIn, enabledIn } from '../../model/body.js';
import { addressesIn } from '../../model/references.js';
import type * as ast from '../../syntax/ast.js';
import type { Expression } from '../../tree/expression.js';
import { meansTheSameAnywhere } from '../../tree/expressions.js';
import type { Node } from '../../tree/node.js';

/** `unless-null` is in a local value, behind a test for null. */
export type Placement = 'local' | 'unless-null' | 'in-place';

/** A local value is always evaluated, so it may hold only what cannot fail for the inputs that skip the collection. */
export function placementOf(collection: Expression): Placement {
  if (!meansTheSameAnywhere(collection) || delaysRead(collection)) return 'in-place';
  const failsToday = collection.module.instances.some((instance) =>
    isInvalid(instance.evaluate(collection.syntax).marks),
  );
  if (failsToday) return 'in-place';
  const placement = mayBeSkipped(collection) ? placementOfSkipped(collection.unwrapped) : 'local';
  // try() falls back on an error, and not on null.
  return placement === 'unless-null' && collection.syntaxPath.some(isTry) ? 'in-place' : placement;
}

/** Reading a name adds no error, so it can move to a local value if it is sure to be a map, a set or null. */
function placementOfSkipped(collection: Expression): Placement {
  if (collection.kind !== 'reference') return 'in-place';
  const value = behindLocals(collection);
  if (value.kind !== 'reference') {
    const { gives, nulls } = factsOf(value);
    const isMade = (gives === 'map' || gives === 'set') && nulls !== 'keeps';
    return isMade || value.kind === 'object' || (value.kind === 'for' && value.key) ? 'local' : 'in-place';
  }
  const block = value.steps.length === 0 ? value.module.block(value.address) : undefined;
  if (block?.keyword !== 'variable') return block?.has('for_each') ? 'local' : 'in-place';
  if (!/^(map|set|object)$/.test(declaredTypeAt(block, [])?.kind ?? '')) return 'in-place';
  return isNeverNull(value) ? 'local' : 'unless-null';
}

/** Whether a sorting may be given null and hand it on, as a set does that is used as a list. The others fail on null. */
export function passesNull({ kind, collection }: Sorting): boolean {
  return kind === 'set' && !isNeverNull(collection);
}

/** Whether it is inside a conditional, `try` or `can`, where it may fail without harm. */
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
