// `{ for x in C : KEY => VALUE }`, where the key holds an id.
import { type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  copyOf,
  freeName,
  holdsComments,
  isBareName,
  isKnownAfterApply,
  isSameCode,
  joinMarks,
  prefixed,
  Selection,
  stepsIn,
  type Substitute,
  traversalsIn,
  type Value,
  withSteps,
} from '#analysis';
import { type Derive, isSequence, type Keyed, type OldKeyLookup, valuesIn } from './keyed.js';
import type { Loop, LoopEntry } from './loops.js';
import { keysCollide } from './refusals.js';

/** The values that a template or `format()` joins as they are; for any other key, the key. */
function operandsOf(key: Expression): Expression[] {
  if (key.kind === 'template' && key.parts.every(({ kind }) => kind !== 'directive'))
    return key.parts.flatMap((part) => (part.kind === 'interpolation' ? part.expression : []));
  const [spec, ...args] = key.kind === 'call' && key.name === 'format' && !key.expands ? key.args : [];
  return typeof spec?.literal === 'string' && !/%(?![sv])/.test(spec.literal) ? args : [key];
}

function readsLoopVariable(operand: Expression): boolean {
  return traversalsIn(operand).some((part) => part.kind === 'name' && part.binder && !operand.contains(part.binder));
}

/** The producer's identity takes the place that the id has in the key. */
export function mapLoop(loop: Loop, written: Expression): Keyed {
  const { node, source } = loop;
  const [key, body] = [written.unwrapped, node.value];
  const operands = operandsOf(key);
  const [id, ...moreIds] = operands.filter((operand) => valuesIn(loop.inner, operand).some(isKnownAfterApply));
  if (id && node.groups)
    throw keysCollide(node, 'the loop groups its values by id, so several producers may share a key');
  // Where other parts of the key vary too, in this loop or one around it, the producer's identity says all that they say.
  const keepsPattern =
    id !== undefined &&
    id !== key &&
    moreIds.length === 0 &&
    operands.every((each) => each === id || !readsLoopVariable(each));
  const isReplaced = id !== undefined && !keepsPattern;
  const pattern = (identity: Fragment): Fragment => copyOf(key, [{ node: id ?? key, code: identity }]);
  const oldCode = (): Fragment => copyOf(written, loop.oldKeysIn(written));
  const newCode = (prefix?: Fragment): Fragment =>
    prefixed(prefix, keepsPattern ? pattern(loop.key) : isReplaced ? loop.key : oldCode());
  const name = freeName('id', loop.inner.taken);
  const evaluated = pattern(hcl.raw(name));
  const newKey = ({ iteration, entry }: LoopEntry): Value => {
    if (!keepsPattern) return isReplaced ? entry.key : iteration.valueOf(key);
    const value = iteration.with({ [name]: entry.key }).valueOf(evaluated);
    // It rests on the producer's identity alone, since state vouches for the rest of the old key.
    const marks = joinMarks(entry.key.marks, { sensitive: value.marks.sensitive });
    return value.kind === 'unknown' ? value : { ...value, marks };
  };
  const code = (prefix: Fragment | undefined, result: readonly Substitute[]): Fragment =>
    loop.code([{ node: written, code: newCode(prefix) }, ...result]);
  // The loop would only copy the map of its collection.
  const isSource =
    isReplaced &&
    !node.condition &&
    isBareName(body, node.valueName) &&
    (!source.inLoop || source.kind === 'map') &&
    (source.isReference === true || source.isComposite === true);
  const isElement = isSequence(source) && isBareName(id, node.valueName) && (keepsPattern || id === key);
  return {
    kind: id ? 'id-map' : 'map',
    names: source.names,
    noun: isReplaced ? source.noun : 'key',
    isComposite: source.isComposite,
    isReference: isSource && source.isReference,
    map: (prefix) =>
      isSource && !(prefix && source.isReference) ? source.map(prefix) : code(prefix, loop.oldKeysIn(body)),
    entries: (outer) =>
      loop.entries(outer).map((each) => ({
        key: newKey(each),
        value: each.iteration.valueOf(body),
        oldKey: each.iteration.valueOf(key),
        madeOf: loop.partsOf(key, each),
        keepsKey: !id || (isElement && each.entry.keepsKey),
      })),
    oldKey: {
      ...fromValue(loop, key),
      fromKey: isReplaced && !source.converted ? fromKey(loop, key) : undefined,
      map: (prefix) =>
        holdsComments(node)
          ? loop.another(newCode(prefix), oldCode())
          : code(prefix, [{ node: body, code: oldCode() }]),
    },
  };
}

/** The outermost parts of a key that have a meaning only inside the loops and the block around it. */
function boundParts(key: Expression): Expression[] {
  const isBound = (part: Expression): boolean =>
    part.kind === 'reference'
      ? /^(each|count)\b/.test(part.address)
      : !(part.kind === 'name' && part.binder && key.contains(part.binder));
  const parts = traversalsIn(key).filter((part) => traversalsIn(part).some(isBound));
  return parts.filter((part) => !parts.some((outer) => outer !== part && outer.contains(part)));
}

/** The key with each of its bound parts derived from something else; undefined if one cannot be. */
function rebuilt(key: Expression, derivationOf: (part: Expression) => Derive | undefined): Derive | undefined {
  const parts = boundParts(key).map((node) => ({ node, derive: derivationOf(node) }));
  if (parts.some(({ derive }) => !derive)) return undefined;
  return (from) =>
    copyOf(
      key,
      parts.map(({ node, derive }) => ({ node, code: (derive as Derive)(from) })),
    );
}

/** Whether the steps of an expression, from one position on, pick the same wherever they are written. */
function areFixed(node: Expression, first: number): boolean {
  return stepsIn(node)
    .slice(first)
    .every((step) => step.kind === 'attribute' || (step.kind === 'index' && step.literal !== undefined));
}

/** The old key is found in the value if that, or a property of it, holds each part of the key. */
function fromValue({ source, node }: Loop, key: Expression): OldKeyLookup {
  const value = node.value.unwrapped;
  const properties = [...value.properties()].filter((property) => !property.key);
  const inValue = (code: Selection | string): Derive | undefined => {
    if (isSameCode(value, code)) return (from) => from;
    const property = properties.find((each) => isSameCode(each.value, code));
    return property && ((from) => withSteps(from, [property.name]));
  };
  const exact = inValue(new Selection(key));
  if (exact) return { fromValue: exact, isPortable: true };

  let isPortable = key.find('reference').length === 0;
  const derive = rebuilt(key, (part) => {
    const steps = stepsIn(part);
    for (let kept = steps.length; kept >= 0 && areFixed(part, kept); kept--) {
      const start = inValue(new Selection(part, kept));
      if (start) return (from) => withSteps(start(from), steps.slice(kept));
    }
    const element = inValue(node.valueName);
    if (!isBareName(part, node.keyName) || !element) return undefined;
    if (source.kind === 'set') return element;
    const oldKey = source.oldKey?.fromValue;
    isPortable &&= source.oldKey?.isPortable === true;
    return oldKey && ((from) => oldKey(element(from)));
  });
  return { fromValue: derive, isPortable };
}

/** Where the new key is that of a named map, the element can be looked up there. */
function fromKey({ source, node }: Loop, key: Expression): Derive | undefined {
  const canLookUp = source.isReference && boundParts(node.collection).length === 0;
  const ownKey = source.kind === 'map' ? (from: Fragment): Fragment => from : source.oldKey?.fromKey;
  return rebuilt(key, (part) => {
    const names = traversalsIn(part).filter((each) => each.kind === 'name');
    if (ownKey && names.length > 0 && names.every((each) => each.binder === node && isBareName(each, node.keyName)))
      return (from) =>
        copyOf(
          part,
          names.map((each) => ({ node: each, code: ownKey(from) })),
        );
    if (!canLookUp || part.kind !== 'name' || part.binder !== node || !areFixed(part, 0)) return undefined;
    const element: Derive = (from) => withSteps(hcl`${source.map()}[${from}]`, part.steps);
    if (part.root === node.valueName || source.kind === 'set') return element;
    const oldKey = source.oldKey?.fromValue;
    return oldKey && ((from) => oldKey(element(from)));
  });
}
