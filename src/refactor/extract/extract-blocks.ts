import { excerptSpan, type Fragment } from '../../edit/fragment.js';
import { commentsIn } from '../../edit/spans.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { ignores, stopIgnoring } from '../ignore-changes.js';
import { type Analysis, analyze } from './analyze.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import { operandsOf } from './argument-code.js';
import { argumentLines, spreadLines } from './argument-lines.js';
import { BlockSplit } from './block-split.js';
import { isDecidedBySecret } from './checks.js';
import { keepDependentsWaiting, type NewResources } from './dependents.js';
import { expectExtraction, formOfBlocks } from './effects.js';
import { whereFilled } from './empty-blocks.js';
import { addExclusive, exclusiveSplit, type Member } from './exclusive.js';
import type { Extraction } from './extraction.js';
import { checkFacts } from './facts.js';
import { ignoreChangesFor, noteIgnoring } from './ignored.js';
import { instanceKeysOf, sensitiveKey } from './instance-keys.js';
import type { Layout } from './layout.js';
import { loopLayout } from './loop-layout.js';
import { nameFor, wordsFor } from './names.js';
import { hasNestedBlocks, type NestedBlock } from './nested-blocks.js';
import { unplannableLayout } from './obstacles.js';
import { keepTriggering } from './readers.js';
import { addResource, takeOut } from './resource.js';
import { singleLayout } from './single-layout.js';
import { spreadLayout } from './spread/layout.js';

/**
 * Turns a resource's nested blocks into resources of their own, and imports them. `extractions` has the provider's facts
 * for each type of nested block. It refuses the change where the result would not keep the plan.
 */
export function extractBlocks(change: Change, parent: Block, extractions: Readonly<Record<string, Extraction>>): void {
  checkFacts('extractBlocks', parent, extractions, 'key');
  change.keepsToVersions = true;
  const splits = Object.entries(extractions)
    .filter(([nested, { exclusive }]) => hasNestedBlocks(parent, nested) || (exclusive && isSet(parent, nested)))
    .map(([nested, extraction]) => new BlockSplit(change, parent, nested, extraction));
  const newTypes = Object.values(extractions).map(({ type }) => type);
  const groups: NewResources[] = [];
  for (const split of splits) {
    const analysis = analyze(split);
    if (isRefusal(analysis)) return change.refuse(analysis);
    const sharesType = newTypes.filter((type) => type === split.extraction.type).length > 1;
    const needOnlyParent = [parent.type, ...newTypes, ...(split.extraction.needOnlyParent ?? [])];
    const awaited = write(split, analysis, sharesType ? split.nested : undefined, needOnlyParent);
    if (isRefusal(awaited)) return change.refuse(awaited);
    groups.push(awaited);
  }
  keepDependentsWaiting(groups);
  stopIgnoring(parent, ...splits.map(({ nested }) => nested));
}

/** An empty list is set too, and says that there are to be none. */
function isSet(parent: Block, name: string): boolean {
  const list = parent.attribute(name);
  return list !== undefined && list.value.literal !== null;
}

/** Gives the resources that the parent's dependents must wait for. `prefix` goes before each block's own word in a name. */
function write(
  split: BlockSplit,
  analysis: Analysis,
  prefix: string | undefined,
  needOnlyParent: readonly string[],
): NewResources | Refusal {
  const { change, parent, nested, extraction } = split;
  const { blocks, parts, isListAlone } = analysis;
  const members = addMembers(split, isListAlone ? new Map() : parts, prefix);
  if (isRefusal(members)) return members;
  const own = { split, resources: members.map(({ added }) => added), needOnlyParent };
  if (!isListAlone) expectExtraction(own, formOfBlocks(split, blocks));
  // Changes that the parent ignored triggered nothing.
  if (ignores(parent, nested)) noteIgnoring(split);
  else {
    const comeAndGo = [...parts.values()].flat().some(({ comesAndGoes }) => comesAndGoes);
    const refusal = keepTriggering(split, own.resources, comeAndGo);
    if (refusal) return refusal;
  }

  const unused = blocks.filter((block) => isListAlone || !parts.get(block)?.length).map(({ written }) => written);
  const list = parent.attribute(nested);
  if (!extraction.exclusive) {
    for (const { commented, node } of unused) if (commented.includes(node)) node.remove({ keepComments: true });
    list?.remove({ keepComments: true });
    return own;
  }
  const comments = unused.flatMap((written) => (isListAlone ? takeOut(change, written) : dissolve(change, written)));
  const owner = exclusiveSplit(split, extraction.exclusive);
  const added = addExclusive(
    owner,
    blocks.map(({ written }) => written),
    isListAlone ? undefined : members,
    comments,
  );
  if (isRefusal(added)) return added;
  const { list: name, of } = extraction.exclusive;
  const listed = split.knownArguments.find((each) => split.newNameOf(each) === of) ?? of;
  // It waits for the members, so it is all that the parent's dependents need.
  const awaited = { split: owner, resources: [added], needOnlyParent: [...needOnlyParent, owner.extraction.type] };
  expectExtraction(awaited, { kind: 'list-of-all', list: name, of: listed });
  return awaited;
}

/** Takes out a block or a list of which no code is written anywhere else, and gives the comments inside it too. */
function dissolve(change: Change, written: NestedBlock): Fragment[] {
  const taken = takeOut(change, written);
  if (!written.body) return taken;
  const { file, syntax } = written.body;
  const attached = new Set(taken.flatMap(({ shape }) => (shape.kind === 'comments' ? shape.comments : [])));
  const inner = commentsIn(file.model.source, syntax.start, syntax.end).filter((each) => !attached.has(each));
  return [...taken, ...inner.map((each) => excerptSpan(file.model.source, each))];
}

function addMembers(split: BlockSplit, parts: Analysis['parts'], prefix: string | undefined): Member[] | Refusal {
  const all = [...parts.values()].flat();
  const words = wordsFor(all);
  const repeats = all.flatMap(({ item }) => item?.repeats ?? []);
  const members: Member[] = [];
  for (const siblings of parts.values()) {
    for (const block of siblings) {
      const word = words[members.length];
      const layout = layoutOf(block, word ?? split.noun);
      if (isRefusal(layout)) return layout;
      const comments: Fragment[] = block === siblings[0] ? takeOut(split.change, block.written) : [];
      const added = addResource(split, layout, {
        name: nameFor(split.parent, [prefix, word]),
        comments,
        arguments: block.item ? spreadLines(block, siblings, layout, repeats) : argumentLines(block, layout),
        operands: operandsOf(block, layout),
        list: block.item?.argument.name,
        lifecycle: ignoreChangesFor(block),
      });
      members.push({ block, added });
    }
  }
  return members;
}

function layoutOf(block: AnalyzedBlock, word: string): Layout | Refusal {
  if (block.item) {
    const layout = spreadLayout(block, word);
    return isRefusal(layout) ? layout : (unplannableLayout(block, layout) ?? layout);
  }
  const loop = block.isMany ? block.written.loop : undefined;
  const keys = loop && instanceKeysOf(block, loop, word);
  if (isRefusal(keys)) return keys;
  const layout = loop && keys ? loopLayout(block, loop, keys) : singleLayout(block, word);
  // Sensitive values may decide a `count`, but no `for_each` or `enabled`.
  const showsSecret = (layout.forEach ?? layout.enabled) && block.inParents.some(isDecidedBySecret);
  if (showsSecret) return sensitiveKey(block);
  return (whereFilled(block) && unplannableLayout(block, layout)) ?? layout;
}
