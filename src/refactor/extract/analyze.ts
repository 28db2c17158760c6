// Reads the nested blocks of one type, and finds whether each can be a resource.
import type { Attribute } from '../../tree/attribute.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { ignores } from '../ignore-changes.js';
import { AnalyzedBlock } from './analyzed-block.js';
import type { BlockSplit } from './block-split.js';
import { duplicateAmong, holdsSensitiveValue, twoOfOneGroup, unplannable, wrongArguments } from './checks.js';
import { isAlwaysEmpty } from './empty-blocks.js';
import { exclusiveSplit } from './exclusive.js';
import { neverCreated } from './ignored.js';
import { blockOfArgument, nestedBlocksOf } from './nested-blocks.js';
import { changesAreIgnored, providerTooOld, whyItStays, whyNoResource } from './obstacles.js';
import { partsOf } from './spread/items.js';
import { withRepeatsMerged } from './spread/repeats.js';

export interface Analysis {
  readonly blocks: readonly AnalyzedBlock[];
  /** For each block, what gets a resource: the block itself, a part for each of its items, or nothing. */
  readonly parts: ReadonlyMap<AnalyzedBlock, readonly AnalyzedBlock[]>;
  /** The items give no keys, so the resource that lists them all stands alone. */
  readonly isListAlone: boolean;
}

export function analyze(split: BlockSplit): Analysis | Refusal {
  const { parent, nested, extraction } = split;
  const { exclusive, ignorable } = extraction;
  const written =
    whyNoResource(split) ??
    whyItStays(split) ??
    (exclusive && providerTooOld(exclusiveSplit(split, exclusive))) ??
    (ignorable ? undefined : changesAreIgnored(split)) ??
    (split.isPlainList ? [blockOfArgument(parent.attribute(nested) as Attribute)] : nestedBlocksOf(split));
  if (isRefusal(written)) return written;

  const blocks = written.map((each) => new AnalyzedBlock(split, each));
  const unmerged = new Map<AnalyzedBlock, readonly AnalyzedBlock[]>();
  for (const block of blocks) {
    const isEmpty = isAlwaysEmpty(block);
    const refusal = isEmpty ? undefined : whyNoResourceFor(block);
    if (refusal) return refusal;
    unmerged.set(block, isEmpty || block.droppedFor ? [] : extraction.spread ? partsOf(block) : [block]);
  }
  const parts = extraction.spread ? withRepeatsMerged(unmerged) : unmerged;
  const all = [...parts.values()].flat();
  const absent = ignores(parent, nested) ? all.map(neverCreated).find(isRefusal) : undefined;
  const isListAlone = split.isPlainList && exclusive?.addsMissing === true && all.some(({ item }) => item?.lacksKeys);
  return duplicateAmong(all) ?? absent ?? { blocks, parts, isListAlone };
}

function whyNoResourceFor(block: AnalyzedBlock): Refusal | undefined {
  const refusal = wrongArguments(block) ?? block.split.extraction.prepare?.(block);
  if (refusal || block.droppedFor) return refusal;
  return twoOfOneGroup(block) ?? unplannable(block) ?? holdsSensitiveValue(block);
}
