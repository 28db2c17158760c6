import { joinAddress } from '../values/address.js';
import { addTo, cached } from '../model/groups.js';
import type { Impact, NodePair } from './impact.js';
import { EXPANDING_PARTS } from './parts.js';

/** These order or repeat a block, and are compared by what they do. */
const META_ARGUMENTS = new Set([...EXPANDING_PARTS, 'depends_on', '*']);

/** It takes only literal keys, so it is compared for the deployed inputs alone. */
export const TRIGGERS = 'lifecycle.replace_triggered_by';

/**
 * The blocks whose instances are compared with one another. Most blocks are a unit by themselves. Those that are
 * renamed, merged or split are one unit with all others of their type, and extracted blocks are one with their parent.
 */
export class Units {
  readonly #ids = new Map<NodePair, string>();
  readonly #members = new Map<string, NodePair[]>();
  readonly #arguments = new Map<NodePair, readonly string[]>();

  constructor(private readonly impact: Impact) {
    for (const pair of impact.reached.keys()) addTo(this.#members, this.idOf(pair), pair);
  }

  idOf(pair: NodePair): string {
    return cached(this.#ids, pair, () => this.#findId(pair));
  }

  #findId(pair: NodePair): string {
    const { node } = pair;
    const parent = this.impact.effects.parentOf(node);
    if (parent !== undefined) return node.path.node(parent)?.id ?? parent;
    const former = node.keyword === 'output' ? this.impact.effects.formerAddressOf(node) : undefined;
    if (former !== undefined) return joinAddress(node.path.id, former);
    const isPooled = (pair.isOneSided || pair.isMovedAcross) && (node.isManaged || node.keyword === 'data');
    return isPooled ? `every ${node.keyword} ${node.declaration.type}` : node.id;
  }

  membersOf(pair: NodePair): readonly NodePair[] {
    return this.#members.get(this.idOf(pair)) ?? [];
  }

  /** The whole units of those of these nodes that the edits reach. */
  around(pairs: Iterable<NodePair>): NodePair[] {
    const ids = new Set([...pairs].filter((pair) => this.impact.reached.has(pair)).map((pair) => this.idOf(pair)));
    return [...ids].flatMap((id) => this.#members.get(id) ?? []);
  }

  /** The arguments and nested blocks of a node that the edits reach, and that are not declared to differ. */
  argumentsOf(pair: NodePair): readonly string[] {
    return cached(this.#arguments, pair, () => {
      const { node } = pair;
      if (node.keyword === 'output') return ['value'];
      const hasProvider = node.keyword === 'resource' || node.keyword === 'data';
      return [...(this.impact.reached.get(pair)?.parts ?? [])].filter(
        (name) =>
          !META_ARGUMENTS.has(name) &&
          name !== TRIGGERS &&
          (hasProvider || name !== 'provider') &&
          !this.impact.effects.changes(node, name),
      );
    });
  }
}
