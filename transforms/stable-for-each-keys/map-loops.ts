import { type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  type ast,
  commentsIn,
  type Edit,
  isInside,
  isLate,
  joinMarks,
  mentions,
  rootOf,
  traversalsIn,
  type Value,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf } from '../shared/traversals.js';
import { copy, edited, isSameCode, prefixed, swap, upTo, withSteps } from './code.js';
import { isSequence, type Keyed, type OldKey } from './keyed.js';
import { type Loop, type Pass, traitsIn } from './loops.js';
import { keysCollide } from './refusals.js';
import { bind, STAND_IN, valueIn } from './turns.js';

/** The values that a template or `format()` joins as they are; for any other key, the key. */
function operandsOf(key: Expression): Expression[] {
  const { syntax } = key;
  if (syntax.kind === 'template' && syntax.parts.every(({ kind }) => kind === 'text' || kind === 'interpolation'))
    return syntax.parts.flatMap((part) => (part.kind === 'interpolation' ? [key.child(part.expression)] : []));
  const [spec, ...args] = key.elements();
  const isPlain = syntax.kind === 'call' && syntax.name === 'format' && !syntax.expands;
  return isPlain && typeof spec?.literal === 'string' && !/%(?![sv])/.test(spec.literal) ? args : [key];
}

function withStandIn(key: ast.Expression, operand: ast.Expression): ast.Expression {
  if (key.kind === 'call') return { ...key, args: key.args.map((arg) => (arg === operand ? STAND_IN : arg)) };
  if (key.kind !== 'template') return STAND_IN;
  const parts = key.parts.map((part) =>
    part.kind === 'interpolation' && part.expression === operand ? { ...part, expression: STAND_IN } : part,
  );
  return { ...key, parts };
}

/** `{ for x in C : KEY => VALUE }`, with the producer's identity in the place that the id has in the key. */
export function mapLoop(loop: Loop): Keyed {
  const { node, syntax, source, body } = loop;
  const written = node.child(syntax.key as ast.Expression);
  const key = written.unwrapped;
  const isId = (part: Expression): boolean => loop.inner.turns.some((turn) => isLate(valueIn(turn, part.syntax)));
  const operands = operandsOf(key);
  const [id, ...moreIds] = operands.filter(isId);
  if (id && syntax.groups)
    throw keysCollide(node, 'the loop groups its values by id, so several producers may share a key');
  // Where other parts of the key vary too, the producer's identity already says all that they say.
  const keepsPattern =
    id !== undefined &&
    id !== key &&
    moreIds.length === 0 &&
    operands.every((each) => each === id || !mentions(each, loop.variables));
  const oldCode = (): Fragment => edited(written, loop.editsIn(written));
  const newCode = (): Fragment => {
    if (!id) return oldCode();
    return keepsPattern ? edited(key, [swap(id, loop.key)]) : loop.key;
  };
  const pattern = id && withStandIn(key.syntax, id.syntax);
  const newValue = ({ turn, entry }: Pass): Value => {
    if (!pattern) return valueIn(turn, key.syntax);
    return keepsPattern ? restingOn(valueIn(bind(turn, [STAND_IN.name, entry.key]), pattern), entry.key) : entry.key;
  };
  const code = (prefix: Fragment | undefined, result: readonly Edit[]): Fragment =>
    loop.code([swap(written, prefixed(prefix, newCode())), ...result]);
  const isSource =
    id !== undefined &&
    !keepsPattern &&
    !syntax.condition &&
    body.source === syntax.valueVariable.name &&
    (!source.direct || source.kind === 'map') &&
    (source.isReference === true || source.isComposite === true);
  const isElement = isSequence(source) && id?.source === syntax.valueVariable.name && (keepsPattern || id === key);
  return {
    kind: id ? 'id-map' : 'map',
    names: source.names,
    noun: id && !keepsPattern ? source.noun : 'key',
    isComposite: source.isComposite,
    isReference: isSource && source.isReference,
    map: (prefix) => (isSource ? source.map(prefix) : code(prefix, loop.editsIn(body))),
    entries: (outer) =>
      loop.passes(outer).map((pass) => ({
        key: newValue(pass),
        value: valueIn(pass.turn, body.syntax),
        oldKey: valueIn(pass.turn, key.syntax),
        traits: traitsIn(key, pass, loop),
        keepsKey: !id || (isElement && pass.entry.keepsKey),
      })),
    oldKey: {
      ...fromValue(loop, key),
      fromKey: id && !keepsPattern && !source.converted ? fromKey(loop, key) : undefined,
      map: (prefix) =>
        commentsIn(node.file.model.source, syntax.start, syntax.end).length > 0
          ? loop.another(prefixed(prefix, newCode()), oldCode())
          : code(prefix, [swap(body, oldCode())]),
    },
  };
}

/** The outermost parts of a key that have a meaning only inside the loops and the block around it. */
function boundParts(key: Expression): Expression[] {
  const isBound = (part: Expression): boolean =>
    isReference(part) ? /^(each|count)\b/.test(part.address) : (part.rawBinder?.start ?? 0) < key.syntax.start;
  const parts = traversalsIn(key).filter((part) => traversalsIn(part).some(isBound));
  return parts.filter((part) => !parts.some((outer) => outer !== part && isInside(part, outer)));
}

type Way = (start: Fragment) => Fragment;

/** The key with each of its bound parts reached from something else; undefined if one cannot be. */
function rebuilt(key: Expression, wayTo: (part: Expression) => Way | undefined): Way | undefined {
  const ways = boundParts(key).map((part) => ({ part, way: wayTo(part) }));
  if (ways.some(({ way }) => !way)) return undefined;
  return (start) =>
    edited(
      key,
      ways.map(({ part, way }) => swap(part, (way as Way)(start))),
    );
}

function fromValue(loop: Loop, key: Expression): OldKey {
  const { source, syntax } = loop;
  const value = loop.body.unwrapped;
  const holders: [Expression, Way][] = [[value, (start) => start]];
  for (const property of value.properties()) {
    if (property.syntax.kind === 'property' && property.syntax.key.kind === 'bare-key')
      holders.push([property.value.unwrapped, (start) => hcl`${start}.${hcl.raw(property.name)}`]);
  }
  const holderOf = (code: Fragment): Way | undefined => holders.find(([held]) => isSameCode(held, code))?.[1];
  const exact = holderOf(copy(key));
  if (exact) return { fromValue: exact, isPortable: true };

  let isPortable = key.find('reference').length === 0;
  const way = rebuilt(key, (part) => {
    const steps = stepsOf(part);
    for (let used = steps.length; used >= 0; used--) {
      const holder = holderOf(upTo(part, steps[used]));
      if (holder && steps.slice(used).every((step) => step.kind === 'attribute-step' || isLiteralIndex(step)))
        return (start) => withSteps(holder(start), part, steps.slice(used));
    }
    const element = holderOf(hcl.raw(syntax.valueVariable.name));
    const oldKey = source.kind === 'set' ? (start: Fragment): Fragment => start : source.oldKey?.fromValue;
    if (part.source !== syntax.keyVariable?.name || !element || !oldKey) return undefined;
    isPortable &&= source.kind === 'set' || source.oldKey?.isPortable === true;
    return (start) => oldKey(element(start));
  });
  return { fromValue: way, isPortable };
}

function isLiteralIndex(step: ast.Step): boolean {
  if (step.kind !== 'index-step') return false;
  return (
    step.key.kind === 'number' || (step.key.kind === 'template' && step.key.parts.every(({ kind }) => kind === 'text'))
  );
}

/** Where the new key is that of a named map, the element can be looked up there. */
function fromKey({ source, syntax, node }: Loop, key: Expression): Way | undefined {
  const canLookUp = source.isReference && boundParts(node.child(syntax.collection)).length === 0;
  const { keyVariable, valueVariable } = syntax;
  const ownKey = source.kind === 'map' ? (start: Fragment): Fragment => start : source.oldKey?.fromKey;
  return rebuilt(key, (part) => {
    const steps = stepsOf(part);
    const bound = traversalsIn(part).filter(({ rawBinder: binder }) => binder);
    if (
      ownKey &&
      bound.length > 0 &&
      bound.every((each) => each.rawBinder === syntax && each.source === keyVariable?.name)
    )
      return (start) =>
        edited(
          part,
          bound.map((each) => swap(each, ownKey(start))),
        );
    if (!canLookUp) return undefined;
    if (part.rawBinder !== syntax || !steps.every((step) => step.kind === 'attribute-step' || isLiteralIndex(step)))
      return undefined;
    const element: Way = (start) => withSteps(hcl`${source.map()}[${start}]`, part, steps);
    if (rootOf(part.syntax) === valueVariable.name || source.kind === 'set') return element;
    const { fromValue: oldKey } = source.oldKey ?? {};
    return oldKey && ((start) => oldKey(element(start)));
  });
}

/** A new key rests on the producer's identity alone, since state vouches for the rest of the old one. */
function restingOn(key: Value, identity: Value): Value {
  if (key.kind === 'unknown') return key;
  return { ...key, marks: joinMarks(identity.marks, { sensitive: key.marks.sensitive }) };
}
