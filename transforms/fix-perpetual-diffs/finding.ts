import type { Attribute, Block, Change, Context, Refusal } from 'tf-codemod';
import { attributeReads, expectUpdateAt, fileAndLine, ignores, ignoresWhole, isRefusal } from '#analysis';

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

/** Whether `ignore_changes` covers an argument of a resource or of a block in it, or one beside it with another name. */
export function isIgnored(argument: Attribute, name: string = argument.name): boolean {
  const resource = argument.top as Block;
  if (isOwnArgument(argument)) return ignoresWhole(resource, [name]);
  const body = argument.parent as Block;
  const block = body.parent === resource ? body : (body.parent as Block);
  const { type } = block;
  // The blocks that have an index come once at most, so a dynamic one before this one makes none.
  const siblings = [...resource.blocks(type)];
  const index = siblings.slice(0, siblings.indexOf(block)).filter(({ keyword }) => keyword !== 'dynamic').length;
  return ignoresWhole(resource, [type, String(index), name]);
}

/**
 * Makes the readers of the argument `from` read `to`, which now holds its ids. `to` is undefined if no argument holds
 * just those ids. The readers of an ignored argument stay: they got what AWS reports there, and still do.
 */
export function redirectReaders(resource: Block, from: string, to: string | undefined, change: Change): void {
  if (ignores(resource, from)) return;
  for (const reference of [...resource.references(), ...resource.find('reference', { address: 'self' })]) {
    const reader = attributeReads(reference).names.get(from);
    if (!reader) continue;
    const step = reader === reference ? reference.steps.find(({ name }) => name === from) : undefined;
    if (step && to !== undefined) {
      step.replaceWith(`.${to}`);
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
