import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, expressionOf, freeName, isLate, KEY, type ListCode } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { clauseOver, comprehension, copy, isSameCode } from './code.js';
import { isLiteralList, plainList, whole } from './collections.js';
import { requireDistinctIds, sharedIds } from './distinct.js';
import { joined, type Part, product } from './joins.js';
import type { Clause, Keyed, Scope } from './keyed.js';
import { writtenList } from './literals.js';
import { Loop, nestedLoop } from './loops.js';
import { collectionsIn, outputsOfAll } from './nested.js';
import { unknownFilter } from './refusals.js';
import { repeatsIn } from './repeats.js';
import { bind, STAND_IN, valueIn } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { isList, pairsOf } from './values.js';
import { oldKeyOf } from './ways-back.js';

type Handler = (call: Expression, args: readonly [Expression, ...Expression[]], scope: Scope) => Keyed | undefined;

/** The function changes the order or the type, so a position in its result is none in its argument. */
function reordered(keyed: Keyed, kind: Keyed['kind']): Keyed {
  return { ...keyed, kind, direct: undefined, converted: undefined };
}

const sameElements: Handler = (_, [list], scope) => reordered(scope.tracer.trace(list, scope), 'list');

const toset: Handler = (call, [list], scope) => {
  const keyed = scope.tracer.trace(list, { ...scope, isSet: true });
  const { direct } = keyed;
  const converted = direct?.variable === undefined ? undefined : { list: copy(list), direct };
  return { ...asSet(call, keyed, scope), converted };
};

function asSet(call: Expression, keyed: Keyed, scope: Scope, kind: Keyed['kind'] = 'set'): Keyed {
  requireDistinctIds(call, keyed, scope.turns);
  return reordered(keyed, kind);
}

/** In a map too, equal keys count once. */
function requireNoRepeats(keys: ListCode): void {
  const [repeat] = repeatsIn(keys);
  if (repeat) throw sharedIds(repeat, '');
}

export function isListLike(expression: Expression, scope: Scope): boolean {
  const { syntax } = expression.unwrapped;
  return syntax.kind === 'tuple' || scope.turns.some((turn) => isList(valueIn(turn, syntax)));
}

/** The parts of a set that are known while planning, if two of them may come to hold the same value. */
function knownAmong(parts: readonly Expression[], scope: Scope): Expression[] {
  const isKnown = ({ syntax }: Expression): boolean => !scope.turns.some((turn) => isLate(valueIn(turn, syntax)));
  const known = scope.isSet ? parts.filter(isKnown) : [];
  return known.length > 1 && known.some(({ literal }) => literal === undefined) ? known : [];
}

/** The known parts of a set count as one, so that a value which two of them hold gets one key. */
function traceParts(args: readonly Expression[], scope: Scope): Part[] {
  const parts = args.filter((arg) => !isEmpty(arg.syntax));
  const known = knownAmong(parts, scope);
  return parts.flatMap((arg): Part | Part[] => {
    if (!known.includes(arg))
      return {
        keyed: scope.tracer.trace(arg, scope),
        isWritten: arg.unwrapped.syntax.kind === 'tuple' && !scope.flattens,
      };
    if (arg !== known[0]) return [];
    const code = hcl`flatten([${known.map(copy)}])`;
    return { keyed: plainList({ at: arg, syntax: expressionOf(code), code }, scope), isWritten: false };
  });
}

/** A list that is written out. Under `flatten()`, some of its elements may be lists. */
export function tuple(list: Expression, scope: Scope): Keyed {
  const elements = [...list.elements()];
  const known = knownAmong(elements, scope);
  const lists = elements.filter((element) => known.includes(element) || (scope.flattens && isListLike(element, scope)));
  const nested = new Set(lists);
  const singles = elements.filter((element) => !nested.has(element));
  if (lists.length === 0) return writtenList(list, elements);
  const rest = singles.length > 0 ? [{ keyed: writtenList(list, singles), isWritten: true }] : [];
  return joined(list, [...traceParts(lists, scope), ...rest], scope);
}

/** The collections in a list, joined: the argument of `merge(LIST...)` or `concat(LIST...)`. */
function spread(list: Expression, scope: Scope): Keyed | undefined {
  const inner = list.unwrapped;
  const { syntax } = inner;
  if (syntax.kind === 'tuple') return joined(inner, traceParts([...inner.elements()], scope), scope);
  if (syntax.kind === 'for' && !syntax.key) return nestedLoop(new Loop(inner, scope), false);
  const [only] = inner.elements();
  if (only && (inner.name === 'flatten' || inner.name === 'tolist')) return spread(only, scope);
  return outputsOfAll(inner, scope) ?? collectionsIn(inner, scope);
}

const merge: Handler = (call, args, scope) => {
  const [first] = args;
  const { expands } = call.syntax as ast.Call;
  const isRepair = !expands && args.length === 1 && isListLike(first, scope);
  if (expands && args.length > 1) return undefined;
  const keyed = expands || isRepair ? spread(first, scope) : joined(call, traceParts(args, scope), scope);
  if (keyed && !isRepair) requireNoRepeats({ node: call, items: [KEY] });
  if (!keyed || !isRepair) return keyed && asSet(call, keyed, scope, keyed.kind);
  scope.tracer.warnOfRepair(call);
  return { ...keyed, isRepair };
};

const concat: Handler = (call, args, scope) => {
  if (!(call.syntax as ast.Call).expands) return joined(call, traceParts(args, scope), scope);
  return args.length === 1 ? spread(args[0], scope) : undefined;
};

/** An attribute of a resource is never empty, so there `compact()` drops nothing. */
const compact: Handler = (call, [list], scope) => {
  const parts = [list, ...list.find('expression')].map(({ unwrapped }) => unwrapped);
  const isPlain = parts.every((part) =>
    isReference(part)
      ? part.module.block(part.address)?.keyword === 'resource'
      : part.syntax.kind === 'tuple' || part.name === 'concat' || part.name === 'flatten',
  );
  if (isPlain) return reordered(scope.tracer.trace(list, scope), 'list');
  throw unknownFilter(call, 'whether each id is empty');
};

/** A splat over a declared block cannot fail, and `try()` would hide its length until the apply. */
const triedSplat: Handler = (_, [first], scope) => {
  const list = first.unwrapped;
  const [step, ...rest] = isReference(list) && list.module.block(list.address)?.has('count') ? list.rawSteps : [];
  const isSafe = step?.kind === 'splat-step' && rest.length === 1 && rest[0]?.kind === 'attribute-step';
  return isSafe ? reordered(scope.tracer.trace(list, scope), 'list') : undefined;
};

const keys: Handler = (_, [map], scope) => {
  const source = scope.tracer.trace(map, scope);
  const { fromValue, map: oldKeys } = oldKeyOf(source, scope.taken);
  const viaValues = (prefix?: Fragment): Fragment => {
    const clause = clauseOver(source, 'item', scope.taken);
    return comprehension(clause, prefix, fromValue?.(clause.element));
  };
  if (!fromValue && !oldKeys) return undefined;
  return {
    kind: 'list',
    names: source.names,
    noun: source.noun,
    map: fromValue ? viaValues : (oldKeys as Keyed['map']),
    entries: (turn) => source.entries(turn).map((entry) => ({ ...entry, value: entry.oldKey })),
  };
};

const values: Handler = (_, [map], scope) => {
  if (scope.flattens) return collectionsIn(map, scope);
  const source = scope.tracer.trace(map, scope);
  return {
    ...reordered(source, 'list'),
    entries: (turn) => source.entries(turn).map((entry) => ({ ...entry, traits: [entry.value], keepsKey: false })),
  };
};

const zipmap: Handler = (call, [ids, others], scope) => {
  const source = scope.tracer.trace(ids, scope);
  const { direct } = source;
  const oldKey = oldKeyOf(source, scope.taken);
  const isSame = others && isSameCode(ids, others);
  if (!others || (!isSame && direct?.variable === undefined)) return undefined;
  requireNoRepeats({ node: ids });
  const index = freeName('i', scope.taken);
  const id = freeName('id', new Set([...scope.taken, index]));
  const map = (prefix?: Fragment): Fragment => {
    const [position, element] = [hcl.raw(index), hcl.raw(id)];
    const clause = {
      variables: [index, id],
      collection: copy(ids),
      key: direct?.key(position, element) as Fragment,
      element,
    };
    return comprehension(clause, prefix, hcl`${copy(others)}[${position}]`);
  };
  const keyed: Keyed = {
    kind: 'id-map',
    names: source.names,
    noun: source.noun,
    map: isSame ? source.map : map,
    entries: (turn) => {
      const pairs = pairsOf(valueIn(turn, others.syntax));
      return source
        .entries(turn)
        .map((entry, i) => ({ ...entry, oldKey: entry.value, value: (pairs[i] ?? pairs[0] ?? entry).value }));
    },
    oldKey: isSame ? oldKey : { map: source.map },
  };
  return asSet(call, keyed, scope, 'id-map');
};

/** `formatlist()` over one list, as a `format()` of each element. */
const formatlist: Handler = (call, args, scope) => {
  const [list, other] = args.filter((arg) => isListLike(arg, scope));
  if (!list || other) return undefined;
  const source = scope.tracer.trace(list, { ...scope, flattens: false });
  const clause = (taken: ReadonlySet<string>): Clause => {
    const over = clauseOver(source, 'id', taken);
    return { ...over, element: hcl`format(${args.map((arg) => (arg === list ? over.element : copy(arg)))})` };
  };
  const format: ast.Call = {
    ...(call.syntax as ast.Call),
    name: 'format',
    args: args.map((arg) => (arg === list ? STAND_IN : arg.syntax)),
  };
  return {
    kind: 'list',
    names: source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    clause,
    entries: (turn) =>
      source.entries(turn).map((entry) => {
        const value = valueIn(bind(turn, [STAND_IN.name, entry.value]), format);
        return { ...entry, value, keepsKey: false };
      }),
  };
};

/** The call stays, since it gives the values one type. */
const tomap: Handler = (_, [map], scope) => {
  const keyed = scope.tracer.trace(map, scope);
  const converted = (prefix?: Fragment): Fragment => hcl`tomap(${keyed.map(prefix)})`;
  return { ...keyed, map: converted, isReference: false, clause: undefined };
};

function factorOf(list: Expression, scope: Scope): Keyed {
  return isLiteralList(list) ? plainList(whole(list), scope) : scope.tracer.trace(list, scope);
}

const HANDLERS = new Map<string, Handler>([
  ['toset', toset],
  [
    'distinct',
    (call, [list], scope) => asSet(call, scope.tracer.trace(list, { ...scope, isSet: true }), scope, 'list'),
  ],
  [
    'setunion',
    (call, args, scope) => asSet(call, joined(call, traceParts(args, { ...scope, isSet: true }), scope), scope),
  ],
  ['tolist', sameElements],
  ['sort', sameElements],
  ['reverse', sameElements],
  ['tomap', tomap],
  ['flatten', (_, [list], scope) => reordered(scope.tracer.trace(list, { ...scope, flattens: true }), 'list')],
  [
    'setproduct',
    (call, args, scope) =>
      product(
        call,
        args.map((arg) => factorOf(arg, { ...scope, flattens: false, isSet: false })),
        scope,
      ),
  ],
  ['concat', concat],
  ['merge', merge],
  ['compact', compact],
  ['try', triedSplat],
  ['formatlist', formatlist],
  ['keys', keys],
  ['values', values],
  ['zipmap', zipmap],
]);

export function call(expression: Expression, scope: Scope): Keyed | undefined {
  const { name, expands } = expression.syntax as ast.Call;
  const [first, ...rest] = expression.elements();
  if (!first || (expands && name !== 'merge' && name !== 'concat')) return undefined;
  if (name === 'setsubtract' || name === 'setintersection') throw unknownFilter(expression, 'which ids are equal');
  return HANDLERS.get(name)?.(expression, [first, ...rest], scope);
}
