import { hcl } from '../../edit/hcl.js';
import { isInDataSource } from '../../flow/dependencies.js';
import { endOfSplat } from '../../flow/paths.js';
import type { Block } from '../../tree/block.js';
import { callOn } from '../../tree/expressions.js';
import { fileRefusal } from '../../tree/guards.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import { fileAndLine, isRefusal, type Refusal } from '../../tree/refusal.js';
import { binderAt } from '../../tree/traversal.js';
import { addressEdits, newKeyAt, servesImports, withKey } from './addresses.js';
import { onlyOutputOf, waitsForReader } from './module-cycles.js';
import { type ReaderEdit, type Rekeying, uneditable } from './rekeying.js';

/** The edits that keep the meaning of every reference to a block that gets other keys, or why one cannot be made. */
export function readerEdits(rekeying: Rekeying): ReaderEdit[] | Refusal {
  const all = Array.from(rekeying.block.references(), (reference) =>
    reference.role === 'value' ? valueEdits(rekeying, reference) : addressEdits(rekeying, reference),
  );
  const refusal = all.find(isRefusal);
  if (refusal) return refusal;
  const edits = (all as ReaderEdit[][]).flat();
  for (const { at, needsLookup } of edits) {
    if (needsLookup && (binderAt(at, 'var') || binderAt(at, 'local')))
      return uneditable(at, 'is inside a loop whose variable hides `var` or `local`');
    const unwritable = fileRefusal(at.file);
    if (unwritable) return { ...unwritable, at };
  }
  return edits;
}

function valueEdits(rekeying: Rekeying, reference: Reference): ReaderEdit[] | Refusal {
  const { block } = rekeying;
  const [first] = reference.steps;
  if (!first && callOn(reference, 'length')) return [];
  if (block.keyword === 'module' && first?.kind === 'index' && first.literal !== undefined) {
    // An import that waited for the whole module would wait for its own target.
    if (servesImports(reference)) return withKey(reference, first, newKeyAt(rekeying, first.literal));
    if (onlyOutputOf(reference) && waitsForReader(block, reference)) return wouldCycle(reference, block);
  }
  return rekeying.editOf?.(reference) ?? [lookupEdit(block, reference)];
}

function lookupEdit(block: Block, at: Reference): ReaderEdit {
  const { steps } = at;
  const edit = (apply: ReaderEdit['apply'], needsLookup: boolean = true): ReaderEdit => ({ at, needsLookup, apply });
  // Only under `count` are the instances a list, whose elements a splat reads.
  const isList = block.has('count');
  const end = isList ? endOfSplat(steps) : 0;
  const inSplat = end > 1 ? at.stepsFrom(1, end).toFragment() : undefined;
  const step = steps[end];
  if (step?.kind === 'index') {
    return edit((lookup) => {
      const isNewKey = lookup.isNewKey(step.key);
      if (isNewKey && end === 0) return;
      at.stepsFrom(0, end + 1).replaceWith(hcl`[${isNewKey ? step.key : lookup.keyFor(step.key, at)}]${inSplat}`);
    });
  }

  const element = isList && !step ? callOn(at, 'element') : undefined;
  const index = element?.args[1];
  if (element && index) {
    return edit((lookup) => {
      const key = lookup.isNewKey(index) ? index : lookup.keyFor(index, at, true);
      element.replaceWith(hcl`${block.ref()}[${key}]${inSplat}`);
    });
  }
  const readsOnlyNames = steps.every((each) => each.kind !== 'index' || each.literal !== undefined);
  if (!step && readsOnlyNames && callOn(at, 'length')) return edit(() => at.replaceWith(at.address), false);
  if (end > 0 || (isList && isWholeValue(at)))
    return edit((lookup) => (step ? at.upTo(end) : at).replaceWith(lookup.instances(at, inSplat)));
  // A data source waits for a resource only if it names the resource itself.
  const mustNameBlock = block.keyword === 'resource' && isInDataSource(at);
  return edit((lookup) => at.retarget(mustNameBlock ? lookup.instances(at) : lookup.namedInstances()));
}

/** Whether a reference is all that an output or a local value holds, so that another name for it would add nothing. */
function isWholeValue({ steps, wrapped, top }: Reference): boolean {
  return steps.length === 0 && wrapped.parent?.kind === 'attribute' && /^(output|locals)$/.test(top?.keyword ?? '');
}

function wouldCycle(at: Node, call: Block): Refusal {
  return {
    code: 'uneditable-reference',
    reason: `${fileAndLine(at)} reads an instance of ${call.address} by its position, and a part of that module waits for this value. A computed key waits for the whole module, which would be a cycle, and a literal key fails when its item goes.`,
    hint: 'Move what needs this value out of the module, or give that instance a module block of its own, and run again.',
    at,
  };
}
