import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import { type Bindings, NO_BINDINGS } from '../../analysis/evaluator/evaluate.js';
import { expandForEach } from '../../analysis/expansion.js';
import { startsWith } from '../../analysis/history.js';
import { ModuleInstance } from '../../analysis/module-instance.js';
import { followMoves, type MovedBlock } from '../../analysis/moved-blocks.js';
import type { State } from '../../analysis/state.js';
import { attributeIn } from '../../model/body.js';
import type { Declaration } from '../../model/module.js';
import type { Block, Expression } from '../../syntax/ast.js';
import { formatAddress, type InstanceKey, type Segment, segmentsOf } from '../../values/address.js';
import { isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { liesAt } from '../address-moves.js';
import { describeOrigins } from '../evidence.js';
import { blockAddress, importedResource, withoutLastKey } from '../one-time-files.js';
import type { StoredScript } from '../scripts/stored-script.js';

/** How far one deployment's state has got. */
export class Progress {
  readonly #top: ModuleInstance;
  /** The instances as state has them, and where the `moved` blocks take them. */
  readonly #stored: (readonly Segment[])[];
  readonly #moved: (readonly Segment[])[];
  readonly #pendingMoves = new Set<MovedBlock>();
  readonly #blocks: ReadonlySet<string>;

  constructor(
    { project }: Analysis,
    deployment: Deployment,
    private readonly state: State,
  ) {
    this.#top = new ModuleInstance(project, deployment.root.module, deployment, undefined, true);
    this.#stored = state.source.instances.map(({ segments }) => segments);
    this.#moved = this.#stored.map((address) => {
      const used = new Set<MovedBlock>();
      const destination = followMoves(project, deployment.root, address, used);
      for (const block of used) this.#pendingMoves.add(block);
      return destination;
    });
    this.#blocks = new Set(this.#moved.map(blockAddress));
  }

  /** Whether the block would move nothing in this state, even at the end of a chain. */
  hasMoved(block: MovedBlock): boolean {
    const mayBeGarbled = block.from.some(({ key }) => /\P{ASCII}/u.test(String(key))) && this.state.source.isUtf16;
    return !this.#pendingMoves.has(block) && !mayBeGarbled;
  }

  /** Whether state has no instance of a block, which is named as the root sees it. */
  hasForgotten(address: readonly Segment[]): boolean {
    return !this.#blocks.has(blockAddress(address));
  }

  /** Whether state has every instance that a block imports. Where those are not known, one shows that it was applied. */
  hasImported(block: Declaration<Block>): boolean {
    const targets = this.#targetsOf(block.syntax);
    if (targets) return targets.every((address) => this.#holds(address));
    const resource = importedResource(block);
    return resource !== undefined && this.state.resource(formatAddress(resource)).size > 0;
  }

  /** Whether no step of a script has anything left to do, either now or once the `moved` blocks are applied. */
  hasRun({ moves, imports, forgets }: StoredScript): boolean {
    const addresses = [...this.#stored, ...this.#moved];
    const isLeft = (resource: readonly Segment[]): boolean =>
      addresses.some((address) => liesAt(address, { from: resource, to: resource }, 'from'));
    const isAdopted = (target: readonly Segment[]): boolean => addresses.some((address) => startsWith(address, target));
    return (
      !moves.some((move) => addresses.some((address) => liesAt(address, move, 'from'))) &&
      imports.every(isAdopted) &&
      !forgets.some(isLeft)
    );
  }

  #holds(address: readonly Segment[]): boolean {
    return this.state.resource(formatAddress(withoutLastKey(address))).has(address.at(-1)?.key);
  }

  #targetsOf(block: Block): Segment[][] | undefined {
    const to = attributeIn(block, 'to')?.value;
    const targets = this.#iterationsOf(block)?.map(
      (bindings) => to && segmentsOf(to, (key) => this.#keyOf(key, bindings)),
    );
    return targets?.every((target) => target !== undefined) ? targets : undefined;
  }

  #iterationsOf(block: Block): Bindings[] | undefined {
    const forEach = attributeIn(block, 'for_each');
    if (!forEach) return [NO_BINDINGS];
    const collection = this.#top.evaluate(forEach.value);
    const { timing, marks, instances } = expandForEach('an import', collection);
    if (describeOrigins(marks, 'doubtful-default')) return undefined;
    if (isSequence(collection) && collection.elements.length === 0) return [];
    return timing ? undefined : instances.map(({ bindings }) => bindings);
  }

  #keyOf(key: Expression, bindings: Bindings): InstanceKey | undefined {
    const value = this.#top.evaluate(key, bindings);
    return value.kind === 'number' ? Number(textOf(value)) : textOf(value);
  }
}
