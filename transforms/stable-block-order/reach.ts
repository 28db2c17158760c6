// Who gets to see a pinned order. Code that does is shown to pair it with nothing that stays sorted; all other code
// keeps the sorted order, in the local values that it reads today.
import type { Attribute, Block, Expression, Node, Reference, Refusal } from 'tf-codemod';
import { addTo, cached, repetitionOf, siteRefusal, type Value, valuesOf, fileAndLine } from '#analysis';
import { turnsOf } from './deployed-keys.js';
import { Flow, type Sighting } from './flow.js';
import { relativesOf } from './related.js';
import type { Walk } from './walks.js';

/** What to pin, and where. */
export interface Reach {
  /** The sites' own walks, and those that must keep in step with them. */
  readonly walks: readonly Walk[];
  /** The local values that stay as they are, and get a pinned copy. */
  readonly copied: ReadonlySet<Attribute>;
  /** The references that are to read those copies. */
  readonly redirected: readonly Reference[];
}

/** The sites that are being rewritten, each with the names of its arguments and nested blocks whose order counts. */
export type Sinks = ReadonlyMap<Block, ReadonlySet<string>>;

/** The places between which an order moves: local values, arguments of local modules, and blocks. */
class Holders {
  constructor(private readonly sinks: Sinks) {}

  of(node: Node): Node {
    const { top } = node;
    if (!top || node === top) return node;
    const isLocalCall = top.keyword === 'module' && top.module.callee(top) !== undefined;
    const isSingleSite = this.sinks.has(top) && /^(resource|data)$/.test(top.keyword) && !repetitionOf(top);
    return top.keyword === 'locals' || isLocalCall || isSingleSite
      ? top.descend(node.syntaxPath[2] ?? top.syntax)
      : top;
  }

  get ofSinks(): Node[] {
    return [...this.sinks].flatMap(([site, names]) =>
      site.children
        .filter((item) => names.has(item.syntax.kind === 'block' ? (item as Block).type : (item as Attribute).name))
        .map((item) => this.of(item)),
    );
  }
}

function isLocal(holder: Node): holder is Attribute {
  return holder.top?.keyword === 'locals';
}

/** Adds to a set all that can be reached from it. */
function close(nodes: Set<Node>, next: (node: Node) => readonly Node[] | undefined): Set<Node> {
  for (const node of nodes) for (const each of next(node) ?? []) nodes.add(each);
  return nodes;
}

/** The holders that a flow goes through, divided by whether they must see the pinned order. */
class Audience {
  /** Those that get the pinned order whatever is copied. */
  readonly seeing: Set<Node>;
  /** Those that get it from an input, an output or a resource, of which there can be no copy. */
  readonly #bound: Set<Node>;
  /** Those from which the order goes on to show somewhere. */
  readonly #showing: Set<Node>;
  readonly #readers = new Map<Node, Node[]>();
  readonly #sources = new Map<Node, Node[]>();

  constructor(flow: Flow, holders: Holders, required: ReadonlySet<Node>) {
    for (const [from, to] of flow.edges) {
      addTo(this.#readers, holders.of(from), holders.of(to));
      addTo(this.#sources, holders.of(to), holders.of(from));
    }
    const sourcesOf = (holder: Node): Node[] | undefined => this.#sources.get(holder);
    this.#showing = close(new Set(flow.sightings.map(({ at }) => holders.of(at))), sourcesOf);
    this.#bound = new Set();
    this.seeing = close(new Set(required), (holder) => {
      const isBound = this.#bound.has(holder) || !isLocal(holder);
      const bound = close(new Set(isBound ? this.#readersOf(holder) : []), (each) => this.#readersOf(each));
      for (const each of bound) this.#bound.add(each);
      return [...(sourcesOf(holder) ?? []), ...bound];
    });
  }

  #readersOf(holder: Node): Node[] {
    return (this.#readers.get(holder) ?? []).filter((reader) => this.#showing.has(reader));
  }

  /** The local values that other code reads too, and those that they are made from. */
  get shared(): Set<Attribute> {
    const isShared = (holder: Node): boolean => this.#readersOf(holder).some((reader) => !this.seeing.has(reader));
    const locals = new Set([...this.seeing].filter(isShared));
    return close(locals, (holder) => this.#sources.get(holder)) as Set<Attribute>;
  }
}

const flows = new WeakMap<Node, Flow>();

function flowOf(walk: Walk): Flow {
  return cached(flows, walk.node, () => new Flow([walk]));
}

function isEscapingOutput({ at }: Sighting): boolean {
  return at.top === at && at.top.keyword === 'output';
}

export function reachOf(own: readonly Walk[], sinks: Sinks): Reach | Refusal {
  const holders = new Holders(sinks);
  const relatives = relativesOf(own).flatMap((walk) =>
    walk.kind === 'pinned' || flowOf(walk).sightings.length === 0 ? [] : walk,
  );
  const walks = new Set(own);
  const required = new Set([...holders.ofSinks, ...own.map(({ node }) => holders.of(node))]);
  for (;;) {
    const flow = new Flow(walks);
    const audience = new Audience(flow, holders, required);
    const isSeen = ({ at }: Pick<Sighting, 'at'>): boolean => audience.seeing.has(holders.of(at));
    const seen = flow.sightings.filter(isSeen);
    // A caller may pair any two outputs, and a position that is used as a value must be the same everywhere.
    const outputsOf = new Set(seen.filter(isEscapingOutput).map(({ at }) => at.module));
    const usesPositions = seen.some(({ kind }) => kind === 'position');
    const mustFollow = (sighting: Sighting): boolean =>
      isSeen(sighting) ||
      (isEscapingOutput(sighting) && outputsOf.has(sighting.at.module)) ||
      (usesPositions && sighting.kind === 'position');

    const before = walks.size + required.size;
    for (const { at } of flow.sightings.filter(mustFollow)) required.add(holders.of(at));
    for (const relative of relatives.filter((each) => !walks.has(each))) {
      const meeting = flowOf(relative).sightings.find(mustFollow);
      if (!meeting) continue;
      if (!canBePinned(relative)) return pairedWith(relative.node, meeting.at);
      walks.add(relative);
      required.add(holders.of(relative.node));
    }
    if (walks.size + required.size > before) continue;

    const faults = [...flow.mispairings, ...[...flow.handovers].flatMap((at) => parallelArgument(at, flow, own) ?? [])];
    const fault = faults.find((at) => isSeen({ at }));
    if (fault) return pairedAt(fault);
    // Other readers may share the order if they only pass it on, and no sorted twin of it is anywhere in sight.
    const isHarmless =
      faults.length === 0 &&
      relatives.every((each) => walks.has(each)) &&
      flow.sightings.every((sighting) => isSeen(sighting) || sighting.kind === 'list');
    const copied = isHarmless ? new Set<Attribute>() : audience.shared;
    const redirected = flow.edges.flatMap(([from, to]) =>
      copied.has(from as Attribute) && isSeen({ at: to }) ? to : [],
    );
    const locked = [...copied, ...redirected].map((node) => siteRefusal(node)).find(Boolean);
    return locked ?? { walks: [...walks], copied, redirected: [...new Set(redirected)] };
  }
}

function canBePinned(walk: Walk): boolean {
  return walk.kind !== 'sort' && walk.kind !== 'fixed' && !turnsOf(walk).refusal;
}

/** What a remote module or a template gets beside the order, that has one element for each key and stays as it is. */
function parallelArgument(handover: Node, flow: Flow, walks: readonly Walk[]): Expression | undefined {
  const given =
    handover.syntax.kind === 'block'
      ? (handover as Block).attributes()
      : [...(handover as Expression).elements()][1]?.properties();
  const counts = new Set(walks.flatMap((walk) => turnsOf(walk).known.map(({ keys }) => keys.length)));
  const keys = new Set(walks.flatMap((walk) => turnsOf(walk).known.flatMap((turn) => turn.keys.map(String))));
  const isParallel = (value: Value): boolean =>
    'entries' in value
      ? value.entries.size > 0 && [...value.entries.keys()].every((key) => keys.has(key))
      : 'elements' in value && value.elements.length > 1 && counts.has(value.elements.length);
  return [...(given ?? [])]
    .filter(({ name }) => name !== 'for_each' && name !== 'depends_on')
    .map(({ value }) => value)
    .find((value) => !flow.reaches(value) && valuesOf(value).some(isParallel));
}

const LOOK_UP = 'Look each value up by its key, as in var.map[key], and not by its position. Then run again.';

function pairedAt(at: Node): Refusal {
  return {
    code: 'paired-by-position',
    reason: `${fileAndLine(at)} picks from this order by position, or may pair it with a list that cannot be pinned. After a new key it would get another element.`,
    hint: LOOK_UP,
    at,
  };
}

function pairedWith(walk: Node, meeting: Node): Refusal {
  return {
    code: 'paired-by-position',
    reason: `${fileAndLine(meeting)} could pair this order with that of the same keys at ${fileAndLine(walk)}, which must stay sorted. A new key would then part the two.`,
    hint: LOOK_UP,
    at: walk,
  };
}
