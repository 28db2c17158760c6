import { type Declaration, placeOf } from '../../model/module.js';
import { describeAbsence } from '../../model/remote-code.js';
import type { Block } from '../../syntax/ast.js';
import { unknownValue } from '../../values/construct.js';
import { mark, marksOf, UNMARKED } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';
import type { Repetition } from '../expansion.js';
import { knownOutput } from '../known-outputs.js';
import type { ModuleInstance } from '../module-instance.js';
import { PendingChanges } from '../pending-changes.js';

/** What rests on the version of a remote module is the caller's to decide, as an input is. */
export function versionMarks(call: string): Marks {
  return marksOf({ kind: 'caller', description: `the version of ${call}` });
}

/** One instance of a call whose code is not read. The origin of each output says how it can be. */
export function unreadModuleObject(instance: ModuleInstance, call: Declaration<Block>, repetition: Repetition): Value {
  const { address } = call;
  const request = instance.requestOf(address);
  const absent = request && instance.callPath.whyUnread(address, request);
  const hint = absent && describeAbsence(address, absent);
  const pending = PendingChanges.of(instance, call, repetition);
  const outputs = new Map<string, Value>();
  const attribute = (name: string): Value => {
    const unknown =
      absent?.status === 'varies'
        ? unknownValue('plan', versionMarks(address))
        : unknownValue(
            'unsure',
            marksOf({ kind: 'remote-module', description: `${address}.${name}`, place: placeOf(call), hint }),
          );
    const known = outputs.get(name) ?? knownOutput(instance, address, repetition, name, unknown.marks);
    if (known) outputs.set(name, known);
    return mark(known ?? unknown, pending?.ofAttribute(name) ?? UNMARKED);
  };
  return unknownValue('plan', UNMARKED, { attribute, wholeTiming: 'unsure' });
}
