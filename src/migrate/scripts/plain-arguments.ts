// The arguments by which a script can know the state of an environment.
import { comparableArguments } from '../../analysis/agreement.js';
import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import type { Repetition } from '../../analysis/expansion.js';
import { ModuleInstance } from '../../analysis/module-instance.js';
import { isRecognisable } from '../../analysis/normalised-attributes.js';
import { type Gate, gateOf } from '../../analysis/secrets/gate.js';
import { keysOf } from '../../analysis/secrets/leaves.js';
import { valuesAt } from '../../analysis/secrets/marked-state.js';
import type { Witness } from '../../tree/state-changes.js';
import type { Declaration } from '../../model/module.js';
import type { Block } from '../../syntax/ast.js';
import { joinAddress, keySuffix } from '../../values/address.js';
import { isMapping } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';

/** An argument of a resource instance, with the value that one environment gives it. */
export interface PlainArgument extends Pick<Witness, 'path' | 'value'> {
  readonly address: string;
}

/** Providers keep such a value as it is, and it is no document that might hold a secret. */
const PLAIN = /^[\w./:@ -]{1,80}$/;

/** The arguments of a deployment that are short, known and no secret. If its state is at hand, that holds each of them. */
export function plainArgumentsOf(analysis: Analysis, deployment: Deployment): PlainArgument[] {
  const gate = gateOf({ analysis, model: deployment.root.module });
  const found: PlainArgument[] = [];
  const instances = [new ModuleInstance(analysis.project, deployment.root.module, deployment)];
  for (const instance of instances) {
    if (instance.address === undefined || (instance.link && !hasPlainKey(gate, instance.link))) continue;
    for (const block of instance.module.blocks('resource')) {
      const { timing, marks, instances: repetitions } = instance.expand(block.address);
      for (const repetition of timing || marks.sensitive ? [] : repetitions)
        if (hasPlainKey(gate, repetition)) found.push(...argumentsOf(gate, instance, block, repetition));
    }
    // What is installed may be newer than what is deployed, so remote modules are left out.
    for (const { address } of instance.module.blocks('module'))
      if (analysis.project.calleeOf(instance.module, address))
        for (const child of instance.children(address)) instances.push(child);
  }
  return found;
}

/** The script spells out the address, so its keys must be as harmless as the value. */
function hasPlainKey(gate: Gate, { bindings }: Repetition): boolean {
  const each = bindings.get('each');
  const key = each && attributeOf(each, 'key');
  return key === undefined || gate.hashable(key) !== undefined;
}

function argumentsOf(
  gate: Gate,
  instance: ModuleInstance,
  block: Declaration<Block>,
  { key, bindings }: Repetition,
): PlainArgument[] {
  const resource = joinAddress(instance.address ?? '', block.address);
  const { state } = instance;
  const deployed = state?.resource(resource).get(key);
  const isInState = ([name, ...steps]: readonly string[], text: string): boolean => {
    const stored = deployed && state?.asStored(deployed, name as string);
    return stored !== undefined && valuesAt(stored, steps).some((each) => textOf(each) === text);
  };
  return comparableArguments(block.syntax).flatMap(({ name, value: code }) => {
    const whole = instance.evaluate(code, bindings);
    const parts: [path: string[], Value][] = isMapping(whole)
      ? keysOf(whole).flatMap((entry) => {
          const text = gate.hashable(entry, whole.marks);
          return text === undefined ? [] : [[[name, text], whole.entries.get(text) as Value] as [string[], Value]];
        })
      : [[[name], whole]];
    return parts.flatMap(([path, part]) => {
      const text = textOf(part) ?? '';
      const isStored = state ? isInState(path, text) : isRecognisable(block.syntax.labels[0]?.value ?? '', name, text);
      const value = PLAIN.test(text) && isStored ? gate.hashable(part, whole.marks) : undefined;
      return value === undefined ? [] : { address: resource + keySuffix(key), path, value };
    });
  });
}
