// Several collections in one: the elements of a list, the arguments of `concat` or `merge`, and `setproduct`.
import { type Call, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  copyOf,
  inputBehind,
  isBlankLiteral,
  isEmptyCollection,
  isKnownAfterApply,
  isListValue,
  isPrimitiveType,
  mayBeBlank,
  namesFor,
  prefixed,
  Selection,
  stringValue,
  textOf,
  tupleValue,
  typeOf,
} from '#analysis';
import { clauseOver, comprehension, mergedOver, mergeOf } from './clauses.js';
import { isLiteralList, plainList } from './collections.js';
import { type Clause, type Entry, isSequence, type Keyed, type Scope, under, valuesIn } from './keyed.js';
import { writtenList } from './literals.js';
import { distinctNames } from './names.js';
import { type Combine, commonLookup } from './old-key-lookup.js';

/** One of several collections that are joined. */
interface Part {
  readonly keyed: Keyed;
  /** Ids that are written out have their producers' names as keys already, and need no prefix. */
  readonly isNamed: boolean;
}

export function isListLike({ unwrapped }: Expression, scope: Scope): boolean {
  return unwrapped.kind === 'tuple' || valuesIn(scope, unwrapped).some(isListValue);
}

/** A list that is written out. Under `flatten()`, some of its elements may be lists. */
export function traceTuple(list: Expression, scope: Scope): Keyed {
  const elements = [...list.elements()].filter((element) => !(scope.dropsBlanks && isBlankLiteral(element)));
  const known = knownAmong(elements, scope, (element) => scope.dropsBlanks === true && mayBeBlank(element));
  const lists = new Set(elements.filter((each) => known.includes(each) || (scope.flattens && isListLike(each, scope))));
  if (lists.size === 0) return writtenList(list, elements, scope);
  const singles = elements.filter((element) => !lists.has(element));
  const rest = singles.length > 0 ? [{ keyed: writtenList(list, singles, scope), isNamed: true }] : [];
  return joined(list, [...traceParts([...lists], known, scope), ...rest], scope);
}

/** The arguments of a call, or the elements of a list, where each is a collection. */
export function joinedArguments(at: Expression, scope: Scope): Keyed {
  const parts = [...at.elements()].filter((part) => !isEmptyCollection(part));
  return joined(at, traceParts(parts, knownAmong(parts, scope), scope), scope);
}

/** The parts that are known while planning, if two of them may come to hold one value of a set, or one needs a filter. */
function knownAmong(
  parts: readonly Expression[],
  scope: Scope,
  needsFilter: (part: Expression) => boolean = () => false,
): Expression[] {
  const known = parts.filter((part) => !isEmptyCollection(part) && !valuesIn(scope, part).some(isKnownAfterApply));
  const mayOverlap = scope.isSet && known.length > 1 && known.some(({ literal }) => literal === undefined);
  return mayOverlap || known.some(needsFilter) ? known : [];
}

/** An ARN, a path or the likes of `sg-0a1b2c3d`, which no producer has as its name. */
const WRITTEN_ID = /[:/]|-[0-9a-f]{8,}$/;

/** An input whose only neighbours are such ids needs no prefix. An id that a caller writes out too then has one key. */
function isInputBesideIds(part: Expression, parts: readonly Expression[], { isSet }: Scope): boolean {
  const holdsIds = (list: Expression): boolean =>
    isLiteralList(list) && [...list.elements()].every(({ literal }) => WRITTEN_ID.test(String(literal)));
  return isSet && inputBehind(part) !== undefined && parts.every((each) => each === part || holdsIds(each));
}

/** The `known` parts count as one, so that a value which two of them hold gets one key. */
function traceParts(all: readonly Expression[], known: readonly Expression[], scope: Scope): Part[] {
  const parts = all.filter((part) => !isEmptyCollection(part));
  return parts.flatMap((part): Part | Part[] => {
    if (!known.includes(part)) {
      const isNamed = (part.unwrapped.kind === 'tuple' && !scope.flattens) || isInputBesideIds(part, parts, scope);
      return { keyed: scope.tracer.trace(part, scope), isNamed };
    }
    if (part !== known[0]) return [];
    const list = hcl`[${known.map((each) => copyOf(each))}]`;
    const code = known.every((each) => valuesIn(scope, each).every((value) => isPrimitiveType(typeOf(value))))
      ? list
      : hcl`flatten(${list})`;
    return { keyed: plainList(new Selection(part), scope, code), isNamed: false };
  });
}

/** Several producers in one map, where each key starts with the name of its producer. */
function joined(at: Expression, parts: readonly Part[], scope: Scope): Keyed {
  const all = parts.map(({ keyed }) => keyed);
  if (all[0] && all.length === 1) return { ...all[0], inLoop: undefined, converted: undefined };
  const named = parts.flatMap(({ keyed, isNamed }) => (isNamed ? [] : keyed));
  const names = distinctNames(
    at,
    named.map((keyed) => keyed.names),
  );
  const nameOf = new Map(named.map((keyed, i) => [keyed, names[i]]));
  const prefixOf = (part: Keyed, outer?: Fragment): Fragment | undefined =>
    nameOf.has(part) ? prefixed(outer, hcl`${nameOf.get(part)}`) : outer;
  const merge: Combine = (mapOf, prefix) => mergeOf(all.map((part) => mapOf(part)(prefixOf(part, prefix))));
  return {
    kind: all.every(isSequence) ? 'list' : 'id-map',
    names: [...namesFor(at), all.map((part) => part.names[0]).join('_')],
    noun: 'key',
    isComposite: true,
    isRepair: all.some(({ isRepair }) => isRepair),
    map: (prefix) => merge(({ map }) => map, prefix),
    entries: (iteration) =>
      withoutRepeatedIds(
        all.flatMap((part) => {
          const name = nameOf.get(part);
          return part.entries(iteration).map((entry) => (name === undefined ? entry : under(stringValue(name), entry)));
        }),
      ),
    oldKey: commonLookup(all, scope.taken, merge),
    keyOf: (element) => {
      for (const part of all) {
        const key = part.keyOf?.(element);
        if (key) return prefixed(prefixOf(part), key);
      }
      return undefined;
    },
  };
}

/** An id that is its own key in two parts comes out of `merge()` once. */
function withoutRepeatedIds(entries: readonly Entry[]): Entry[] {
  const ownKey = ({ key, value }: Entry): string | undefined =>
    textOf(key) === textOf(value) ? textOf(key) : undefined;
  return [...new Map(entries.map((entry) => [ownKey(entry) ?? entry, entry])).values()];
}

/** `setproduct(A, B)`: a key for each combination. */
export function product(call: Call, scope: Scope): Keyed {
  const inner = { ...scope, flattens: false, isSet: false };
  const factors = call.args.map((list) =>
    isLiteralList(list) ? plainList(new Selection(list), inner) : scope.tracer.trace(list, inner),
  );
  const map = (prefix: Fragment | undefined): Fragment => {
    const taken = new Set(scope.taken);
    const clauses = factors.map((factor) => {
      const holdsIds = scope.iterations.flatMap(factor.entries).some(({ value }) => isKnownAfterApply(value));
      const clause = clauseOver(factor, holdsIds ? 'id' : 'item', taken);
      for (const name of clause.variables) taken.add(name);
      return clause;
    });
    const outer = clauses.slice(0, -1);
    const start = outer.reduce<Fragment | undefined>((before, { key }) => prefixed(before, key), prefix);
    const innermost = comprehension(clauses.at(-1) as Clause, start, hcl`[${clauses.map(({ element }) => element)}]`);
    return outer.reduceRight((code, clause) => mergedOver(clause, code), innermost);
  };
  return {
    kind: 'list',
    names: namesFor(call),
    noun: 'key',
    isComposite: true,
    map,
    entries: (iteration) => {
      const [first = [], ...rest] = factors.map((factor) => factor.entries(iteration));
      const rows = rest.reduce(
        (some, entries) => some.flatMap((row) => entries.map((entry) => [...row, entry])),
        first.map((entry) => [entry]),
      );
      return rows.map((row) => {
        const value = tupleValue(row.map((entry) => entry.value));
        const { key } = row.reduce((before, entry) => under(before.key, entry));
        return { key, value, oldKey: value, madeOf: row.flatMap(({ madeOf }) => madeOf) };
      });
    },
  };
}
