import { type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  type ast,
  deepMarks,
  describeOrigins,
  type Edit,
  freeName,
  hasLateKeys,
  isInside,
  isLate,
  mentions,
  rootOf,
  traversalsIn,
  type Value,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf, usesOfName } from '../shared/traversals.js';
import { copy, edited, head, lineAt, prefixed, swap, swapSpan, withSteps } from './code.js';
import { isLiteralList, plainList, whole } from './collections.js';
import { traitsOf } from './distinct.js';
import { type Entry, isSequence, type Keyed, oldKeyIn, type Scope, under } from './keyed.js';
import { namesFor } from './names.js';
import { positionsIn } from './producers.js';
import { keysCollide, positionRead, unknownFilter } from './refusals.js';
import { type Turn, turnOfLoop, valueIn } from './turns.js';
import { isList, isSetValue } from './values.js';

/** One turn of a loop, and the entry of its collection that it is for. */
export interface Pass {
  readonly turn: Turn;
  readonly entry: Entry;
}

/** A list behind a name. A map in its place would lose the positions, so a loop that reads those keeps the list. */
function isNamedList(list: Expression, { turns }: Scope): boolean {
  const isInElement = isReference(list) ? list.address === 'each.value' : rootOf(list.syntax) !== undefined;
  const isOutput =
    isReference(list) &&
    list.address.startsWith('module.') &&
    /^(attribute|index)-step$/.test(list.rawSteps[0]?.kind ?? '');
  if (!isInElement && !isOutput && !(isReference(list) && /^(var|local)\./.test(list.address))) return false;
  const values = turns.map((turn) => valueIn(turn, list.syntax));
  return values.some(isList) && !values.some((value) => isSetValue(value) || hasLateKeys(value));
}

/** A `for` expression, made to run over its collection's stable keys. */
export class Loop {
  readonly syntax: ast.For;
  readonly source: Keyed;
  readonly body: Expression;
  /** Code for the stable key of the current element. */
  readonly key: Fragment;
  /** The scope of the body. */
  readonly inner: Scope;
  readonly #keyName: string | undefined;
  /** The uses of the old key variable that must now find it another way. */
  readonly #oldKeyUses: readonly Expression[];

  constructor(
    readonly node: Expression,
    readonly scope: Scope,
  ) {
    const syntax = (this.syntax = node.syntax as ast.For);
    const own = syntax.keyVariable?.name;
    const uses = usesOfName(node, own, syntax);
    const collection = node.child(syntax.collection);
    const over = { ...scope, flattens: false, isSet: false };
    const source =
      isLiteralList(collection) || (uses.length > 0 && isNamedList(collection.unwrapped, scope))
        ? plainList(whole(collection), over)
        : (positionsIn(collection.unwrapped, over) ?? scope.tracer.trace(collection, over));
    const direct = source.direct ?? source.converted?.direct;
    const keepsOwn = source.direct !== undefined || source.kind === 'map';
    const wanted = direct ? direct.variable : source.noun;
    this.source = source;
    this.body = node.child(syntax.value);
    this.#keyName = (keepsOwn ? own : undefined) ?? (wanted && freeName(wanted, scope.taken));
    const variable = hcl.raw(this.#keyName ?? '');
    this.key = direct ? direct.key(variable, hcl.raw(syntax.valueVariable.name)) : variable;
    this.#oldKeyUses = keepsOwn ? [] : uses;

    const all = scope.turns.flatMap((turn) => this.#turnsOf(turn));
    const condition = syntax.condition && node.child(syntax.condition);
    const late = condition && all.map(({ turn }) => valueIn(turn, condition.syntax)).find(isLate);
    if (late) throw unknownFilter(condition, describeOrigins(deepMarks(late), 'resource', 'data', 'remote-module'));
    const taken = new Set([...scope.taken, this.#keyName ?? '']);
    this.inner = { ...scope, taken, turns: all.map(({ turn }) => turn), isSet: false };
  }

  get variables(): (string | undefined)[] {
    return [this.syntax.keyVariable?.name, this.syntax.valueVariable.name];
  }

  /** The turns that the condition may let through. */
  passes(outer: Turn): Pass[] {
    const { condition } = this.syntax;
    return this.#turnsOf(outer).filter(({ turn }) => {
      const verdict = condition && valueIn(turn, condition);
      return verdict?.kind !== 'bool' || verdict.value;
    });
  }

  /** Code for what the key variable holds today, inside the new loop. */
  oldKey(at: Expression): Fragment {
    const { kind, oldKey } = this.source;
    const element = hcl.raw(this.syntax.valueVariable.name);
    if (kind === 'set') return element;
    if (kind === 'list') throw positionRead(at);
    const code = oldKey?.fromValue?.(element) ?? oldKey?.fromKey?.(this.key);
    if (!code && !oldKey?.map) throw positionRead(at);
    return code ?? hcl`${oldKey?.map?.()}[${this.key}]`;
  }

  /** The edits that keep the meaning of the old key variable inside `part`. */
  editsIn(part: Expression | undefined): Edit[] {
    const uses = this.#oldKeyUses.filter((use) => part && isInside(use, part));
    return uses.map((use) => swap(use, withSteps(this.oldKey(use), use, stepsOf(use))));
  }

  /** The loop with its new variables and collection, and these edits to its results. */
  code(edits: readonly Edit[]): Fragment {
    const { node, syntax } = this;
    const { keyVariable, valueVariable, collection, condition } = syntax;
    const all = [...edits, ...this.editsIn(condition && node.child(condition))];
    if (this.#keyName !== undefined && this.#keyName !== keyVariable?.name) {
      const { start, end } = keyVariable ?? { start: valueVariable.start, end: valueVariable.start };
      all.push(swapSpan(node, start, end, keyVariable ? this.#keyName : `${this.#keyName}, `));
    }
    if (!this.source.direct) all.push(swap(node.child(collection), this.source.converted?.list ?? this.source.map()));
    return edited(node, all);
  }

  /** A second loop over the same elements, which leaves the comments to the first. */
  another(key: Fragment, value: Fragment): Fragment {
    const { node, syntax, source } = this;
    const condition = syntax.condition && node.child(syntax.condition);
    const variables = [this.#keyName ?? [], syntax.valueVariable.name].flat();
    const collection = source.direct ? copy(node.child(syntax.collection)) : (source.converted?.list ?? source.map());
    const filter = condition && hcl` if ${edited(condition, this.editsIn(condition))}`;
    return hcl`{ ${head({ variables, collection })} : ${key} => ${value}${filter} }`;
  }

  /** The edits that turn its brackets into braces, or the other way round. */
  enclosedIn(open: string, close: string): Edit[] {
    const { node, syntax } = this;
    const first = (syntax.keyVariable ?? syntax.valueVariable).start;
    const last = (syntax.condition ?? syntax.value).end;
    return [
      lineAt(node, first) === lineAt(node, syntax.start)
        ? swapSpan(node, syntax.start, first, `${open} for `)
        : swapSpan(node, syntax.start, syntax.start + 1, open),
      lineAt(node, last) === lineAt(node, syntax.end)
        ? swapSpan(node, last, syntax.end, ` ${close}`)
        : swapSpan(node, syntax.end - 1, syntax.end, close),
    ];
  }

  #turnsOf(outer: Turn): Pass[] {
    const { source, syntax } = this;
    return source.entries(outer).map((entry) => ({
      entry,
      turn: turnOfLoop(outer, syntax, oldKeyIn(source, entry), entry.value, entry.oldKey),
    }));
  }
}

/** What an expression's value is made of, in one pass of a loop. */
export function traitsIn(expression: Expression, { turn, entry }: Pass, loop: Loop): Value[] {
  return traversalsIn(expression).flatMap((part) => {
    const { syntax, rawBinder: binder } = part;
    if (binder && binder.start > expression.syntax.start) return [];
    if (syntax.kind === 'variable' && binder === loop.syntax) {
      const isKey = syntax.name !== loop.syntax.valueVariable.name;
      if (loop.source.kind === 'set' || isKey === (loop.source.kind !== 'list')) return entry.traits;
    }
    if (part.parent !== expression.parent && part.parent && rootOf(part.parent.syntax) !== undefined) return [];
    if (syntax.kind !== 'traversal') return [valueIn(turn, syntax)];
    const at = syntax.steps.findIndex((step, i) => step.kind === 'attribute-step' && (binder || i > 0));
    if (at < 0) return [valueIn(turn, syntax)];
    const start = at === 0 ? syntax.source : { ...syntax, steps: syntax.steps.slice(0, at) };
    return traitsOf(turn, valueIn(turn, start), syntax.steps.slice(at));
  });
}

/** `[for x in C : E]` as `{ for k, x in C : k => E }`. */
export function listLoop(loop: Loop): Keyed {
  const { source, body, node } = loop;
  const isElement = isSequence(source) && body.source === loop.syntax.valueVariable.name;
  return {
    kind: 'list',
    names: isReference(body.unwrapped) ? namesFor(body.unwrapped) : source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    map: (prefix) => {
      if (isElement && source.isReference && !loop.syntax.condition) return source.map(prefix);
      const { start } = body.syntax;
      const key = swapSpan(node, start, start, hcl`${prefixed(prefix, loop.key)} => `);
      return loop.code([...loop.enclosedIn('{', '}'), key, ...loop.editsIn(body)]);
    },
    entries: (outer) =>
      loop.passes(outer).map((pass) => ({
        key: pass.entry.key,
        oldKey: pass.entry.oldKey,
        value: valueIn(pass.turn, body.syntax),
        traits: traitsIn(body, pass, loop),
        keepsKey: isElement && pass.entry.keepsKey,
      })),
  };
}

/** A loop that gives a list or a map in each turn, as the merge of a map for each turn. */
export function nestedLoop(loop: Loop, flattens: boolean): Keyed {
  const { source, body, node } = loop;
  const rebinds = [body, ...body.find('for')].some(
    ({ syntax }) =>
      syntax.kind === 'for' &&
      [syntax.keyVariable?.name, syntax.valueVariable.name].some(
        (name) => name !== undefined && name !== '_' && loop.variables.includes(name),
      ),
  );
  if (rebinds) throw keysCollide(body, 'an inner loop hides a variable of the outer one, which the keys need');
  if (loop.editsIn(body).length > 0 && mentions(body, [loop.syntax.keyVariable?.name])) throw positionRead(node);
  const inner = loop.scope.tracer.trace(body, { ...loop.inner, flattens });
  const merged = (part: (prefix: Fragment) => Fragment) => (prefix?: Fragment) =>
    hcl`merge(${loop.code([swap(body, part(prefixed(prefix, loop.key)))])}...)`;
  const { fromValue, isPortable, map: oldKeys } = inner.oldKey ?? {};
  return {
    kind: isSequence(inner) ? 'list' : 'id-map',
    names: source.names,
    noun: 'key',
    isComposite: true,
    map: merged(inner.map),
    entries: (outer) =>
      loop.passes(outer).flatMap(({ turn, entry }) => inner.entries(turn).map((each) => under(entry.key, each))),
    oldKey: { fromValue, isPortable, map: oldKeys && merged(oldKeys) },
  };
}
