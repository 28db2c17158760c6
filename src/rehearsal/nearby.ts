import { objectValue } from '../values/construct.js';
import { isCollection } from '../values/contents.js';
import type { Value } from '../values/value.js';
import { differencesBetween } from './differences.js';
import { keyOfSubject } from './effects.js';
import type { Failure } from './evaluation.js';
import { failureFindings } from './failures.js';
import { differs, type Finding, isRefutation, undecided } from './findings.js';
import { cached } from '../model/groups.js';
import { Slices } from './slices.js';
import type { Memory, Outcome } from './memory.js';
import { fingerprintOf } from './fingerprints.js';
import { GIVEN, type GraphNode } from './graph.js';
import { type NodePair, SIDES, type Side } from './impact.js';
import { type NearbyInput, NearbyInputs } from './nearby-inputs.js';
import { evaluateParts, objectsOf, type PlannedObject } from './objects.js';
import { type Objects, unexplainedByOrder } from './reordering.js';
import { type Inputs, type Stage, Trial, typingOf } from './trial.js';
import { UnvariedValues } from './unvaried.js';

/** The work that nearby inputs may take: some for any change, and a multiple of what the deployed inputs took. */
const BUDGET = { fixed: 50_000, factor: 40 };

/** Tries the new code against the old with inputs near the deployed ones. It must never be worse. */
export class NearbyTrials {
  readonly #stage: Stage;
  readonly #base: Trial;
  readonly #withoutPins: readonly [string, () => Value][];
  readonly #unvaried: UnvariedValues;
  readonly #nearby: NearbyInputs;
  readonly #slices: Slices;
  readonly #downstream = new Map<NodePair, readonly NodePair[]>();
  readonly #findings: Finding[] = [];
  readonly #refuted = new Set<NodePair>();
  #workLeft: number;

  constructor(
    deployed: Trial,
    private readonly inputs: Inputs,
    private readonly memory: Memory,
  ) {
    this.#stage = deployed.stage;
    this.#base = new Trial(deployed.stage, inputs);
    this.#withoutPins = withoutPins(deployed.stage);
    this.#unvaried = new UnvariedValues(new Trial(deployed.stage, inputs, undefined, new Map(this.#withoutPins)));
    this.#nearby = new NearbyInputs(deployed.stage.impact, this.#base.old);
    this.#workLeft = BUDGET.fixed + BUDGET.factor * deployed.work;
    this.#slices = new Slices(this.#base, this.#nearby.hints);
    this.#noteInstances(deployed.stage.impact.edited, (pair) => hasInstances(deployed, pair));
  }

  run(): Finding[] {
    const untried = new Set<NodePair>();
    for (const nearby of this.#nearby.all()) {
      if (this.#workLeft > 0) this.#try(nearby);
      else for (const input of nearby.keys()) untried.add(input);
    }
    for (const pair of this.#nearby.editsReachedBy(untried))
      this.#findings.push(undecided(pair, 'there are too many nearby inputs to try them all'));
    for (const pair of this.#stage.impact.edited) if (this.#lacksInstances(pair)) this.#switchOn(pair);
    return this.#findings;
  }

  /** Nothing in a block has been compared until it has an instance. */
  #switchOn(pair: NodePair): void {
    for (const nearby of this.#workLeft > 0 ? this.#nearby.thatMaySwitchOn(pair) : []) {
      const probe = this.#trialOf(nearby, 'apply');
      const hasInstance = probe.instancesOf(pair, pair.old ? 'old' : 'new').length > 0;
      this.#workLeft -= probe.work;
      if (hasInstance) this.#try(nearby);
      if (!this.#lacksInstances(pair) || this.#refuted.has(pair)) return;
    }
    const finding = undecided(pair, `none of the inputs that were tried gives ${pair.node.id} an instance`);
    this.#findings.push({ ...finding, lacksInstances: true });
  }

  #trialOf(nearby: NearbyInput, form: 'apply' | 'applyLast'): Trial {
    const variations = Array.from(nearby, ([{ node }, each]) => [node.id, each[form] ?? each.apply] as const);
    const reuse = this.#unvaried.reuseFor(nearby.keys());
    return new Trial(this.#stage, this.inputs, undefined, new Map([...variations, ...this.#withoutPins]), reuse);
  }

  #try(nearby: NearbyInput): void {
    const { impact, units } = this.#stage;
    const spread = (input: NodePair): NodePair[] => [...impact.spread([[input, GIVEN]]).keys()];
    const downstream = [...nearby.keys()].flatMap((input) => cached(this.#downstream, input, () => spread(input)));
    this.#workLeft -= downstream.length;
    const input = [...nearby.values()].map(({ description }) => description).join(' and ');
    const outcomes = this.memory.outcomesOf(input);
    const outcomeOf = (pair: NodePair): Outcome | undefined => outcomes.get(this.#slices.of(pair));
    const all = units.around(downstream);
    if (all.some((pair) => outcomeOf(pair) === 'rejected')) return;

    const pairs = all.filter((pair) => outcomeOf(pair) === undefined);
    const reusesValues = this.#unvaried.areReusable;
    const trial = this.#trialOf(nearby, 'apply');
    const old: PlannedObject[] = [];
    const rejecting = pairs.find((pair) => {
      for (const object of objectsOf(trial, [pair], 'old')) old.push(object);
      return this.#failsAnew(trial);
    });
    const findings = rejecting
      ? []
      : this.#findingsOf(trial, nearby, pairs, { old, new: objectsOf(trial, pairs, 'new') });
    // What the edits cannot reach has not been evaluated yet, and the old code may reject this input there.
    for (const pair of findings.length > 0 ? downstream : [])
      for (const instance of trial.instancesOf(pair, 'old')) evaluateParts(instance, pair.old?.partNames ?? []);
    // A reused value has failed, and this trial has no record of that.
    if (reusesValues && !this.#unvaried.areReusable) return this.#try(nearby);
    this.#workLeft -= trial.work;
    if (rejecting) outcomes.set(this.#slices.of(rejecting), 'rejected');
    if (this.#failsAnew(trial) || this.#makesItemNull(trial, nearby)) return;

    for (const pair of findings.length === 0 ? pairs : [])
      outcomes.set(this.#slices.of(pair), hasInstances(trial, pair) ? 'same' : 'same without instances');
    this.#noteInstances(all, (pair) =>
      findings.length === 0 ? outcomeOf(pair) === 'same' : hasInstances(trial, pair),
    );
    for (const finding of findings.filter(({ pair }) => !this.#refuted.has(pair))) {
      if (isRefutation(finding)) this.#refuted.add(finding.pair);
      this.#findings.push({ ...finding, input });
    }
  }

  #findingsOf(trial: Trial, nearby: NearbyInput, pairs: readonly NodePair[], objects: Objects): Finding[] {
    const { impact } = this.#stage;
    const failures = failureFindings(trial);
    if (failures.length > 0) return failures;
    const kinds = [...nearby.values()].map(({ kind }) => kind);
    const found = differencesBetween(objects.old, objects.new, this.#stage);
    if (!found.some(isRefutation)) {
      // Any other variation may give an instance another key, which replaces it under any for_each.
      const keepsKeys = kinds.every((kind) => kind === 'drop');
      return keepsKeys ? [...found, ...pairs.flatMap((pair) => this.#needlessLoss(trial, pair) ?? [])] : found;
    }
    const isReordered = impact.effects.hasAny('reorders');
    if (!isReordered || kinds.every((kind) => kind === 'drop' || kind === 'empty')) return found;
    // Any other variation may bring keys that are not pinned, and whose place is meant to differ.
    if (![...nearby.values()].every(({ applyLast }) => applyLast))
      return unexplainedByOrder(objects, undefined, this.#stage);
    const last = this.#trialOf(nearby, 'applyLast');
    const objectsLast = { old: objectsOf(last, pairs, 'old'), new: objectsOf(last, pairs, 'new') };
    this.#workLeft -= last.work;
    return unexplainedByOrder(objects, objectsLast, this.#stage);
  }

  /** An input that leaves a block's objects just as they are in the old code must not destroy one in the new. */
  #needlessLoss(trial: Trial, pair: NodePair): Finding | undefined {
    const { impact } = this.#stage;
    if (!pair.node.isManaged || pair.isOneSided || !impact.reached.get(pair)?.instances) return undefined;
    const addressesIn = (each: Trial, side: Side): string[] =>
      each.instancesOf(pair, side).map(({ address }) => address);
    if (addressesIn(trial, 'old').join() !== addressesIn(this.#base, 'old').join()) return undefined;
    if (trial.instancesOf(pair, 'old').some(({ isCertain }) => !isCertain)) return undefined;
    const kept = new Set(addressesIn(trial, 'new'));
    const before = addressesIn(this.#base, 'new');
    if (before.length === 0 || before.some((address) => kept.has(address))) return undefined;
    const contentsIn = (each: Trial): string =>
      each
        .instancesOf(pair, 'old')
        .map((instance) => fingerprintOf(objectValue(each.argumentsOf(instance)), typingOf(pair.node)))
        .join();
    if (contentsIn(trial) !== contentsIn(this.#base)) return undefined;
    return differs(pair, `${before[0]} would be destroyed, where the old code keeps that object as it is`);
  }

  /** Whether the old code fails where it does not with the deployed inputs. No user could then have this input. */
  #failsAnew({ old }: Trial): boolean {
    return [...old.failures].some(([key, { node, part }]) => {
      for (const instance of this.#base.old.instancesOf(node)) evaluateParts(instance, [part]);
      return !this.#base.old.failures.has(key);
    });
  }

  /** Whether a single value is an item of a list that was counted, and is null. No `for_each` takes such an item. */
  #makesItemNull(trial: Trial, nearby: NearbyInput): boolean {
    const isSingleValue = ({ path, address }: GraphNode): boolean =>
      this.#base.old.modulesAt(path).every((module) => !isCollection(module.valueOf(address)));
    const wasCounted = ({ node, part }: Failure): boolean =>
      part === 'for_each' && this.#stage.impact.pairOf(node).old?.part('count') !== undefined;
    return (
      [...trial.new.failures.values()].some((failure) => failure.hasNullKey && wasCounted(failure)) &&
      [...nearby.keys()].every(({ old }) => old && isSingleValue(old))
    );
  }

  #lacksInstances({ node }: NodePair): boolean {
    return /^(resource|module)$/.test(node.keyword) && !this.memory.withInstances.has(keyOfSubject(node));
  }

  #noteInstances(pairs: readonly NodePair[], hasInstance: (pair: NodePair) => boolean): void {
    for (const pair of pairs)
      if (pair.isEdited && this.#lacksInstances(pair) && hasInstance(pair))
        this.memory.withInstances.add(keyOfSubject(pair.node));
  }
}

/** Pinned positions are meant to differ once a list changes. All else in the new code must agree, so the pins are emptied. */
function withoutPins({ impact }: Stage): [string, () => Value][] {
  if (!impact.effects.hasAny('pins-positions')) return [];
  const holders = impact.edited.flatMap(({ new: node }) =>
    (node ? impact.effects.of(node) : []).flatMap((effect) =>
      effect.kind === 'pins-positions' ? (node?.path.node(effect.details.pins) ?? []) : [],
    ),
  );
  return holders.map(({ id }) => [id, () => objectValue([])]);
}

/** Of blocks that are merged into one, all but one are switched off, so any of their unit will do. */
function hasInstances(trial: Trial, pair: NodePair): boolean {
  const members = pair.new ? [pair] : trial.stage.units.membersOf(pair);
  return members.some((each) => SIDES.some((side) => trial.instancesOf(each, side).length > 0));
}
