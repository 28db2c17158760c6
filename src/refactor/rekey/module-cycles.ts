// A reader that picks a module instance by a computed key waits for the whole module, which may close a cycle.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { callOf } from '../../flow/call-paths.js';
import { dependenciesOf } from '../../flow/dependencies.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Module } from '../../tree/module.js';
import { topLevelBlocks, whyLibrary } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import {
  configurationIn,
  configurationName,
  configurationOf,
  passedProviders,
  withoutProviderKey,
} from '../../tree/providers.js';
import type { Reference } from '../../tree/reference.js';
import { argumentAround } from '../../tree/blocks.js';

/** A module as one chain of calls reaches it, the outermost call first. */
interface Scope {
  readonly module: Module;
  readonly calls: readonly Block[];
}

/** The output of `module.m.id` or `module.m[0].id`. Terraform makes any other reference wait for the whole module. */
export function onlyOutputOf({ steps: [first, second] }: Reference): string | undefined {
  return (first?.kind === 'index' && first.literal !== undefined ? second : first)?.name;
}

/** Whether a part of a module waits for one of the readers of its call, in any place that the call is reached from. */
export function waitsForReader(call: Block, reader: Reference): boolean {
  const { module } = call;
  const chains = new Map(
    module.instances.map((instance) => callsTo(module, instance)).map((calls) => [idOf(calls), calls]),
  );
  return [...(chains.size > 0 ? chains.values() : [[]])].some((calls) =>
    new Dependents([...calls, call]).reachTarget({ module, calls }, reader),
  );
}

function callsTo(module: Module, instance: ModuleInstance): Block[] {
  const call = callOf(instance, module);
  return call && instance.link ? [...callsTo(module, instance.link.parent), call] : [];
}

function idOf(calls: readonly Block[]): string {
  return calls.map(({ module, address }) => `${module.model.dir} ${address}\n`).join('');
}

/** Follows what waits for a node: through locals, blocks, outputs, inputs and provider configurations. */
class Dependents {
  readonly #pending: [Scope, Node][] = [];
  readonly #seen = new Set<string>();
  #isFound = false;

  /** `target` is the chain of calls that ends in the module that is looked for. */
  constructor(private readonly target: readonly Block[]) {}

  reachTarget(scope: Scope, start: Node): boolean {
    this.#pending.push([scope, start]);
    for (const [where, node] of this.#pending) if (!this.#isFound) this.#follow(where, node);
    return this.#isFound;
  }

  #follow(scope: Scope, node: Node): void {
    const { top } = node;
    if (!top || node.file.model.role === 'test') return;
    const local = node.closest('local');
    if (local) this.#value(scope, `local.${local.name}`);
    else if (top.keyword === 'output') this.#output(scope, top.name);
    else if (top.keyword === 'provider') this.#provider(scope, configurationName(top));
    else if (top.keyword === 'module') this.#input(scope, top, node);
    else this.#value(scope, top.address);
  }

  #isNew({ module, calls }: Scope, name: string): boolean {
    const id = `${idOf(calls)}${module.model.dir} ${name}`;
    if (this.#seen.has(id)) return false;
    this.#seen.add(id);
    return true;
  }

  #readers(scope: Scope, address: string, waits: (reader: Reference) => boolean): void {
    for (const reader of scope.module.references(address)) if (waits(reader)) this.#pending.push([scope, reader]);
  }

  #value(scope: Scope, address: string): void {
    if (!this.#isNew(scope, address)) return;
    if (this.target.every((call, depth) => scope.calls[depth] === call)) this.#isFound = true;
    this.#readers(scope, address, () => true);
    // A call that is repeated may get other keys too, after which each of its readers waits for all of it.
    for (const [depth, call] of scope.calls.entries()) {
      const outer = { module: call.module, calls: scope.calls.slice(0, depth) };
      if (this.#leadsToTarget([...outer.calls, call]) || !this.#isNew(outer, `all of ${call.address}`)) continue;
      this.#readers(outer, call.address, (reader) => repetitionOf(call) !== undefined || !onlyOutputOf(reader));
    }
  }

  #leadsToTarget(calls: readonly Block[]): boolean {
    return calls.every((call, depth) => this.target[depth] === call);
  }

  #wholeCall(scope: Scope, call: Block): void {
    if (this.#leadsToTarget([...scope.calls, call])) this.#isFound = true;
    this.#value(scope, call.address);
  }

  #input(scope: Scope, call: Block, node: Node): void {
    const name = argumentAround(node);
    const callee = scope.module.callee(call);
    if (!callee || /^(count|for_each|depends_on)$/.test(name)) this.#wholeCall(scope, call);
    else this.#value({ module: callee, calls: [...scope.calls, call] }, `var.${name}`);
  }

  #output(scope: Scope, name: string): void {
    if (!this.#isNew(scope, `output.${name}`)) return;
    const call = scope.calls.at(-1);
    if (call) {
      const outer = { module: call.module, calls: scope.calls.slice(0, -1) };
      this.#readers(outer, call.address, (reader) => (onlyOutputOf(reader) ?? name) === name);
    } else if (whyLibrary(scope.module)) {
      // A caller out of sight may hand the output back as any input.
      const inputs = [...dependenciesOf(this.target[0] as Block)];
      for (const address of inputs.filter((each) => each.startsWith('var.'))) this.#value(scope, address);
    }
  }

  #provider(scope: Scope, name: string): void {
    if (!this.#isNew(scope, `provider.${name}`)) return;
    const { module, calls } = scope;
    for (const block of ['resource', 'data', 'ephemeral'].flatMap((keyword) => topLevelBlocks(module, keyword)))
      if (withoutProviderKey(configurationOf(block)) === name) this.#value(scope, block.address);
    for (const call of topLevelBlocks(module, 'module')) {
      const callee = module.callee(call);
      const names = namesInCallee(call, name);
      if (!callee && names.length > 0) this.#wholeCall(scope, call);
      if (callee) for (const inner of names) this.#provider({ module: callee, calls: [...calls, call] }, inner);
    }
  }
}

/** The names under which a called module has one of its caller's provider configurations. */
function namesInCallee(call: Block, name: string): string[] {
  const passed = passedProviders(call);
  const given = [...passed].filter(([, { value }]) => withoutProviderKey(configurationIn(value)) === name);
  const isInherited = !name.includes('.') && !passed.has(name);
  return [...given.map(([inner]) => inner), ...(isInherited ? [name] : [])];
}
