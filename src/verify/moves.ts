import type { Move } from '../tree/state-changes.js';
import { ADDRESS_STEP, canonical } from '../values/address-text.js';

/** The moves that a rewrite declared, indexed by both ends. Their addresses are absolute. */
export class Moves {
  readonly #byOrigin = new Map<string, Move>();
  readonly #byDestination = new Map<string, Move>();

  constructor(moves: readonly Move[]) {
    for (const move of moves) {
      this.#byOrigin.set(canonical(move.from), move);
      this.#byDestination.set(canonical(move.to), move);
    }
  }

  /** Where an instance ends up, through chains of moves and moves of the modules around it. */
  follow(address: string): { destination: string; taken: ReadonlySet<Move> } {
    const taken = new Set<Move>();
    let destination = canonical(address);
    for (;;) {
      const next = matchesOf(destination, this.#byOrigin).find(({ move }) => !taken.has(move));
      if (!next) return { destination, taken };
      taken.add(next.move);
      destination = canonical(next.move.to) + next.rest;
    }
  }

  /** The moves whose destination is this instance, or holds it. */
  into(address: string): Move[] {
    return matchesOf(canonical(address), this.#byDestination).map(({ move }) => move);
  }
}

/** The moves that are filed under `address` or under something that holds it, innermost first. */
function matchesOf(address: string, moves: ReadonlyMap<string, Move>): { move: Move; rest: string }[] {
  const matches: { move: Move; rest: string }[] = [];
  let prefix = '';
  for (const step of address.match(ADDRESS_STEP) ?? []) {
    prefix += step;
    const move = moves.get(prefix);
    const rest = address.slice(prefix.length);
    // Once either end has a key, an end without one means the keyless instance, and not the whole resource.
    const namesInstances = move && (move.from.endsWith(']') || move.to.endsWith(']'));
    if (move && !(namesInstances && rest.startsWith('['))) matches.unshift({ move, rest });
  }
  return matches;
}
