import { type Code, type Fragment, hcl } from 'tf-codemod';
import {
  type ast,
  cached,
  expressionOf,
  isIdentifier,
  literalKey,
  type ModuleInstance,
  originsOf,
  textOf,
  timingOf,
  type Type,
  type Value,
} from '#analysis';
import type { List } from './lists.js';
import type { Use } from './uses.js';

/** How an item gives its key: a string is one, a number or a bool becomes one, a pair is joined, an object has attributes. */
export type KeyRule =
  | { readonly kind: 'string' | 'primitive' | 'pair' }
  | { readonly kind: 'object'; readonly attributes: readonly string[] };

/** Objects, none of whose attributes can be the key. `best` is the one that came nearest. */
export interface NoKey {
  readonly kind: 'none';
  readonly best: string | undefined;
}

function attributeOf(item: Fragment, name: string): Fragment {
  return isIdentifier(name) ? hcl`${item}.${hcl.raw(name)}` : hcl`${item}[${name}]`;
}

/** The code for an item's key. */
export function keyOf(rule: KeyRule, item: Code): Fragment {
  const code = typeof item === 'string' ? hcl.raw(item) : item.toFragment();
  if (rule.kind === 'pair') return hcl`join("/", ${code})`;
  if (rule.kind !== 'object') return code;
  return rule.attributes.map((name) => attributeOf(code, name)).reduce((key, part) => hcl.string`${key}/${part}`);
}

/** An expression for the keys of a list's items, in order. */
export function keysExpression({ code, syntax }: Pick<List, 'code' | 'syntax'>, rule: KeyRule): ast.Expression {
  return rule.kind === 'string' || rule.kind === 'primitive'
    ? syntax
    : expressionOf(hcl`[for item in ${code} : ${keyOf(rule, 'item')}]`);
}

/** The items that we know of, and one that stands for those that we do not. */
export function itemsOf(list: Value): readonly Value[] {
  if ('elements' in list) return list.elements;
  return list.kind === 'unknown' && list.element ? [list.element] : [];
}

type Kind = Value['kind'] | 'any';

function kindsIn(list: Value): Kind[] {
  const items = itemsOf(list).map(
    (item): Kind => (item.kind === 'unknown' ? (item.attribute ? 'object' : item.type.kind) : item.kind),
  );
  const type = list.kind === 'unknown' || list.kind === 'null' ? list.type : undefined;
  const declared = 'elementType' in list ? list.elementType : type && 'element' in type ? type.element : undefined;
  return declared ? [...items, declared.kind] : items;
}

/** The attributes that are read of a list's items, in order. */
function attributesRead(uses: readonly Use[]): string[] {
  return uses.flatMap((use) => {
    if (use.kind !== 'item') return [];
    const outer = use.wraps ? use.node.parent?.syntax : use.node.syntax;
    // In `other[element(list, i)].id`, the step after the item is not the item's.
    const startsWithItem = outer?.kind === 'traversal' && outer.start === use.span.start;
    const next = startsWithItem ? outer.steps.find(({ start }) => start >= use.span.end) : undefined;
    const call = use.node.parent?.syntax;
    const looked =
      call?.kind === 'call' && call.name === 'lookup' && call.args[0] === use.node.syntax ? call.args[1] : undefined;
    const key = next?.kind === 'index-step' ? next.key : looked;
    const name = next?.kind === 'attribute-step' ? next.name : key && literalKey(key);
    return typeof name === 'string' ? name : [];
  });
}

function declaredAttributes(list: Value): ReadonlyMap<string, Type> {
  const [item] = itemsOf(list);
  const type = item?.kind === 'unknown' ? item.type : 'elementType' in list ? list.elementType : undefined;
  return type?.kind === 'object' ? type.attributes : new Map();
}

function attributesOf(list: Value): string[] {
  const [item] = itemsOf(list);
  return [...(item && 'entries' in item ? item.entries : declaredAttributes(list)).keys()];
}

/** Chooses the rule for some lists, from their values in every instance, their types, and how the block reads them. */
export function ruleFor(
  lists: readonly List[],
  uses: readonly Use[],
  instances: readonly ModuleInstance[],
): KeyRule | NoKey {
  const values = instances.flatMap((instance) => lists.map(({ syntax }) => instance.evaluate(syntax)));
  const kinds = new Set(values.flatMap(kindsIn));
  const read = attributesRead(uses);
  if (kinds.has('tuple') || kinds.has('list')) {
    const isNested = values
      .flatMap(itemsOf)
      .flatMap(itemsOf)
      .some((part) => 'entries' in part || 'elements' in part);
    return isNested ? { kind: 'none', best: undefined } : { kind: 'pair' };
  }
  if (!(kinds.has('object') || kinds.has('map') || read.length > 0)) {
    // `toset()` serves only strings, so it needs evidence of them, or a list that is known to be empty.
    const areStrings = kinds.has('string') || values.some(({ kind }) => kind !== 'unknown');
    return { kind: areStrings && !kinds.has('number') && !kinds.has('bool') ? 'string' : 'primitive' };
  }

  const rank = (name: string): number =>
    name === 'name' ? 0 : /^(key|id)$|(^|_)name$/i.test(name) ? 1 : /description|comment/.test(name) ? 3 : 2;
  const names = [...new Set([...read, ...values.flatMap(attributesOf)])]
    .filter((name) => !SECRET.test(name))
    .sort((a, b) => rank(a) - rank(b));
  const isSeen = values.some((value) => 'elements' in value && value.elements.length > 0);
  const flaws = new Map<string, number>();
  const flawIn = (name: string): number =>
    cached(flaws, name, () => {
      let worst = FLAWS.none;
      for (const list of lists) {
        const keys = keysExpression(list, { kind: 'object', attributes: [name] });
        for (const instance of instances)
          if (instance.evaluate(list.syntax).kind !== 'null') worst = Math.max(worst, flawOf(instance.evaluate(keys)));
      }
      return worst;
    });
  // With no item in sight, nothing shows that an attribute is unique, and only a name or the one string is a fair choice.
  const strings = names.filter((name) =>
    values.some((value) => declaredAttributes(value).get(name)?.kind === 'string'),
  );
  const isFair = (name: string): boolean => isSeen || rank(name) <= 1 || (strings.length === 1 && strings[0] === name);
  const fits = (name: string): boolean => isFair(name) && flawIn(name) <= FLAWS.number;
  const chosen =
    names.find((name) => fits(name) && (name === 'name' || flawIn(name) === FLAWS.none)) ?? names.find(fits);
  if (chosen !== undefined) return { kind: 'object', attributes: [chosen] };
  const least = Math.min(...names.map(flawIn));
  const isTelling = least > FLAWS.number && least !== FLAWS.unusable;
  return { kind: 'none', best: isTelling ? names.find((name) => flawIn(name) === least) : undefined };
}

/** A key is written into moves and shown in every plan, so these are never chosen, even if nothing marks them sensitive. */
const SECRET = /(^|_)(pass(word|wd|phrase)?|pwd?|secret|token|(private|secret|api|access)_key)$/i;

const FLAWS = { none: 0, number: 1, repeated: 2, sensitive: 3, late: 4, unusable: 5 };

function flawOf(keys: Value): number {
  const items = itemsOf(keys);
  const isUnusable = (item: Value): boolean =>
    item.kind === 'unknown'
      ? !/^(any|string|number)$/.test(item.type.kind)
      : item.kind !== 'string' && item.kind !== 'number';
  if (items.some(isUnusable) || originsOf([keys.marks]).some(({ kind }) => kind === 'invalid')) return FLAWS.unusable;
  if (items.some((item) => (timingOf(item) ?? 'plan') !== 'plan')) return FLAWS.late;
  if (items.some(({ marks }) => marks.sensitive)) return FLAWS.sensitive;
  const texts = items.flatMap((item) => textOf(item) ?? []);
  if (new Set(texts).size < texts.length) return FLAWS.repeated;
  return items.some(({ kind }) => kind === 'number') ? FLAWS.number : FLAWS.none;
}
