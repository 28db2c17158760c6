import { argumentGiving, type Input, inputBehind, mayReadInput, readsOnlyInput } from '../flow/inputs.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import type { Expression } from '../tree/expression.js';
import { propertyOf } from '../tree/expressions.js';
import { siteRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import type { Reference } from '../tree/reference.js';
import type { Removals } from './removals.js';

/** Whether any code that stays may read an input. Its own validations do not count. */
export function isInputRead(module: Module, input: Input, removals: Removals): boolean {
  const validations = validationsOf(module, input);
  return module
    .references(`var.${input.variable}`)
    .some(
      (each) => mayReadInput(each, input) && !removals.isGone(each) && !validations.some((own) => own.contains(each)),
    );
}

/**
 * Removes a variable, or one attribute of its type and default, with its validations and what each call passes for it.
 * It gives the calls that computed the value or still pass it, since that code loses its effect.
 */
export function removeInput(change: Change, module: Module, input: Input, removals: Removals): Block[] {
  const variable = module.block(`var.${input.variable}`);
  const obstacle = variable && siteRefusal(variable);
  if (obstacle) change.refuse(obstacle);
  else if (variable && input.path.length === 0) removals.remove(variable);
  else if (variable) {
    const inType = propertyAt(variable.attribute('type'), input.path, attributesOfType);
    const inDefault = propertyAt(variable.attribute('default'), input.path, (value) => value);
    for (const node of [inType, inDefault, ...validationsOf(module, input)]) if (node) removals.remove(node);
  }

  const affected: Block[] = [];
  for (const call of module.callers()) {
    const argument = argumentGiving(call, input);
    if (!argument) continue;
    const { at, rest } = argument;
    const local = at.closest('local');
    const isArgument = ({ top, wrapped, steps }: Reference): boolean =>
      steps.length === 0 &&
      wrapped.parent === top?.attribute(input.variable) &&
      call.module.callee(top as Block) === module;
    const isShared = local && call.module.references(`local.${local.name}`).some((each) => !isArgument(each));
    const stays = rest.length > 0 || isShared;
    if (!stays) removals.remove(at);
    if (!inputBehind(at.value) && (stays || at.value.literal === undefined)) affected.push(call);
  }
  return affected;
}

/** The validations that check an input and nothing else. */
function validationsOf(module: Module, input: Input): Block[] {
  return [...(module.block(`var.${input.variable}`)?.blocks('validation') ?? [])].filter((validation) => {
    const references = [...validation.find('reference')];
    return (
      input.path.length === 0 || (references.length > 0 && references.every((each) => readsOnlyInput(each, input)))
    );
  });
}

function propertyAt(
  start: Attribute | undefined,
  path: readonly string[],
  objectIn: (value: Expression) => Expression | undefined,
): Attribute | undefined {
  let at = start;
  for (const name of path) at = at && propertyOf(objectIn(at.value), name);
  return at;
}

function attributesOfType(type: Expression | undefined): Expression | undefined {
  const argument = type?.elements().first();
  if (type?.name === 'optional') return attributesOfType(argument);
  return type?.name === 'object' ? argument : undefined;
}
