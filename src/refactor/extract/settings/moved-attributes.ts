// Some attributes of the parent come from a setting, and are the new resource's afterwards.
import { hcl } from '../../../edit/hcl.js';
import { attributeReads } from '../../../flow/attribute-reads.js';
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
    const [first, second] = reference.steps;
    const readsOnlyThese = !isWhole && [...names.keys()].every((each) => attributes.includes(each));
    const picksOne = first?.kind === 'index' && second?.name === name && !added.layout.parentField;
    if (!isConditional && readsOnlyThese) reference.retarget(added.ref());
    else if (isConditional && first?.name === name) reference.replaceWith(hcl`one(${added.ref()}[*].${hcl.raw(name)})`);
    else if (picksOne) reference.replaceWith(hcl`try(${added.ref()}${reference.stepsFrom(0)}, null)`);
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
