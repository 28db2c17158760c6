// Some attributes of the parent come from a setting, and are the new resource's afterwards.
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { attributeReads } from '../../../flow/attribute-reads.js';
import type { Expression } from '../../../tree/expression.js';
import type { Reference } from '../../../tree/reference.js';
import type { Refusal } from '../../../tree/refusal.js';
import type { Setting } from '../extraction.js';
import type { Added } from '../resource.js';
import type { Split } from '../split.js';

/** Makes the code that reads those attributes read them from the new resource, and gives its references. */
export function repointReaders(split: Split<Setting>, added: Added, isConditional: boolean): Reference[] | Refusal {
  const { parent, parentNoun, extraction } = split;
  const { attributes = [] } = extraction;
  const repointed: Reference[] = [];
  for (const reference of attributes.length > 0 ? parent.references().filter({ role: 'value' }) : []) {
    const { names, isWhole } = attributeReads(reference);
    const name = attributes.find((each) => names.has(each));
    if (name === undefined) continue;
    const readsOnlyThese = !isWhole && [...names.keys()].every((each) => attributes.includes(each));
    const code = readFrom(added, reference, name, isConditional);
    if (!isConditional && readsOnlyThese) reference.retarget(added.ref());
    else if (code) reference.replaceWith(code);
    else {
      return {
        code: 'settings-are-read',
        reason: `${reference.top?.address ?? reference.file.path} reads ${name} of ${parent.address} in a way that cannot be turned to ${added.address}. After the split the ${parentNoun} lacks that attribute on a first apply.`,
        hint: `Make it read ${name} of one ${parentNoun} directly, by its key, and run again.`,
        at: names.get(name),
      };
    }
    repointed.push(reference);
  }
  return repointed;
}

/** For a reference that ends in the attribute. It is null for a parent that lacks the setting, as it was. */
function readFrom(added: Added, reference: Reference, name: string, isConditional: boolean): Fragment | undefined {
  const [first, second] = reference.steps;
  const [resource, attribute] = [added.ref(), hcl.raw(name)];
  if (!isConditional || added.layout.parentField) return undefined;
  if (first?.name === name)
    return added.layout.enabled ? hcl`try(${resource}.${attribute}, null)` : hcl`one(${resource}[*].${attribute})`;
  if (second?.name !== name) return undefined;
  const parents = reference.upTo(0);
  const ofEach = hcl`try(${resource}[key].${attribute}, null)`;
  const all = added.layout.forEach
    ? hcl`{ for key in keys(${parents}) : key => ${ofEach} }`
    : hcl`[for key in range(length(${parents})) : ${ofEach}]`;
  if (first?.kind === 'splat') return hcl`${all}${reference.stepsFrom(2)}`;
  // Code that catches the error for a parent that does not exist must still get that error.
  return isTried(reference)
    ? hcl`${all}${reference.stepsFrom(0, 1)}`
    : hcl`try(${resource}${reference.stepsFrom(0)}, null)`;
}

/** Whether an error in it gives something other than null. */
function isTried(node: Expression): boolean {
  const call = node.closest('call', ({ name }) => name === 'try' || name === 'can');
  return call !== undefined && !(call === node.parent && call.args.length === 2 && call.args[1]?.literal === null);
}
