// The user's own command, as the reports print it for a POSIX shell.
import { listOf, type Repeatable } from '../analysis/options.js';
import { mayNameSecret } from '../analysis/secrets/provider-secrets.js';
import { statsOf } from '../host/paths.js';
import { shellWord } from '../migrate/shell-word.js';
import type { SettlingFlag } from '../tree/refusal.js';
import { contradictionsOf, pathOf } from '../workspace/settings.js';
import { snapshotOfFolder } from '../workspace/snapshots.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Arguments, variableFlagsIn } from './arguments.js';
import type { Chosen } from './chosen-transform.js';
import { FILE_FLAGS, flagName, flagsOf, optionName, WORKSPACE_FLAGS } from './flags.js';
import type { Invocation } from './settings.js';

/** A flag's name, and one value. */
type Typed = readonly [name: string, value: unknown];

/** A user and a password in a URL, or a query that may hold a key. */
const CREDENTIALS = /:\/\/(?!git@)[^/@]*@|[?&](?!(ref|version|depth|archive)=)\w[\w-]*=/;

/** What the settings file gives is left out, since it holds for the printed command too. */
export class CommandLine {
  readonly #flags: readonly Typed[];

  constructor(
    private readonly command: string,
    args: readonly string[],
    private readonly given: Invocation,
    private readonly workspace: Workspace,
  ) {
    this.#flags = flagsInOrder(args, given.typed);
  }

  /** The same command with one more flag; undefined if it has that flag already, or one that contradicts it. */
  with({ name, value }: SettlingFlag): string | undefined {
    const { typed, settings } = this.given;
    const present = typed.values.get(name) ?? settings?.values.get(optionName(name));
    const isContradicted = contradictionsOf(optionName(name)).some((each) => typed.values.get(flagName(each)) === true);
    if (present === true || isContradicted) return undefined;
    // The roots that were named are still needed. A typed list replaces that of the settings file.
    const others = this.#flags.filter(([each]) => name === 'root' || each !== name);
    const kept = name === 'root' && !typed.values.has(name) ? this.#rootsInSettings() : [];
    const added = [...kept, value ?? true].map((each): Typed => [name, each]);
    return this.#print([this.command, ...this.given.words], [...others, ...added]);
  }

  /** From `check`: the dry run of one transform, or of `upgrade` if there is none, with the flags that it takes. */
  dryRunOf(transform: Chosen | undefined): string {
    const own = transform && (transform.options ? flagsOf(transform.options) : FILE_FLAGS);
    const takes = (name: string): boolean =>
      WORKSPACE_FLAGS.has(name) ||
      (own !== undefined &&
        (name === 'only' ||
          name === 'publish' ||
          own.has(name) ||
          (!transform?.options && this.given.undeclared.has(name))));
    const command = transform ? ['apply', transform.file ?? transform.name] : ['upgrade'];
    const flags = this.#flags.filter(([name]) => takes(name));
    const folder = this.given.words.filter((word) => word !== '.' || this.given.undeclared.size > 0);
    return this.#print([...command, ...folder], [...flags, ['dry-run', true]]);
  }

  #rootsInSettings(): string[] {
    const { settings } = this.given;
    if (!settings) return [];
    const here = snapshotOfFolder('.', false);
    return listOf(settings.values.get('root') as Repeatable | undefined)
      .map((folder) => pathOf(settings, folder, here))
      .filter((folder) => statsOf(folder)?.isDirectory());
  }

  #print(words: readonly string[], flags: readonly Typed[]): string {
    const plain = words.map((word) => shellWord(/^-./.test(word) ? `./${word}` : word));
    return ['tf-codemod', ...plain, ...flags.map((flag) => this.#flag(flag))].join(' ');
  }

  /** A value that may be secret is left to a shell variable, and the shell stops if that is not set. */
  #flag([name, value]: Typed): string {
    if (typeof value === 'boolean') return shellWord(`--${value ? '' : 'no-'}${name}`);
    const [flag, text] = [shellWord(`--${name}`), String(value)];
    const standIn = (variable: string): string => `"\${${variable.replace(/\W/g, '_')}?}"`;
    if (name === 'var') {
      const variable = text.slice(0, text.indexOf('='));
      const same = this.#flags.filter(([each, other]) => each === name && String(other).startsWith(`${variable}=`));
      if (same.length > 1 || /\p{C}/u.test(text) || !this.workspace.mayPrint(variable))
        return `${flag} ${shellWord(`${variable}=`)}${standIn(`TF_VAR_${variable}`)}`;
    } else if (CREDENTIALS.test(text) || (name !== 'key' && mayNameSecret(optionName(name)))) {
      const position = this.#flags.filter(([each]) => each === name).findIndex(([, each]) => each === value);
      return `${flag} ${standIn(`${name.toUpperCase()}${position > 0 ? `_${position + 1}` : ''}`)}`;
    }
    return `${flag}${text.startsWith('-') ? '=' : ' '}${shellWord(text)}`;
  }
}

/** `--var` and `--var-file` come last, in the order typed, which decides between them. */
function flagsInOrder(args: readonly string[], typed: Arguments): Typed[] {
  const others = [...typed.values, ...typed.undeclared].filter(([name]) => name !== 'var' && name !== 'var-file');
  return [
    ...others.flatMap(([name, values]) => [values].flat().map((value): Typed => [name, value])),
    ...variableFlagsIn(args, typed).map(
      (flag): Typed => ('file' in flag ? ['var-file', flag.file] : ['var', flag.assignment]),
    ),
  ];
}
