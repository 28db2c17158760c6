// Chooses the folder of each block, and fits it to the blocks that are there already.
import type { Analysis } from '../analysis/analysis.js';
import { historyOf, statementsOf } from '../analysis/history.js';
import { topModulesOf } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import { type Ends, isWhole } from '../migrate/move-clashes.js';
import { lookUp } from '../migrate/undo/presence.js';
import { addTo, cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { formatAddress } from '../values/address.js';
import { AddressIndex } from './blocks.js';
import { declaresSource, inputsOfNewKeys } from './environments.js';
import { type Address, isSame } from './objects.js';

/** A block, with its addresses as its holder has them. */
export interface Placed extends Ends {
  readonly holder: Root | Module;
}

/** A move within a local module goes in that module, if it follows from its code and all of its instances agree. */
export function place(analysis: Analysis, root: Root, moves: readonly Ends[], inState: readonly Address[]): Placed[] {
  const { project } = analysis;
  const moduleAt = (calls: Address): Module | undefined =>
    calls.reduce<Module | undefined>((module, { name }) => module && project.calleeOf(module, name), root.module);
  /** Counts the addresses that lie at one end of a module's move, in any instance of that module. */
  const counter = (addresses: readonly Address[], end: keyof Ends): ((module: Module, move: Ends) => number) => {
    const inside = new Map<Module, Address[]>();
    for (const address of addresses) {
      for (let depth = 1; depth < address.length; depth++) {
        const module = moduleAt(address.slice(0, depth));
        if (module) addTo(inside, module, address.slice(depth));
      }
    }
    const indexes = new Map<Module, AddressIndex<Address>>();
    return (module, move) =>
      cached(indexes, module, () => new AddressIndex(inside.get(module) ?? [], (each) => each)).at(move, end).length;
  };
  const countIn = counter(inState, 'from');
  const arrivingIn = counter(
    moves.map(({ to }) => to),
    'to',
  );
  const callersTargets = new Map<Module, Set<string>>();
  const targetsOfCallers = (module: Module): Set<string> =>
    cached(callersTargets, module, () => {
      const mentions = [...historyOf(analysis, module).values()].flat();
      return new Set(mentions.flatMap(({ origin, to }) => (origin !== module && to ? formatAddress(to) : [])));
    });
  const absolute = new AddressIndex(inState, (each) => each);

  const groups = new Map<string, { module: Module | undefined; inner: Ends; moves: Ends[] }>();
  for (const move of moves) {
    const { from, to } = move;
    let depth = 0;
    while (depth < Math.min(from.length, to.length) - 1 && isSame(from.slice(0, depth + 1), to.slice(0, depth + 1)))
      depth++;
    const module = depth > 0 ? moduleAt(from.slice(0, depth)) : undefined;
    const inner = module ? { from: from.slice(depth), to: to.slice(depth) } : move;
    const key = [module?.dir, formatAddress(inner.from), formatAddress(inner.to)].join('\0');
    cached(groups, key, () => ({ module, inner, moves: [] })).moves.push(move);
  }
  return [...groups.values()].flatMap(({ module, inner, moves: all }): Placed[] => {
    const isCommon =
      module &&
      !project.offLimits(module.dir) &&
      all.reduce((sum, move) => sum + absolute.at(move, 'from').length, 0) === countIn(module, inner) &&
      // Terraform rejects a caller's block that has the same `to`.
      arrivingIn(module, inner) === all.length &&
      !targetsOfCallers(module).has(formatAddress(inner.to)) &&
      declaresSource(analysis.alone(module), inner) === false &&
      inputsOfNewKeys(analysis, module, inner).length === 0;
    return isCommon ? [{ ...inner, holder: module }] : all.map((move) => ({ ...move, holder: root }));
  });
}

const arrivals = new WeakMap<Module, Map<string, Address>>();

/** Terraform rejects two blocks with one `to`, so a new one leads to the start of the chain that ends there. */
export function joinedToChains(analysis: Analysis, block: Placed): Placed {
  const { holder } = block;
  const keyOf = (move: Ends, to: Address): string => `${isWhole(move)} ${formatAddress(to)}`;
  const arrivalsIn = (module: Module): Map<string, Address> =>
    cached(
      arrivals,
      module,
      () => new Map(statementsOf(module).flatMap(({ from, to }) => (to ? [[keyOf({ from, to }, to), from]] : []))),
    );
  const tops = 'module' in holder ? topModulesOf(analysis.project, holder) : [holder];
  const seen = new Set<string>();
  let { to } = block;
  while (!seen.has(formatAddress(to))) {
    seen.add(formatAddress(to));
    const below = lookUp(analysis, holder.dir, to, 0).modules.slice(1);
    const [earlier] = [tops, ...below.map((module) => [module])].flatMap((modules, depth) =>
      modules.flatMap((module) => {
        const from = arrivalsIn(module).get(keyOf({ from: block.from, to }, to.slice(depth)));
        return from ? [[...to.slice(0, depth), ...from]] : [];
      }),
    );
    to = earlier ?? to;
  }
  return { ...block, to };
}
