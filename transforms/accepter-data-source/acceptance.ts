import { type Block, type Change, type Fragment, hcl, type Module } from 'tf-codemod';
import {
  addDependencies,
  argumentOf,
  cached,
  enabledOf,
  feeds,
  fileRefusal,
  guardNewOutput,
  instanceCode,
  isSameCode,
  ownKeyOf,
  referencesFeeding,
  repetitionOf,
} from '#analysis';

const AWAITED = 'peering_acceptance';

/** How code in other modules gets an accepter's id, or waits for it. */
export class Acceptance {
  readonly #waiting = new Set<Block>();
  readonly #variables = new Map<Module, string>();
  readonly #outputs: { name: string; value: Fragment }[] = [];

  constructor(
    private readonly accepter: Block,
    private readonly change: Change,
  ) {}

  /** The block that a module must depend on to wait for the accepter: that itself, or the call of its module. Among several calls, `calls` decide. */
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
    return instanceCode({ address: call.address, key: ownKeyOf(call) }, output);
  }

  /** The name of an output of the accepter's module with this value, which is added if the module has none. */
  outputOf(value: Fragment, wanted: string): string {
    const { accepter, change } = this;
    const { module } = accepter;
    const outputs = [...module.find('output')];
    const existing = outputs.map((output) => ({
      name: output.name,
      value: argumentOf(output, 'value')?.value,
    }));
    const same = [...existing, ...this.#outputs].find((each) => isSameCode(each.value, value));
    if (same) return same.name;
    const obstacle = guardNewOutput(change, module);
    if (obstacle) change.refuse(obstacle);
    const name = change.freshName('output', wanted, module);
    const last = outputs.at(-1) ?? [...accepter.file.find('resource')].at(-1) ?? accepter;
    last.insertAfter(hcl.body`output ${name} {
        value = ${value}
      }`);
    this.#outputs.push({ name, value });
    return name;
  }

  /** Makes a block wait, and says whether it could. `calls` are those that its id and the accepter's pass through. */
  keepWaiting(block: Block, calls: readonly Block[]): boolean {
    const awaited = this.seenFrom(block.module, calls);
    if (awaited) {
      if (feeds(block, awaited)) return false;
      if (this.#isNew(block)) addDependencies(block, [awaited.address]);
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
    if (this.#isNew(block)) addDependencies(block, [`var.${name}`]);
    if (this.#isNew(call)) call.append(hcl`${hcl.raw(name)} = ${id}`, { apart: true });
    return true;
  }

  #isNew(block: Block): boolean {
    if (this.#waiting.has(block)) return false;
    this.#waiting.add(block);
    return true;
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
    const isWaiting = block
      .attribute('depends_on')
      ?.find('reference', { address: `var.${AWAITED}` })
      .first();
    if (isWaiting && !call.has(AWAITED)) return AWAITED;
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

/** Whether `dependent` depends on a block inside a call. One output of a single call waits only for what it reads. */
function waitsFor(dependent: Block, call: Block, inside: Block): boolean {
  return referencesFeeding(dependent, call).some((reference) => {
    const output = repetitionOf(call) ? undefined : inside.module.block(`output.${reference.attribute}`);
    return !output || feeds(inside, output);
  });
}
