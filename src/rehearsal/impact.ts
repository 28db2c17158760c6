import { movedBlocksOf } from '../analysis/moved-blocks.js';
import { cached } from '../model/groups.js';
import type { Segment } from '../values/address.js';
import type { Effects } from './effects.js';
import { type GraphNode, type ModulePath, nodeAt } from './graph.js';
import { EXPANDING_PARTS, isSamePart } from './parts.js';

export type Side = 'old' | 'new';

export const SIDES: readonly Side[] = ['old', 'new'];

/** One address of the configuration, as the old and the new code have it. At least one of them does. */
export class NodePair {
  readonly old: GraphNode | undefined;
  readonly new: GraphNode | undefined;
  /** The parts whose code differs. */
  readonly edited = new Set<string>();
  /** Whether a new `moved` block names it. */
  isMoved = false;
  /** Whether one does so together with another block. */
  isMovedAcross = false;
  /** The other block that its instances are moved to. */
  movedTo: NodePair | undefined;

  constructor(nodes: Readonly<Record<Side, GraphNode | undefined>>) {
    this.old = nodes.old;
    this.new = nodes.new;
  }

  /** The old node, or else the new one. */
  get node(): GraphNode {
    return (this.old ?? this.new) as GraphNode;
  }

  get isOneSided(): boolean {
    return !this.old || !this.new;
  }

  get isEdited(): boolean {
    return this.edited.size > 0 || this.isOneSided || this.isMoved;
  }

  get partNames(): string[] {
    return [...new Set([...(this.old?.partNames ?? []), ...(this.new?.partNames ?? [])])];
  }
}

/** How far an edit or an input gets into one node. */
export interface Reach {
  /** The parts whose value may be another. */
  readonly parts: Set<string>;
  /** Whether the set of its instances may be another. */
  instances: boolean;
  /** The nodes that it came through last. */
  readonly from: Set<NodePair>;
}

/** Stands for a node's `count` or `for_each`, whether or not it has one. */
const INSTANCES = 'count';

/** Stands for all of a node, and for its instances. */
const EVERYTHING = '*';

const VALUE_KEYWORDS = new Set(['variable', 'locals', 'output']);

/** What differs between the old and the new code of one configuration, and what that can reach. */
export class Impact {
  readonly edited: NodePair[] = [];
  /** In the order in which the edits get to them. */
  readonly reached: ReadonlyMap<NodePair, Reach>;
  readonly #pairs = new Map<string, NodePair>();
  readonly #paths: Record<Side, Map<string, ModulePath | undefined>> = { old: new Map(), new: new Map() };

  constructor(
    readonly top: Readonly<Record<Side, ModulePath>>,
    /** The folders of the modules that have changed, and of those that call them. */
    changedBelow: ReadonlySet<string>,
    readonly effects: Effects,
  ) {
    const paths = [top];
    for (const { old, new: fresh } of paths) {
      this.#findEdits(old, fresh);
      for (const { address } of old.nodes('module')) {
        const [oldChild, newChild] = [old.child(address), fresh.child(address)];
        if (oldChild && newChild && changedBelow.has(oldChild.module.dir)) paths.push({ old: oldChild, new: newChild });
        else if (oldChild && newChild && this.#hasEditedArguments(old.node(address), fresh.node(address)))
          paths.push({ old: oldChild, new: newChild });
      }
    }
    this.reached = this.spread(
      this.edited.flatMap((pair) => {
        if (pair.isOneSided || pair.isMovedAcross) return [[pair, EVERYTHING] as const];
        return [...pair.edited, ...(pair.isMoved ? [INSTANCES] : [])].map((part) => [pair, part] as const);
      }),
    );
  }

  pairOf(node: GraphNode): NodePair {
    return cached(this.#pairs, node.id, () => {
      const on = (side: Side): GraphNode | undefined => this.pathOn(side, node.path)?.node(node.address);
      return new NodePair({ old: on('old'), new: on('new') });
    });
  }

  /**
   * What a new value of some parts can reach. A resource that is not edited and keeps its instances passes nothing on:
   * either its arguments are the same, and then so are its attributes, or the difference is found there.
   */
  spread(start: Iterable<readonly [NodePair, string]>): Map<NodePair, Reach> {
    const reached = new Map<NodePair, Reach>();
    const passedOn = new Set<NodePair>();
    const pending: [NodePair, string, NodePair | undefined][] = Array.from(start, ([pair, part]) => [
      pair,
      part,
      undefined,
    ]);
    for (const [pair, part, from] of pending) {
      const reach = cached(reached, pair, () => ({
        parts: new Set<string>(),
        instances: false,
        from: new Set<NodePair>(),
      }));
      if (from) reach.from.add(from);
      if (reach.parts.has(part)) continue;
      reach.parts.add(part);
      const isCall = pair.node.callee !== undefined;
      const hadInstances = reach.instances;
      reach.instances ||= EXPANDING_PARTS.includes(part) || part === EVERYTHING || (isCall && part === 'source');
      for (const name of part === EVERYTHING || (reach.instances && !hadInstances) ? pair.partNames : []) {
        const readsKey = SIDES.some((side) => pair[side]?.part(name)?.readsInstanceKey);
        if (part === EVERYTHING || readsKey) reach.parts.add(name);
      }
      if (part === EVERYTHING) reach.parts.add('provider');

      const nodes = SIDES.flatMap((side) => pair[side] ?? []);
      const inside = isCall ? partInsideCall(part, reach.instances && !hadInstances) : undefined;
      for (const node of inside === undefined ? [] : nodes.flatMap(({ callee }) => callee?.nodes() ?? [])) {
        const innerPart = inside === 'providers' && node.keyword !== 'module' ? 'provider' : (inside as string);
        if (innerPart !== 'provider' || /^(resource|data)$/.test(node.keyword))
          pending.push([this.pairOf(node), innerPart, pair]);
      }

      const passesOn = reach.instances || (!isCall && (pair.isEdited || VALUE_KEYWORDS.has(pair.node.keyword)));
      if (!passesOn || passedOn.has(pair)) continue;
      passedOn.add(pair);
      for (const node of nodes)
        for (const [reader, name] of node.readers) pending.push([this.pairOf(reader), name, pair]);
    }
    return reached;
  }

  /** A node and those through which the edits get to it, nearest first. */
  upstreamOf(pair: NodePair): NodePair[] {
    const upstream = new Set([pair]);
    for (const each of upstream) for (const from of this.reached.get(each)?.from ?? []) upstream.add(from);
    return [...upstream];
  }

  pathOn(side: Side, path: ModulePath): ModulePath | undefined {
    const { call } = path;
    if (!call) return this.top[side];
    return cached(this.#paths[side], path.id, () => this.pathOn(side, call.path)?.child(call.address));
  }

  #hasEditedArguments(old: GraphNode | undefined, fresh: GraphNode | undefined): boolean {
    const [before, after] = [old?.declaration.parts, fresh?.declaration.parts];
    const names = before === after ? [] : [...(before?.keys() ?? []), ...(after?.keys() ?? [])];
    return names.some((name) => !isSamePart(before?.get(name), after?.get(name)));
  }

  #findEdits(old: ModulePath, fresh: ModulePath): void {
    const [before, after] = [old.contents.declarations, fresh.contents.declarations];
    const found = new Set<NodePair>();
    for (const address of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(address) === after.get(address) && !address.startsWith('var.')) continue;
      const pair = this.pairOf((old.node(address) ?? fresh.node(address)) as GraphNode);
      for (const name of pair.partNames)
        if (!isSamePart(pair.old?.part(name), pair.new?.part(name))) pair.edited.add(name);
      if (pair.isEdited) found.add(pair);
    }
    for (const ends of newMoves(old, fresh)) {
      const pairs = ends
        .flatMap((segments) => nodeAt(old, segments) ?? nodeAt(fresh, segments) ?? [])
        .map((node) => this.pairOf(node));
      for (const pair of pairs) {
        pair.isMoved = true;
        pair.isMovedAcross ||= pairs[0] !== pairs[1];
        found.add(pair);
      }
      if (pairs[0]?.isMovedAcross && pairs[0] !== pairs[1]) pairs[0].movedTo = pairs[1];
    }
    for (const pair of found) this.edited.push(pair);
  }
}

/** What a call's part means for all that is in the called module. */
function partInsideCall(part: string, hasOtherInstances: boolean): string | undefined {
  if (hasOtherInstances) return EVERYTHING;
  return part === 'providers' ? part : undefined;
}

/** The two addresses of each `moved` block that only the new code has. */
function newMoves(old: ModulePath, fresh: ModulePath): (readonly Segment[])[][] {
  const existing = old.modules.map((module) => movedBlocksOf(module));
  return fresh.modules.flatMap((module) =>
    [...movedBlocksOf(module)]
      .filter(([from]) => !existing.some((blocks) => blocks.has(from)))
      .map(([, { from, to }]) => [from, to]),
  );
}
