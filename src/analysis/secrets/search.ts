// Finds the values that reach a marked place, in some deployments.
import { addTo, cached } from '../../model/groups.js';
import type { Declaration, Module } from '../../model/module.js';
import type { Project } from '../../model/project.js';
import type { Block } from '../../syntax/ast.js';
import { joinAddress } from '../../values/address.js';
import { textOf } from '../../values/convert.js';
import { deepMarks, joinAll } from '../../values/marks.js';
import { timingOf } from '../../values/unknowns.js';
import type { Marks, Value } from '../../values/value.js';
import type { Bindings } from '../evaluator/evaluate.js';
import type { ModuleInstance } from '../module-instance.js';
import { bindingsAt } from '../scopes.js';
import type { State } from '../state.js';
import type { AttributePath, StateInstance } from '../state-instance.js';
import { ingredientsOf } from './leaves.js';
import { configuredBlocks, type MarkingCall, markedCodeOf, typeOfBlock } from './marked-code.js';
import { StateMarks, valuesAt } from './marked-state.js';
import { isPlainParameter } from './provider-secrets.js';
import { fieldNamesOf, fieldOf, instancesFrom, type ReachedInstance, repetitionsOf } from './reached-code.js';
import { SecretTexts } from './secret-texts.js';

const modulesWithMarks = new WeakMap<Project, Map<Module, boolean>>();

/** By the instances of a state, which every round of a run shares. */
const markedInstances = new WeakMap<readonly StateInstance[], StateInstance[]>();

/** About what a marked value of a state takes in the heap once it is indexed. */
const BYTES_PER_SECRET = 1000;

export class SecretSearch {
  readonly found = new SecretTexts();
  readonly #stateMarks = new StateMarks();
  /** What goes into a marked argument or a remote module and is not known, by the block's address without keys. */
  readonly #unknownInputs = new Map<string, Marks[]>();

  /** `tops` are the roots' module instances, or those of libraries. Throws TooManyInstances. */
  constructor(
    private readonly project: Project,
    tops: readonly ModuleInstance[],
  ) {
    const inState = new Map(tops.flatMap(({ state }) => (state ? [[state, markedInstancesOf(state)] as const] : [])));
    const hasStateMarks = [...inState.values()].some((instances) => instances.length > 0);
    const all = tops.flatMap((top) => instancesFrom(project, top, (module) => hasStateMarks || this.#hasMarks(module)));
    for (const reached of hasStateMarks ? all : []) this.#stateMarks.add(reached);
    for (const { instance } of all) {
      for (const call of markedCodeOf(instance.module).unmarking)
        for (const value of argumentValues(instance, call)) this.found.addUnmarked(value);
    }
    for (const reached of all) this.#searchCode(reached, hasStateMarks);
    const inputs = new Map(Array.from(this.#unknownInputs, ([address, marks]) => [address, joinAll(marks)]));
    for (const [state, instances] of inState) for (const each of instances) this.#searchState(state, each, inputs);
    for (const top of tops) {
      this.#searchOutputs(top);
      this.#searchPlan(top);
    }
  }

  /** The paths in a block that its provider or a state marks, by the key of its instance; undefined if there are none. */
  markedPathsOf(reached: ReachedInstance, { address, syntax }: Declaration<Block>): ReturnType<StateMarks['of']> {
    const { module } = reached.instance;
    // The variables of a local module say for themselves what is secret.
    if (syntax.type === 'module' && this.project.calleeOf(module, address)) return undefined;
    const [known, inState] = [markedCodeOf(module).arguments.get(syntax), this.#stateMarks.of(reached, address)];
    return known || inState ? (key) => [...(known ?? []), ...(inState?.(key) ?? [])] : undefined;
  }

  #hasMarks(module: Module): boolean {
    return cached(
      cached(modulesWithMarks, this.project, () => new Map()),
      module,
      () =>
        [...this.project.withCallees(module)].some(
          // Each deployment may have other code for a remote call.
          (each) =>
            !markedCodeOf(each).isEmpty ||
            each.blocks('module').some(({ address }) => !this.project.calleeOf(each, address)),
        ),
    );
  }

  #searchCode(reached: ReachedInstance, hasStateMarks: boolean): void {
    const { instance, path } = reached;
    const { declarations, marking } = markedCodeOf(instance.module);
    for (const address of declarations) {
      const place = { name: `the sensitive ${address}${path && ` of ${path}`}`, isMarkedByProvider: false };
      for (const value of asPlannedAndDeployed(instance, (each) => [each.valueOf(address)]))
        this.found.add(value, place);
    }
    for (const call of marking) {
      const place = { name: 'an argument of sensitive()', isMarkedByProvider: false };
      for (const value of argumentValues(instance, call)) this.found.add(value, place);
    }
    for (const block of configuredBlocks(instance.module)) {
      this.#searchBlock(reached, block);
      const isRemoteCall = block.syntax.type === 'module' && !this.project.calleeOf(instance.module, block.address);
      if (!isRemoteCall || !hasStateMarks) continue;
      for (const { bindings } of repetitionsOf(instance, block.address)) {
        for (const name of fieldNamesOf(block.syntax))
          addTo(
            this.#unknownInputs,
            joinAddress(path, block.address),
            deepMarks(fieldOf(instance, block.syntax, name, bindings)),
          );
      }
    }
  }

  #searchBlock(reached: ReachedInstance, block: Declaration<Block>): void {
    const pathsOf = this.markedPathsOf(reached, block);
    if (!pathsOf) return;
    const { instance } = reached;
    const { syntax } = block;
    const address = joinAddress(reached.path, block.address);
    const names = fieldNamesOf(syntax);
    const search = (within: ModuleInstance): Value[] =>
      repetitionsOf(within, block.address).flatMap(({ key, bindings }) => {
        const paths = pathsOf(key).flatMap((path) => (path.length > 0 ? [path] : names.map((name) => [name])));
        const shared = {
          isMarkedByProvider: true,
          isPlainParameter: isPlainParameter(typeOfBlock(syntax), () =>
            textOf(fieldOf(within, syntax, 'type', bindings)),
          ),
          isShownBeside: (text: string) => showsText(within, syntax, bindings, paths, text),
        };
        return paths.flatMap(([name, ...steps]) => {
          const values = valuesAt(fieldOf(within, syntax, String(name), bindings), steps);
          for (const value of values) this.found.add(value, { ...shared, name: `the ${name} of ${address}` });
          return values;
        });
      });
    for (const value of asPlannedAndDeployed(instance, search))
      if (timingOf(value)) addTo(this.#unknownInputs, address, deepMarks(value));
  }

  /** The code tells better which parts of an output are secret, so state counts where the code no longer marks it or cannot give it. */
  #searchOutputs(top: ModuleInstance): void {
    for (const name of top.state?.source.sensitiveOutputs.keys() ?? []) {
      const address = `output.${name}`;
      const inCode = markedCodeOf(top.module).declarations.includes(address) ? top.valueOf(address) : undefined;
      const value = inCode && inCode.kind !== 'unknown' ? undefined : top.state?.sensitiveOutput(name);
      const place = { name: `the sensitive ${address} in state`, isMarkedByProvider: false };
      if (value) this.found.add(value, place, inCode?.marks);
    }
  }

  /** A variable that was sensitive when a plan was made stays secret, though the code may no longer mark or have it. */
  #searchPlan(top: ModuleInstance): void {
    for (const name of top.state?.source.plan?.sensitiveVariables ?? []) {
      const address = `var.${name}`;
      if (markedCodeOf(top.module).declarations.includes(address)) continue;
      const value = top.module.block(address) ? top.valueOf(address) : top.state?.variable(name);
      if (value) this.found.add(value, { name: `the sensitive ${address} in the plan`, isMarkedByProvider: false });
    }
  }

  /** Where the code does not give a marked value, state does. It is then taken to come from what we could not read. */
  #searchState(state: State, instance: StateInstance, inputs: ReadonlyMap<string, Marks>): void {
    const names = instance.segments.map(({ name }) => name);
    const address = names.join('.');
    const around = joinAll(names.flatMap((_, i) => inputs.get(names.slice(0, i + 1).join('.')) ?? []));
    const type = (names.at(-1) ?? '').replace(/^data\.|\.[^.]*$/g, '');
    const isPlain = isPlainParameter(type, () => textsAt(state, instance, ['type']).map(textOf)[0]);
    for (const path of instance.sensitive) {
      instance.requireRoom(BYTES_PER_SECRET);
      const place = { name: `the ${path[0]} of ${address}`, isMarkedByProvider: true, isPlainParameter: isPlain };
      for (const value of textsAt(state, instance, path)) this.found.add(value, place, around);
    }
  }
}

function markedInstancesOf({ source: { instances } }: State): StateInstance[] {
  return cached(markedInstances, instances, () => instances.filter(({ sensitive }) => sensitive.length > 0));
}

function textsAt(state: State, instance: StateInstance, [name, ...steps]: AttributePath): Value[] {
  const stored = name === undefined ? undefined : state.asStored(instance, String(name));
  return stored ? valuesAt(stored, steps) : [];
}

/** Some values as the code gives them and, where it does not, as it does with the attributes that state holds. */
function asPlannedAndDeployed(instance: ModuleInstance, valuesIn: (instance: ModuleInstance) => Value[]): Value[] {
  const planned = valuesIn(instance);
  const deployed = planned.some((value) => timingOf(value)) ? instance.deployed : undefined;
  return deployed ? [...planned, ...valuesIn(deployed)] : planned;
}

function argumentValues(instance: ModuleInstance, { argument, path, address }: MarkingCall): Value[] {
  return asPlannedAndDeployed(instance, (each) =>
    bindingsAt(each, path, repetitionsOf(each, address)).map((bindings) => each.evaluate(argument, bindings)),
  );
}

function showsText(
  instance: ModuleInstance,
  block: Block,
  bindings: Bindings,
  marked: readonly AttributePath[],
  text: string,
): boolean {
  return fieldNamesOf(block)
    .filter((name) => !marked.some(([first]) => first === name))
    .some((name) => [...ingredientsOf(fieldOf(instance, block, name, bindings))].some((leaf) => leaf.text === text));
}
