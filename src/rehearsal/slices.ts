import { cached } from '../model/groups.js';
import { isMapping, isSequence } from '../values/contents.js';
import type { Value } from '../values/value.js';
import { digestOf, fingerprintOf } from './fingerprints.js';
import type { GraphNode } from './graph.js';
import type { NodePair, Side } from './impact.js';
import type { Hints } from './inputs.js';
import { EXPANDING_PARTS } from './parts.js';
import { providerOf } from './providers.js';
import type { Trial } from './trial.js';

/**
 * Digests of the code that a node's comparison rests on, and of the shape of its inputs. Environments are often copies
 * that differ only in names and ranges, and a nearby input that was tried in one is then not tried in the others.
 */
export class Slices {
  readonly #ofUnits = new Map<readonly NodePair[], string>();
  readonly #digests = new Map<GraphNode, string>();

  constructor(
    /** The trial whose inputs are varied. */
    private readonly base: Trial,
    private readonly hints: Hints,
  ) {}

  /** One for all the blocks of a unit, since they are compared together. */
  of(pair: NodePair): string {
    const members = this.base.stage.units.membersOf(pair);
    return cached(this.#ofUnits, members, () =>
      digestOf(members.map((each) => `${this.#digestOf(each.old, 'old')} ${this.#digestOf(each.new, 'new')}`).join()),
    );
  }

  /** A chain of local values may be longer than the call stack is deep, so this keeps a stack of its own. */
  #digestOf(start: GraphNode | undefined, side: Side): string | undefined {
    const entered = new Set<GraphNode>();
    const stack = start ? [start] : [];
    for (let node = stack.at(-1); node; node = stack.at(-1)) {
      if (this.#digests.has(node) || entered.has(node)) {
        cached(this.#digests, node, () => digestOf(this.#describe(node, side)));
        stack.pop();
      } else {
        entered.add(node);
        for (const next of this.#above(node)) if (!entered.has(next)) stack.push(next);
      }
    }
    return start && this.#digests.get(start);
  }

  /** Of a resource, only what decides its instances and what the edits reach. */
  #partsOf(node: GraphNode): string[] {
    const { impact } = this.base.stage;
    if (/^(variable|locals|output)$/.test(node.keyword)) return node.partNames;
    const reached = impact.reached.get(impact.pairOf(node.start))?.parts;
    return node.partNames.filter((name) => EXPANDING_PARTS.includes(name) || reached?.has(name));
  }

  #above(node: GraphNode): GraphNode[] {
    const { call } = node.path;
    if (node.isEnd) return [node.start, ...(node.callee?.nodes('output') ?? [])];
    return [...this.#partsOf(node).flatMap((name) => node.dependenciesOf(name)), ...(call ? [call] : [])];
  }

  #describe(node: GraphNode, side: Side): string {
    const { impact, isRoot, deployment } = this.base.stage;
    const workspace = deployment?.workspace;
    const { root } = this.base[side];
    const parts = this.#partsOf(node).map((name) => node.part(name));
    const pair = impact.pairOf(node.start);
    const isInput = node.keyword === 'variable' && !node.path.call;
    return JSON.stringify([
      [node.id, node.declaration.isOneTime, isRoot, workspace, pair.isMovedAcross, impact.reached.get(pair)?.instances],
      isInput ? this.#shapeOf(root.valueOf(node.address)) : undefined,
      parts.map((part) => (isInput && part?.name === 'default' ? '' : [part?.name, part?.code])),
      parts.some((part) => part?.readsFiles) && [root.path.module.dir, node.dir],
      (node.isManaged || node.keyword === 'data') && providerOf(node),
      impact.effects.of(node),
      this.#above(node).map((each) => this.#digests.get(each)),
    ]);
  }

  /** The value without those of its texts that are neither numbers nor switches, and that the code does not mention. */
  #shapeOf(value: Value): unknown {
    if (isSequence(value)) return [value.kind, value.elements.map((element) => this.#shapeOf(element))];
    if (isMapping(value)) return [value.kind, Array.from(value.entries, ([key, entry]) => [key, this.#shapeOf(entry)])];
    const isPlainText =
      value.kind === 'string' && !/^(\d*|true|false)$/.test(value.value) && !this.hints.mentions.has(value.value);
    return isPlainText ? 'text' : fingerprintOf(value, 'exact');
  }
}
