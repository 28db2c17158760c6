// Code such as `hop.kind == "igw" ? hop.id : null` lets an id through by the tag beside it.
import type { Block } from '../tree/block.js';
import { enabledOf, repetitionOf } from '../tree/blocks.js';
import { codeIdOf } from '../tree/code-id.js';
import type { Expression } from '../tree/expression.js';
import { meansTheSameAnywhere } from '../tree/expressions.js';
import type { Node } from '../tree/node.js';
import { isEquality } from './any-input.js';
import { convertsTo } from './result-types.js';
import { behindLocals } from './locals.js';
import type { Path } from './paths.js';
import { areCompatible, assuming, closeness, idOf, type Premise } from './premises.js';
import type { Source } from './sources.js';
import { isEmptyCollection } from './unfiltered.js';

export type Constant = string | number | boolean | null;

/** That a tag is one of some constants or, without `equal`, none of them. */
interface Comparison {
  readonly tag: Expression;
  readonly constants: readonly Constant[];
  readonly equal: boolean;
}

const TEXT_FUNCTIONS = new Map<string | undefined, (text: string) => string>([
  ['lower', (text) => text.toLowerCase()],
  ['upper', (text) => text.toUpperCase()],
]);

/** An expression with more sources than this forgets their premises, and is no tag. */
export const MAX_SOURCES = 1000;
/** Past so many ways for one source, a further condition is taken to let it through. */
const MAX_WAYS = 64;
/** How deep conditions are followed through operators and local values. */
const MAX_NESTING = 8;

/** Keeps the sources that can pass a test, and adds to their premises that they have. There is one for each module call. */
export class TagTests {
  /** `trace` gives the sources of an expression, with their premises. */
  constructor(private readonly trace: (expression: Expression) => readonly Source[]) {}

  /** Those that get past a condition when it has this result. */
  passing(sources: readonly Source[], condition: Expression, result: boolean): Source[] {
    return sources.flatMap((source) => this.#passing(source, condition, result, () => true, []));
  }

  /** Those for which a block has instances. Only texts count as tags here: a boolean turns a block on and off. */
  switchingOn(sources: readonly Source[], block: Block): readonly Source[] {
    const [condition, result] = switchOf(block) ?? [];
    if (!condition) return sources;
    const comparesTexts = ({ constants }: Comparison): boolean => constants.every((each) => typeof each === 'string');
    return sources.flatMap((source) => this.#passing(source, condition, result === true, comparesTexts, []));
  }

  /** Those that are stored under a computed key when that is `name`. */
  storedUnder(sources: readonly Source[], key: Expression, name: string): Source[] {
    return sources.flatMap((source) => this.#compared(source, key, name, true));
  }

  /** Those that a computed key can pick from a map, whose own keys have the sources `keys`. */
  pickedBy(sources: readonly Source[], key: Expression, keys: readonly Source[]): Source[] {
    if (keys.length > MAX_SOURCES) return [...sources];
    return sources.flatMap((source) => {
      const own = closestTo(source, keys);
      if (own.length === 0 || own.some(({ constant }) => typeof constant !== 'string')) return source;
      return own.flatMap(({ constant: name }) => {
        const fitting = this.trace(key).filter(({ constant }) => constant === undefined || String(constant) === name);
        const ways = this.#compared(source, key, name as string, true);
        // What is picked goes with the key that picks it, as a table that translates tags needs.
        return ways.flatMap((way) => fitting.flatMap(({ premises }) => assuming(way, premises)));
      });
    });
  }

  /** The sources of the part at `path` of what a reference names, so that any other name for that part is known as such. */
  named(sources: readonly Source[], reference: Expression & { address: string }, path: Path): readonly Source[] {
    if (path.some((step) => typeof step !== 'string')) return sources;
    const name = `${this.#scopeOf(reference)} ${reference.address} ${JSON.stringify(path)}`;
    return sources.map((source) => ({ ...source, names: [name, ...(source.names ?? [])] }));
  }

  #scopeOf(code: Expression): string {
    const loop: Node | undefined = code.closest('for') ?? code.top;
    return idOf(this) + idOf(meansTheSameAnywhere(code) ? code.module : (loop ?? code));
  }

  /** `outer` are the conditions that led here, since local values may form a cycle. */
  #passing(
    source: Source,
    condition: Expression,
    result: boolean,
    counts: (comparison: Comparison) => boolean,
    outer: readonly Expression[],
  ): Source[] {
    const node = behindLocals(condition);
    if (outer.includes(node) || outer.length > MAX_NESTING) return [source];
    const passing = (each: Source, operand: Expression, wanted: boolean = result): Source[] => {
      const ways = this.#passing(each, operand, wanted, counts, [...outer, node]);
      return ways.length > MAX_WAYS ? [each] : ways;
    };
    if (node.kind === 'unary' && node.operator === '!') return passing(source, node.operand, !result);
    if (node.kind === 'binary' && (node.operator === '&&' || node.operator === '||')) {
      const { left, right, operator } = node;
      const needsBoth = (operator === '&&') === result;
      return needsBoth
        ? passing(source, left).flatMap((each) => passing(each, right))
        : [...passing(source, left), ...passing(source, right)];
    }
    const comparison = comparisonIn(node) ?? { tag: node, constants: [true], equal: true };
    if (!counts(comparison)) return [source];
    const { tag, constants, equal } = comparison;
    if (equal === result) return constants.flatMap((constant) => this.#compared(source, tag, constant, true));
    return constants.reduce(
      (ways: Source[], constant) => ways.flatMap((way) => this.#compared(way, tag, constant, false)),
      [source],
    );
  }

  #compared(source: Source, tag: Expression, constant: Constant, equal: boolean): Source[] {
    const node = behindLocals(tag);
    const convert = node.kind === 'call' ? TEXT_FUNCTIONS.get(node.name) : undefined;
    const [read = node] = convert ? node.elements() : [];
    const all = this.trace(read);
    if (all.length > MAX_SOURCES) return [source];
    const tags = all.filter((each) => areCompatible(source, each));
    const names = (tags[0]?.names ?? []).filter((name) => tags.every((each) => each.names?.includes(name)));
    const premises = [`${this.#scopeOf(read)} ${codeIdOf(read)}`, ...names].map(
      (name): Premise => [convert ? `${node.name} ${name}` : name, String(constant), equal],
    );
    const ways = assuming(source, premises);
    // A tag that does not come with the source is a switch, which may be flipped.
    const beside = closestTo(source, tags);
    if (beside.length === 0) return ways;
    const fitting = beside.filter(({ constant: own }) => {
      const seen = convert && typeof own === 'string' ? convert(own) : own;
      return own === undefined || (seen === constant) === equal;
    });
    if (fitting.length === beside.length) return ways;
    return ways.flatMap((way) => fitting.flatMap((each) => assuming(way, each.premises)));
  }
}

/** The tags that are written nearest to a source; none unless one comes with it. A default stands in for a null. */
function closestTo(source: Source, all: readonly Source[]): readonly Source[] {
  const tags = all.filter((tag) => areCompatible(source, tag));
  if (tags.every((tag) => closeness(source, tag) === 0)) return [];
  const most = Math.max(...tags.map((tag) => (tag.kind === 'null' ? -1 : closeness(source, tag))));
  return tags.filter((tag) => closeness(source, tag) >= most);
}

/** What `==`, `!=` or `contains()` compares with constants. */
function comparisonIn(node: Expression): Comparison | undefined {
  if (node.kind === 'binary' && isEquality(node)) {
    const { left, right, operator } = node;
    const [tag, other] = behindLocals(right).literal === undefined ? [right, left] : [left, right];
    const { literal } = behindLocals(other);
    return literal === undefined ? undefined : { tag, constants: [literal], equal: operator === '==' };
  }
  const [list, tag] = node.kind === 'call' && node.name === 'contains' ? node.args : [];
  const converted = list && behindLocals(list);
  const [inner] = converted && convertsTo(converted) ? converted.elements() : [];
  const written = inner ? behindLocals(inner) : converted;
  if (!tag || written?.kind !== 'tuple') return undefined;
  const constants = Array.from(written.elements(), (each) => behindLocals(each).literal);
  return constants.every((each) => each !== undefined) ? { tag, constants, equal: true } : undefined;
}

/** The condition that decides whether a block has instances, and the result for which it has. */
function switchOf(block: Block): [condition: Expression, result: boolean] | undefined {
  const enabled = enabledOf(block === block.top ? block : undefined);
  if (enabled) return [enabled.value, true];
  const repetition = repetitionOf(block);
  const node = repetition && behindLocals(repetition.value);
  if (node?.kind !== 'conditional') return undefined;
  const isNothing = (branch: Expression): boolean => branch.literal === 0 || isEmptyCollection(branch);
  if (isNothing(node.whenFalse)) return [node.condition, true];
  return isNothing(node.whenTrue) ? [node.condition, false] : undefined;
}
