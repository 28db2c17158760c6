import type { Extraction as Effect } from '../../rehearsal/effects.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { BlockSplit } from './block-split.js';
import type { NewResources } from './dependents.js';

/** Declares that an item of the parent is now these resources, so that the rehearsal can hold each to what it was. */
export function expectExtraction({ split, resources, needOnlyParent }: NewResources, form: Effect['form']): void {
  const { change, parent, nested, extraction } = split;
  change.expect('extracts', parent, {
    nested,
    into: resources.map(({ address }) => address),
    parent: extraction.parent,
    constants: extraction.constants ?? {},
    inherited: extraction.inherit ?? [],
    needOnlyParent,
    form,
  });
  change.expect('updates', parent, { arguments: ['lifecycle.ignore_changes'] });
}

export function formOfBlocks(split: BlockSplit, blocks: readonly AnalyzedBlock[]): Effect['form'] {
  const { rename = {}, spread = {}, values = {}, mayBeEmpty = false } = split.extraction;
  const withNewNames = (names: readonly string[]): string[] => names.flatMap((name) => [name, split.newNameOf(name)]);
  const refiledGroups = new Set(blocks.flatMap((block) => [...block.refiledGroups]));
  return {
    kind: 'each-block',
    synonyms: [
      ...Array.from(refiledGroups, (group) => [`its ${group}`, ...withNewNames(split.membersOf(group))]),
      ...Object.entries(rename).map(([old, fresh]) => [fresh, old]),
    ],
    identifiedBy: split.keys.flatMap((group) => split.membersOf(group)),
    exactlyOneOf: split.requiredGroups.map((group) => split.membersOf(group)),
    dropped: blocks.flatMap(({ droppedFor }) =>
      droppedFor ? { name: droppedFor.name, text: String(droppedFor.attribute?.value.literal) } : [],
    ),
    dropsEmpty: mayBeEmpty,
    spread: Object.keys(spread),
    values,
  };
}
