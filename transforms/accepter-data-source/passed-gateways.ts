// An accepter in another account cannot read its requester, so the ids of the two gateways are passed to it.
import { type Block, type Change, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  addOutput,
  addVariable,
  argumentOf,
  cached,
  copyWith,
  enabledOf,
  fileAndLine,
  instanceCode,
  isSameCode,
  localValue,
  type PickedInstance,
  pickedBy,
  unseenCallers,
} from '#analysis';
import { gatewaysOf } from './lookup.js';
import { REQUESTER } from './names.js';

const IN_THE_CALLER = 'Otherwise add the lookup in the caller, and pass its id.';

/** An object of a requester's two gateways that is unknown exactly while its id is, so that a lookup waits for that. */
export function gatewaysOnceRequested(requester: PickedInstance): Fragment {
  const { accepting, requesting } = gatewaysOf(requester);
  return hcl`${instanceCode(requester, 'id')} == "" ? null : {
      accepting = ${accepting}
      requesting = ${requesting}
    }`;
}

/** Passes a requester's gateways from module to module, with a new output or variable beside each that carries its id. */
export class PassedGateways {
  readonly #added = new Map<Block, string>();

  constructor(private readonly change: Change) {}

  /** Code for the object of gateways, at the place of an expression that gives the requester's id. */
  besideId({ unwrapped: id }: Expression): Fragment | undefined {
    const requester = pickedBy(id, REQUESTER);
    if (requester) {
      const gateways = gatewaysOnceRequested(requester);
      const canBeOff = requester.key !== undefined || enabledOf(id.module.block(requester.address));
      return canBeOff && !isSameCode(id, instanceCode(requester, 'id')) ? hcl`try(${gateways}, null)` : gateways;
    }
    if (id.kind !== 'reference') return this.#refuse(id);
    const local = localValue(id);
    if (local) return this.besideId(local);
    const block = id.module.block(id.address);
    if (block?.keyword === 'module') return this.#besideOutput(id, block);
    return block?.keyword === 'variable' && id.steps.length === 0 ? this.#besideVariable(block) : this.#refuse(id);
  }

  #besideVariable(variable: Block): Fragment {
    const unseen = unseenCallers(variable.module, 'new arguments', IN_THE_CALLER);
    if (unseen) this.change.refuse(unseen);
    const name = cached(this.#added, variable, () =>
      addVariable(this.change, variable, {
        ...namedAfter(variable),
        type: hcl`object({ accepting = string, requesting = string })`,
        argumentIn: (call) => {
          const argument = argumentOf(call, variable.name);
          return argument ? this.besideId(argument.value) : this.#refuse(call);
        },
      }),
    );
    return hcl.raw(`var.${name}`);
  }

  #besideOutput(reference: Reference, call: Block): Fragment | undefined {
    const output = call.module.calleeToRead(call)?.block(`output.${reference.attribute}`);
    const value = output && argumentOf(output, 'value')?.value;
    const last = reference.steps.at(-1);
    if (!value || last?.name !== output.name) return this.#refuse(reference);
    const name = cached(this.#added, output, () =>
      addOutput(this.change, output, { ...namedAfter(output), value: this.besideId(value) ?? hcl`null` }),
    );
    return copyWith(reference, last, `.${name}`);
  }

  #refuse(at: Expression | Block): undefined {
    this.change.refuse({
      code: 'unclear-requester',
      reason: `The accepter may be in another account, so its lookup needs the ids of both gateways, and they cannot be passed along with the requester's id at ${fileAndLine(at)}.`,
      hint: 'Pass one id plainly from the requester through outputs and variables, or move the accepter beside its requester, and run again.',
      at,
    });
    return undefined;
  }
}

function namedAfter({ name }: Block): { name: string[]; description: string } {
  return {
    name: [name.replace(/(^|_)id$/, ''), 'gateways'],
    description: `The ids of the two gateways of ${name}, once that is requested.`,
  };
}
