// Turns pairs into the fewest `moved` blocks that move those objects and no others.
import { afterMoves } from '../migrate/address-moves.js';
import { type Ends, isWhole } from '../migrate/move-clashes.js';
import { withoutLastKey } from '../migrate/one-time-files.js';
import { addTo, cached } from '../model/groups.js';
import { formatAddress, keySuffix } from '../values/address.js';
import { type Address, isSame, type Objects } from './objects.js';
import type { Pair } from './pairs.js';

/** An object in state. Without `to`, it is destroyed. */
interface Deployed {
  readonly from: Address;
  readonly to: Address | undefined;
}

/** What the code has to say about a block. */
export interface Code {
  /** Whether Terraform takes a move's `from`, since no deployment declares it. */
  hasLeft(move: Ends): boolean;
  /** Where the existing blocks take an address. */
  follow(address: Address): Address;
}

/** Things by each resource, call and instance that an address of theirs lies in. */
export class AddressIndex<Item> {
  readonly #items = new Map<string, Item[]>();

  constructor(items: Iterable<Item>, addressOf: (item: Item) => Address) {
    for (const item of items) {
      let above = '';
      for (const { name, key } of addressOf(item)) {
        addTo(this.#items, `${above}${name}*`, item);
        above += `${name}${keySuffix(key)}.`;
        addTo(this.#items, above, item);
      }
    }
  }

  at(move: Ends, end: keyof Ends): readonly Item[] {
    return this.#items.get(formatAddress(move[end]) + (isWhole(move) ? '*' : '.')) ?? [];
  }
}

export function fewestBlocks(pairs: readonly Pair[], { destroyed, created, others }: Objects, code: Code): Ends[] {
  const targets = new Map(pairs.map(({ old, fresh }) => [old, fresh.address]));
  const deployed: Deployed[] = [...destroyed.map((old) => ({ from: old.address, to: targets.get(old) })), ...others];
  const inState = new AddressIndex(deployed, ({ from }) => from);
  const fresh = new AddressIndex(created, ({ address }) => address);
  const wanted = [...created.map(({ address }) => address), ...others.map(({ to }) => to)];
  const planned = new Set(wanted.map(formatAddress));

  /** An object without a pair may go along, as long as it is still destroyed. */
  const isRight = (move: Ends): boolean =>
    inState.at(move, 'to').length === 0 &&
    fresh.at(move, 'from').length === 0 &&
    inState.at(move, 'from').every(({ from, to }) => {
      const reached = code.follow(afterMoves(from, [move]));
      return to ? isSame(reached, to) : !planned.has(formatAddress(reached));
    }) &&
    code.hasLeft(move);

  const verdicts = new Map<string, boolean>();
  /** For each resource or call: the instances that a block leads to, or `*` for all of it. */
  const claims = new Map<string, Set<string>>();
  const claim = (move: Ends): boolean => {
    const claimed = cached(claims, formatAddress(withoutLastKey(move.to)), () => new Set<string>());
    const key = isWhole(move) ? '*' : keySuffix(move.to.at(-1)?.key);
    const isFree = !claimed.has('*') && !claimed.has(key) && (key !== '*' || claimed.size === 0);
    if (isFree) claimed.add(key);
    return isFree;
  };
  // Terraform moves nothing onto a resource that exists, so a whole one takes no instance from elsewhere.
  const sources = new Map<string, Set<string>>();
  for (const { old, fresh } of pairs)
    cached(sources, resourceOf(fresh.address), () => new Set()).add(resourceOf(old.address));
  const isMerged = ({ to }: Ends): boolean => (sources.get(formatAddress(to))?.size ?? 0) > 1;

  const blocks: Ends[] = [];
  const moved = new Set<Deployed>();
  for (const object of deployed.slice(0, destroyed.length)) {
    if (!object.to || moved.has(object)) continue;
    const exact = { from: object.from, to: object.to };
    const wide = widerMoves(exact).find(
      (move) =>
        cached(
          verdicts,
          `${formatAddress(move.from)} ${formatAddress(move.to)}`,
          () => !isMerged(move) && isRight(move) && !inState.at(move, 'from').some((each) => moved.has(each)),
        ) && claim(move),
    );
    blocks.push(wide ?? exact);
    for (const each of wide ? inState.at(wide, 'from') : [object]) moved.add(each);
  }

  // Terraform implies no move for a resource that a block names, so those that it did imply are written out.
  const named = new Set(blocks.flatMap(({ from, to }) => [resourceOf(from), resourceOf(to)]));
  return [...blocks, ...others.filter(({ from, to }) => !isSame(from, to) && named.has(resourceOf(from)))];
}

function resourceOf(address: Address): string {
  return formatAddress(withoutLastKey(address));
}

/** The moves of a call, of a module instance or of a whole resource that could take an object along, the widest first. */
function widerMoves({ from, to }: Ends): Ends[] {
  const modulesOf = (address: Address): Address[] => address.slice(1).map((_, last) => address.slice(0, last + 1));
  const whole = (a: Address, b: Address): Ends => ({ from: withoutLastKey(a), to: withoutLastKey(b) });
  const ofModules = modulesOf(from).flatMap((a) => modulesOf(to).flatMap((b) => [whole(a, b), { from: a, to: b }]));
  // Terraform takes a move of a module into itself, or out of itself, for a cycle.
  const isNested = (a: Address, b: Address): boolean =>
    a.length < b.length && resourceOf(a) === resourceOf(b.slice(0, a.length));
  return [...ofModules, whole(from, to)].filter(
    (move) => !isSame(move.from, move.to) && !isNested(move.from, move.to) && !isNested(move.to, move.from),
  );
}
