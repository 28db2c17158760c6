import { type Block, type Expression, type Fragment, hcl, type Node, type Refusal } from 'tf-codemod';
import {
  addressesIn,
  areDistinctKeys,
  behindLocals,
  copyOf,
  deepMarks,
  gateOf,
  hasLateKeys,
  isInside,
  isLate,
  isSequenceType,
  notKnown,
  textOf,
  timingOf,
  tupleValue,
  typeOf,
  type Value,
  chooseKey,
  keyOf,
} from '#analysis';
import { type Arguments, destinationCode, destinationOf, type Scope } from './arguments.js';
import { duplicateDestination } from './checks.js';
import { wordFor } from './names.js';
import type { Loop, Route, Use } from './routes.js';
import type { Pass, Turn } from './turns.js';

/** What tells the routes of a loop apart. */
export interface Keys {
  /** Code for the key of one; undefined if the collection's own keys serve. */
  readonly keyIn?: (scope: Scope) => Fragment;
  /** Code to loop over in the place of the collection. */
  readonly collection?: Fragment;
  /** The elements are strings, each its own key: in a set already, or in a list. */
  readonly strings?: 'set' | 'list';
}

/** Sensitive values may decide a `count`, but no `for_each`. */
export function sensitiveChoice({ node }: Route, passes: readonly Pass[]): Refusal | undefined {
  const deciding = passes.flatMap(({ collection, conditions }) => [...(collection ? [collection] : []), ...conditions]);
  return deciding.some(({ marks }) => marks.sensitive) ? sensitiveKey(node) : undefined;
}

/** The collection's own keys where it has any, else the destinations, else whatever else names the elements. */
export function keysOf(
  table: Block,
  route: Route,
  args: Arguments,
  passes: readonly Pass[],
  name: string,
): Keys | Refusal {
  const loop = route.loop as Loop;
  const turns = passes.flatMap((pass) => pass.turns);
  const kinds = new Set(passes.flatMap(({ collection }) => (collection ? typeOf(collection).kind : [])));
  const isAll = (...wanted: string[]): boolean => kinds.size > 0 && [...kinds].every((kind) => wanted.includes(kind));
  const values = args.destinations.flatMap(({ attribute }) => attribute?.value.unwrapped ?? []);
  const isDestination = (uses: readonly Use[]): boolean =>
    args.destinations.length === 1 && uses.some(({ node, steps }) => node === values[0] && steps.length === 0);
  const isPositional = turns.length > 0 && turns.every(({ key }) => /^\d+$/.test((key && textOf(key)) ?? ''));
  const destination = (turn: Turn): Value => destinationOf(args, turn);
  const late = turns.find((turn) => isLate(destination(turn)));
  const isSensitive = turns.some((turn) => gateOf(table.module).whySecret(destination(turn)) !== undefined);

  // The table holds a route once however many keys lead to it, and only one aws_route can own it.
  if (isAll('map', 'object') && !areDistinctInEach(passes, destination)) return duplicateDestination(route.node);
  if (isAll('map', 'object') && (!isPositional || late || isSensitive)) return {};
  if (isDestination(loop.keyUses) && !late && !isSensitive) return {};
  const isFixed =
    route.body &&
    ![...loop.keyUses, ...loop.valueUses].some(({ node }) => values.some((value) => isInside(node, value)));
  if (isFixed && passes.every((pass) => pass.turns.length < 2)) return { keyIn: () => hcl`${name}` };

  if (!late && !isSensitive) {
    const keyIn = (scope: Scope): Fragment => destinationCode(args, scope);
    const strings = !isDestination(loop.valueUses)
      ? undefined
      : isAll('set')
        ? 'set'
        : isAll('set', 'list', 'tuple')
          ? 'list'
          : undefined;
    // The table holds its routes as a set, so a list may name one twice.
    const mayRepeat = strings === 'list' && turns.some(({ value }) => value?.kind === 'unknown');
    if (!mayRepeat && areDistinctInEach(passes, destination)) return { keyIn, ...(strings && { strings }) };
    const isTwin = ({ value }: Turn): string =>
      JSON.stringify(value, (key, part) => (key === 'marks' ? undefined : part instanceof Map ? [...part] : part));
    const areTwins = passes.every(
      (pass) =>
        new Set(pass.turns.map(isTwin)).size === new Set(pass.turns.map((turn) => textOf(destination(turn)))).size,
    );
    const isPlanned = turns.every(({ value }) => value && !isLate(value));
    if (loop.keyUses.length > 0 || !isPlanned || !isAll('list', 'tuple') || !(strings || areTwins))
      return duplicateDestination(route.node);
    return { keyIn, collection: hcl`distinct(${loop.collection})`, ...(strings && { strings }) };
  }

  // In `aws_vpc.peer[route.value.vpc].ipv6_cidr_block`, the attributes that pick the destination name the route.
  const choosing = loop.valueUses.flatMap(({ node, steps: [step] }) =>
    step?.kind === 'attribute-step' && values.some((value) => isInside(node, value)) ? step.name : [],
  );
  const named = byItem(loop, passes, [...new Set(choosing)]) ?? byElements(loop) ?? byOrigin(loop, turns);
  if (named) return named;
  if (!late) return sensitiveKey(route.node);
  const value = destination(late);
  const what = 'the destination that would key each route of the list';
  const refusal = notKnown(table.module, late.instance, what, timingOf(value) ?? 'apply', deepMarks(value));
  const hint = 'Make the list a map with a name for each route, and run again.';
  return { ...refusal, ...(refusal.code === 'unknown-until-apply' && { hint }), at: loop.collection };
}

function areDistinctInEach(passes: readonly Pass[], valueOf: (turn: Turn) => Value): boolean {
  return passes.every(({ turns }) => areDistinctKeys(turns.map(valueOf)));
}

/** What names each element: an attribute, several, or the element itself, by which the route looks its destination up. */
function byItem({ collection }: Loop, passes: readonly Pass[], decisive: readonly string[]): Keys | undefined {
  const lists = passes.map(({ collection: value, turns }) =>
    turns.length === 0 && value ? value : tupleValue(turns.flatMap((turn) => turn.value ?? [])),
  );
  const rule = chooseKey([{ node: collection }], lists, decisive);
  return rule.kind === 'none' ? undefined : { keyIn: ({ element }) => keyOf(rule, hcl`${element}`) };
}

/** A list of references that is written in place becomes a map, with the name of what each refers to. */
function byElements({ collection, keyUses }: Loop): Keys | undefined {
  const elements =
    collection.unwrapped.syntax.kind === 'tuple' && keyUses.length === 0 ? [...collection.elements()] : [];
  const names = elements.flatMap((element) => wordFor(element) ?? []);
  if (names.length === 0 || new Set(names).size < elements.length) return undefined;
  return {
    collection: hcl.body`{
        ${elements.map((element, index) => hcl`${hcl.raw(names[index] as string)} = ${element}`)}
      }`,
  };
}

/** A list with one element for each of a map's, or for each of some names, takes those keys. */
function byOrigin({ collection, keyUses }: Loop, turns: readonly Turn[]): Keys | undefined {
  const origin = keyUses.length === 0 ? originOf(behindLocals(collection)) : undefined;
  if (!origin || [...addressesIn(origin.syntax)].some((address) => /^(each|count)\./.test(address))) return undefined;
  const values = [...new Set(turns.map(({ instance }) => instance))].map((each) => each.evaluate(origin.syntax));
  const isMap = (value: Value): boolean =>
    /^(map|object)$/.test(typeOf(value).kind) && !hasLateKeys(value) && !value.marks.sensitive;
  if (values.every(isMap)) return { collection: hcl`zipmap(keys(${copyOf(origin)}), ${collection})` };
  const areLists = values.every((value) => isSequenceType(typeOf(value)) && !value.marks.sensitive);
  if (!areLists || chooseKey([{ node: origin }], values).kind !== 'string') return undefined;
  const names = values.some((value) => typeOf(value).kind === 'set') ? hcl`tolist(${copyOf(origin)})` : copyOf(origin);
  return { collection: hcl`zipmap(${names}, ${collection})` };
}

/** The `x` of `[for v in x : ...]`, `values(x)` and `values(x)[*].id`. */
function originOf(list: Expression): Expression | undefined {
  const { syntax } = list;
  if (syntax.kind === 'for') return syntax.key || syntax.condition ? undefined : list.child(syntax.collection);
  const isSplat =
    syntax.kind === 'traversal' &&
    syntax.steps.every(({ kind }, at) => kind === (at === 0 ? 'splat-step' : 'attribute-step'));
  const call = isSplat ? list.child(syntax.source) : list;
  return call.name === 'values' ? call.elements().first() : undefined;
}

function sensitiveKey(at: Node): Refusal {
  return {
    code: 'sensitive-key',
    reason: 'The instance keys of these routes would come from a secret, and a key is shown in every plan.',
    hint: 'Make it a map whose keys are not sensitive, or wrap what is no secret in nonsensitive(), and run again.',
    at,
  };
}
