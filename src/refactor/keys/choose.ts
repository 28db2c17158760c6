// The one chooser of instance keys. A key must stay unique and unchanged as the inputs change, so it rests on how the
// items are made, declared and used. Today's values can only rule a key out.
import type { Value } from '../../values/value.js';
import { candidatesOf, type Choice, chooseAttributes, collisions, isRequiredScalar, isUsable } from './attributes.js';
import type { ListCode } from './list-code.js';
import { type Flaw, Items, Part } from './parts.js';
import type { KeyPart, KeyRule } from './rule.js';

/** Items that nothing can key. */
export interface NoKey {
  readonly kind: 'none';
  /** `repeated`: two items are alike in all that a key can hold. `untyped`: nothing shows what the items are. */
  readonly cause: Flaw | 'repeated' | 'untyped' | 'nullable' | 'chunk' | 'unnamed';
  /** A sentence that holds no value. */
  readonly reason: string;
  /** The key that comes nearest. It is no key, unless the user says so or the cause is ruled out. */
  readonly nearest?: KeyRule | undefined;
}

const FLAWS: Readonly<Record<Flaw, string>> = {
  late: 'is known only after apply',
  sensitive: 'is sensitive',
  secret: 'is a secret, by its name, and a key is written into the moves and shown in every plan',
  document: 'is a document, and as a key each edit to it would replace the object',
};

/**
 * How to key the items of some lists. `values` are those of the lists wherever they are evaluated, and `decisive` are
 * attributes that the caller knows to differ, together, between any two items.
 */
export function chooseKey(
  lists: readonly ListCode[],
  values: readonly Value[],
  decisive: readonly string[] = [],
): KeyRule | NoKey {
  const items = new Items(lists, values);
  const item = items.at();
  if (item.shape === 'object') return fromParts(items, chooseAttributes(items, decisive));
  if (item.shape === 'list') return forTuples(items);
  const rule: KeyRule = { kind: item.shape === 'string' ? 'string' : 'primitive' };
  const flaw = values.some(({ marks }) => marks.sensitive) ? 'sensitive' : item.flaw;
  if (flaw) return noKey(flaw, `Each item ${FLAWS[flaw]}.`, rule);
  if (item.shape === 'unknown')
    return noKey(
      'untyped',
      'No value, type or use of the list shows what its items are, so nothing is known to tell them apart.',
    );
  if (item.mayBeNull) return noKey('nullable', 'An item may be null, which cannot be a key.');
  return collisions([item]).length > 0 ? repeated(rule) : rule;
}

function noKey(cause: NoKey['cause'], reason: string, nearest?: KeyRule): NoKey {
  return { kind: 'none', cause, reason, nearest };
}

function repeated(nearest: KeyRule): NoKey {
  return noKey('repeated', 'Two items are alike in all that a key can hold.', nearest);
}

/** A list in a list is a key if it is a combination, as `setproduct()` makes them, or a record that is read by position. */
function forTuples(items: Items): KeyRule | NoKey {
  const item = items.at();
  const { makers } = item.origins;
  const products = makers.filter(({ name }) => name === 'setproduct');
  const isProduct = products.length > 0 && products.length === makers.length;
  const isRecord =
    item.children.length > 0 && item.reads.length === 0 && !makers.some(({ name }) => name === 'chunklist');
  const isLoopVariables =
    makers.length > 0 && item.origins.loops.size > 0 && makers.every(({ kind }) => kind === 'tuple');
  const lengths = new Set([
    ...item.values.flatMap((value) => ('elements' in value ? value.elements.length : [])),
    ...(isProduct || isLoopVariables ? makers.map((maker) => maker.elements().length) : []),
  ]);
  if (!(isProduct || isRecord || isLoopVariables) || lengths.size > 1)
    return noKey(
      'chunk',
      'Each item is itself a list, and as a key each change to its elements would replace the object.',
    );
  const [length] = lengths;
  const positions = length === undefined ? item.children : Array.from({ length }, (_, i) => String(i));
  const parts = candidatesOf(items, positions);
  const flaw = isProduct ? parts.find((part) => part.flaw)?.flaw : undefined;
  if (flaw) return noKey(flaw, `A part of each combination ${FLAWS[flaw]}.`, { kind: 'pair' });
  const isHarmless = (part: Part): boolean => part.flaw === 'secret' || part.flaw === 'sensitive';
  const usable = parts.filter(isUsable);
  const rule = fromParts(items, { parts: usable, lacks: parts.find((part) => !isUsable(part) && !isHarmless(part)) });
  const isWhole = length === usable.length && usable.every((part) => part.path.length === 1 && isRequiredScalar(part));
  return rule.kind === 'object' && isWhole ? { kind: 'pair' } : rule;
}

function fromParts(items: Items, { parts, lacks }: Choice): KeyRule | NoKey {
  const rule = parts.some(isRequiredScalar) ? ruleOf(parts) : undefined;
  if (rule && !lacks) return collisions(parts).length > 0 ? repeated(rule) : rule;
  if (!rule && lacks?.flaw)
    return noKey(
      lacks.flaw,
      `All that tells the items apart is ${labelOf(lacks)}, which ${FLAWS[lacks.flaw]}.`,
      ruleOf([lacks]),
    );
  if (lacks?.shape === 'unknown' && !lacks.flaw)
    return noKey(
      'untyped',
      `No attribute names the items, and nothing shows what their ${labelOf(lacks)} holds.`,
      rule,
    );
  if (lacks) {
    const why = lacks.flaw ? FLAWS[lacks.flaw] : 'no key can hold';
    return noKey(
      'unnamed',
      `No attribute names the items, and two of them may differ only in ${labelOf(lacks)}, which ${why}.`,
      rule,
    );
  }
  const cause = items.at().children.length === 0 ? 'untyped' : 'unnamed';
  return noKey(cause, 'The items are objects, and no attribute that each must have is known to tell them apart.');
}

function labelOf({ path }: Part): string {
  return path.join('.');
}

function ruleOf(chosen: readonly Part[]): KeyRule {
  const parts = chosen.map(
    (part): KeyPart => ({
      path: part.path,
      form: part.shape === 'list' ? 'list' : part.shape === 'unknown' && !part.flaw ? 'either' : 'scalar',
      presence: part.mayBeAbsent ? 'absent' : part.mayBeNull ? 'nullable' : 'required',
    }),
  );
  const isPlain = parts.every(
    ({ path, form, presence }) => path.length === 1 && form === 'scalar' && presence === 'required',
  );
  return { kind: 'object', attributes: chosen.map(labelOf), ...(!isPlain && { parts }) };
}
