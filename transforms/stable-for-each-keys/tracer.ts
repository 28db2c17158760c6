import { type Change, type Expression, hcl, type Node, type Reference } from 'tf-codemod';
import {
  cached,
  copyOf,
  factsOf,
  fileAndLine,
  forEachOf,
  isKnownAfterApply,
  iterationsForAnyInput,
  LostDependencies,
  mayBeBlank,
  mayBeNull,
  namesIn,
  type Path,
  readersOfPart,
  repeatsIn,
  Selection,
} from '#analysis';
import { traceSelection } from './expressions.js';
import { type Keyed, type Scope, type Usage, valuesIn } from './keyed.js';
import { sharedIds, untraceable } from './refusals.js';
import { bySubscript } from './subscripts.js';

/** Deeper than any real chain of values, and well within the stack. */
const MAX_DEPTH = 200;

/** Makes a map of each collection between a `for_each` and its producers, and holds what one change has done so far. */
export class Tracer {
  readonly lostDependencies = new LostDependencies();
  readonly warnings = new Set<string>();
  readonly #done = new Map<Node, Map<string, unknown>>();
  readonly #deduplicated: Expression[] = [];
  readonly #underWay: Expression[] = [];

  /** `copies` are the other `for_each` expressions that are to get the same map. */
  constructor(
    readonly change: Change,
    private readonly copies: ReadonlySet<Node>,
  ) {}

  /** Traces the value of a `for_each`, a local value, an output or an argument, or the attribute at `path` in it. */
  traceNamed(value: Expression, path: readonly string[], usage: Usage): Keyed {
    this.change.reliesOn(value);
    const isGuarded = this.#underWay.some(({ kind }) => kind === 'conditional');
    const scope = { ...usage, tracer: this, iterations: iterationsForAnyInput(value), taken: namesIn(value) };
    const keyed = this.trace(value, scope, path);
    // The old code passed a null on, for a reader to test. A loop in its place would fail.
    if (value === forEachOf(value.top) || !mayFailOnNull(value.unwrapped, path, keyed, isGuarded)) return keyed;
    return {
      ...keyed,
      isReference: false,
      map: (prefix) => hcl`${copyOf(value)} == null ? null : ${keyed.map(prefix)}`,
    };
  }

  trace(expression: Expression, outer: Scope, path: readonly string[] = []): Keyed {
    const scope = { ...outer, dropsBlanks: outer.dropsBlanks && mayBeBlank(expression, path) };
    if (this.#underWay.length > MAX_DEPTH)
      throw untraceable(expression, `they pass through more than ${MAX_DEPTH} expressions`);
    this.#underWay.push(expression.unwrapped);
    try {
      const selection = new Selection(expression.unwrapped, undefined, path);
      const isSetOfIds = scope.isSet && selection.isWhole && valuesIn(scope, selection).some(isKnownAfterApply);
      return isSetOfIds ? this.#traceSet(selection, scope) : traceSelection(selection, scope);
    } finally {
      this.#underWay.pop();
    }
  }

  /** A list in which equal ids count once must not get two keys for one id, whatever the inputs. */
  #traceSet(list: Selection, scope: Scope): Keyed {
    const repeats = repeatsIn({ node: list.node });
    const deduplicated = repeats.length > 0 ? bySubscript(list.node, scope) : undefined;
    if (deduplicated) this.#deduplicated.push(list.node);
    const keyed = deduplicated ?? traceSelection(list, scope);
    const left = repeats.find((place) => !this.#deduplicated.some((each) => each.contains(place)));
    if (left) throw sharedIds(left);
    return keyed;
  }

  /** A named value that is reached twice gets one map. */
  once<Result>(
    node: Node,
    path: readonly string[],
    { flattens, dropsBlanks = false }: Scope,
    make: () => Result,
  ): Result {
    const done = cached(this.#done, node, () => new Map<string, unknown>());
    return cached(done, [flattens, dropsBlanks, ...path].join('.'), make) as Result;
  }

  /** The code that will still read the part at `path` of a variable or a local value, once `own` reads a map there. */
  otherReaders(
    { module, address }: Reference,
    path: Path,
    own: Expression,
    { isCopy }: Scope,
  ): Expression[] | undefined {
    return readersOfPart(
      module.references(address),
      path,
      (node) => (node === own && !isCopy) || this.isReplaced(node),
    );
  }

  /** Whether a node is in code that the change drops. */
  isReplaced(node: Node): boolean {
    return this.copies.size > 0 && node.closest('attribute', ({ value }) => this.copies.has(value)) !== undefined;
  }

  /** Whether a node is in code that is being made anew from its old text, and so takes no edit of its own. */
  isRewritten(node: Node): boolean {
    return this.#underWay.some((each) => each.contains(node));
  }

  warnOfPositions(at: Expression): void {
    this.warnings.add(
      `Nothing but its position tells an element of the list at ${fileAndLine(at)} from the others, so the keys hold positions. Removing one from the middle replaces those after it.`,
    );
  }

  warnOfRepair(at: Expression): void {
    this.warnings.add(
      `merge() at ${fileAndLine(at)} was given a list, which Terraform rejects. Each key now starts with the name of its map, so that no map hides another; each.key has that prefix too.`,
    );
  }
}

/** Whether the new code for a named value reads into what may be null. `isGuarded`: a reader may then leave it unread. */
function mayFailOnNull(value: Expression, path: readonly string[], keyed: Keyed, isGuarded: boolean): boolean {
  if (value.kind !== 'reference')
    return path.length > 0 && isGuarded && (value.name === 'try' || factsOf(value).passes === 'one-element');
  if (value.steps.some(({ kind }) => kind === 'splat') || (path.length === 0 && keyed.isReference)) return false;
  return mayBeNull(value) || (isGuarded && /^(var\.|each\.value)/.test(value.address));
}
