import type { AnalyzedBlock } from './analyzed-block.js';
import type { NewResources } from './dependents.js';

/** Declares that the nested blocks are now these resources, so that the rehearsal can hold each to the block that it was. */
export function expectExtraction(
  { split, resources, needOnlyParent }: NewResources,
  blocks: readonly AnalyzedBlock[],
): void {
  const { change, parent, nested, extraction } = split;
  const withNewNames = (names: readonly string[]): string[] => names.flatMap((name) => [name, split.newNameOf(name)]);
  const refiledGroups = new Set(blocks.flatMap((block) => [...block.refiledGroups]));
  change.expect('extracts', parent, {
    nested,
    into: resources.map(({ address }) => address),
    parent: extraction.parent,
    constants: extraction.constants ?? {},
    synonyms: [
      ...Array.from(refiledGroups, (group) => [`its ${group}`, ...withNewNames(split.membersOf(group))]),
      ...Object.entries(extraction.rename ?? {}),
    ],
    identifiedBy: split.membersOf(extraction.key),
    exactlyOneOf: split.requiredGroups.map((group) => split.membersOf(group)),
    inherited: extraction.inherit ?? [],
    dropped: blocks.flatMap(({ droppedFor }) =>
      droppedFor ? { name: droppedFor.name, text: String(droppedFor.attribute?.value.literal) } : [],
    ),
    needOnlyParent,
  });
  change.expect('updates', parent, { arguments: ['lifecycle.ignore_changes'] });
}
