import { declaredType } from '../analysis/variables.js';
import { cached } from '../model/groups.js';
import { ANY } from '../values/construct.js';
import { declaringModule, type Evaluation } from './evaluation.js';
import { GIVEN } from './graph.js';
import type { Impact, NodePair } from './impact.js';
import { type Hints, InputSearch } from './inputs.js';
import { type Variation, variationsOf } from './variations.js';

/** Some inputs, each changed a little. */
export type NearbyInput = ReadonlyMap<NodePair, Variation>;

/** How many combinations of switches are tried to give one block an instance. */
const MAX_COMBINATIONS = 40;

/** The few inputs near the deployed ones that are worth trying for some edits. They are the same in every run. */
export class NearbyInputs {
  readonly #search: InputSearch;
  readonly #variations = new Map<NodePair, readonly Variation[]>();
  readonly #hasChosenKeys: boolean;

  constructor(
    impact: Impact,
    /** The old code with the inputs that are varied. */
    private readonly base: Evaluation,
  ) {
    this.#search = new InputSearch(impact);
    this.#hasChosenKeys = impact.edited.some(({ node }) => impact.effects.has(node, 'has-chosen-keys'));
  }

  get hints(): Hints {
    return this.#search.hints;
  }

  /** Each variation by itself, and then those of a block's lists together, since parallel lists are edited together. */
  *all(): Generator<NearbyInput> {
    const { byEdit } = this.#search;
    for (const input of new Set([...byEdit.values()].flat()))
      for (const variation of this.#variationsOf(input)) yield new Map([[input, variation]]);

    const done = new Set<string>();
    for (const [{ node }, inputs] of byEdit) {
      const ids = inputs
        .map((input) => input.node.id)
        .sort()
        .join();
      if (/^(locals|variable|output)$/.test(node.keyword) || done.has(ids)) continue;
      done.add(ids);
      const [longer, larger, shorter] = [
        this.#each(inputs, 'add'),
        this.#each(inputs, 'add', 'grow'),
        this.#each(inputs, 'drop'),
      ];
      yield* [longer, shorter, ...(larger.size > longer.size ? [larger] : [])].filter(({ size }) => size > 1);
    }
  }

  editsReachedBy(inputs: ReadonlySet<NodePair>): NodePair[] {
    return [...this.#search.byEdit].flatMap(([pair, reaching]) =>
      reaching.some((each) => inputs.has(each)) ? pair : [],
    );
  }

  /** For a block that is switched off and has an empty list too: every list longer, with one, two or all switches changed. */
  thatMaySwitchOn(pair: NodePair): NearbyInput[] {
    const inputs = this.#search.byEdit.get(pair) ?? [];
    const ofKind = (wanted: Variation['kind']): [NodePair, Variation][] =>
      inputs.flatMap((input) =>
        this.#variationsOf(input).flatMap((each) => (each.kind === wanted ? [[input, each]] : [])),
      );
    const flips = ofKind('flip').slice(0, MAX_COMBINATIONS);
    const combinations = [
      ...[...flips, ...ofKind('empty')].map((one) => [one]),
      flips,
      ...flips.flatMap((one, index) => flips.slice(index + 1).map((other) => [one, other])),
    ];
    const larger = this.#each(inputs, 'add', 'grow');
    return combinations.slice(0, MAX_COMBINATIONS).map((changed) => new Map([...larger, ...changed]));
  }

  /** For each input, its first variation of one of these kinds. */
  #each(inputs: readonly NodePair[], ...kinds: readonly Variation['kind'][]): Map<NodePair, Variation> {
    return new Map(
      inputs.flatMap((input) => {
        const variation = this.#variationsOf(input).find(({ kind }) => kinds.includes(kind));
        return variation ? [[input, variation]] : [];
      }),
    );
  }

  #variationsOf(input: NodePair): readonly Variation[] {
    return cached(this.#variations, input, () => {
      const { node } = input;
      const value = this.base.modulesAt(node.path)[0]?.valueOf(node.address);
      const isVariable = node.keyword === 'variable';
      const type = isVariable ? declaredType(declaringModule(node), node.address) : ANY;
      if (!value) return [];
      // Only the outermost list or map is written out where the parts are computed.
      const isConstant = !node.part(isVariable ? GIVEN : 'value')?.dependencies.length;
      const all = variationsOf(
        { address: node.id, value, type: type ?? ANY, isVariable, isConstant },
        this.#search.hints,
      );
      return this.#hasChosenKeys ? all.filter(({ kind }) => kind !== 'twin') : all;
    });
  }
}
