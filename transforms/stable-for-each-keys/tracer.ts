import { type Block, type Change, type Expression, hcl, type Node } from 'tf-codemod';
import {
  type ast,
  cached,
  deepMarks,
  describeOrigins,
  forEachOf,
  hasLateKeys,
  isInside,
  isLate,
  mayBeNull,
  repetitionOf,
  siteRefusal,
  type Value,
  fileAndLine,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf, listCodeOf } from '../shared/traversals.js';
import { call, isListLike, tuple } from './calls.js';
import { copy, stepsBefore, upTo, variableNamesIn } from './code.js';
import { type CollectionCode, isLiteralList, plainList, stableMap } from './collections.js';
import { conditional } from './conditionals.js';
import { LostDependencies } from './dependencies.js';
import { sharedIds } from './distinct.js';
import { listInElement } from './elements.js';
import { areNamed } from './identity.js';
import { inputValue } from './inputs.js';
import type { Keyed, Scope } from './keyed.js';
import { writtenMap } from './literals.js';
import { listLoop, Loop, nestedLoop } from './loops.js';
import { mapLoop } from './map-loops.js';
import { attributeNames, descend, keyedLocal, withNames } from './named-values.js';
import { collectionsIn, outputsOfAll } from './nested.js';
import { moduleOutput } from './outputs.js';
import { keyedInstances, splatOf } from './producers.js';
import { outsideTree, Refused, refused, undeclared, untraceable } from './refusals.js';
import { repeatsIn } from './repeats.js';
import { bySubscript } from './subscripts.js';
import { attributeStep, turnsAt, valueIn } from './turns.js';
import { unfiltered } from './unfiltered.js';
import { isFailedMerge, isList, isMap, pairsOf } from './values.js';

/** Deeper than any real chain of values, and well within the stack. */
const MAX_DEPTH = 200;

/** Follows the ids of one change back to their producers, and edits the named values on the way. */
export class Tracer {
  readonly lostDependencies = new LostDependencies();
  readonly #done = new Map<Node, Map<string, unknown>>();
  readonly #warnings = new Set<string>();
  readonly #deduplicated: Expression[] = [];
  readonly #underWay: Expression[] = [];

  /** `twins` are the `for_each` expressions that are to get a copy of the traced one. */
  constructor(
    readonly change: Change,
    private readonly twins: ReadonlySet<Node>,
  ) {}

  get warnings(): string[] {
    return [...this.#warnings];
  }

  /** Traces the value of a `for_each`, a local value, an output or an argument, or the attribute at `path` in it. */
  traceNamed(value: Expression, path: readonly string[], use: Pick<Scope, 'isCopy' | 'flattens' | 'isSet'>): Keyed {
    this.change.reliesOn(value);
    const { isCopy, flattens, isSet } = use;
    const isGuarded = this.#underWay.some((each) => each.syntax.kind === 'conditional');
    const keyed = this.trace(
      value,
      { tracer: this, turns: turnsAt(value), taken: variableNamesIn(value), isCopy, flattens, isSet },
      path,
    );
    // The old code passed a null on, for a reader to test. A loop in its place would fail.
    if (value === forEachOf(value.top) || !mayFailOnNull(value.unwrapped, path, keyed, isGuarded)) return keyed;
    return { ...keyed, isReference: false, map: (prefix) => hcl`${copy(value)} == null ? null : ${keyed.map(prefix)}` };
  }

  trace(expression: Expression, scope: Scope, path: readonly string[] = []): Keyed {
    if (this.#underWay.length > MAX_DEPTH)
      throw untraceable(expression, `they pass through more than ${MAX_DEPTH} expressions`);
    this.#underWay.push(expression);
    try {
      const isSetOfIds =
        scope.isSet && path.length === 0 && scope.turns.some((turn) => isLate(valueIn(turn, expression.syntax)));
      return isSetOfIds
        ? this.#traceSet(expression.unwrapped, scope)
        : traceUpTo(expression.unwrapped, undefined, path, scope);
    } finally {
      this.#underWay.pop();
    }
  }

  /** A list in which equal ids count once must not get two keys for one id, whatever the inputs. */
  #traceSet(list: Expression, scope: Scope): Keyed {
    const repeats = repeatsIn({ node: list });
    const deduplicated = repeats.length > 0 ? bySubscript(list, scope) : undefined;
    if (deduplicated) this.#deduplicated.push(list);
    const keyed = deduplicated ?? traceUpTo(list, undefined, [], scope);
    const left = repeats.find((place) => !this.#deduplicated.some((each) => isInside(place, each)));
    if (left) throw sharedIds(left, '');
    return keyed;
  }

  /** A named value that is reached twice gets one map. */
  once<Result>(node: Node, path: readonly string[], { flattens }: Scope, make: () => Result): Result {
    const done = cached(this.#done, node, () => new Map<string, unknown>());
    return cached(done, [flattens, ...path].join('.'), make) as Result;
  }

  /** Whether a node is in code that the change drops. */
  isReplaced(node: Node): boolean {
    return this.twins.size > 0 && node.closest('attribute', ({ value }) => this.twins.has(value)) !== undefined;
  }

  /** Whether a node is in code that is being made anew from its old text, and so takes no edit of its own. */
  isRewritten(node: Node): boolean {
    return this.#underWay.some((each) => isInside(node, each));
  }

  requireEditable(block: Block): void {
    const refusal = siteRefusal(block);
    if (refusal) throw new Refused(refusal);
  }

  warnOfPositions(at: Expression): void {
    this.#warnings.add(
      `Nothing but its position tells an element of the list at ${fileAndLine(at)} from the others, so the keys hold positions. Removing one from the middle replaces those after it.`,
    );
  }

  warnOfRepair(at: Expression): void {
    this.#warnings.add(
      `merge() at ${fileAndLine(at)} was given a list, which Terraform rejects. Each key now starts with the name of its map, so that no map hides another; each.key has that prefix too.`,
    );
  }
}

/** Whether the new code for a named value reads into what may be null. `isGuarded`: a reader may then leave it unread. */
function mayFailOnNull(value: Expression, path: readonly string[], keyed: Keyed, isGuarded: boolean): boolean {
  const isSplat = stepsOf(value).some(({ kind }) => kind === 'splat-step');
  if (!isReference(value)) return path.length > 0 && isGuarded && /^(one|try|lookup)$/.test(value.name ?? '');
  if (isSplat || (path.length === 0 && keyed.isReference)) return false;
  return mayBeNull(value) || (isGuarded && /^(var\.|each\.value)/.test(value.address));
}

/** The collection that an expression gives: before the step `last` if there is one, and then at `path` inside. */
function traceUpTo(expression: Expression, last: ast.Step | undefined, path: readonly string[], outer: Scope): Keyed {
  const collection = collectionAt(expression, last, path);
  const forms =
    expression.syntax.kind === 'traversal' ? [collection.syntax] : [collection.syntax, unfiltered(collection.syntax)];
  const values = forms.flatMap((form) => outer.turns.map((turn) => valueIn(turn, form)));
  const isNested =
    outer.flattens &&
    (expression.syntax.kind === 'tuple' || values.flatMap(pairsOf).some(({ value }) => isList(value)));
  const scope = { ...outer, flattens: isNested || (outer.flattens && expression.syntax.kind === 'for') };
  const steps = isReference(expression) ? stepsBefore(expression.rawSteps, last) : [];
  const block = isReference(expression) ? expression.module.block(expression.address) : undefined;
  if (isReference(expression) && block && steps.length + path.length === 0 && repetitionOf(block))
    return keyedInstances(expression, block, scope);

  const isSound = !values.some(isFailedMerge);
  // A list of literals reads best as a map that is written out.
  const isWritten = path.length === 0 && isLiteralList(expression);
  if (isSound && values.some(isMap) && !values.some((value) => isList(value) || hasLateKeys(value)))
    return stableMap(collection, scope);
  if (isSound && values.length > 0 && !values.some(isLate) && !isNested && !isWritten)
    return plainList(collection, scope);
  // Objects that bring a name of their own need no change to the input, or to its callers.
  if (block?.keyword === 'variable' && !isNested && areNamed(listCodeOf(expression, collection.syntax), values))
    return plainList(collection, scope);
  if (expression.syntax.kind === 'conditional') return conditional(expression, scope, path);
  const traced = path.length > 0 || last ? named(expression, last, path, scope) : byShape(expression, scope);
  if (traced) return traced;
  const isWhole = path.length === 0 && !last;
  const inElement = isWhole && !isNested && !values.some(isMap) ? listInElement(expression, scope) : undefined;
  if (inElement) return inElement;
  const fallback = isNested && isWhole ? collectionsIn(expression, scope) : undefined;
  if (fallback) return fallback;
  if (isSound && !isNested && values.some(isList) && !values.some(hasLateKeys)) return plainList(collection, scope);
  throw whyNot(expression, values.find(hasLateKeys) ?? values[0]);
}

function collectionAt(at: Expression, last: ast.Step | undefined, path: readonly string[]): CollectionCode {
  const { syntax } = at;
  const source = syntax.kind === 'traversal' ? syntax.source : syntax;
  const steps = [...stepsBefore(stepsOf(at), last), ...path.map(attributeStep)];
  return {
    at,
    syntax: steps.length > 0 ? { ...source, kind: 'traversal', source, steps } : source,
    code: withNames(upTo(at, last), path),
  };
}

function byShape(expression: Expression, scope: Scope): Keyed | undefined {
  const { syntax } = expression;
  switch (syntax.kind) {
    case 'tuple':
      return tuple(expression, scope);
    case 'object':
      return writtenMap(expression);
    case 'call':
      return call(expression, scope);
    case 'for': {
      const loop = new Loop(expression, scope);
      if (syntax.key) return mapLoop(loop);
      return scope.flattens && isListLike(loop.body, loop.inner) ? nestedLoop(loop, true) : listLoop(loop);
    }
    default:
      return splat(expression, scope) ?? named(expression, undefined, [], scope);
  }
}

function splat(traversal: Expression, scope: Scope): Keyed | undefined {
  const { syntax } = traversal;
  const steps = stepsOf(traversal);
  const at = steps.findIndex(({ kind }) => kind === 'splat-step');
  const [step, ...rest] = at < 0 ? [] : steps.slice(at);
  if (step?.kind !== 'splat-step' || syntax.kind !== 'traversal') return undefined;
  if (scope.flattens) return outputsOfAll(traversal, scope);
  if (rest.some((each) => each.kind === 'splat-step' || (step.legacy && each.kind === 'index-step' && !each.legacy)))
    return undefined;
  const inner = { ...scope, isSet: false };
  const before = collectionAt(traversal, step, []);
  // A splat makes a list of one out of anything that is no list.
  if (!scope.turns.some((turn) => isList(valueIn(turn, before.syntax))) && !isUndeclared(traversal)) return undefined;
  const isOperand = at === 0 && syntax.source.kind !== 'variable';
  const source = isOperand
    ? scope.tracer.trace(traversal.child(syntax.source), inner)
    : traceUpTo(traversal, step, [], inner);
  return splatOf(source, traversal, rest, scope);
}

function isUndeclared(expression: Expression): boolean {
  return (
    isReference(expression) &&
    !expression.declaration &&
    !/^(each|count|self|path|terraform)\b/.test(expression.address)
  );
}

/** A local value, a variable or a module's output. */
function named(
  expression: Expression,
  last: ast.Step | undefined,
  more: readonly string[],
  scope: Scope,
): Keyed | undefined {
  const output = moduleOutput(expression, last, more, scope) ?? mergedAttribute(expression, more, scope);
  if (output || !isReference(expression)) return output;
  const { declaration, address } = expression;
  if (isUndeclared(expression)) throw undeclared(expression, address);
  const own = attributeNames(stepsBefore(expression.rawSteps, last));
  if (!own || !declaration) return undefined;
  const path = [...own, ...more];
  if (expression.module.model.declarations(address).length > 1)
    throw untraceable(expression, `${address} is declared in more than one file`);
  if ('value' in declaration)
    return keyedLocal(expression, declaration, withNames(upTo(expression, last), more), path, scope);
  return declaration.keyword === 'variable' && !scope.flattens
    ? inputValue(expression, declaration, path, scope)
    : undefined;
}

/** An attribute of `merge(A, B)` is that of the last argument which has it. */
function mergedAttribute(merge: Expression, path: readonly string[], scope: Scope): Keyed | undefined {
  const [name] = path;
  if (name === undefined || merge.name !== 'merge' || (merge.syntax as ast.Call).expands) return undefined;
  const turns = scope.turns.filter(({ instance }) => instance.deployment);
  for (const argument of [...merge.elements()].toReversed()) {
    const values = turns.map((turn) => valueIn(turn, argument.syntax));
    const [has, other] = new Set(values.map((value) => ('entries' in value ? value.entries.has(name) : 'open')));
    if (has === false && other === undefined) continue;
    if (has !== true || other !== undefined) return undefined;
    const found = descend(argument.unwrapped, path);
    return scope.tracer.trace(found.value, { ...scope, isCopy: true }, found.path);
  }
  return undefined;
}

function whyNot(expression: Expression, value: Value | undefined): Refused {
  const on = (...kinds: Parameters<typeof describeOrigins>[1][]): string =>
    value ? describeOrigins(deepMarks(value), ...kinds) : '';
  if (on('undeclared')) return undeclared(expression, on('undeclared'));
  if (on('remote-module')) return outsideTree(expression, on('remote-module'));
  const keyword = isReference(expression) ? expression.module.block(expression.address)?.keyword : undefined;
  if (keyword === 'resource' || keyword === 'data') {
    return refused(
      'unknown-until-apply',
      expression,
      `The keys come from ${on('resource', 'data')}, of which even the length is known only after apply.`,
      'Loop over the resources or the names that the collection is made from, and take the ids as values.',
    );
  }
  return untraceable(
    expression,
    expression.name
      ? `they pass through ${expression.name}()`
      : 'they pass through an expression of another kind than tf-codemod follows',
  );
}
