// The value of an output of a module outside the tree, where the table of known modules describes it.
import type { Module } from '../model/module.js';
import { joinAddress, keySuffix, literalKey } from '../values/address.js';
import { compareText, STRING, tupleValue, unknownValue } from '../values/construct.js';
import { textOf } from '../values/convert.js';
import { deepMarks, joinAll, joinMarks, marksOf } from '../values/marks.js';
import { timingOfAll, unknownList } from '../values/unknowns.js';
import type { Marks, Value } from '../values/value.js';
import type { Repetition } from './expansion.js';
import { type KnownModule, knownModuleAt, type ListOutput } from './known-modules.js';
import type { ModuleInstance } from './module-instance.js';

export function knownModuleOf(module: Module, call: string): KnownModule | undefined {
  const code = module.argument(call, 'source')?.syntax.value;
  const source = code && literalKey(code);
  return typeof source === 'string' ? knownModuleAt(source) : undefined;
}

/** Undefined where the facts do not hold, or the arguments leave the instances open until the apply. */
export function knownOutput(
  instance: ModuleInstance,
  call: string,
  { key, bindings }: Repetition,
  name: string,
  marks: Marks,
): Value | undefined {
  const { module } = instance;
  const known = knownModuleOf(module, call);
  const output = known?.outputs.get(name);
  if (!known || !output) return undefined;
  const names = module
    .declarations(call)
    .flatMap(({ syntax }) => (syntax.kind === 'block' ? syntax.items : []))
    .flatMap((item) => (item.kind === 'attribute' ? item.name : []));
  const valuesOf = (pattern: RegExp): Value[] =>
    names.flatMap((each) => {
      const argument = pattern.test(each) ? module.argument(call, each) : undefined;
      return argument ? instance.evaluate(argument.syntax.value, bindings) : [];
    });
  if (valuesOf(known.unless).some((value) => value.kind !== 'null' && textOf(value) !== 'false')) return undefined;
  const deciding = valuesOf(known.decidedBy);
  if ((timingOfAll(deciding) ?? 'plan') !== 'plan') return undefined;

  const own = joinMarks(marks, { sensitive: joinAll(deciding.map(deepMarks)).sensitive });
  const deployed = deployedList(instance, call + keySuffix(key), output);
  return deployed
    ? tupleValue(deployed, { sensitive: own.sensitive })
    : unknownList('plan', own, elementOf(output, own));
}

function elementOf({ resource, attribute, isGenerated }: ListOutput, marks: Marks): Value {
  if (!isGenerated) return unknownValue('plan', marks, { type: STRING });
  const description = [...resource.split('.').slice(-2), attribute].join('.');
  return unknownValue('apply', joinMarks(marks, marksOf({ kind: 'resource', description })), { type: STRING });
}

/** A state that holds no such resource may be of a release that calls it otherwise, so it gives no empty list. */
function deployedList(
  instance: ModuleInstance,
  call: string,
  { resource, attribute }: ListOutput,
): Value[] | undefined {
  const { state, address, readsState } = instance;
  if (!readsState || !state || address === undefined) return undefined;
  const values = [...state.resource(joinAddress(joinAddress(address, call), resource))]
    .sort(([a], [b]) => (typeof a === 'number' && typeof b === 'number' ? a - b : compareText(String(a), String(b))))
    .map(([, each]) => state.attribute(each, attribute));
  return values.length > 0 && values.every((value) => value !== undefined) ? values : undefined;
}
