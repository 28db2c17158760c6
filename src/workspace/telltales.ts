import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { META_ARGUMENTS } from '../analysis/resource-values.js';
import type { Witness } from '../engine/moves.js';
import { ignoredArguments } from '../model/body.js';
import { cached } from '../model/groups.js';
import { joinAddress, keySuffix } from '../values/address.js';
import { textOf } from '../values/convert.js';
import { originsOf } from '../values/marks.js';
import type { Value } from '../values/value.js';

/** An argument of a resource instance, with the value that one environment gives it. */
export interface Telltale extends Witness {
  readonly address: string;
}

/** Providers keep such a value as it is, and it is no document that might hold a secret. */
const PLAIN = /^[\w./:@ -]{1,80}$/;

const byDeployment = new WeakMap<Deployment, Map<string, Telltale>>();

/** Something in the state of `other` that the state of `own` cannot hold, if the code shows any such thing. */
export function telltaleOf(analysis: Analysis, other: Deployment, own: Deployment): Telltale | undefined {
  const ours = plainArgumentsOf(analysis, own);
  for (const [key, theirs] of plainArgumentsOf(analysis, other)) {
    const value = ours.get(key)?.value;
    if (value !== undefined && value.toLowerCase() !== theirs.value.toLowerCase()) return theirs;
  }
  return undefined;
}

function plainArgumentsOf({ project }: Analysis, deployment: Deployment): Map<string, Telltale> {
  return cached(byDeployment, deployment, () => {
    const found = new Map<string, Telltale>();
    const add = (address: string, path: readonly string[], value: Value): void => {
      // A value from the command line or the environment may be a secret that nothing marks as one.
      const isTyped = originsOf([value.marks]).some(({ description }) => /^(--var |TF_VAR_)/.test(description));
      if (value.marks.sensitive || isTyped) return;
      const text = textOf(value);
      if (text !== undefined && PLAIN.test(text))
        found.set([address, ...path].join('\0'), { address, path, value: text });
      if ('entries' in value && path.length === 1) {
        for (const [name, entry] of value.entries) add(address, [...path, name], entry);
      }
    };
    const instances = [new ModuleInstance(project, deployment.root.module, deployment)];
    for (const instance of instances) {
      if (instance.address === undefined) continue;
      for (const { address, syntax } of instance.module.blocks('resource')) {
        const ignored = ignoredArguments(syntax);
        const expansion = instance.expand(address);
        if (expansion.timing || expansion.marks.sensitive || ignored.includes('all')) continue;
        for (const { key, bindings } of expansion.instances) {
          for (const item of syntax.items) {
            if (item.kind !== 'attribute' || META_ARGUMENTS.has(item.name) || ignored.includes(item.name)) continue;
            if (/password|secret|token|private_key/.test(item.name)) continue;
            add(
              joinAddress(instance.address, address + keySuffix(key)),
              [item.name],
              instance.evaluate(item.value, bindings),
            );
          }
        }
      }
      for (const { address } of instance.module.blocks('module')) {
        for (const child of instance.children(address)) instances.push(child);
      }
    }
    return found;
  });
}
