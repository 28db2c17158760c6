// The keys of a block's instances, and of the positions that range() gives.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isZeroOrOne } from '../../flow/any-input.js';
import { behindLocals } from '../../flow/locals.js';
import { Selection } from '../../flow/selection.js';
import type { Block } from '../../tree/block.js';
import { argumentOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import type { Call } from '../../tree/operations.js';
import { countedListOf } from '../keys/counted-list.js';
import { namesFor } from '../keys/producer-names.js';
import { freeName } from '../loop-names.js';
import { type Keys, listOf, plain, prefixed, type Scope } from './keys.js';

function countOf(block: Block): Expression | undefined {
  return argumentOf(block, 'count')?.value;
}

/** Its `for_each` keys, or those of the list that counts it. Only a plain number leaves nothing but positions. */
export function keysOfInstances(block: Block, scope: Scope): Keys | undefined {
  const names = [block.name, `${block.type}_${block.name}`];
  const count = countOf(block);
  if (!count) return { list: listOf(hcl`keys(${block.ref()})`, scope), names, arePositions: false, inLoop: 'key' };
  if (isZeroOrOne(count)) {
    const list: Keys['list'] = (prefix) =>
      hcl`length(${block.ref()}) > 0 ? [${prefixed(prefix, hcl`${block.name}`)}] : []`;
    return { list, names: [], arePositions: true };
  }
  const keys = keysOfNumber(count, hcl`length(${block.ref()})`, scope);
  return keys && { ...keys, names };
}

export function keysOfRange(range: Call, scope: Scope): Keys | undefined {
  const limit = range.args[0] as Expression;
  return keysOfNumber(limit, scope.trace.carry(limit), scope);
}

/** `length` is code for the same number. */
function keysOfNumber(count: Expression, length: Fragment, scope: Scope): Keys | undefined {
  const position = hcl.raw(freeName('i', scope.taken));
  const forPositions = (key: Fragment): Fragment => hcl`[for ${position} in range(${length}) : ${key}]`;
  const counted = countedListOf(count, countOf);
  if (!counted) {
    if (readsLength(count)) return undefined;
    const list: Keys['list'] = (prefix) =>
      forPositions(prefix ? prefixed(prefix, position) : hcl`tostring(${position})`);
    return { list, names: namesFor(count), arePositions: true };
  }
  const keys = scope.trace.named(new Selection(counted.list), plain(scope));
  if (!keys || !counted.isSwitched) return keys && { ...keys, inLoop: undefined };
  // The list may be null while the switch is off, so it is read only for the positions that there are.
  return {
    ...keys,
    list: (prefix) => forPositions(prefixed(prefix, hcl`${keys.list()}[${position}]`)),
    inLoop: undefined,
  };
}

/** Whether a number is computed from the length of something. */
function readsLength(number: Expression, seen: Set<Expression> = new Set()): boolean {
  const node = behindLocals(number);
  if (seen.has(node)) return false;
  seen.add(node);
  if (node.kind === 'conditional') return [node.whenTrue, node.whenFalse].some((branch) => readsLength(branch, seen));
  const operands = node.kind === 'binary' ? [node.left, node.right] : [...node.elements()];
  return node.name === 'length' || operands.some((operand) => readsLength(operand, seen));
}
