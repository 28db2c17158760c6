// What a search for the sources of a value keeps as it goes: the module calls that it is in, and the answers so far.
import { cached } from '../model/groups.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { Node } from '../tree/node.js';
import type { Path } from './paths.js';
import { assuming, type Premise } from './premises.js';
import type { Source, Stop } from './sources.js';
import { MAX_SOURCES, TagTests } from './tags.js';

/** What is the same all through one search. */
interface Search {
  readonly entersRemote: boolean;
  /** Set in a search for expressions. That goes on where the source of a value is in doubt, so that it misses none. */
  readonly stopsAt?: Stop;
  /** Set in a search that keeps the premises of each source. It gives the sources of a tag. */
  readonly traceTag?: (tag: Expression, trail: Trail) => readonly Source[];
}

const MAX_DEPTH = 200;
const MAX_PATH = 32;

/** How many answers are being worked out, one for the sake of another. It keeps the stack from overflowing. */
let depth = 0;

/** A search, inside the module call whose output it entered last. `outer` is the search around that call. */
export class Trail {
  /** Set in a search that keeps the premises of each source. */
  readonly tags: TagTests | undefined;
  /** By node and path. An answer is `open` while it is being worked out, so to meet that again is to find a cycle. */
  readonly #answers = new Map<Node, Map<string, readonly Source[] | 'open'>>();
  readonly #inner = new Map<Block, Trail>();

  constructor(
    readonly search: Search,
    readonly call?: Block,
    readonly outer?: Trail,
  ) {
    const { traceTag } = search;
    this.tags = traceTag && new TagTests((tag) => traceTag(tag, this));
  }

  /** The sources that get here under a further premise. */
  under(premise: () => Premise, sources: readonly Source[]): readonly Source[] {
    return this.tags ? sources.flatMap((source) => assuming(source, [premise()])) : sources;
  }

  into(call: Block): Trail {
    return cached(this.#inner, call, () => new Trail(this.search, call, this));
  }

  /** The sources of a node's part at `path`, for which `find` is called only once. */
  remember(node: Node, path: Path, find: () => readonly Source[]): readonly Source[] {
    const answers = cached(this.#answers, node, () => new Map<string, readonly Source[] | 'open'>());
    const key = JSON.stringify(path);
    const known = answers.get(key);
    if (known === 'open' || depth >= MAX_DEPTH || path.length > MAX_PATH) return [{ kind: 'unknown', at: node }];
    if (known) return known;
    answers.set(key, 'open');
    depth++;
    try {
      const all = distinct(find());
      const isTooMany = this.tags && all.length > MAX_SOURCES;
      const sources = isTooMany
        ? distinct(all.map((each) => ({ ...each, premises: undefined, names: undefined })))
        : all;
      answers.set(key, sources);
      return sources;
    } finally {
      depth--;
    }
  }
}

/** Without this, locals that each read the one before twice would double the list at every step. */
function distinct(sources: readonly Source[]): readonly Source[] {
  if (sources.length < 2) return sources;
  const seen = new Map<Node, Map<Block | undefined, Set<string>>>();
  return sources.filter(({ at, caller, through: _, ...rest }) => {
    const keys = cached(
      cached(seen, at, () => new Map()),
      caller,
      () => new Set<string>(),
    );
    const key = JSON.stringify(rest, Object.keys(rest).sort());
    if (keys.has(key)) return false;
    keys.add(key);
    return true;
  });
}
