import {
  type Block,
  type Change,
  type Expression,
  type Fragment,
  hcl,
  type Module,
  type Reference,
  type Refusal,
} from 'tf-codemod';
import {
  argumentOf,
  cached,
  copyOf,
  enabledOf,
  guardNewOutput,
  localValue,
  render,
  unseenCallers,
  fileAndLine,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { gatewaysOf } from './lookup.js';
import { REQUESTER } from './names.js';
import { codeOf, type Picked, pickedBy } from './picks.js';

const IN_THE_CALLER = 'Otherwise add the lookup in the caller, and pass its id.';

/** An object of a requester's two gateways that is unknown exactly while its id is, so that a lookup waits for that. */
export function gatewaysOnceRequested(requester: Picked): Fragment {
  const { accepting, requesting } = gatewaysOf(requester);
  return hcl`${codeOf(requester, 'id')} == "" ? null : {
      accepting = ${accepting}
      requesting = ${requesting}
    }`;
}

/** Hands a requester's gateways from module to module, with a new output or variable beside each that carries its id. */
export class Handover {
  readonly #twins = new Map<Block, string>();

  constructor(private readonly change: Change) {}

  /** Code for the object of gateways, at the place of an expression that gives the requester's id. */
  gatewaysFor(id: Expression): Fragment | undefined {
    const node = id.unwrapped;
    const requester = pickedBy(node, REQUESTER);
    const mayBeAbsent =
      requester && canBeOff(requester, node.module) && node.source !== render(codeOf(requester, 'id'));
    if (requester)
      return mayBeAbsent ? hcl`try(${gatewaysOnceRequested(requester)}, null)` : gatewaysOnceRequested(requester);
    if (isReference(node) && node.address.startsWith('module.')) return this.#fromOutput(node);
    if (!isReference(node) || node.rawSteps.length > 0) return this.#refuse(node);
    const local = localValue(node);
    if (local) return this.gatewaysFor(local);
    const variable = node.module.block(node.address);
    return variable?.keyword === 'variable' ? this.#fromVariable(variable) : this.#refuse(node);
  }

  #fromVariable(variable: Block): Fragment {
    const { change } = this;
    const name = cached(this.#twins, variable, () => {
      const { module } = variable;
      const unseen = unseenCallers(module, 'new arguments', IN_THE_CALLER);
      if (unseen) change.refuse(unseen);
      const twin = change.freshName('var', twinName(variable), module);
      variable.insertAfter(hcl.body`variable ${twin} {
          description = ${`The ids of the two gateways of ${variable.name}, once that is requested.`}
          type = object({ accepting = string, requesting = string })
        }`);
      for (const call of module.callers()) {
        const argument = argumentOf(call, variable.name);
        const gateways = argument ? this.gatewaysFor(argument.value) : this.#refuse(call);
        if (gateways) argument?.insertAfter(hcl`${hcl.raw(twin)} = ${gateways}`);
      }
      return twin;
    });
    return hcl.raw(`var.${name}`);
  }

  #fromOutput(reference: Reference): Fragment | undefined {
    const { change } = this;
    const call = reference.module.block(reference.address);
    const output = call && reference.module.callee(call)?.block(`output.${reference.attribute}`);
    const value = output && argumentOf(output, 'value')?.value;
    const last = reference.rawSteps.at(-1);
    if (!value || last?.kind !== 'attribute-step' || last.name !== output.name) return this.#refuse(reference);
    const name = cached(this.#twins, output, () => {
      const obstacle = guardNewOutput(change, output.module);
      if (obstacle) change.refuse(obstacle);
      const twin = change.freshName('output', twinName(output), output.module);
      output.insertAfter(hcl.body`output ${twin} {
          description = ${`The ids of the two gateways of ${output.name}, once that is requested.`}
          value = ${this.gatewaysFor(value) ?? null}
        }`);
      return twin;
    });
    return copyOf(reference, [{ node: reference, span: last, code: `.${name}` }]);
  }

  #refuse(at: Expression | Block): undefined {
    this.change.refuse(cannotFollow(at));
    return undefined;
  }
}

function canBeOff({ address, key }: Picked, module: Module): boolean {
  return key !== undefined || enabledOf(module.block(address)) !== undefined;
}

function twinName({ name }: Block): string[] {
  return [name.replace(/(^|_)id$/, ''), 'gateways'];
}

function cannotFollow(at: Expression | Block): Refusal {
  return {
    code: 'unclear-requester',
    reason: `The accepter may be in another account, so its lookup needs the ids of both gateways, and they cannot be passed along with the requester's id at ${fileAndLine(at)}.`,
    hint: 'Pass one id plainly from the requester through outputs and variables, or move the accepter beside its requester, and run again.',
    at,
  };
}
