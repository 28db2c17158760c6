// The files that `generate` blocks write.
import { posix } from 'node:path';
import type { Place } from '../../syntax/source.js';
import { stringValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { deepMarks, mark, sensitivityOnly } from '../../values/marks.js';
import { fitsOutline, outlinesOf } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import { givenIn, oneOf, unreadSource, type ValueSource } from '../value-sources.js';
import { entryOf } from './inputs.js';
import { holdsUnknown, outlineOf, partialSources } from './partial-text.js';
import type { Settings } from './settings.js';

/** What a block may do about a file: write its own, leave what is there, or remove that. */
export type Action = 'write' | 'keep' | 'remove';

export class GeneratedFile {
  /** The outlines of its path, which starts from the folder that Terraform is run in. */
  readonly paths: readonly string[];
  readonly contents: Value;

  constructor(
    /** For reports, such as `generate "provider" in root.hcl`. */
    readonly name: string,
    readonly place: Place,
    private readonly block: Value,
  ) {
    this.paths = outlinesOf(this.#argument('path', '')).map((path) => posix.normalize(path));
    this.contents = this.#argument('contents', '');
  }

  /** Whether it is sure to be about this path; undefined if it may be. */
  names(path: string): boolean | undefined {
    if (this.paths.every((outline) => outline === path)) return true;
    return this.paths.some((outline) => fitsOutline(path, outline)) ? undefined : false;
  }

  /** What it may do at its path. Where Terragrunt would fail, nothing is deployed, so any answer will do. */
  actions(exists: boolean): Action[] {
    const mayBe = (name: string, fallback: string, test: (text: string) => boolean): boolean => {
      const text = textOf(this.#argument(name, fallback));
      return text === undefined || test(text);
    };
    const mayBeEnabled = mayBe('disable', 'false', (text) => text !== 'true');
    const mayBeDisabled = mayBe('disable', 'false', (text) => text === 'true');
    const possible: Record<Action, boolean> = {
      write: mayBeEnabled && (!exists || mayBe('if_exists', '', (text) => text !== 'skip')),
      remove: mayBeDisabled && exists && mayBe('if_disabled', 'skip', (text) => text.startsWith('remove')),
      keep:
        (mayBeEnabled && exists && mayBe('if_exists', '', (text) => text === 'skip')) ||
        (mayBeDisabled && (!exists || mayBe('if_disabled', 'skip', (text) => !text.startsWith('remove')))),
    };
    return (['write', 'keep', 'remove'] as const).filter((action) => possible[action]);
  }

  /** The values that it gives as the variable file at `path`. */
  valuesAs(path: string): ValueSource {
    const { name: what, contents } = this;
    const details = { place: this.place };
    const sources = partialSources(path, contents);
    if (!sources) return unreadSource(what, details);
    const marks = contents.kind === 'string' ? contents.marks : sensitivityOnly(deepMarks(contents));
    const alternatives = sources.map((source): ValueSource => {
      const unknown = source.file.items.flatMap((item) =>
        item.kind === 'attribute' && holdsUnknown(source, item) ? outlineOf(item.name) : [],
      );
      return {
        files: [],
        given(name) {
          if (unknown.some((outline) => fitsOutline(name, outline))) return unreadSource(what, details).given(name);
          const given = givenIn(source, what, name);
          return given && ((takesText) => mark(given(takesText), marks));
        },
      };
    });
    return oneOf(alternatives, what, details);
  }

  #argument(name: string, fallback: string): Value {
    const value = entryOf(this.block, name);
    return value && value.kind !== 'null' ? value : stringValue(fallback);
  }
}

export function generatedFiles(settings: Settings, display: (path: string) => string): GeneratedFile[] {
  return Array.from(settings.generate, ([key, { value, place }]) => {
    const name = `generate${typeof key === 'string' ? ` "${key}"` : ''} in ${display(place.source.path)}`;
    return new GeneratedFile(name, place, value);
  });
}
