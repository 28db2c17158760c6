// Afterwards the parent learns of what was nested in it only at the next refresh, so code that reads that would be an apply behind.
import { hcl } from '../../edit/hcl.js';
import { attributeReads } from '../../flow/attribute-reads.js';
import type { Declared } from '../../tree/change.js';
import { whyLibrary } from '../../tree/modules.js';
import type { AnyNode, Node } from '../../tree/node.js';
import { onlyFlag, type Refusal } from '../../tree/refusal.js';
import type { Split } from './split.js';

const LAG = 'After the split that attribute shows a change only at the next refresh, and nothing on a first apply.';

/** Code that takes the parent whole reads the attribute too, unless the user says otherwise by naming the parent. */
export function oldAttributeIsRead({ change, parent, nested, nouns }: Split): Refusal | undefined {
  const references = [...parent.references()].filter(({ role }) => role !== 'trigger');
  const reads = references.map((reference) => ({ reference, ...attributeReads(reference) }));
  const refusal = (at: Node, deed: string, hint: string): Refusal => ({
    code: `${nouns}-are-read`,
    reason: `${at.top?.address ?? at.file.path} ${deed}. ${LAG}`,
    hint,
    at,
  });
  const reader =
    reads.flatMap(({ names }) => names.get(nested) ?? [])[0] ??
    parent.find('reference', ({ address, steps }) => address === 'self' && steps[0]?.name === nested).first();
  if (reader) {
    const hint = `Make it read the values that the ${nouns} are made from, and run again.`;
    return refusal(reader, `reads the ${nouns} of ${parent.address}`, hint);
  }
  const taker = reads.find(({ wholeAt }) => !wholeAt.every(passesToCodeInSight))?.reference;
  if (!taker || change.isNamed(parent)) return undefined;
  const hint = `Make it name the attributes that it needs. If nothing depends on the ${nouns} there, pass --only ${parent.address}.`;
  return {
    ...refusal(taker, `takes ${parent.address} whole, with its ${nested} attribute`, hint),
    flag: onlyFlag(parent),
  };
}

/** Whether it is an input or an output whose readers are all in the tree, and so have been looked at too. */
function passesToCodeInSight({ kind, top, module }: AnyNode): boolean {
  if (kind !== 'attribute' || !top) return false;
  if (top.keyword === 'module') return module.callee(top) !== undefined;
  return top.keyword === 'output' && !whyLibrary(module) && module.analysis.roots.of(module.model).length === 0;
}

/**
 * Whatever a change of the nested blocks replaced is replaced by a change of the new resources. Terraform fires on an
 * update or a replacement alone, and fails where there is no instance, so this holds only for blocks that are always there.
 */
export function keepTriggering(
  { parent, nested, extraction, parentNoun, nouns }: Split,
  resources: readonly Declared[],
  comeAndGo: boolean,
): Refusal | undefined {
  const triggers = parent
    .references()
    .filter((each) => each.role === 'trigger' && (each.attribute ?? nested) === nested);
  for (const trigger of triggers) {
    if (comeAndGo) {
      return {
        code: `${nouns}-trigger`,
        reason: `A change of ${nouns} replaces ${trigger.top?.address}. They come and go with the inputs here, and replace_triggered_by does not fire when an instance of ${extraction.type} is created or destroyed.`,
        hint: `Put the values that the ${nouns} are made from in the input of a terraform_data, name that in replace_triggered_by in place of the ${parentNoun}, apply, and run again.`,
        at: trigger,
      };
    }
    const [step] = parent.module.model.repetition(parent.address) ? trigger.steps : [];
    const key = step?.kind === 'index' ? hcl`[${step.key}]` : undefined;
    for (const resource of resources) trigger.insertAfter(hcl`${resource.ref()}${key}`);
  }
  return undefined;
}
