// Which code gets a pinned order. Code that does is shown to pair it with nothing that stays sorted; all other code
// keeps the sorted order, in the local values that it reads today.
import type { Sorting } from '../../flow/order/sortings.js';
import { OrderFlow, type OrderUse } from '../../flow/order/uses.js';
import { valuesOf } from '../../flow/values.js';
import { addTo, cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import { siteRefusal } from '../../tree/guards.js';
import type { Node } from '../../tree/node.js';
import type { Call } from '../../tree/operations.js';
import type { Reference } from '../../tree/reference.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import type { Value } from '../../values/value.js';
import { argumentAround } from '../../tree/blocks.js';
import { deployedKeysOf } from './deployed-keys.js';
import { relatedTo } from './related.js';

/** What to pin, and where. */
export interface PinScope {
  /** The sortings that were asked for, and those that must keep in step with them. */
  readonly sortings: readonly Sorting[];
  /** The local values that stay as they are, and get a pinned copy. */
  readonly copied: ReadonlySet<Attribute>;
  /** The references that are to read those copies. */
  readonly redirected: readonly Reference[];
}

/** The blocks that are to get the pinned order, each with the names of its arguments and nested blocks whose order counts. */
export type OrderedArguments = ReadonlyMap<Block, ReadonlySet<string>>;

/** Divides code into holders, each of which has either the pinned or the sorted order: a local value, an argument or a block. */
class Holders {
  constructor(private readonly ordered: OrderedArguments) {}

  of(node: Node): Node {
    const { top } = node;
    if (!top || node === top) return node;
    const isLocalCall = top.keyword === 'module' && top.module.callee(top) !== undefined;
    const isSingleSite = this.ordered.has(top) && /^(resource|data)$/.test(top.keyword) && !repetitionOf(top);
    return top.keyword === 'locals' || isLocalCall || isSingleSite
      ? top.descend(node.syntaxPath[2] ?? top.syntax)
      : top;
  }

  get ofOrderedArguments(): Node[] {
    return [...this.ordered].flatMap(([site, names]) =>
      site.children.filter((item) => names.has(argumentAround(item))).map((item) => this.of(item)),
    );
  }
}

function isLocal(holder: Node): holder is Attribute {
  return holder.top?.keyword === 'locals';
}

/** Adds to a set all that can be reached from it. */
function addReachable(nodes: Set<Node>, next: (node: Node) => readonly Node[] | undefined): Set<Node> {
  for (const node of nodes) for (const each of next(node) ?? []) nodes.add(each);
  return nodes;
}

/** The holders that an order reaches, divided by whether they must get it pinned. */
class Recipients {
  /** Those that get the pinned order whatever is copied. */
  readonly pinned: Set<Node>;
  /** Those that get it from an input, an output or a resource, of which there can be no copy. */
  readonly #uncopyable: Set<Node>;
  /** Those from which the order goes on to some use. */
  readonly #used: Set<Node>;
  readonly #readers = new Map<Node, Node[]>();
  readonly #sources = new Map<Node, Node[]>();

  constructor(flow: OrderFlow, holders: Holders, required: ReadonlySet<Node>) {
    for (const [from, to] of flow.references) {
      addTo(this.#readers, holders.of(from), holders.of(to));
      addTo(this.#sources, holders.of(to), holders.of(from));
    }
    const sourcesOf = (holder: Node): Node[] | undefined => this.#sources.get(holder);
    this.#used = addReachable(new Set(flow.uses.map(({ at }) => holders.of(at))), sourcesOf);
    this.#uncopyable = new Set();
    this.pinned = addReachable(new Set(required), (holder) => {
      const isUncopyable = this.#uncopyable.has(holder) || !isLocal(holder);
      const uncopyable = addReachable(new Set(isUncopyable ? this.#readersOf(holder) : []), (each) =>
        this.#readersOf(each),
      );
      for (const each of uncopyable) this.#uncopyable.add(each);
      return [...(sourcesOf(holder) ?? []), ...uncopyable];
    });
  }

  #readersOf(holder: Node): Node[] {
    return (this.#readers.get(holder) ?? []).filter((reader) => this.#used.has(reader));
  }

  /** The local values that other code reads too, and those that they are made from. */
  get shared(): Set<Attribute> {
    const isShared = (holder: Node): boolean => this.#readersOf(holder).some((reader) => !this.pinned.has(reader));
    const locals = new Set([...this.pinned].filter(isShared));
    return addReachable(locals, (holder) => this.#sources.get(holder)) as Set<Attribute>;
  }
}

const flows = new WeakMap<Node, OrderFlow>();

function flowOf(sorting: Sorting): OrderFlow {
  return cached(flows, sorting.node, () => new OrderFlow([sorting]));
}

function isOutputUse({ at }: OrderUse): boolean {
  return at.top === at && at.top.keyword === 'output';
}

export function scopeOf(own: readonly Sorting[], ordered: OrderedArguments): PinScope | Refusal {
  const holders = new Holders(ordered);
  const related = relatedTo(own).flatMap((sorting) =>
    sorting.kind === 'pinned' || flowOf(sorting).uses.length === 0 ? [] : sorting,
  );
  const sortings = new Set(own);
  const required = new Set([...holders.ofOrderedArguments, ...own.map(({ node }) => holders.of(node))]);
  // Each round adds the sortings and holders that must change along with those found so far, until there are no more.
  for (;;) {
    const flow = new OrderFlow(sortings);
    const recipients = new Recipients(flow, holders, required);
    const isPinned = ({ at }: Pick<OrderUse, 'at'>): boolean => recipients.pinned.has(holders.of(at));
    const pinnedUses = flow.uses.filter(isPinned);
    // A caller may pair any two outputs, and a position that is used as a value must be the same everywhere.
    const outputsOf = new Set(pinnedUses.filter(isOutputUse).map(({ at }) => at.module));
    const usesPositions = pinnedUses.some(({ kind }) => kind === 'position');
    const mustFollow = (use: OrderUse): boolean =>
      isPinned(use) || (isOutputUse(use) && outputsOf.has(use.at.module)) || (usesPositions && use.kind === 'position');

    const before = sortings.size + required.size;
    for (const { at } of flow.uses.filter(mustFollow)) required.add(holders.of(at));
    for (const other of related.filter((each) => !sortings.has(each))) {
      const meeting = flowOf(other).uses.find(mustFollow);
      if (!meeting) continue;
      if (!canBePinned(other)) return pairedWith(other.node, meeting.at);
      sortings.add(other);
      required.add(holders.of(other.node));
    }
    if (sortings.size + required.size > before) continue;

    const faults = [
      ...flow.mispairings,
      ...[...flow.opaqueCalls].flatMap((at) => parallelArgument(at, flow, own) ?? []),
    ];
    const fault = faults.find((at) => isPinned({ at }));
    if (fault) return pairedAt(fault);
    // Other readers may share the order if they only pass it on, and nothing else sorts the same keys.
    const isHarmless =
      faults.length === 0 &&
      related.every((each) => sortings.has(each)) &&
      flow.uses.every((use) => isPinned(use) || use.kind === 'list');
    const copied = isHarmless ? new Set<Attribute>() : recipients.shared;
    const redirected = flow.references.flatMap(([from, to]) =>
      copied.has(from as Attribute) && isPinned({ at: to }) ? to : [],
    );
    const locked = [...copied, ...redirected].map((node) => siteRefusal(node)).find(Boolean);
    return locked ?? { sortings: [...sortings], copied, redirected: [...new Set(redirected)] };
  }
}

function canBePinned(sorting: Sorting): boolean {
  return sorting.kind !== 'sort' && sorting.kind !== 'template' && !deployedKeysOf(sorting).refusal;
}

/** What a remote module or a template gets beside the order, that has one element for each key and stays as it is. */
function parallelArgument(call: Block | Call, flow: OrderFlow, sortings: readonly Sorting[]): Expression | undefined {
  const given = call.kind === 'block' ? call.attributes() : call.args[1]?.properties();
  const lists = sortings.flatMap((sorting) => deployedKeysOf(sorting).known);
  const counts = new Set(lists.map((list) => list.keys.length));
  const keys = new Set(lists.flatMap((list) => list.keys.map(String)));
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

function pairedWith(sorting: Node, meeting: Node): Refusal {
  return {
    code: 'paired-by-position',
    reason: `${fileAndLine(meeting)} could pair this order with that of the same keys at ${fileAndLine(sorting)}, which must stay sorted. A new key would then part the two.`,
    hint: LOOK_UP,
    at: sorting,
  };
}
