// Some attributes of the parent come from a setting, and are the new resource's afterwards.
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { attributeReads } from '../../../flow/attribute-reads.js';
import type { Expression } from '../../../tree/expression.js';
import type { AnyNode } from '../../../tree/node.js';
import type { Reference } from '../../../tree/reference.js';
import type { Refusal } from '../../../tree/refusal.js';
import { freeName, loopName, namesIn } from '../../loop-names.js';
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
    else if (repointInLoop(added, reference, attributes, isConditional)) continue;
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

/** In a `for` over the parent's instances, reads each attribute by the loop's key. False if it is read in another way too. */
function repointInLoop(
  added: Added,
  reference: Reference,
  attributes: readonly string[],
  isConditional: boolean,
): boolean {
  const loop = reference.wrapped.parent as AnyNode;
  const isOverParent = loop.kind === 'for' && loop.collection.unwrapped === reference && reference.steps.length === 0;
  if (!isOverParent || added.layout.parentField) return false;
  const uses = loop.usesOf('value').filter(({ steps }) => attributes.includes(steps[0]?.name ?? ''));
  const reads = attributeReads(reference).reads.filter(({ name }) => attributes.includes(name));
  if (!reads.every(({ node }) => uses.some((use) => use === node))) return false;

  // A loop inside this one may hide its key.
  const isHidden = loop.find('for').some((inner) => [inner.keyName, inner.valueName].includes(loop.keyName ?? ''));
  if (isHidden) return false;
  const key = hcl.raw(loop.keyName ?? freeName(loopName(added.layout.forEach ? 'key' : 'index', loop), namesIn(loop)));
  if (!loop.keyName) loop.variables.replaceWith(hcl`${key}, ${hcl.raw(loop.valueName)}`);
  for (const use of uses) {
    const code = hcl`${added.ref()}[${key}]${use.stepsFrom(0)}`;
    use.replaceWith(isConditional ? hcl`try(${code}, null)` : code);
  }
  return true;
}

/** Whether an error in it gives something other than null. */
function isTried(node: Expression): boolean {
  const call = node.closest('call', ({ name }) => name === 'try' || name === 'can');
  return call !== undefined && !(call === node.parent && call.args.length === 2 && call.args[1]?.literal === null);
}
