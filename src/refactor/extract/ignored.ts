// A parent that ignores changes to its nested blocks may hold other ones than its code says.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { whereIs } from '../../migrate/evidence.js';
import { listed, type Refusal } from '../../tree/refusal.js';
import { textOf } from '../../values/convert.js';
import { attributeOf } from '../../values/unknowns.js';
import { ignores } from '../ignore-changes.js';
import { multilineList } from '../lists.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { BlockSplit } from './block-split.js';
import { blocksInParents, blocksInState } from './iterations.js';

function argumentsBesideKey(split: BlockSplit): string[] {
  return split.knownArguments.filter((name) => split.groupOf(name) !== split.key);
}

/**
 * The `ignore_changes` of a new resource. It also names arguments that the block does not set, since something else may
 * have set them. `all` would keep the resource from following a parent that is replaced.
 */
export function ignoreChangesFor(block: AnalyzedBlock): Fragment | undefined {
  const { split } = block;
  if (!ignores(split.parent, split.nested)) return undefined;
  const others = argumentsBesideKey(split);
  const names = new Set([
    ...(split.extraction.ignorable?.() ?? []),
    ...block.arguments.filter(({ name }) => others.includes(name)).map(({ newName }) => newName),
  ]);
  if (names.size === 0) return undefined;
  return hcl`ignore_changes = ${multilineList([...names].sort().map((name) => hcl.raw(name)))}`;
}

export function noteIgnoring(split: BlockSplit): void {
  const { change, parentNoun, noun, nouns } = split;
  const groups = listed(argumentsBesideKey(split).map((name) => split.groupOf(name) as string));
  if (groups) change.note(`The ${parentNoun} ignored changes to its ${nouns}, so each ${noun} ignores its ${groups}.`);
}

/** A block that came into the code after its parent was made was never created, so its import would fail. */
export function neverCreated(block: AnalyzedBlock): Refusal | undefined {
  const { parent: parentBlock, nested, extraction, parentNoun, noun, nouns } = block.split;
  const withState = parentBlock.module.instances.flatMap((instance) => instance.deployed ?? []);
  const keyNames = block.argumentsIn(block.split.key).map(({ name }) => name);
  for (const { parent, iterations } of blocksInParents(block.written, parentBlock, withState)) {
    const { instance } = parent;
    const { state } = instance;
    const live = state && blocksInState(state, parentBlock, parent, nested);
    if (!live) continue;
    const liveKeys = new Set(live.flatMap((each) => keyNames.map((name) => textOf(attributeOf(each, name) ?? each))));
    // One IPv6 range has many spellings, so state shows nothing by lacking one of them.
    const isMissing = (key: string | undefined): boolean =>
      key !== undefined && !key.includes(':') && !liveKeys.has(key);
    if (!iterations.some((iteration) => isMissing(textOf(block.keyIn(iteration))))) continue;
    return {
      code: 'state-disagrees',
      reason: `The ${parentNoun} ignores changes to its ${nouns}, and its state${whereIs(instance)} lacks one that this code makes, so there is nothing to import.`,
      hint: `Take that ${noun} out of the code, run again, and add its ${extraction.type} afterwards.`,
      at: block.written.node,
    };
  }
  return undefined;
}
