// A plan shows one deployment, and a `moved` block holds for all that have its folder.
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { OtherEnvironments } from '../analysis/other-environments.js';
import type { Root } from '../analysis/roots.js';
import { type Ends, isWhole } from '../migrate/move-clashes.js';
import { blockAddress, withoutLastKey } from '../migrate/one-time-files.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { listed, type Refusal, STATE_COMMANDS } from '../tree/refusal.js';
import { formatAddress, type InstanceKey } from '../values/address.js';
import { equals } from '../values/equality.js';
import { attempt } from '../values/errors.js';
import { fromJson } from '../values/json.js';
import { originsOf, UNMARKED } from '../values/marks.js';
import { timingOf } from '../values/unknowns.js';
import type { Value } from '../values/value.js';
import { objectOf } from '../verify/json.js';
import type { Configuration } from './configuration.js';
import type { Address } from './objects.js';
import { inputValue } from '../analysis/variables.js';

const keySets = new WeakMap<object, Set<InstanceKey | undefined>>();

/** Whether a module instance declares a move's `from`; undefined where the keys are not known. */
export function declaresSource(top: ModuleInstance, move: Ends): boolean | undefined {
  let instance: ModuleInstance | undefined = top;
  for (const [depth, { name, key }] of move.from.entries()) {
    if (!instance) return undefined;
    if (!instance.module.block(name)) return false;
    if (depth === move.from.length - 1 && isWhole(move)) return true;
    const kind = key === undefined ? undefined : typeof key === 'number' ? 'count' : 'for_each';
    if (instance.module.repetition(name)?.syntax.name !== kind) return false;
    const expansion = instance.expand(name);
    if (expansion.timing) return undefined;
    if (!cached(keySets, expansion, () => new Set(expansion.instances.map((each) => each.key))).has(key)) return false;
    instance = instance.child(name, key);
  }
  return true;
}

/** The inputs of a module that decide the keys which a move changes. */
export function inputsOfNewKeys(analysis: Analysis, module: Module, { from, to }: Ends): string[] {
  // A lone instance is the same with the key 0 as without one.
  const keysOf = (address: Address): InstanceKey[] =>
    address.flatMap(({ key }) => (key === undefined || key === 0 ? [] : key));
  const old = keysOf(from);
  if (JSON.stringify(old) === JSON.stringify(keysOf(to))) return [];
  const inputs = new Set<string>();
  let instance: ModuleInstance | undefined = analysis.alone(module);
  for (const { name, key } of to) {
    if (!instance) return [...inputs, ...module.blocks('variable').map(({ address }) => address)];
    const isKept = typeof key === 'string' && old.includes(key);
    for (const { kind, description } of isKept ? [] : originsOf([instance.expand(name).marks]))
      if (kind === 'caller' || kind === 'workspace') inputs.add(description);
    instance = instance.child(name, key) ?? instance.children(name)[0];
  }
  return [...inputs];
}

export class Environments {
  readonly deployments: readonly Deployment[];
  /** Those that the plan may have been made for. */
  readonly planned: readonly Deployment[];
  readonly #tops: readonly ModuleInstance[];
  readonly #differs = new Map<string, boolean>();

  constructor(
    private readonly analysis: Analysis,
    private readonly root: Root,
    private readonly configuration: Configuration,
  ) {
    this.deployments = analysis.deploymentsOf(root);
    this.#tops = this.deployments.map((each) => new ModuleInstance(analysis.project, root.module, each));
    const named = this.deployments.filter((each) => !(each instanceof OtherEnvironments));
    const distances = named.map((each) => this.#distanceFromPlan(each));
    const least = Math.min(...distances);
    this.planned = named.filter((_, index) => distances[index] === least);
  }

  /** Whether the code shows that no deployment declares a move's `from`. */
  hasLeft(move: Ends): boolean {
    const [block, { resources, calls }] = [blockAddress(move.from), this.configuration];
    if (!resources.has(block) && !calls.has(block)) return true;
    // A Terragrunt unit may declare it beside its module.
    return (
      this.root.module.block(move.from[0]?.name ?? '') !== undefined &&
      this.#tops.every((top) => declaresSource(top, move) === false)
    );
  }

  /** Why a block in the root could be wrong for another deployment than the plan's. */
  whyNotForAll(move: Ends): Refusal | undefined {
    const [from, to] = [move.from, move.to].map(formatAddress);
    const others = this.#tops.filter(({ deployment }) => this.planned.length !== 1 || deployment !== this.planned[0]);
    if (this.#tops.length < 2) return undefined;
    const hint =
      'Pass --state-commands for a script, with the plan of each environment in turn. If the others are not deployed, name this one with --env.';
    const keeper = others.find((top) => declaresSource(top, move))?.deployment;
    if (keeper) {
      const reason = `It is now ${to}, but a moved block holds for every environment, and ${keeper.name} still declares ${from}.`;
      return { code: 'environments-disagree', reason, hint, flag: STATE_COMMANDS };
    }
    const inputs = inputsOfNewKeys(this.analysis, this.root.module, move).filter((each) => this.#varies(each));
    const resource = formatAddress(withoutLastKey(move.from));
    const mayHoldIt = ({ deployment }: ModuleInstance): boolean =>
      deployment?.state?.keys(resource).some((key) => isWhole(move) || key === move.from.at(-1)?.key) ?? true;
    const other = inputs.length > 0 ? others.find(mayHoldIt)?.deployment : undefined;
    if (!other) return undefined;
    const reason = `It is now ${to}, but a moved block holds for every environment. That key comes from ${listed(inputs)}, so ${from} may have another in ${other.name}.`;
    return { code: 'environments-disagree', reason, hint, flag: STATE_COMMANDS };
  }

  #varies(input: string): boolean {
    return cached(this.#differs, input, () => {
      const [first, ...rest] = this.#tops.map((top) => top.valueOf(input)) as [Value, ...Value[]];
      return rest.some((value) => timingOf(first) || timingOf(value) || !equals(first, value));
    });
  }

  /** How many variables have another value in the plan, or none that is known. */
  #distanceFromPlan(deployment: Deployment): number {
    return Object.entries(this.configuration.variables).filter(([name, json]) => {
      const address = `var.${name}`;
      const isEqual = attempt(() => {
        const [ours, theirs] = [deployment.input(address), fromJson(objectOf(json).value ?? null)];
        return !timingOf(ours) && equals(ours, inputValue(this.root.module, address, theirs, UNMARKED));
      });
      return isEqual !== true;
    }).length;
  }
}
