import type { Attribute, Block, Change, Context, Refusal } from 'tf-codemod';
import { isRefusal } from '#analysis';
import { stopIgnoring } from '../shared/ignore-changes.js';
import { fileAndLine } from '../shared/wording.js';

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

/** Ends the `ignore_changes` that hid the fault of arguments that are now gone, and warns those who read them. */
export function retire(resource: Block, names: readonly string[], change: Change): void {
  if (stopIgnoring(resource, ...names)) {
    change.warn(
      `ignore_changes no longer names ${names.join(' or ')}. If the resource was changed behind it, the next plan reveals that drift.`,
    );
  }
  for (const reader of names.flatMap((name) => [...resource.references().to(name)]))
    change.warn(`${fileAndLine(reader)} reads ${reader.attribute}, where AWS does not report these ids.`);
}
