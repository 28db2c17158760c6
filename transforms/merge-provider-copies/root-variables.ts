// A call passes a fixed provider, so nothing that varies may be left in the place where the choice was made.
import type { Attribute, Block, Module, Refusal } from 'tf-codemod';
import {
  argumentGiving,
  assignmentsOf,
  deepMarks,
  describeInput,
  describeOrigins,
  type Input,
  Iteration,
  inputBehind,
  originsOf,
  type Value,
  withOpenInputs,
} from '#analysis';
import { inputsOf, readingOf, type TestedInput } from './input-tests.js';

/** A root's variable that made the choice, and must go with it. */
export interface RootVariable {
  readonly module: Module;
  readonly input: Input;
  /** The lines of variable files that set it. */
  readonly assignments: readonly Attribute[];
}

/**
 * Undefined if the call's choice is written in the code. `given` is the part of its argument that is just the input, and
 * `isOpen` tells whether a value leaves the choice undecided.
 */
export function variableBehind(
  call: Block,
  input: TestedInput,
  given: Attribute | undefined,
  isOpen: (value: Value) => boolean,
): RootVariable | Refusal | undefined {
  const written = inputsOf(input).flatMap((each) => argumentGiving(call, each)?.at.value ?? []);
  if (!inputsOf(input).some(({ variable }) => call.has(variable))) return undefined;
  const { module } = call;
  const open = withOpenInputs(module);
  const choices = open.children(call.address).map((child) => new Iteration(child).valueOf(readingOf(input)));
  // A call that has no instance today still has its argument.
  if (choices.length === 0) choices.push(...written.map((value) => new Iteration(open).valueOf(value)));
  const varying = choices.filter(isOpen);
  if (varying.length === 0) return undefined;

  const own = given && !input.among ? inputBehind(given.value) : undefined;
  const assignments = own?.path.length === 0 ? linesSetting(module, own.variable) : undefined;
  if (own && assignments) return { module, input: own, assignments };
  const origins = varying.map((value) => describeOrigins(deepMarks(value), 'caller', 'workspace', 'data', 'resource'));
  return choiceIsInput(call, input, origins.find(Boolean) ?? 'a value that can change');
}

export function choiceIsInput(call: Block, input: Input, source: string): Refusal {
  return {
    code: 'choice-is-input',
    reason: `${call.address} takes ${describeInput(input)} from ${source}. A call passes a fixed provider, so a change there would no longer choose it, and that input cannot be removed.`,
    hint: 'Write the string in the call, or choose between the configurations inside one provider block, and run again.',
    at: call,
  };
}

/** Undefined if anything may set the variable but a variable file of this root alone. */
function linesSetting(module: Module, name: string): Attribute[] | undefined {
  if (module.callers().length > 0) return undefined;
  const files = [...module.variableFiles()];
  const assignments = assignmentsOf(module, name).filter(({ attribute }) => files.includes(attribute.file));
  const isSetElsewhere = module.instances.some((instance) =>
    originsOf([instance.valueOf(`var.${name}`).marks]).some(
      ({ kind, isInNoFile }) =>
        kind !== 'default' &&
        (kind !== 'given' || isInNoFile || assignments.length === 0 || instance.deployment?.root.unit),
    ),
  );
  const isShared = assignments.some(({ alsoFor }) => alsoFor().length > 0);
  return isSetElsewhere || isShared ? undefined : assignments.map(({ attribute }) => attribute);
}
