// Brings each deployment's pins to the module that reads them, on the way that their list takes.
import type { Deployment } from '../../analysis/deployment.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { assignmentsOf } from '../../flow/assignments.js';
import { callOf } from '../../flow/call-paths.js';
import { isPublished, publishPins } from '../../migrate/publishing/publish.js';
import { addTo, cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Change } from '../../tree/change.js';
import type { Expression } from '../../tree/expression.js';
import { mentions } from '../../tree/expressions.js';
import { fileRefusal, siteRefusal } from '../../tree/guards.js';
import { identifierOf } from '../../tree/names.js';
import type { Node } from '../../tree/node.js';
import { fileAndLine } from '../../tree/refusal.js';
import { singular } from '../loop-names.js';
import { Insertions } from './insertions.js';
import { isShared, type Origin, originOf } from './origin.js';
import { areSamePins, commonPins, holdsPins, NO_PINS, type Pins, pinsCode } from './pins.js';
import { DEFAULT, placeInRoot, type RootPins } from './root-places.js';

/** The pins that a block needs. */
export interface PinRequest {
  readonly block: Block;
  /** The code of the list, in the block's module. */
  readonly list: readonly Expression[];
  /** The list's name, such as `zones`. */
  readonly name: string;
  readonly wanted: ReadonlyMap<ModuleInstance, Pins>;
  /** Whether the keys are known to be the same whatever the module's inputs are. */
  readonly hasConstantKeys?: boolean;
  /** How many repeated calls the pins are nested by. */
  readonly depth?: number;
  /** The key at each position, from which the callers of a published module work out their own pins. */
  readonly keys?: Expression | undefined;
}

export interface SuppliedPins {
  /** The variable or local value that holds them. */
  readonly address: string;
  readonly code: Fragment;
  /** A local value that has no list to stand beside, and that the caller writes. */
  readonly local?: Fragment;
  /** For each deployment or call that gets no pins, a clause that says why. */
  readonly gaps: readonly string[];
}

/** Writes pins beside the lists that they belong to. Call `write` once all are supplied. */
export class PinSupply {
  readonly #insertions: Insertions;
  readonly #supplied = new Map<Attribute | Block, { request: PinRequest; pins: SuppliedPins }[]>();

  constructor(private readonly change: Change) {
    this.#insertions = new Insertions(change);
  }

  supply(request: PinRequest): SuppliedPins {
    const origin = originOf(request.block.module, request.list);
    const written = writtenPins(request, origin);
    if (written) return this.#once(origin.local, request, () => this.#asLocal(request, origin, pinsCode(written)));
    const pins = this.#once(origin.variable, request, () => this.#asInput(request, origin));
    const { block, keys } = request;
    const [kind, name = ''] = pins.address.split('.');
    const hasEntry = this.change.publications.some(({ module }) => module === block.module);
    if (keys && kind === 'var' && hasEntry) publishPins(this.change, block.module, name, keys, origin.variable?.name);
    return pins;
  }

  /**
   * Sets the variable `name` of a module that has it already, at its call or in the file of its Terragrunt unit.
   * `beside` is the variable that has the list. It gives the gaps.
   */
  giveTo(site: Node, name: string, beside: string | undefined, wanted: PinRequest['wanted']): string[] {
    if (site !== site.file) {
      const block = site as Block;
      return this.#passInCalls({ block, list: [], name: beside ?? block.name, wanted }, name, beside, [block]);
    }
    const pins = fileRefusal(site.file) ? undefined : commonPins(wanted.values());
    if (!pins) return [`${site.file.path} cannot set var.${name} for each of its deployments`];
    this.#insertions.setIn(site.file, hcl`${hcl.raw(name)} = ${pinsCode(pins)}`);
    return [];
  }

  write(): void {
    this.#insertions.write();
  }

  /** Pins that stand beside the list already, from this change or an earlier one, are used again if they are the same. */
  #once(list: Attribute | Block | undefined, request: PinRequest, make: () => SuppliedPins): SuppliedPins {
    if (!list) return make();
    const wantsSame = ({ name, wanted }: PinRequest): boolean =>
      name === request.name &&
      [...request.wanted].every(([instance, pins]) => areSamePins(pins, wanted.get(instance) ?? NO_PINS));
    const earlier = this.#supplied.get(list)?.find((each) => wantsSame(each.request));
    if (earlier) return earlier.pins;
    const address = existingPins(list, request);
    const pins = address === undefined ? make() : { address, code: hcl.raw(address), gaps: [] };
    addTo(this.#supplied, list, { request, pins });
    return pins;
  }

  #asLocal(request: PinRequest, { local }: Origin, value: Fragment): SuppliedPins {
    const { name, address } = this.change.declare('local', nameFor(request), request.block.module);
    const line = hcl`${hcl.raw(name)} = ${value}`;
    if (local) this.#insertions.after(local, line);
    return { address, code: hcl.raw(address), gaps: [], ...(!local && { local: line }) };
  }

  #asInput(request: PinRequest, origin: Origin): SuppliedPins {
    const { block, wanted, depth = 0 } = request;
    const { module } = block;
    const { variable } = origin;
    const beside = variable && !fileRefusal(variable.file) ? variable : undefined;
    const isCalled = module.callers().length > 0;
    const inRoots = new Map<Deployment, Pins>();
    for (const instance of module.instances)
      if (!instance.link && instance.deployment) inRoots.set(instance.deployment, wanted.get(instance) ?? NO_PINS);

    const { name, isSet } = this.#variableName(request, inRoots);
    const mayUseDefault = !isCalled && !isShared((beside ?? block).file);
    const placed = placeInRoot({ module, name, beside: variable, mayUseDefault }, isSet ? new Map() : inRoots);
    const needsWorkspace = origin.readsWorkspace || placed.unserved.length > 0;
    const byWorkspace = needsWorkspace && !isCalled && !isShared(block.file) ? pinsByWorkspace(inRoots) : undefined;
    if (byWorkspace)
      return this.#asLocal(request, origin, hcl`lookup(${pinsCode(byWorkspace)}, terraform.workspace, {})`);

    const { address } = this.change.declare('var', name, module);
    const description = `The position that each item of ${request.name} keeps${depth > 0 ? ', for each module instance' : ''}. Items without one follow the highest.`;
    const declaration = hcl.body`variable ${name} {
        description = ${description}
        type = ${hcl.raw(`${'map('.repeat(depth + 1)}number${')'.repeat(depth + 1)}`)}
        default = ${pinsCode(placed.byPlace.get(DEFAULT) ?? NO_PINS)}
      }`;
    if (beside) this.#insertions.after(beside, declaration);
    else this.#insertions.before(block, declaration);
    this.#setInRoots(name, variable, placed);
    const gaps = [
      ...placed.unserved.map((each) => `${each.name} has no file of its own in which ${address} can be set`),
      ...this.#passInCalls(request, name, variable?.name, module.callers()),
    ];
    return { address, code: hcl.raw(address), gaps };
  }

  /** A name that is free. A variable file that roots share may set it already, which is welcome if the pins are the same. */
  #variableName(request: PinRequest, inRoots: ReadonlyMap<Deployment, Pins>): { name: string; isSet: boolean } {
    const stem = nameFor(request);
    for (let n = 1; ; n++) {
      const name = n === 1 ? stem : `${stem}_${n}`;
      if (!this.change.isFree('var', name, request.block.module)) continue;
      const givenTo = (deployment: Deployment): boolean =>
        deployment.sets(`var.${name}`) && deployment.input(`var.${name}`).kind !== 'unknown';
      if (![...inRoots.keys()].some(givenTo)) return { name, isSet: false };
      if ([...inRoots].every(([each, pins]) => givenTo(each) && holdsPins(each.input(`var.${name}`), pins)))
        return { name, isSet: true };
    }
  }

  #setInRoots(name: string, variable: Block | undefined, { byPlace }: RootPins): void {
    const lineFor = (pins: Pins): Fragment => hcl`${hcl.raw(name)} = ${pinsCode(pins)}`;
    for (const [{ file, beside }, pins] of byPlace) {
      if (beside) this.#insertions.after(beside, lineFor(pins));
      else if (file) this.#insertions.setIn(file, lineFor(pins));
    }
    // A test that gives a list of its own expects positions from 0.
    const others = variable && byPlace.get(DEFAULT)?.size ? assignmentsOf(variable.module, variable.name) : [];
    for (const { attribute } of others)
      if (attribute.file.model.role === 'test' && !fileRefusal(attribute.file))
        this.#insertions.after(attribute, lineFor(NO_PINS));
  }

  /** Gives the gaps. */
  #passInCalls(request: PinRequest, name: string, variable: string | undefined, callers: Iterable<Block>): string[] {
    const { module } = request.block;
    const instancesByCall = new Map<Block | undefined, [ModuleInstance, Pins][]>();
    for (const entry of request.wanted) if (entry[1].size > 0) addTo(instancesByCall, callOf(entry[0], module), entry);
    // The callers that share a file through a symlink must all get the same argument.
    const sharing = new Map<Block['syntax'], Block[]>();
    for (const call of callers) addTo(sharing, call.syntax, call);

    return [...sharing.values()].flatMap((calls) => {
      const [first] = calls as [Block];
      const instances = calls.flatMap((call) => instancesByCall.get(call) ?? []);
      if (instances.length === 0 && !passesInputOn(first, variable)) return [];
      const where = `${first.address} (${fileAndLine(first)})`;
      if (calls.some((call) => fileRefusal(call.file) ?? siteRefusal(call))) return `${where} cannot be edited`;
      const argumentOf = (call: Block): Attribute | undefined => call.attribute(variable ?? '');
      const byKey = dependsOnKey(first, argumentOf(first), instances);
      const wanted = pinsOfCallers(instances, byKey);
      const isSecret = ([{ address }]: [ModuleInstance, Pins]): boolean => gateOf(module).hasSecretKey(address ?? '');
      if (!wanted || (byKey && instances.some(isSecret))) return `the keys of ${where} are not known, or are secret`;

      return calls.flatMap((call) => {
        const argument = argumentOf(call);
        const repetition = byKey ? repetitionOf(call) : undefined;
        const { code, gaps } = this.#inCaller({
          block: call,
          list: [argument, repetition].flatMap((each) => each?.value ?? []),
          name: lastNameOf(argument?.value) ?? request.name,
          wanted:
            calls.length === 1 || !argument || !mentions(argument, ['var', 'local', 'data', 'module'])
              ? wanted
              : new Map([...wanted].filter(([instance]) => instance.module === call.module.model)),
          depth: (request.depth ?? 0) + (byKey ? 1 : 0),
        });
        const key = repetition?.name === 'count' ? hcl`count.index` : hcl`each.key`;
        const neighbour = argument ?? ([...call.attributes()].at(-1) as Attribute);
        this.#insertions.after(neighbour, hcl`${hcl.raw(name)} = ${byKey ? hcl`lookup(${code}, ${key}, {})` : code}`);
        return gaps;
      });
    });
  }

  /** A list that is written in the call has its pins written there too. */
  #inCaller(request: PinRequest): Pick<SuppliedPins, 'code' | 'gaps'> {
    const origin = originOf(request.block.module, request.list);
    const written = origin.local ? undefined : writtenPins(request, origin);
    if (written) return { code: pinsCode(written), gaps: [] };
    const supplied = this.supply(request);
    if (supplied.local)
      this.#insertions.before(
        request.block,
        hcl.body`locals {
          ${supplied.local}
        }`,
      );
    return supplied;
  }
}

/** Whether a published module hands one of its own inputs to a call as the list, so that its callers hold the pins. */
function passesInputOn(call: Block, variable: string | undefined): boolean {
  const { module } = call;
  const list = call.attribute(variable ?? '')?.value;
  if (!list || !isPublished(module) || module.analysis.roots.isSample(module.model)) return false;
  return !mentions(list, ['each', 'count']) && originOf(module, [list]).variable !== undefined;
}

function nameFor({ name }: PinRequest): string {
  return identifierOf([singular(name) ?? name, 'pins']);
}

/** The name that a reference to a variable or a local value ends in. */
function lastNameOf(expression: Expression | undefined): string | undefined {
  const node = expression?.unwrapped;
  if (node?.kind !== 'reference' || !/^(var|local)\./.test(node.address)) return undefined;
  return node.steps.length > 0 ? node.steps.at(-1)?.name : node.address.split('.')[1];
}

/** The pins to write in the module's own code, if they are right for every caller, present and future. */
function writtenPins({ block, wanted, hasConstantKeys }: PinRequest, origin: Origin): Pins | undefined {
  const isConstant = hasConstantKeys === true || origin.isConstant;
  if (isShared((origin.local ?? block).file) && (!isConstant || origin.readsOwnFile)) return undefined;
  const isOwn = !origin.readsWorkspace && (!origin.variable || origin.isWrittenOut);
  return isConstant || (isOwn && block.module.callers().length === 0) ? commonPins(wanted.values()) : undefined;
}

/** The address of pins that follow a list's declaration, and that hold what is wanted. */
function existingPins(list: Attribute | Block, request: PinRequest): string | undefined {
  const siblings = list.parent?.children ?? [];
  const next = siblings[siblings.indexOf(list) + 1];
  if (next?.kind !== list.kind || (next as typeof list).name !== nameFor(request)) return undefined;
  const address = next.kind === 'block' ? next.address : `local.${nameFor(request)}`;
  const suits = ([instance, pins]: [ModuleInstance, Pins]): boolean =>
    pins.size === 0 || holdsPins(instance.valueOf(address), pins);
  return [...request.wanted].every(suits) ? address : undefined;
}

function pinsByWorkspace(inRoots: ReadonlyMap<Deployment, Pins>): Pins | undefined {
  const byName = new Map<string | undefined, Pins[]>();
  for (const [{ workspace }, pins] of inRoots) if (pins.size > 0) addTo(byName, workspace, pins);
  const entries = Array.from(byName, ([name, all]) => [name, commonPins(all)] as const);
  const isComplete = entries.length > 0 && entries.every(([name, pins]) => name !== undefined && pins);
  return isComplete ? new Map(entries as [string, Pins][]) : undefined;
}

type Wanted = readonly (readonly [ModuleInstance, Pins])[];

/** Whether the instances of a repeated call have lists of their own. */
function dependsOnKey(call: Block, argument: Attribute | undefined, instances: Wanted): boolean {
  if (!repetitionOf(call)) return false;
  const readsKey = argument !== undefined && mentions(argument, ['each', 'count']);
  return (readsKey && instances.every(([{ link }]) => link?.keyIsKnown)) || !pinsOfCallers(instances, false);
}

/** What the calling module must hold in each of its instances; undefined if that cannot be said. */
function pinsOfCallers(instances: Wanted, byKey: boolean): Map<ModuleInstance, Pins> | undefined {
  const byCaller = new Map<ModuleInstance, Map<string, Pins>>();
  for (const [{ link }, pins] of instances) {
    if (!link || (byKey && !link.keyIsKnown)) return undefined;
    cached(byCaller, link.parent, () => new Map()).set(String(link.key), pins);
  }
  const entries = Array.from(byCaller, ([caller, all]) => [caller, byKey ? all : commonPins(all.values())] as const);
  return entries.every(([, pins]) => pins) ? new Map(entries as [ModuleInstance, Pins][]) : undefined;
}
