import { unservedCallers } from '../../migrate/publishing/publish.js';
import type { Block } from '../../tree/block.js';
import type { Change, Declared } from '../../tree/change.js';
import { fileRefusal } from '../../tree/guards.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { ignores, stopIgnoring } from '../ignore-changes.js';
import { AnalyzedBlock } from './analyzed-block.js';
import {
  duplicateAmong,
  holdsSensitiveValue,
  isDecidedBySecret,
  keptOnDestroy,
  twoOfOneGroup,
  unplannable,
  wrongArguments,
} from './checks.js';
import { keepDependentsWaiting, type NewResources } from './dependents.js';
import { expectExtraction } from './effects.js';
import type { Extraction } from './extraction.js';
import { neverCreated, noteIgnoring } from './ignored.js';
import { instanceKeysOf, sensitiveKey } from './instance-keys.js';
import type { Layout } from './layout.js';
import { loopLayout } from './loop-layout.js';
import { nameFor, wordsFor } from './names.js';
import { hasNestedBlocks, nestedBlocksOf } from './nested-blocks.js';
import { keepTriggering, oldAttributeIsRead } from './readers.js';
import { addResource } from './resource.js';
import { singleLayout } from './single-layout.js';
import { Split } from './split.js';

/**
 * Turns a resource's nested blocks into resources of their own, and imports them. `extractions` has the provider's facts
 * for each type of nested block. It refuses the change where the result would not keep the plan.
 */
export function extractBlocks(change: Change, parent: Block, extractions: Readonly<Record<string, Extraction>>): void {
  checkArguments(parent, extractions);
  const splits = Object.entries(extractions)
    .filter(([nested]) => hasNestedBlocks(parent, nested))
    .map(([nested, extraction]) => new Split(change, parent, nested, extraction));
  const newTypes = Object.values(extractions).map(({ type }) => type);
  const groups: NewResources[] = [];
  for (const split of splits) {
    const blocks = analyze(split);
    if (isRefusal(blocks)) return change.refuse(blocks);
    const sharesType = newTypes.filter((type) => type === split.extraction.type).length > 1;
    const resources = write(split, blocks, sharesType ? split.nested : undefined);
    if (isRefusal(resources)) return change.refuse(resources);
    const needOnlyParent = [parent.type, ...newTypes, ...(split.extraction.needOnlyParent ?? [])];
    const group = { split, resources, needOnlyParent };
    expectExtraction(group, blocks);
    groups.push(group);
  }
  keepDependentsWaiting(groups);
  stopIgnoring(parent, ...splits.map(({ nested }) => nested));
}

function checkArguments(parent: Block, extractions: Readonly<Record<string, Extraction>>): void {
  if (parent?.keyword !== 'resource') throw new TypeError('extractBlocks() takes a resource block as the parent.');
  const required = { type: 'string', parent: 'object', key: 'string', importId: 'function' } as const;
  for (const [nested, extraction] of Object.entries(extractions)) {
    for (const [member, type] of Object.entries(required)) {
      if (typeof extraction?.[member as keyof Extraction] !== type)
        throw new TypeError(`extractBlocks() needs ${nested}.${member}, of type ${type}.`);
    }
  }
}

/** The nested blocks of one type, if each can be a resource or is dropped. */
function analyze(split: Split): AnalyzedBlock[] | Refusal {
  const { parent, nested, extraction } = split;
  const { module } = parent;
  const written =
    fileRefusal(parent.file) ??
    unservedCallers(module, 'imports') ??
    oldAttributeIsRead(split) ??
    keptOnDestroy(split) ??
    nestedBlocksOf(split);
  if (isRefusal(written)) return written;

  const blocks = written.map((each) => new AnalyzedBlock(split, each));
  for (const block of blocks) {
    const refusal =
      wrongArguments(block) ??
      extraction.prepare?.(block) ??
      (block.droppedFor ? undefined : (twoOfOneGroup(block) ?? unplannable(block) ?? holdsSensitiveValue(block)));
    if (refusal) return refusal;
  }
  const kept = blocks.filter(({ droppedFor }) => !droppedFor);
  const absent = ignores(parent, nested) ? kept.map(neverCreated).find(isRefusal) : undefined;
  return duplicateAmong(kept) ?? absent ?? blocks;
}

/** `prefix` goes before each block's own word in the name of its resource. */
function write(split: Split, blocks: readonly AnalyzedBlock[], prefix: string | undefined): Declared[] | Refusal {
  const { parent, nested, noun } = split;
  const kept = blocks.filter(({ droppedFor }) => !droppedFor);
  const words = wordsFor(kept);
  const resources: Declared[] = [];
  for (const [index, block] of kept.entries()) {
    const layout = layoutOf(block, words[index] ?? noun);
    if (isRefusal(layout)) return layout;
    resources.push(addResource(block, layout, nameFor(parent, [prefix, words[index]])));
  }
  for (const { written, droppedFor } of blocks)
    if (droppedFor && written.commented.includes(written.node)) written.node.remove({ keepComments: true });
  const list = parent.attribute(nested);
  if (list && !kept.some(({ written }) => written.commented.includes(list))) list.remove({ keepComments: true });

  // Changes that the parent ignored triggered nothing.
  if (!ignores(parent, nested)) return keepTriggering(split, kept, resources) ?? resources;
  noteIgnoring(split);
  return resources;
}

function layoutOf(block: AnalyzedBlock, word: string): Layout | Refusal {
  const loop = block.isMany ? block.written.loop : undefined;
  const keys = loop && instanceKeysOf(block, loop, word);
  if (isRefusal(keys)) return keys;
  const layout = loop && keys ? loopLayout(block, loop, keys) : singleLayout(block, word);
  // Sensitive values may decide a `count`, but no `for_each` or `enabled`.
  const showsSecret = (layout.forEach ?? layout.enabled) && block.inParents.some(isDecidedBySecret);
  return showsSecret ? sensitiveKey(block) : layout;
}
