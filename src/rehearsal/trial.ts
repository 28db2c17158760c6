import type { Deployment } from '../analysis/deployment.js';
import type { State } from '../analysis/state.js';
import type { StateInstance } from '../analysis/state-file.js';
import { cached } from '../model/groups.js';
import { joinAddress } from '../values/address.js';
import { objectValue } from '../values/construct.js';
import type { Value } from '../values/value.js';
import { type EvaluatedModule, Evaluation, type Setting } from './evaluation.js';
import { movedAttribute } from './extracted/settings.js';
import { fingerprintOf, type Typing } from './fingerprints.js';
import type { GraphNode } from './graph.js';
import type { Impact, NodePair, Side } from './impact.js';
import type { Instance } from './instances.js';
import { asFirstSorting, holdsStandIn } from './stand-ins.js';
import type { Units } from './units.js';

/** One configuration before and after a change. */
export interface Stage {
  readonly impact: Impact;
  readonly units: Units;
  /** False for a library, whose outputs are in no plan. */
  readonly isRoot: boolean;
  readonly deployment: Deployment | undefined;
}

/** The values that both sides are evaluated with. */
export interface Inputs {
  /** The value of a variable of the top module. */
  valueOf(variable: GraphNode, side: Side): Value;
  /** A made-up value for an attribute of a data source, if it is to have one. */
  attributeOf(data: Instance, name: string): Value | undefined;
}

/** What is live, for a trial with the deployed inputs. */
export interface Deployed {
  /** Without it, all that the old code makes is taken to be live. */
  readonly state: State | undefined;
  /** Whether the moves and imports are meant to serve this configuration. */
  readonly isServed: boolean;
  /** Where the change's moves take an instance of the old code. */
  destinationOf(instance: Instance): string;
}

/** Gives the value that a declaration has in another trial, where it is sure to be the same in this one. */
export type Reuse = (side: Side, module: EvaluatedModule, node: GraphNode) => Value | undefined;

export function typingOf({ keyword, declaration }: GraphNode): Typing {
  return keyword === 'output' || declaration.type === 'terraform_data' ? 'exact' : 'converted';
}

/**
 * Both sides evaluated with the same inputs. It says which instances are the same object, by giving them one label. A
 * live object goes where its move takes it. Any other keeps its address if its block keeps its keys, and is otherwise
 * known by its arguments. Ids are made from labels, so they are equal exactly where the objects are the same.
 */
export class Trial {
  readonly old: Evaluation;
  readonly new: Evaluation;
  readonly #twins = new Map<EvaluatedModule, EvaluatedModule | undefined>();
  readonly #keepsKeys = new Map<EvaluatedModule, Map<GraphNode, boolean>>();
  readonly #live = new Map<string, ReadonlyMap<string, Instance> | undefined>();
  readonly #hasUnnamedKeys = new Map<readonly NodePair[], boolean>();
  readonly #byArguments = new Set<Instance>();

  constructor(
    readonly stage: Stage,
    readonly inputs: Inputs,
    readonly deployed?: Deployed,
    /** What a nearby input does to variables and local values, by their ids. */
    private readonly variations?: ReadonlyMap<string, (value: Value) => Value>,
    private readonly reuse?: Reuse,
  ) {
    this.old = new Evaluation(stage.impact.top.old, this.#settingOf('old'));
    this.new = new Evaluation(stage.impact.top.new, this.#settingOf('new'));
  }

  get work(): number {
    return this.old.work + this.new.work;
  }

  instancesOf(pair: NodePair, side: Side): Instance[] {
    const node = pair[side];
    return node ? this[side].instancesOf(node) : [];
  }

  /** Those of an instance's arguments that are compared, but for the ones that are null. */
  argumentsOf(instance: Instance): Map<string, Value> {
    const { impact, units } = this.stage;
    const values = units.argumentsOf(impact.pairOf(instance.node)).map((name) => [name, instance.part(name)] as const);
    return new Map(values.filter(([, value]) => value.kind !== 'null'));
  }

  /** Whether an instance, whose label has been asked for, is known by its arguments. */
  isKnownByArguments(instance: Instance): boolean {
    return this.#byArguments.has(instance);
  }

  /** Whether the old keys of a unit are ids, which moves cannot name without state, and the new keys are others. */
  hasUnnamedKeys(pair: NodePair): boolean {
    if (this.deployed?.state) return false;
    const members = this.stage.units.membersOf(pair);
    return cached(this.#hasUnnamedKeys, members, () =>
      members
        .flatMap((member) => this.instancesOf(member, 'old'))
        .some((each) => holdsStandIn(each.address) && !this.#keepsItsKeys(each.module, each.node)),
    );
  }

  #settingOf(side: Side): Setting {
    const { impact, deployment } = this.stage;
    return {
      workspace: deployment?.workspace,
      deployment,
      hasImportsFiles: this.deployed !== undefined,
      input: (variable) => this.inputs.valueOf(variable, side),
      variation: ({ id }) => this.variations?.get(id),
      reused: (module, node) => this.reuse?.(side, module, node),
      labelOf: (instance) => asFirstSorting(this.#labelOf(instance, side)),
      attributeOf: (instance, name) => {
        const moved = movedAttribute(impact.effects, instance, name, side);
        if (moved) return moved;
        const stored = this.deployed?.state && this.#stored(instance, side);
        const held = stored && this.deployed?.state?.attribute(stored, name);
        return held ?? (instance.node.keyword === 'data' ? this.inputs.attributeOf(instance, name) : undefined);
      },
      changes: (node, name) => impact.effects.changes(node, name),
      isRemoved: (path, address) => side === 'new' && impact.pathOn('old', path)?.node(address) !== undefined,
    };
  }

  #labelOf(instance: Instance, side: Side): string {
    const { impact, units } = this.stage;
    const pair = impact.pairOf(instance.node);
    if (!impact.reached.get(pair)?.instances) return instance.address;
    if (this.deployed && this.#followsMoves(pair)) {
      const address = side === 'old' ? this.deployed.destinationOf(instance) : instance.address;
      const live = this.#liveInstances(pair);
      if (live && (!this.deployed.state || live.has(address))) return address;
    }
    if (!pair.isMovedAcross && this.#keepsItsKeys(instance.module, instance.node)) return instance.address;
    this.#byArguments.add(instance);
    const values = objectValue(this.argumentsOf(instance));
    return `${units.idOf(pair)} with ${fingerprintOf(values, typingOf(instance.node))}`;
  }

  /** A data source or an output needs no move, so it follows only those of the module calls above it. */
  #followsMoves({ node, old, new: fresh }: NodePair): boolean {
    if (!this.deployed?.isServed) return false;
    return (
      node.isManaged ||
      (old !== undefined && fresh !== undefined && !old.declaration.repetition && !fresh.declaration.repetition)
    );
  }

  /** The live instances of a unit in the old code, by where they go. Undefined if no move could name them. */
  #liveInstances(pair: NodePair): ReadonlyMap<string, Instance> | undefined {
    const { deployed, stage } = this;
    return cached(this.#live, stage.units.idOf(pair), () => {
      if (!deployed || this.hasUnnamedKeys(pair)) return undefined;
      const instances = deployed.state
        ? stage.units.membersOf(pair).flatMap((each) => this.instancesOf(each, 'old'))
        : [];
      const live = instances.filter((each) => this.#isInState(each));
      return new Map(live.map((each) => [deployed.destinationOf(each), each]));
    });
  }

  #isInState(instance: Instance): boolean {
    const { module, node, key } = instance;
    if (node.keyword !== 'module') return this.#stored(instance, 'old') !== undefined;
    return this.deployed?.state?.keys(joinAddress(module.address, node.address)).includes(key) ?? false;
  }

  #stored(instance: Instance, side: Side): StateInstance | undefined {
    const { module, node, key } = instance;
    const pair = this.stage.impact.pairOf(node);
    const atOwnAddress = (): StateInstance | undefined =>
      this.deployed?.state?.resource(joinAddress(module.address, node.address)).get(key);
    if (!this.stage.impact.reached.get(pair)?.instances) return atOwnAddress();
    if (!this.#followsMoves(pair)) return this.#keepsItsKeys(module, node) ? atOwnAddress() : undefined;
    if (side === 'old') return atOwnAddress();
    const source = this.#liveInstances(pair)?.get(instance.address);
    return source && this.#stored(source, 'old');
  }

  /** Whether the other side has the block in the same module instance, with the same keys. */
  #keepsItsKeys(module: EvaluatedModule, node: GraphNode): boolean {
    const known = cached(this.#keepsKeys, module, () => new Map<GraphNode, boolean>());
    return cached(known, node, () => {
      const twin = this.#twinOf(module);
      const other = twin?.path.node(node.address);
      return twin !== undefined && other !== undefined && twin.instancesOf(other).hasKeysOf(module.instancesOf(node));
    });
  }

  #twinOf(module: EvaluatedModule): EvaluatedModule | undefined {
    const { caller } = module;
    if (!caller) return (module.evaluation === this.old ? this.new : this.old).root;
    return cached(this.#twins, module, () => {
      const above = this.#keepsItsKeys(caller.module, caller.node) ? this.#twinOf(caller.module) : undefined;
      const call = above?.path.node(caller.node.address);
      return call?.callee && above?.instancesOf(call).at(caller.key)?.callee;
    });
  }
}
