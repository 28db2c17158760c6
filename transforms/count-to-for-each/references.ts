import { type Fragment, hcl, type Reference, type Refusal } from 'tf-codemod';
import {
  type ast,
  binderOf,
  callOn,
  excerptSpan,
  fileRefusal,
  type InstanceKey,
  isRefusal,
  literalKey,
  splatEnd,
} from '#analysis';
import type { Conversion, ReferenceEdit, Writer } from './conversion.js';
import { isInDataSource } from './dependencies.js';
import { allInstances, inOrder } from './instances.js';
import { keyOf } from './key-rules.js';
import { onlyOutputOf, waitsForReader } from './module-cycles.js';
import { uneditable, wouldCycle } from './refusals.js';
import { editsInCallers, editStatic, newKeyAt, servesImports, staticKindOf, withKey } from './static-references.js';
import { instanceStep } from './uses.js';

/** The edits that keep the value of every reference to a site, or why one cannot be made. */
export function referenceEdits(conversion: Conversion): ReferenceEdit[] | Refusal {
  const own = Array.from(conversion.site.block.module.ownReferences(conversion.site.block.address), (reference) =>
    editOf(conversion, reference),
  );
  const all = [...own, ...editsInCallers(conversion)];
  const edits = all.flatMap((each) => (isRefusal(each) ? [] : each));
  const hidden = edits.find(
    ({ at, readsList }) => readsList && ['var', 'local'].some((name) => binderOf(name, at.syntaxPath)),
  );
  return (
    all.find(isRefusal) ??
    (hidden && uneditable(hidden.at, 'is inside a loop whose variable hides `var` or `local`')) ??
    edits.flatMap(({ at }) => {
      const refusal = fileRefusal(at.file);
      return refusal ? { ...refusal, at } : [];
    })[0] ??
    edits
  );
}

function editOf(conversion: Conversion, reference: Reference): ReferenceEdit[] | Refusal {
  const { rawSteps: steps } = reference;
  const [first] = steps;

  if (staticKindOf(reference)) return first?.kind === 'index-step' ? editStatic(conversion, reference, first) : [];
  if (steps.length === 0 && callOn(reference, 'length')) return [];

  const step = instanceStep(reference);
  const from = step && step === first ? literalKey(step.key) : undefined;
  const { block, positional } = conversion.site;
  if (step && from !== undefined && block.keyword === 'module') {
    // An import that waited for the whole module would wait for its own target.
    if (servesImports(reference)) return withKey(reference, step, newKeyAt(conversion, from));
    if (onlyOutputOf(reference) && waitsForReader(block, reference)) return wouldCycle(reference, block);
  }
  if (positional?.slots.length) {
    return step && from !== undefined
      ? editKeyWithText(conversion, reference, step, from)
      : uneditable(reference, 'reads the instances by their old keys, or in the order of those');
  }

  const edit = (apply: (writer: Writer) => void, readsList: boolean = true): ReferenceEdit[] => [
    { at: reference, readsList, apply },
  ];
  const isCounted = !positional;
  const end = isCounted ? splatEnd(steps) : 0;
  const inSplat = stepsCode(reference, steps.slice(1, end));
  if (step && (isCounted || step === first)) {
    const index = reference.child(step.key);
    return edit((writer) => {
      const isShared = writer.isSharedKey(index);
      if (isShared && step === first) return;
      const key = isShared
        ? index
        : keyOf(
            conversion.list.rule,
            hcl`${writer.list(conversion, reference)}[${typeof from === 'string' && /^\d+$/.test(from) ? Number(from) : index}]`,
          );
      reference.replacePart({ start: (first as ast.Step).start, end: step.end }, hcl`[${key}]${inSplat}`);
    });
  }
  // A data source waits for a resource only if it names the resource itself.
  const whole = (writer: Writer): Fragment =>
    block.keyword === 'resource' && isInDataSource(reference)
      ? allInstances(conversion, writer, reference)
      : writer.whole(conversion);
  if (!isCounted) return edit((writer) => reference.retarget(whole(writer)));

  const coversAll = end === steps.length;
  const element = coversAll ? callOn(reference, 'element') : undefined;
  const index = element && [...element.elements()][1];
  if (element && index) {
    return edit((writer) => {
      const key = writer.isSharedKey(index)
        ? index
        : keyOf(conversion.list.rule, hcl`element(${writer.list(conversion, reference)}, ${index})`);
      element.replaceWith(hcl`${hcl.raw(reference.address)}[${key}]${inSplat}`);
    });
  }
  const readsOnlyNames = steps.every((each) => each.kind !== 'index-step' || literalKey(each.key) !== undefined);
  if (coversAll && readsOnlyNames && callOn(reference, 'length'))
    return edit(() => reference.replaceWith(reference.address), false);
  if (end === 0 && !isWholeValue(reference)) return edit((writer) => reference.retarget(whole(writer)));
  return edit((writer) => {
    const ordered = inOrder(conversion, writer, inSplat, reference);
    if (coversAll) reference.replaceWith(ordered);
    else reference.replacePart({ start: reference.syntax.start, end: (steps[end - 1] as ast.Step).end }, ordered);
  });
}

/** An old key such as `"disk-1"` or `"1/ro"` goes on meaning the item at that position. */
function editKeyWithText(
  conversion: Conversion,
  reference: Reference,
  step: ast.IndexStep,
  from: InstanceKey,
): ReferenceEdit[] | Refusal {
  const found = [...conversion.pairs.values()].flatMap(
    (pairs) => pairs?.find((pair) => pair.from === from)?.slot ?? [],
  );
  const [slot] = found;
  if (!slot || found.some((other) => JSON.stringify(other) !== JSON.stringify(slot)))
    return uneditable(reference, 'names an instance by a key whose position no deployment shows');
  const apply = (writer: Writer): void => {
    const itemKey = keyOf(conversion.list.rule, hcl`${writer.list(conversion, reference)}[${slot.position}]`);
    const [first, ...rest] = slot.texts;
    const key = rest.reduce((start, text) => hcl.string`${start}${itemKey}${text}`, hcl`${first}`);
    reference.replacePart(step, hcl`[${slot.texts.join('') === '' && rest.length === 1 ? itemKey : key}]`);
  };
  return [{ at: reference, readsList: true, apply }];
}

function stepsCode(reference: Reference, steps: readonly ast.Step[]): Fragment | undefined {
  const [first, last] = [steps[0], steps.at(-1)];
  return first && last && excerptSpan(reference.place.source, { start: first.start, end: last.end });
}

/** Whether a reference is all that an output or a local value holds, so that another name for it would add nothing. */
function isWholeValue(reference: Reference): boolean {
  const holder = reference.wrapped.parent;
  return (
    reference.rawSteps.length === 0 &&
    holder?.syntax.kind === 'attribute' &&
    /^(output|locals)$/.test(holder.top?.keyword ?? '')
  );
}
