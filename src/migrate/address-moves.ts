// Moves that are run one after another, as `state mv` runs them.
import { startsWith } from '../analysis/history.js';
import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression } from '../syntax/parser.js';
import { type Segment, segmentsOf } from '../values/address.js';
import { type Ends, isWhole } from './move-clashes.js';

/** Undefined for a text that is no address. */
export function parseAddress(text: string): Segment[] | undefined {
  try {
    return segmentsOf(parseExpression(text));
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/** Whether an address is one end of a move, or lies within that end. */
export function liesAt(address: readonly Segment[], move: Ends, end: keyof Ends): boolean {
  const prefix = move[end];
  const last = prefix.length - 1;
  if (address[last]?.name !== prefix[last]?.name) return false;
  return startsWith(address, isWhole(move) ? prefix.slice(0, last) : prefix);
}

export function afterMoves(address: readonly Segment[], moves: readonly Ends[]): readonly Segment[] {
  return moves.reduce((current, move) => {
    if (!liesAt(current, move, 'from')) return current;
    const { from, to } = move;
    const { name, key } = to.at(-1) as Segment;
    const last = { name, key: isWhole(move) ? current[from.length - 1]?.key : key };
    return [...to.slice(0, -1), last, ...current.slice(from.length)];
  }, address);
}

/** The moves that take everything back. */
export function reversed(moves: readonly Ends[]): Ends[] {
  return moves.map(({ from, to }) => ({ from: to, to: from })).reverse();
}
