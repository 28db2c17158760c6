import type { Attribute, Block, Change, Context, Refusal } from 'tf-codemod';
import { attributeReads, expectUpdateAt, ignores, isRefusal, fileAndLine } from '#analysis';
import { nameOfStep } from '../shared/traversals.js';

type Cure = (change: Change, context: Context<object>) => void;

/** A fault, as its cure or as the reason why it has none. */
export type Finding = Cure | Refusal;

/** Looks at one argument of a resource, or of a block in it. `hasRule` tells whether another argument is checked too. */
export type Check = (argument: Attribute, hasRule: (other: Attribute) => boolean) => Finding | undefined;

/** Several findings as one: the first refusal, or else all the cures. */
export function combined(findings: readonly Finding[]): Finding {
  const cureAll: Cure = (change, context) => {
    for (const cure of findings as readonly Cure[]) cure(change, context);
  };
  return findings.find(isRefusal) ?? cureAll;
}

/** Whether an attribute is an argument of the resource itself, and not of a block or object in it. */
export function isOwnArgument(attribute: Attribute): boolean {
  return attribute.top?.attribute(attribute.name) === attribute;
}

/**
 * What read an argument got its ids, since each plan set them anew, and now reads them under their new name. `to` is
 * undefined if no argument holds just those ids. What read an ignored argument got what AWS reports, and still does.
 */
export function redirectReaders(resource: Block, from: string, to: string | undefined, change: Change): void {
  if (ignores(resource, from)) return;
  for (const reference of [...resource.references(), ...resource.find('reference', { address: 'self' })]) {
    const reader = attributeReads(reference).names.get(from);
    if (!reader) continue;
    const step = reader === reference ? reference.rawSteps.find((each) => nameOfStep(each) === from) : undefined;
    if (step && to !== undefined) {
      reference.replacePart(step, `.${to}`);
      expectUpdateAt(reference, change);
    } else {
      change.refuse({
        code: 'shared-value',
        reason: `${fileAndLine(reader)} reads ${from} of ${resource.address}, which would no longer hold these ids.`,
        hint: `Make it read what ${from} is given, and run again.`,
        at: reader,
      });
    }
  }
}
