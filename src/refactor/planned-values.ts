// Variables, local values and outputs that new code names before any change has declared them. Such code can be
// evaluated while a transform decides what to do, and the declarations are written only if a change uses it.
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { Iteration } from '../flow/iterations.js';
import { inCallee, inCaller } from '../flow/related-iterations.js';
import { cached } from '../model/groups.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import { copyOf } from '../tree/copy.js';
import { draftOf } from '../tree/draft.js';
import type { Expression } from '../tree/expression.js';
import { mentions, traversalsIn } from '../tree/expressions.js';
import type { Module } from '../tree/module.js';
import type { Reference } from '../tree/reference.js';
import { isSameCode } from '../tree/same-code.js';
import { objectValue, stringValue, unknownValue } from '../values/construct.js';
import type { Value } from '../values/value.js';
import { addOutput, addVariable, type NewVariable } from './pass-value.js';

interface Planned {
  /** The code that gives it its value: its own, or the argument of each call. */
  readonly values: readonly Expression[];
  valueIn(instance: ModuleInstance): Value;
  write(change: Change, name: string): void;
}

const plans = new WeakMap<Module, Map<string, Planned>>();

/** Gives the first name that is free, or that is declared or planned with the same code already. */
function plan(
  module: Module,
  kind: 'var' | 'local' | 'output',
  wanted: string,
  planned: Planned,
  declaredValues: (name: string) => readonly (Expression | undefined)[],
): string {
  const byAddress = cached(plans, module, () => new Map<string, Planned>());
  const isSame = (values: readonly (Expression | undefined)[]): boolean =>
    values.length === planned.values.length && values.every((value, i) => isSameCode(value, planned.values[i]));
  for (let n = 1; ; n++) {
    const name = n === 1 ? wanted : `${wanted}_${n}`;
    const address = `${kind}.${name}`;
    const values = module.declaration(address)
      ? declaredValues(name)
      : cached(byAddress, address, () => planned).values;
    if (isSame(values)) return name;
  }
}

/** Plans a local value after another, and gives its name. */
export function planLocal(beside: Attribute, wanted: string, code: Fragment): string {
  const { module } = beside;
  const value = draftOf(code, module);
  const planned: Planned = {
    values: [value],
    valueIn: (instance) => evaluateNewCode(instance, value),
    write: (change, name) => {
      change.reserve(module, `local.${name}`);
      beside.rename(beside.name);
      beside.insertAfter(hcl`${hcl.raw(name)} = ${code}`);
    },
  };
  return plan(module, 'local', wanted, planned, (name) => [(module.declaration(`local.${name}`) as Attribute).value]);
}

/** Plans an output after another, and gives its name. */
export function planOutput(beside: Block, wanted: string, description: string | undefined, code: Fragment): string {
  const { module } = beside;
  const value = draftOf(code, module);
  const planned: Planned = {
    values: [value],
    valueIn: (instance) => evaluateNewCode(instance, value),
    write: (change, name) => addOutput(change, beside, { name, isExact: true, description, value: code }),
  };
  return plan(module, 'output', wanted, planned, (name) => [module.block(`output.${name}`)?.attribute('value')?.value]);
}

/** Plans a variable after another, and gives its name. Where no call gives it a value, it is as unknown as the other. */
export function planVariable(beside: Block, variable: NewVariable & { readonly name: string }): string {
  const { module } = beside;
  const args = new Map(
    [...module.callers()].flatMap((call) => {
      const code = variable.argumentIn(call);
      return code === undefined ? [] : [[call, draftOf(code, call.module)] as const];
    }),
  );
  const planned: Planned = {
    values: [...args.values()],
    valueIn: (instance) => {
      const own = new Iteration(instance);
      for (const [call, value] of args) {
        const outer = inCaller(own, call);
        if (outer) return valueOfNewCode(outer, value);
      }
      if (instance.link && variable.default) return own.valueOf(variable.default);
      return unknownValue('plan', own.valueOf(beside.ref()).marks);
    },
    write: (change, name) => {
      beside.rename(beside.name);
      addVariable(change, beside, { ...variable, name, isExact: true });
    },
  };
  const given = (name: string): Expression[] =>
    [...module.callers()].flatMap((call) => call.attribute(name)?.value ?? []);
  return plan(module, 'var', variable.name, planned, given);
}

interface PlannedRead {
  readonly reference: Reference;
  readonly name: string;
  readonly planned: Planned;
  /** For an output, the call that it is read from. */
  readonly call: Block | undefined;
}

function plannedReadsIn(code: Expression): PlannedRead[] {
  const { module } = code;
  if (!plans.has(module) && !mentions(code, ['module'])) return [];
  return traversalsIn(code).flatMap((reference) => {
    if (reference.kind !== 'reference') return [];
    const { address, steps } = reference;
    const call = address.startsWith('module.') ? module.block(address) : undefined;
    const owner = call ? module.callee(call) : module;
    const name = call ? steps[call.has('count') || call.has('for_each') ? 1 : 0]?.name : address.split('.')[1];
    const planned = owner && plans.get(owner)?.get(call ? `output.${name}` : address);
    return planned && name !== undefined ? { reference, name, planned, call } : [];
  });
}

/** What new code that reads no loop variable, `count` or `each` will give in one instance of its module. */
export function evaluateNewCode(instance: ModuleInstance, code: Expression): Value {
  return valueOfNewCode(new Iteration(instance), code);
}

/** Each reference to a planned value is replaced by a name that is bound to that value. */
function valueOfNewCode(iteration: Iteration, code: Expression): Value {
  const reads = plannedReadsIn(code);
  if (reads.length === 0) return iteration.valueOf(code);
  const nameOf = (i: number): string => `planned-value-${i}`;
  const substitutes = reads.map(({ reference }, i) => ({
    node: reference,
    span: reference.upTo(0).span,
    code: nameOf(i),
  }));
  const values = reads.map((read, i) => [nameOf(i), startOf(read, iteration)]);
  return iteration.with(Object.fromEntries(values)).valueOf(copyOf(code, substitutes));
}

/** The value of a reference before its steps. A module call has only the planned output. */
function startOf({ name, planned, call }: PlannedRead, iteration: Iteration): Value {
  if (!call) return planned.valueIn(iteration.instance);
  const { kind, timing, marks, instances } = iteration.instance.expand(call.address);
  const outputs = (key: Value | undefined): Value => {
    const [callee] = inCallee(iteration, call, key);
    return callee ? objectValue([[name, planned.valueIn(callee.instance)]]) : unknownValue(timing ?? 'plan', marks);
  };
  if (kind === 'single') return outputs(undefined);
  if (timing !== undefined) return unknownValue(timing, marks);
  return objectValue(
    instances.map(({ key }) => [String(key), outputs(stringValue(String(key)))]),
    marks,
  );
}

/**
 * Declares the planned values that some new code needs, each once. Each also renames its neighbour to the name that it
 * has, so that another change that needs the same value overlaps this one, is made anew, and finds the value there.
 */
export function declarePlannedValues(change: Change, codes: readonly Expression[]): void {
  const pending = [...codes];
  const written = new Set<Planned>();
  for (const code of pending) {
    for (const { name, planned } of plannedReadsIn(code)) {
      if (written.has(planned)) continue;
      written.add(planned);
      planned.write(change, name);
      pending.push(...planned.values);
    }
  }
}
