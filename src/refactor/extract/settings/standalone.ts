// A setting has one owner, so a resource that already manages it rules out a second one.
import { Iteration, instancesOf } from '../../../flow/iterations.js';
import { isCertain } from '../../../flow/sameness.js';
import type { Refusal } from '../../../tree/refusal.js';
import { isMapping } from '../../../values/contents.js';
import { textOf } from '../../../values/convert.js';
import { attachedToInstances, identifying } from '../inline-values.js';
import type { Layout } from '../layout.js';
import type { Split } from '../split.js';

/** An inline setting that is switched off wherever the other resource exists is in nobody's way. */
export function declaredStandalone(split: Split, layout: Layout): Refusal | undefined {
  const { parent, parentNoun, nested, extraction } = split;
  const [link] = Object.keys(extraction.parent) as [string];
  const parents = instancesOf(parent, identifying(parent)).filter((each) => mayHaveSetting(each, layout));
  const other = attachedToInstances(parent, parents, { [extraction.type]: link }, link)[0]?.node.top;
  return (
    other && {
      code: 'declared-standalone',
      reason: `${other.address} manages the ${nested} that the ${parentNoun} also has inline, and only one resource can own it.`,
      hint: `Take ${nested} out of the ${parentNoun}, which plans nothing by itself, and run again.`,
      at: other,
    }
  );
}

function mayHaveSetting({ instance, key }: Iteration, { forEach, count, enabled, parentField }: Layout): boolean {
  const code = forEach ?? count ?? enabled;
  const value = code && new Iteration(instance).valueOf(code);
  if (!value || !isCertain(value)) return true;
  if (!isMapping(value)) return textOf(value) !== '0' && textOf(value) !== 'false';
  return typeof key === 'string' && !parentField ? value.entries.has(key) : value.entries.size > 0;
}
