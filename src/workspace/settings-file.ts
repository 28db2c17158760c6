// Finds .tf-codemod.hcl, and checks its names and the types of its values.
import type { OptionsFromFile } from '../analysis/flag-scope.js';
import { readSource } from '../model/module.js';
import { ancestorsOf, pathIn } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { Attribute, Expression, Item, Property, Span } from '../syntax/ast.js';
import { Source } from '../syntax/source.js';

export const SETTINGS_FILE = '.tf-codemod.hcl';

export type SettingValue = boolean | string | readonly string[];

/** The values of a settings file, by the names of their options, in camelCase. */
export interface Settings extends OptionsFromFile {
  readonly values: ReadonlyMap<string, SettingValue>;
}

const SHAPES = {
  switch: 'true or false',
  text: 'a string',
  texts: 'a list of strings',
  assignments: 'a list of "NAME=VALUE" strings, or an object of strings, numbers and bools',
};

type Shape = keyof typeof SHAPES;

/** The flags that the file may hold. */
export const SETTINGS: ReadonlyMap<string, Shape> = new Map<string, Shape>([
  ['all_callers_here', 'switch'],
  ['allow_forget', 'switch'],
  ['allow_update', 'texts'],
  ['baseline', 'text'],
  ['dry_run', 'switch'],
  ['env', 'texts'],
  ['exclude', 'texts'],
  ['exclusive', 'switch'],
  ['extensions', 'texts'],
  ['format', 'text'],
  ['json', 'switch'],
  ['key', 'texts'],
  ['module', 'texts'],
  ['only', 'texts'],
  ['pin', 'switch'],
  ['publish', 'switch'],
  ['root', 'texts'],
  ['schema', 'text'],
  ['since', 'text'],
  ['state', 'texts'],
  ['state_commands', 'switch'],
  ['transform', 'texts'],
  ['trust_defaults', 'switch'],
  ['undeployed', 'switch'],
  ['var', 'assignments'],
  ['var_file', 'texts'],
]);

const UNTRUSTED = 'a pull request can edit this file';
const ONE_CHANGE = 'it describes one change, and not the repository';

/** The flags that it may not hold, with the reason. */
export const TYPED_ONLY: ReadonlyMap<string, string> = new Map([
  ['terraform', `it names a program to run, and ${UNTRUSTED}`],
  ['pull_state', `it starts Terraform or Terragrunt, which run what the code names, and ${UNTRUSTED}`],
  ['verify', `it starts Terraform or Terragrunt, which run what the code names, and ${UNTRUSTED}`],
  ['update_baseline', `it makes check write a file and pass, and ${UNTRUSTED}`],
  ...['from', 'to', 'source', 'rename_input', 'rename_output'].map((name) => [name, ONE_CHANGE] as const),
]);

/** The nearest settings file at or above the given folder. Throws UsageError if it cannot be used. */
export function settingsOf(snapshot: Snapshot): Settings | undefined {
  const holdsFile = (dir: string): boolean =>
    snapshot.listingError(dir)
      ? snapshot.realPath(pathIn(dir, SETTINGS_FILE)) !== undefined
      : snapshot.has(dir, SETTINGS_FILE);
  const folder = ancestorsOf(snapshot.folder).find(holdsFile);
  if (folder === undefined) return undefined;
  const name = snapshot.display(pathIn(folder, SETTINGS_FILE));
  const source = readSource(snapshot, pathIn(folder, SETTINGS_FILE));
  if (source instanceof Source) return new SettingsReader(source, name).read(folder);
  const { place, message } = source;
  throw new UsageError(`${place ? placeName(name, place.source, place) : name}: ${message}`);
}

function placeName(file: string, source: Source, { start }: Span): string {
  const { line, column } = source.positionOf(start);
  return `${file}:${line}:${column}`;
}

/** A string, and the code that gives it. */
type Entry = readonly [text: string, code: Span];

/** No message repeats a value, since that of `var` or `module` may be secret. */
class SettingsReader {
  constructor(
    private readonly source: Source,
    private readonly file: string,
  ) {}

  read(folder: string): Settings {
    const values = new Map<string, SettingValue>();
    const places = new Map<string, Map<string, string>>();
    for (const item of this.source.file.items) {
      const { name, value: code } = this.#setting(item);
      const option = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
      const shape = SETTINGS.get(name) as Shape;
      const [value, entries] = this.#valueOf(name, shape, code);
      // A built-in transform's name has neither a dot nor a slash.
      const path = name === 'transform' ? entries.find(([text]) => /[./\\]/.test(text)) : undefined;
      if (path) {
        const why = `a file of your own is code to run, and ${UNTRUSTED}`;
        throw this.#error(path[1], `transform takes only built-in names here: ${why}. Give it with --transform.`);
      }
      values.set(option, value);
      places.set(option, new Map(entries.map(([text, at]) => [text, placeName(this.file, this.source, at)])));
    }
    return { folder, values, places };
  }

  #setting(item: Item): Attribute {
    if (item.kind === 'block') throw this.#error(item, 'This file holds no blocks. Write each flag as name = value.');
    const { name } = item;
    if (SETTINGS.has(name)) return item;
    const spelt = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
    const why = TYPED_ONLY.get(spelt);
    if (why)
      throw this.#error(
        item,
        `${name} cannot stand here: ${why}. Give --${spelt.replaceAll('_', '-')} to the command.`,
      );
    const negated = spelt.replace(/^no_/, '');
    const advice =
      negated !== spelt && SETTINGS.get(negated) === 'switch'
        ? ` Did you mean ${negated} = false?`
        : suggestion(spelt, [...SETTINGS.keys()]);
    throw this.#error(item, `There is no setting ${name}.${advice || ' Each is a flag, in snake_case.'}`);
  }

  #valueOf(name: string, shape: Shape, code: Expression): [SettingValue, Entry[]] {
    const misfit = (at: Expression): UsageError => {
      const advice = isLiteral(at) ? '' : ' Nothing in this file is evaluated, so write the value out.';
      return this.#error(at, `${name} takes ${SHAPES[shape]}.${advice}`);
    };
    const entryOf = (each: Expression): Entry => {
      const text = textOf(each);
      if (text === undefined) throw misfit(each);
      if (text === '') throw this.#error(each, `${name} takes no empty string.`);
      return [text, each];
    };
    const assignmentOf = ({ key, value }: Property): Entry => {
      const [variable, text] = [key.kind === 'bare-key' ? key.name : textOf(key), scalarOf(value)];
      if (variable === undefined || text === undefined) throw misfit(variable === undefined ? key : value);
      return [`${variable}=${text}`, key];
    };
    if (shape === 'switch') {
      if (code.kind !== 'keyword' || code.value === null) throw misfit(code);
      return [code.value, [[String(code.value), code]]];
    }
    if (shape === 'text') return [entryOf(code)[0], [entryOf(code)]];
    const entries =
      code.kind === 'object' && shape === 'assignments'
        ? code.properties.map(assignmentOf)
        : (code.kind === 'tuple' ? code.elements : [code]).map(entryOf);
    return [entries.map(([text]) => text), entries];
  }

  #error(at: Span, message: string): UsageError {
    return new UsageError(`${placeName(this.file, this.source, at)}: ${message}`);
  }
}

function textOf(code: Expression): string | undefined {
  if (code.kind !== 'template') return undefined;
  const texts = code.parts.flatMap((part) => (part.kind === 'text' ? part.value : []));
  return texts.length === code.parts.length ? texts.join('') : undefined;
}

/** A string, a number or a bool, as `--var` takes it. */
function scalarOf(code: Expression): string | undefined {
  if (code.kind === 'number') return code.text;
  if (code.kind === 'unary' && code.operator === '-' && code.operand.kind === 'number') return `-${code.operand.text}`;
  return code.kind === 'keyword' && code.value !== null ? String(code.value) : textOf(code);
}

function isLiteral(code: Expression): boolean {
  return ['keyword', 'tuple', 'object'].includes(code.kind) || scalarOf(code) !== undefined;
}
