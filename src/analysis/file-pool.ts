import { cached } from '../model/groups.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Value } from '../values/value.js';
import { MAX_SHARED_ENVIRONMENTS } from './limits.js';
import { type Given, oneOf, type ValueSource, variableFile } from './value-sources.js';

const LIMIT = `the limit of ${MAX_SHARED_ENVIRONMENTS} roots times variable files`;

/**
 * Variable files that are too many to be an environment each of every root beside them. They are taken together, as one
 * environment that knows a value only where all of them agree on it. All those roots share the comparison.
 */
export class FilePool implements ValueSource {
  /** Such as `one of 400 shared variable files`. */
  readonly name: string;
  /** The first stands for all where a command needs a file. */
  readonly files: readonly [string];
  readonly hint =
    `They are past ${LIMIT}. Name the environments that are deployed with --env, or name each file after its root.`;
  readonly #sources: readonly ValueSource[];
  readonly #any: ValueSource;
  readonly #given = new Map<string, Given | undefined>();
  readonly #isAlwaysSet = new Map<string, boolean>();

  constructor(snapshot: Snapshot, paths: readonly string[]) {
    this.name = `one of ${paths.length} shared variable files`;
    this.files = [paths[0] as string];
    this.#sources = paths.map((path) => variableFile(snapshot, path));
    this.#any = oneOf(this.#sources, this.name, { hint: `Those files disagree on it. ${this.hint}` });
  }

  given(name: string): Given | undefined {
    return cached(this.#given, name, () => {
      const given = this.#any.given(name);
      let value: Value | undefined;
      // What a file gives does not depend on the type of the variable.
      return given && ((takesText) => (value ??= given(takesText)));
    });
  }

  alwaysSets(name: string): boolean {
    return cached(this.#isAlwaysSet, name, () => this.#sources.every((source) => source.given(name)));
  }
}
