import { type Block, type Change, type Fragment, hcl, type Module } from 'tf-codemod';
import { argumentOf, cached, enabledOf, fileRefusal, guardNewOutput, render, repetitionOf } from '#analysis';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { addDependency, isHeldBy } from './dependencies.js';
import { codeOf, ownKeyOf } from './picks.js';

const AWAITED = 'peering_acceptance';

/** How code in other modules gets an accepter's id, or waits for it. */
export class Acceptance {
  readonly #waiting = new Set<Block>();
  readonly #variables = new Map<Module, string>();
  readonly #outputs = new Map<string, string>();

  constructor(
    private readonly accepter: Block,
    private readonly change: Change,
  ) {}

  /** What stands for the acceptance in a module: the accepter, or the call that holds it, of these `calls` if any does. */
  seenFrom(module: Module, calls: readonly Block[]): Block | undefined {
    const own = this.accepter.module;
    if (module === own) return this.accepter;
    const given = calls.find((call) => call.module === module && module.callee(call) === own);
    if (given) return given;
    const [call, another] = own.callers().filter((each: Block) => each.module === module);
    return another ? undefined : call;
  }

  /** The accepter's id, in the module that holds `call`. */
  idThrough(call: Block): Fragment {
    const { accepter } = this;
    const id = enabledOf(accepter) ? hcl`one(${accepter.ref()}[*].id)` : accepter.ref('id');
    const output = this.outputOf(id, 'accepted_attachment_id');
    return codeOf({ address: call.address, key: ownKeyOf(call) }, output);
  }

  /** The name of an output of the accepter's module with this value, which is added if the module has none. */
  outputOf(value: Fragment, wanted: string): string {
    const { accepter, change } = this;
    const { module } = accepter;
    const code = render(value);
    return cached(this.#outputs, code, () => {
      const outputs = [...module.find('output')];
      const existing = outputs.find((output) => argumentOf(output, 'value')?.value.unwrapped.source === code);
      if (existing) return existing.name;
      const obstacle = guardNewOutput(change, module);
      if (obstacle) change.refuse(obstacle);
      const name = change.freshName('output', wanted, module);
      const last = outputs.at(-1) ?? [...accepter.file.find('resource')].at(-1) ?? accepter;
      last.insertAfter(hcl.body`output ${name} {
          value = ${value}
        }`);
      return name;
    });
  }

  /** Makes a block wait, and says whether it could. `calls` are those that its id and the accepter's pass through. */
  keepWaiting(block: Block, calls: readonly Block[]): boolean {
    const awaited = this.seenFrom(block.module, calls);
    if (awaited) {
      if (dependenciesOf(block.module, awaited.syntax).has(block.address)) return false;
      if (this.#isNew(block)) addDependency(block, awaited.address);
      return true;
    }
    const call = calls.find((each) => each.module.callee(each) === block.module);
    const above = call && this.seenFrom(call.module, calls);
    if (!call || !above || fileRefusal(block.file) || fileRefusal(call.file) || waitsFor(above, call, block))
      return false;
    const id = this.#idsOf(above);
    if (!id) return false;
    // A depends_on on the call would postpone every data source in it, and be a cycle where it holds the requester.
    const name = cached(this.#variables, block.module, () => this.#variableFor(block, call));
    if (this.#isNew(block)) addDependency(block, `var.${name}`);
    if (this.#isNew(call)) call.append(hcl`${hcl.raw(name)} = ${id}`, { apart: true });
    return true;
  }

  #isNew(block: Block): boolean {
    return this.#waiting.size < this.#waiting.add(block).size;
  }

  #idsOf(awaited: Block): Fragment | undefined {
    const { accepter } = this;
    if (awaited !== accepter) {
      if (repetitionOf(awaited) || repetitionOf(accepter)) return undefined;
      return enabledOf(awaited) ? hcl`try(${this.idThrough(awaited)}, null)` : this.idThrough(awaited);
    }
    if (accepter.has('for_each')) return hcl`values(${accepter.ref()})[*].id`;
    return accepter.has('count') || enabledOf(accepter) ? hcl`${accepter.ref()}[*].id` : accepter.ref('id');
  }

  /** Another accepter may have added the variable already, for another call. */
  #variableFor(block: Block, call: Block): string {
    const { module } = block;
    const entries = [...(block.attribute('depends_on')?.value.elements() ?? [])];
    if (!call.has(AWAITED) && entries.some((entry) => isReference(entry) && entry.address === `var.${AWAITED}`))
      return AWAITED;
    const name = this.change.freshName('var', AWAITED, module);
    const variable = hcl.body`variable ${name} {
        description = "The id of the accepted attachment. Routes over the peering wait for it."
        type = any
        default = null
      }`;
    const last = [...module.find('variable')].at(-1);
    if (last) last.insertAfter(variable);
    else block.insertBefore(variable);
    return name;
  }
}

/** Whether `waiter` depends on a block inside a call. One output of a single call waits only for what it reads. */
function waitsFor(waiter: Block, call: Block, inside: Block): boolean {
  const upstream = dependenciesOf(waiter.module, waiter.syntax).add(waiter.address);
  return call.references().some((reference) => {
    if (!isHeldBy(reference, upstream)) return false;
    const output = repetitionOf(call) ? undefined : inside.module.block(`output.${reference.attribute}`);
    return !output || dependenciesOf(inside.module, output.syntax).has(inside.address);
  });
}
