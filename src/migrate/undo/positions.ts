// A move back to `count` names a position, and a later commit may have added, removed or reordered the items.
import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import { addTo, cached } from '../../model/groups.js';
import { isRefusal, type Refusal, STATE_COMMANDS } from '../../tree/refusal.js';
import { formatAddress, joinAddress, type Segment } from '../../values/address.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';
import { liesAt, parseAddress } from '../address-moves.js';
import { doubtful, whereIs } from '../evidence.js';
import type { Ends } from '../move-clashes.js';
import { blockAddress, withoutLastKey } from '../one-time-files.js';
import { haveSamePositions, type Items, itemsOf } from './items.js';
import { instanceAt, instancesOfHolder, lookUp, topInstancesOf } from './presence.js';
import { hasOtherInputs } from './unread-inputs.js';
import type { Refuse, WayBack } from './way-back.js';

/** The key that belongs at each position. */
type Keys = Map<number, string>;

/** The moves of one block, at one address, from keys to positions. */
interface Rekeying {
  readonly way: WayBack;
  /** Without their last keys. */
  readonly ends: Ends;
  readonly moves: Ends[];
  readonly recorded: Keys;
  /** The module instances that have the block, and its name there. */
  readonly uses: readonly Use[];
  readonly name: string;
}

interface Use {
  readonly instance: ModuleInstance;
  /** The block's absolute address where the migration is applied. */
  readonly migrated: string;
}

const REORDER_HINT =
  'Put its items back as they were before the migration, run again, and change them once that is applied. Or write the moves of this block by hand.';

function inputsChanged(reason: string): Refusal {
  return { code: 'inputs-changed', reason, hint: REORDER_HINT };
}

export class Positions {
  readonly #items = new Map<ModuleInstance, Map<string, Items>>();
  /** By module and block: the columns that gave the keys. */
  readonly #keyColumns = new Map<string, Set<string>>();

  constructor(
    private readonly before: Analysis,
    private readonly now: Analysis,
    private readonly refuse: Refuse,
  ) {}

  /** Points each move at the position that its item has now, and adds the ways back of callers that came later. */
  update(ways: WayBack[]): void {
    const recorded = ways.flatMap((way) => this.#rekeyingsOf(way));
    for (const rekeying of recorded) this.#learnKeys(rekeying);
    const changed: Rekeying[] = [];
    for (const rekeying of [...recorded, ...this.#laterUses(recorded, ways)]) {
      const keys = this.#keysNow(rekeying);
      if (keys === rekeying.recorded) continue;
      changed.push(rekeying);
      this.#replace(rekeying, keys);
    }
    // Keys that no list of the block's own gives came from a list further up, such as one that has changed.
    for (const rekeying of recorded.filter((each) => !changed.includes(each))) {
      const isFollower = rekeying.uses.some((use) => this.#ownKeyColumns(rekeying, use)?.length === 0);
      const leader = isFollower && changed.find((other) => isAlike(rekeying, other));
      if (leader) {
        const reason = `${rekeying.name} has the keys of ${leader.name}, whose items have changed since the migration.`;
        this.#replace(rekeying, inputsChanged(reason));
      }
    }
  }

  #rekeyingsOf(way: WayBack): Rekeying[] {
    const byBlock = new Map<string, Ends[]>();
    for (const move of way.moves) {
      if (typeof move.from.at(-1)?.key === 'string' && typeof move.to.at(-1)?.key === 'number')
        addTo(byBlock, formatAddress(withoutLastKey(move.from)), move);
    }
    const tops = instancesOfHolder(this.now, way.dir).filter(
      ({ deployment, link }) => !way.script || (!link && deployment === way.script.deployment),
    );
    return Array.from(byBlock, ([address, moves]) => {
      const { from, to } = moves[0] as Ends;
      const old = way.follow(to);
      const { name } = old.at(-1) as Segment;
      const uses = tops.flatMap((top) => {
        const instance = instanceAt(top, old.slice(0, -1));
        return instance?.module.argument(name, 'count')
          ? { instance, migrated: joinAddress(top.address ?? '', address) }
          : [];
      });
      const recorded = new Map(moves.map((move) => [move.to.at(-1)?.key as number, move.from.at(-1)?.key as string]));
      return { way, ends: { from: withoutLastKey(from), to: withoutLastKey(to) }, moves, recorded, uses, name };
    });
  }

  /** The instances of the same blocks that the commit has no moves for. */
  #laterUses(recorded: readonly Rekeying[], ways: WayBack[]): Rekeying[] {
    const served = new Map<string, { first: Rekeying; instances: Set<ModuleInstance> }>();
    for (const first of recorded)
      for (const { instance } of first.uses)
        cached(served, blockId(instance, first.name), () => ({
          first,
          instances: new Set<ModuleInstance>(),
        })).instances.add(instance);
    const later = new Map<string, Rekeying & { uses: Use[] }>();
    for (const { first, instances } of served.values()) {
      for (const instance of this.now.instancesOf((first.uses[0] as Use).instance.module)) {
        const { deployment, address: inModule } = instance;
        if (instances.has(instance) || !deployment || inModule === undefined) continue;
        const migrated = joinAddress(inModule, first.name);
        const block = parseAddress(migrated) as Segment[];
        const way = wayOf(deployment, first.way.script !== undefined, ways);
        const make = (): Rekeying & { uses: Use[] } => ({
          way,
          ends: { from: block, to: block },
          moves: [],
          recorded: new Map(),
          uses: [],
          name: first.name,
        });
        cached(later, `${ways.indexOf(way)} ${migrated}`, make).uses.push({ instance, migrated });
      }
    }
    return [...later.values()];
  }

  #learnKeys(rekeying: Rekeying): void {
    for (const use of rekeying.uses) {
      const known = cached(this.#keyColumns, blockId(use.instance, rekeying.name), () => new Set<string>());
      for (const column of this.#ownKeyColumns(rekeying, use) ?? []) known.add(column);
    }
  }

  /** The columns whose values were the recorded keys; undefined if this instance had no items to tell by. */
  #ownKeyColumns({ recorded, name }: Rekeying, { instance }: Use): string[] | undefined {
    const earlier = this.#itemsBefore(instance, name);
    if (!earlier || earlier.count === 0) return undefined;
    const areKeys = (column: readonly Value[]): boolean =>
      column.every((value, at) => textOf(value) === recorded.get(at));
    return [...earlier.columns].flatMap(([id, column]) => (areKeys(column) ? id : []));
  }

  /** The recorded keys themselves, if they still hold. */
  #keysNow(rekeying: Rekeying): Keys | Refusal {
    const { way, ends, recorded, uses, name } = rekeying;
    const [unread] = [this.now, this.before].flatMap(
      (analysis) => lookUp(analysis, way.dir, way.follow(ends.to), 0).unread ?? [],
    );
    if (unread) {
      if (!hasOtherInputs(this.before, this.now, unread)) return recorded;
      return {
        ...inputsChanged(
          `The inputs of the module of ${name} have changed since the migration, and that module cannot be read.`,
        ),
        hint: `Run \`terraform init -upgrade\`, so that it can. ${REORDER_HINT}`,
      };
    }
    const all = uses.map((use) => this.#keysOfUse(rekeying, use));
    const refusal = all.find(isRefusal);
    if (refusal) return refusal;
    if ((all as Keys[]).every((keys) => [...keys].every(([at, key]) => recorded.get(at) === key))) {
      const isStillThere = (all as Keys[]).some((keys) => keys.size === recorded.size);
      if (isStillThere || uses.every((use) => this.#isUnchanged(rekeying, use))) return recorded;
    }
    const merged = new Map((all as Keys[]).flatMap((keys) => [...keys]));
    const agree = (all as Keys[]).every((keys) => [...keys].every(([at, key]) => merged.get(at) === key));
    if (!agree || new Set(merged.values()).size < merged.size) {
      return {
        code: 'environments-disagree',
        reason: `The items of ${name} have changed since the migration, and no longer have the same positions wherever one moved block holds.`,
        hint: 'Pass --state-commands for a script for each environment.',
        flag: STATE_COMMANDS,
      };
    }
    const holdsOthers = way.moves.some(
      (move) =>
        move.from.length > ends.from.length && (liesAt(move.from, ends, 'from') || liesAt(move.from, ends, 'to')),
    );
    return holdsOthers
      ? inputsChanged(`The items of ${name} have changed since the migration, which also moved what is in them.`)
      : merged;
  }

  #isUnchanged({ name }: Rekeying, { instance }: Use): boolean {
    const earlier = this.#itemsBefore(instance, name);
    return earlier !== undefined && haveSamePositions(earlier, this.#itemsOf(instance, instance, name));
  }

  #keysOfUse(rekeying: Rekeying, use: Use): Keys | Refusal {
    const { recorded, name } = rekeying;
    const { instance, migrated } = use;
    const items = this.#itemsOf(instance, instance, name);
    if (items.count === 0) return new Map();
    const ids = this.#ownKeyColumns(rekeying, use) ?? [...(this.#keyColumns.get(blockId(instance, name)) ?? [])];
    const gate = gateOf({ analysis: this.now, model: instance.module });
    const columns = ids.map((id) => items.columns.get(id)?.map((value) => gate.textOf(value, items.marks)));
    const isAsRecorded = columns.every((column) => column?.every((key, at) => key === recorded.get(at)));
    if (this.#isUnchanged(rekeying, use) && (isAsRecorded || recorded.size === 0)) {
      const known = new Set<unknown>(recorded.values());
      const hasOtherKey = instance.state?.keys(migrated).some((key) => typeof key === 'string' && !known.has(key));
      if (!hasOtherKey) return new Map([...recorded].filter(([at]) => at < (items.count ?? Infinity)));
      return {
        ...inputsChanged(
          `State has an instance of ${name}${whereIs(instance)} that came after the migration, and no value in reach gives its position.`,
        ),
        hint: `Give the deployed values with --var-file or --env. ${REORDER_HINT}`,
      };
    }
    const [keys] = columns;
    const isClear = columns.every((column) => JSON.stringify(column) === JSON.stringify(keys));
    if (!keys || !isClear || keys.includes(undefined) || new Set(keys).size < keys.length)
      return inputsChanged(
        `The items of ${name}${whereIs(instance)} are not those of the migration, and the code does not show which key each has.`,
      );
    return doubtful(instance, `the moves of ${name}`, items.marks) ?? new Map((keys as string[]).entries());
  }

  #replace({ way, ends, moves }: Rekeying, keys: Keys | Refusal): void {
    if (isRefusal(keys)) this.refuse(way.dir, way.follow(ends.to), keys);
    const withKey = (block: readonly Segment[], key: string | number): Segment[] =>
      block.with(-1, { name: (block.at(-1) as Segment).name, key });
    const fresh = isRefusal(keys)
      ? []
      : Array.from(keys, ([at, key]) => ({ from: withKey(ends.from, key), to: withKey(ends.to, at) }));
    const old = new Set(moves);
    const others = way.moves.flatMap((move) => (move === moves[0] ? fresh : old.has(move) ? [] : move));
    way.moves = moves.length > 0 ? others : [...others, ...fresh];
  }

  #itemsBefore(instance: ModuleInstance, name: string): Items | undefined {
    const earlier = this.#instanceBefore(instance);
    return earlier?.module.block(name) && this.#itemsOf(earlier, instance, name);
  }

  #instanceBefore({ link, deployment, module }: ModuleInstance): ModuleInstance | undefined {
    const { before } = this;
    if (link) return this.#instanceBefore(link.parent)?.child(link.call.address, link.key);
    if (!deployment) {
      const library = before.project.moduleAt(module.dir);
      return library && before.alone(library);
    }
    const root = before.roots.at(deployment.root.dir);
    return (
      root && topInstancesOf(before, root).find((top) => environmentId(top.deployment) === environmentId(deployment))
    );
  }

  #itemsOf(instance: ModuleInstance, { module }: ModuleInstance, name: string): Items {
    return cached(
      cached(this.#items, instance, () => new Map()),
      name,
      () => itemsOf(instance, module, name),
    );
  }
}

function blockId({ module }: ModuleInstance, name: string): string {
  return `${module.dir} ${name}`;
}

/** It is the same in two revisions. */
function environmentId(deployment: Deployment | undefined): string {
  return JSON.stringify([deployment?.dir, deployment?.files, deployment?.environment.workspace]);
}

function isAlike(a: Rekeying, b: Rekeying): boolean {
  const sharesDeployment = a.uses.some((one) =>
    b.uses.some((other) => one.instance.deployment === other.instance.deployment),
  );
  return (
    sharesDeployment &&
    blockAddress(a.ends.to) !== blockAddress(b.ends.to) &&
    [...a.recorded].every(([at, key]) => b.recorded.get(at) === key)
  );
}

/** The way back that holds for a deployment, which is added to `ways` if there is none. */
function wayOf(deployment: Deployment, asScript: boolean, ways: WayBack[]): WayBack {
  const { dir } = deployment.root;
  const existing = ways.find(
    (way) => way.dir === dir && way.script?.deployment === (asScript ? deployment : undefined),
  );
  if (existing) return existing;
  const way: WayBack = {
    dir,
    script: asScript ? { deployment } : undefined,
    moves: [],
    forgets: [],
    follow: (address) => address,
  };
  ways.push(way);
  return way;
}
