import type { Move } from '../tree/state-changes.js';

const STEP = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.?[^.[]+/gs;
const ESCAPE = /\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\.|\$\$\{|%%\{/gs;
const CONTROLS = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
]);

/** One spelling for each address, since a key can be escaped in several ways. */
export function canonical(address: string): string {
  return canonicalSteps(address).join('');
}

/** The address of the block that declares an instance. */
export function withoutKeys(address: string): string {
  return canonicalSteps(address)
    .filter((step) => !step.startsWith('['))
    .join('');
}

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
  for (const step of address.match(STEP) ?? []) {
    prefix += step;
    const move = moves.get(prefix);
    const rest = address.slice(prefix.length);
    // Once either end has a key, an end without one means the keyless instance, and not the whole resource.
    const namesInstances = move && (move.from.endsWith(']') || move.to.endsWith(']'));
    if (move && !(namesInstances && rest.startsWith('['))) matches.unshift({ move, rest });
  }
  return matches;
}

function canonicalSteps(address: string): string[] {
  return (address.match(STEP) ?? []).map((step) =>
    step.startsWith('["') ? `[${JSON.stringify(step.slice(2, -2).replace(ESCAPE, unescaped).normalize())}]` : step,
  );
}

function unescaped(sequence: string): string {
  const rest = sequence.slice(1);
  if (!sequence.startsWith('\\')) return rest;
  return rest.length > 1 ? String.fromCodePoint(Number.parseInt(rest.slice(1), 16)) : (CONTROLS.get(rest) ?? rest);
}
