import { type Expression, type Fragment, hcl, type Node, type Reference, type Refusal } from 'tf-codemod';
import { type ast, binderOf, cached, excerptSpan, fileRefusal, isRefusal, literalKey, splatEnd } from '#analysis';
import { callOn, dependenciesOf } from '../shared/expressions.js';
import { loopName } from '../shared/loop-names.js';
import { type Conversion, type ReferenceEdit, type Writer } from './conversion.js';
import { keyOf } from './key-rules.js';
import { uneditable } from './refusals.js';
import { editStatic, editsInCallers, newKeyAt, servesImports, staticKindOf, withKey } from './static-references.js';
import { instanceStep } from './uses.js';

/** The edits that keep the value of every reference to a site, or why one cannot be made. */
export function referenceEdits(conversion: Conversion): ReferenceEdit[] | Refusal {
  const own = Array.from(conversion.site.block.references(), (reference) => editOf(conversion, reference));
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
  const { steps } = reference;
  const [first] = steps;

  if (staticKindOf(reference)) return first?.kind === 'index-step' ? editStatic(conversion, reference, first) : [];
  if (steps.length === 0 && callOn(reference, 'length')) return [];

  const step = instanceStep(reference);
  const from = step && step === first ? literalKey(step.key) : undefined;
  const hasOtherParts = Boolean(conversion.site.positional?.slots.length);
  if (step && from !== undefined && (hasOtherParts || needsLiteralKey(conversion, reference))) {
    const key = newKeyAt(conversion, from);
    return key === undefined
      ? uneditable(reference, 'needs a literal key, and the key at that position is not the same in every deployment')
      : withKey(reference, step, key);
  }
  if (hasOtherParts) return uneditable(reference, 'reads the instances by their old keys, or in the order of those');

  const edit = (apply: (writer: Writer) => void, readsList: boolean = true): ReferenceEdit[] => [
    { at: reference, readsList, apply },
  ];
  const isCounted = !conversion.site.positional;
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
            hcl`${writer.list(conversion)}[${typeof from === 'string' && /^\d+$/.test(from) ? Number(from) : index}]`,
          );
      reference.replacePart({ start: (first as ast.Step).start, end: step.end }, hcl`[${key}]${inSplat}`);
    });
  }
  if (!isCounted) return edit((writer) => replacePositional(conversion, reference, writer));

  const coversAll = end === steps.length;
  const element = coversAll ? callOn(reference, 'element') : undefined;
  const index = element && [...element.elements()][1];
  if (element && index) {
    return edit((writer) => {
      const key = writer.isSharedKey(index)
        ? index
        : keyOf(conversion.list.rule, hcl`element(${writer.list(conversion)}, ${index})`);
      element.replaceWith(hcl`${hcl.raw(reference.address)}[${key}]${inSplat}`);
    });
  }
  if (coversAll && callOn(reference, 'length')) return edit(() => reference.replaceWith(reference.address), false);
  if (end === 0 && !isWholeValue(reference)) return edit((writer) => reference.retarget(writer.whole(conversion)));
  return edit((writer) => {
    const ordered = inOrder(conversion, writer, inSplat, reference);
    if (coversAll) reference.replaceWith(ordered);
    else reference.replacePart({ start: reference.syntax.start, end: (steps[end - 1] as ast.Step).end }, ordered);
  });
}

function stepsCode(reference: Reference, steps: readonly ast.Step[]): Fragment | undefined {
  const [first, last] = [steps[0], steps.at(-1)];
  return first && last && excerptSpan(reference.place.source, { start: first.start, end: last.end });
}

/** Whether a reference is all that an output or a local value holds, so that another name for it would add nothing. */
function isWholeValue(reference: Reference): boolean {
  const holder = reference.wrapped.parent;
  return (
    reference.steps.length === 0 &&
    holder?.syntax.kind === 'attribute' &&
    /^(output|locals)$/.test(holder.top?.keyword ?? '')
  );
}

const inputs = new WeakMap<Conversion, Set<string>>();

/** A computed key makes its reader wait for the whole module, which is a cycle if the module waits for the reader. */
function needsLiteralKey(conversion: Conversion, reference: Reference): boolean {
  const { block } = conversion.site;
  if (block.keyword !== 'module') return false;
  if (servesImports(reference)) return true;
  const local = reference.closest('local');
  return cached(inputs, conversion, () => dependenciesOf(block.module, block.syntax)).has(
    local ? `local.${local.name}` : (reference.top?.address ?? ''),
  );
}

/** The instances as a tuple in the order of the list, as `count` had them. */
export function inOrder(
  conversion: Conversion,
  writer: Writer,
  steps?: Fragment,
  ...around: readonly Node[]
): Fragment {
  const { list, site } = conversion;
  const item = hcl.raw(loopName(list.itemName, site.block, ...around));
  return hcl`[for ${item} in ${writer.list(conversion)} : ${site.block.ref()}[${keyOf(list.rule, item)}]${steps}]`;
}

/** The instances under their positions, as a `for_each` keyed by position had them. */
export function byPosition(conversion: Conversion, writer: Writer): Fragment {
  const { list, site } = conversion;
  const item = hcl.raw(loopName(list.itemName, site.block));
  const instance = hcl`${site.block.ref()}[${keyOf(list.rule, item)}]`;
  const isFiltered =
    site.positional?.leader !== undefined ||
    site.positional?.isSwitched ||
    (site.positional?.loop?.syntax as ast.For | undefined)?.condition !== undefined;
  const filter = isFiltered
    ? hcl` if contains(keys(${site.block.ref()}), tostring(${keyOf(list.rule, item)}))`
    : undefined;
  return hcl`{ for i, ${item} in ${writer.list(conversion)} : i => ${instance}${filter} }`;
}

/** `values()` sorts "10" before "2", so it gives the list's order only for up to ten items. */
function replacePositional(conversion: Conversion, reference: Reference, writer: Writer): void {
  const values: Expression | undefined = reference.steps.length === 0 ? callOn(reference, 'values') : undefined;
  const isShort = [...conversion.pairs.values()].every((pairs) => pairs && pairs.length <= 10);
  if (!values || !isShort || conversion.site.positional?.value === 'other')
    return reference.retarget(writer.whole(conversion));
  const outer = values.parent as Expression;
  const steps = outer.syntax.kind === 'traversal' && outer.syntax.source === values.syntax ? outer.syntax.steps : [];
  if (steps.length > 0 && splatEnd(steps) === steps.length)
    outer.replaceWith(inOrder(conversion, writer, stepsCode(reference, steps.slice(1)), outer));
  else values.replaceWith(inOrder(conversion, writer, undefined, values));
}
