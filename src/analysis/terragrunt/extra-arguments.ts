// The values that `extra_arguments` blocks give, as flags and as environment variables.
import { isAbsolute, resolvePath } from '../../model/paths.js';
import { isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { ANY_TEXT, fitsOutline, isExactOutline, outlinesOf } from '../../values/outlines.js';
import { elementOf } from '../../values/unknowns.js';
import type { Origin, Value } from '../../values/value.js';
import { argumentSources, type Command } from '../command-line.js';
import { layered, NO_VALUES, oneOf, perhaps, unreadSource, type ValueSource } from '../value-sources.js';
import { PUT_IN_PLACE } from './disk.js';
import { entryOf } from './inputs.js';
import type { NamedBlock } from './settings.js';

/** The variable files as a command line names them. */
export interface NamedFiles {
  /** The values of the file at a path, which must exist. */
  at(path: string): ValueSource;
  /** What stands for the file at a path, if a hook may write it. */
  writtenByHook(path: string): ValueSource | undefined;
  /** The folders that Terragrunt may be started in. */
  readonly startDirs: readonly string[];
}

/** The elements of a list, each as its outlines. Where the list is not known, they are what any element could be. */
interface Items {
  readonly items: readonly (readonly string[])[];
  readonly isKnown: boolean;
}

const GIVE_FILES =
  'Write that argument out, name the variable files of each deployment with --env, or pass --pull-state or --state.';

export class ExtraArguments {
  /** For reports. */
  readonly name: string;
  readonly details: Pick<Origin, 'place' | 'hint'>;

  constructor(private readonly written: NamedBlock) {
    const { name, config, block } = written;
    this.name = `extra_arguments "${name}" in ${config.name}`;
    this.details = { place: config.placeOf(block), hint: GIVE_FILES };
  }

  /** Undefined if that is not known. */
  appliesTo(command: Command): boolean | undefined {
    const { items, isKnown } = this.#list('commands');
    if (isKnown && items.some((outlines) => outlines.every((outline) => outline === command))) return true;
    return items.flat().some((outline) => fitsOutline(command, outline)) ? undefined : false;
  }

  /** What `env_vars` holds for a name. */
  environmentVariable(name: string): Value | undefined {
    const variables = this.#argument('env_vars');
    return variables && entryOf(variables, name);
  }

  /** The paths of the variable files that it names, as far as they are known. */
  get paths(): string[] {
    const words = this.#list('arguments').items.flat();
    const flagged = words.flatMap((word, index) =>
      /^--?var-file$/.test(words[index - 1] ?? '') ? word : (/^--?var-file=(.*)/s.exec(word)?.[1] ?? []),
    );
    const listed = ['required_var_files', 'optional_var_files'].flatMap((name) => this.#list(name).items.flat());
    return [...flagged, ...listed].filter(isExactOutline);
  }

  /** Its `arguments`, then its required files, then its optional ones. */
  flags(files: NamedFiles): ValueSource {
    return layered([
      this.#words(files),
      this.#files('required_var_files', (path) => files.at(path)),
      this.#files('optional_var_files', (path) => files.writtenByHook(path) ?? this.#optionalFile(path, files)),
    ]);
  }

  #words(files: NamedFiles): ValueSource {
    const { items, isKnown } = this.#list('arguments');
    const sourceOf = (words: readonly string[]): ValueSource =>
      argumentSources(words, { name: this.name, fileAt: (path) => files.at(path), ...this.details });
    if (!isKnown) {
      const each = items.flat().map((word) => sourceOf(/^--?var(-file)?$/.test(word) ? [word, ANY_TEXT] : [word]));
      return perhaps(layered(each), this.name, this.details);
    }
    let lines: string[][] = [[]];
    for (const outlines of items) {
      const tried = lines.length * outlines.length > 16 ? [ANY_TEXT] : outlines;
      lines = lines.flatMap((words) => tried.map((word) => [...words, word]));
    }
    return oneOf(lines.map(sourceOf), this.name, this.details);
  }

  #files(argument: string, fileAt: (path: string) => ValueSource): ValueSource {
    const { items, isKnown } = this.#list(argument);
    const sourceOf = (outline: string): ValueSource =>
      isExactOutline(outline) ? fileAt(outline) : unreadSource(this.name, this.details);
    const sources = layered(items.map((outlines) => oneOf(outlines.map(sourceOf), this.name, this.details)));
    return isKnown ? sources : perhaps(sources, this.name, this.details);
  }

  /** Terragrunt looks for a relative path where it was started, and Terraform then reads it from its own folder. */
  #optionalFile(path: string, files: NamedFiles): ValueSource {
    const { disk, dir } = this.written.config.evaluation;
    const alternatives = (isAbsolute(path, dir) ? [dir] : files.startDirs).map((start) => {
      const file = resolvePath(start, path);
      if (disk.exists(file)) return files.at(path);
      if (!disk.mayBeIgnored(file)) return NO_VALUES;
      const what = `the git-ignored file ${disk.project.snapshot.display(file)}`;
      return unreadSource(what, { ...this.details, hint: PUT_IN_PLACE });
    });
    return oneOf(alternatives, this.name, { ...this.details, hint: 'Start that path with get_terragrunt_dir().' });
  }

  #argument(name: string): Value | undefined {
    return this.written.config.setting(name, this.written.block)?.value;
  }

  #list(name: string): Items {
    const list = this.#argument(name);
    const outlines = (item: Value): readonly string[] => {
      const text = textOf(item);
      return text === undefined ? outlinesOf(item) : [text];
    };
    if (!list || isSequence(list)) return { items: list?.elements.map(outlines) ?? [], isKnown: true };
    return { items: [outlines(elementOf(list) ?? list)], isKnown: false };
  }
}
