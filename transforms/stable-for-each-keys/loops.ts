import { type Expression, type For, type Fragment, hcl, type Name } from 'tf-codemod';
import {
  arePositional,
  copyOf,
  copyOfLoop,
  freeName,
  hasKeysKnownAfterApply,
  inLoop,
  isBareName,
  type Iteration,
  mayPass,
  namesFor,
  prefixed,
  Selection,
  type Substitute,
  traversalsIn,
  underlyingValue,
  type Value,
  withSteps,
} from '#analysis';
import { head } from './clauses.js';
import { isLiteralList, plainList } from './collections.js';
import { type Entry, isSequence, type Keyed, type MapCode, oldKeyIn, type Scope, under, valuesIn } from './keyed.js';
import { byProducerAtPosition } from './positions.js';
import { positionsIn } from './producers.js';
import { keysCollide, positionRead, requireKnownCondition } from './refusals.js';

/** One iteration of a loop, and the entry of its collection that it is for. */
export interface LoopEntry {
  readonly iteration: Iteration;
  readonly entry: Entry;
}

/** A list behind a name. A map in its place would lose the positions, so a loop that reads those keeps the list. */
function isNamedList({ unwrapped: list }: Expression, scope: Scope): boolean {
  const isNamed =
    list.kind === 'reference'
      ? /^(var\.|local\.|each\.value$)/.test(list.address) ||
        (list.address.startsWith('module.') && (list.steps[0]?.kind ?? 'splat') !== 'splat')
      : list.kind === 'name';
  const values = isNamed ? valuesIn(scope, list) : [];
  return arePositional(values) && !values.some(hasKeysKnownAfterApply);
}

/** A `for` expression, made to run over its collection's stable keys. */
export class Loop {
  readonly source: Keyed;
  /** Code for the stable key of the current element. */
  readonly key: Fragment;
  /** The scope of the body. */
  readonly inner: Scope;
  readonly #keyName: string | undefined;
  /** The uses of the old key variable that must now find it another way. */
  readonly #oldKeyUses: readonly Name[];

  constructor(
    readonly node: For,
    scope: Scope,
  ) {
    const { collection, condition } = node;
    const keyUses = node.usesOf('key');
    const over = { ...scope, flattens: false, isSet: false };
    const source =
      isLiteralList(collection) || (keyUses.length > 0 && isNamedList(collection, scope))
        ? (byProducerAtPosition(collection, over) ?? plainList(new Selection(collection), over))
        : (positionsIn(collection.unwrapped, over) ?? scope.tracer.trace(collection, over));
    const keyInLoop = source.inLoop ?? source.converted?.inLoop;
    const keepsVariable = source.inLoop !== undefined || source.kind === 'map';
    const wanted = keyInLoop ? keyInLoop.variable : source.noun;
    this.source = source;
    this.#keyName = (keepsVariable ? node.keyName : undefined) ?? (wanted && freeName(wanted, scope.taken));
    const variable = hcl.raw(this.#keyName ?? '');
    this.key = keyInLoop?.key(variable, hcl.raw(node.valueName)) ?? variable;
    this.#oldKeyUses = keepsVariable ? [] : keyUses;

    const iterations = scope.iterations.flatMap((outer) => this.#all(outer)).map(({ iteration }) => iteration);
    this.inner = { ...scope, taken: new Set([...scope.taken, this.#keyName ?? '']), iterations, isSet: false };
    if (condition) requireKnownCondition(condition, valuesIn(this.inner, condition));
  }

  /** The iterations that the condition may let through. */
  entries(outer: Iteration): LoopEntry[] {
    return this.#all(outer).filter(({ iteration }) => mayPass(iteration, this.node));
  }

  /** What keeps the meaning of the old key variable inside `part`. */
  oldKeysIn(part: Expression | undefined): Substitute[] {
    const uses = this.#oldKeyUses.filter((use) => part?.contains(use));
    return uses.map((use) => ({ node: use, code: withSteps(this.#oldKey(use), use.steps) }));
  }

  /** The loop with its new variables and collection. With `key`, one that makes a list makes a map. */
  code(results: readonly Substitute[], key?: Fragment): Fragment {
    const { node, source } = this;
    const collection = source.inLoop ? [] : [{ node: node.collection, code: this.#collection() }];
    return copyOfLoop(node, { keyName: this.#keyName, key }, [
      ...results,
      ...this.oldKeysIn(node.condition),
      ...collection,
    ]);
  }

  /** A second loop over the same elements, which leaves the comments to the first. */
  another(key: Fragment, value: Fragment): Fragment {
    const { condition, valueName } = this.node;
    const variables = [this.#keyName ?? [], valueName].flat();
    const filter = condition && hcl` if ${copyOf(condition, this.oldKeysIn(condition))}`;
    return hcl`{ ${head({ variables, collection: this.#collection() })} : ${key} => ${value}${filter} }`;
  }

  /** What the value of an expression in the loop is made of, in one iteration. */
  partsOf(expression: Expression, { iteration, entry }: LoopEntry): Value[] {
    const { node, source } = this;
    return traversalsIn(expression).flatMap((part) => {
      const binder = part.kind === 'name' ? part.binder : undefined;
      if (binder && expression.contains(binder)) return [];
      if (binder === node && part.steps.length === 0) {
        const isKey = !isBareName(part, node.valueName);
        if (source.kind === 'set' || isKey === (source.kind !== 'list')) return entry.madeOf;
      }
      const isSubscript = part.parent?.kind === 'reference' || part.parent?.kind === 'name';
      return isSubscript ? [] : underlyingValue(iteration, iteration.valueOf(new Selection(part, 0)), part.steps);
    });
  }

  #collection(): Fragment {
    const { node, source } = this;
    return source.inLoop ? copyOf(node.collection) : (source.converted?.list ?? source.map());
  }

  #oldKey(at: Expression): Fragment {
    const { kind, oldKey } = this.source;
    const element = hcl.raw(this.node.valueName);
    if (kind === 'set') return element;
    const { fromValue, fromKey, map } = kind === 'list' ? {} : (oldKey ?? {});
    const code = fromValue?.(element) ?? fromKey?.(this.key) ?? (map && hcl`${map()}[${this.key}]`);
    if (!code) throw positionRead(at);
    return code;
  }

  #all(outer: Iteration): LoopEntry[] {
    const { source, node } = this;
    return source.entries(outer).map((entry) => ({
      entry,
      iteration: inLoop(outer, node, oldKeyIn(source, entry), entry.value, entry.oldKey),
    }));
  }
}

/** `[for x in C : E]` as `{ for k, x in C : k => E }`. */
export function listLoop(loop: Loop): Keyed {
  const { source, node } = loop;
  const body = node.value;
  const isElement = isSequence(source) && isBareName(body, node.valueName);
  return {
    kind: 'list',
    names: body.unwrapped.kind === 'reference' ? namesFor(body.unwrapped) : source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    map: (prefix) =>
      isElement && source.isReference && !node.condition
        ? source.map(prefix)
        : loop.code(loop.oldKeysIn(body), prefixed(prefix, loop.key)),
    entries: (outer) =>
      loop.entries(outer).map((each) => ({
        ...each.entry,
        value: each.iteration.valueOf(body),
        madeOf: loop.partsOf(body, each),
        keepsKey: isElement && each.entry.keepsKey,
      })),
  };
}

/** A loop that gives a list or a map in each iteration, as the merge of a map for each. */
export function nestedLoop(loop: Loop, flattens: boolean): Keyed {
  const { source, node } = loop;
  const body = node.value;
  const isOwn = (name: string | undefined): boolean =>
    name !== undefined && name !== '_' && (name === node.keyName || name === node.valueName);
  if ([body, ...body.find('for')].some((each) => each.kind === 'for' && (isOwn(each.keyName) || isOwn(each.valueName))))
    throw keysCollide(body, 'an inner loop hides a variable of the outer one, which the keys need');
  if (loop.oldKeysIn(body).length > 0) throw positionRead(node);
  const inner = loop.inner.tracer.trace(body, { ...loop.inner, flattens });
  const merged =
    (map: MapCode): MapCode =>
    (prefix) =>
      hcl`merge(${loop.code([{ node: body, code: map(prefixed(prefix, loop.key)) }])}...)`;
  const { fromValue, isPortable, map: oldKeys } = inner.oldKey ?? {};
  return {
    kind: isSequence(inner) ? 'list' : 'id-map',
    names: source.names,
    noun: 'key',
    isComposite: true,
    map: merged(inner.map),
    entries: (outer) =>
      loop
        .entries(outer)
        .flatMap(({ iteration, entry }) => inner.entries(iteration).map((each) => under(entry.key, each))),
    oldKey: { fromValue, isPortable, map: oldKeys && merged(oldKeys) },
  };
}
