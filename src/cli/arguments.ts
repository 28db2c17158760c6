import yargsParser from 'yargs-parser';
import type { VariableFlag } from '../analysis/options.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { Flag, Flags } from './flags.js';

/** What follows a command's name on the command line. */
export interface Arguments {
  readonly words: readonly string[];
  /** The declared flags that were given, each with a value of its type. */
  readonly values: ReadonlyMap<string, unknown>;
  readonly undeclared: ReadonlyMap<string, unknown>;
}

const SYNTAX = {
  'camel-case-expansion': false,
  'dot-notation': false,
  // Or `--only x ./infra` swallows the folder.
  'greedy-arrays': false,
  'parse-numbers': false,
  'parse-positional-numbers': false,
  // So that Terraform's own spelling, `-var-file`, works too.
  'short-option-groups': false,
};

/** Reads the flags, and checks nothing, so that a first look can find the transform whose flags are still unknown. */
export function scan(args: readonly string[], flags: Flags): Arguments {
  const namesOf = (...types: Flag['type'][]): string[] =>
    [...flags].filter(([, { type }]) => types.includes(type)).map(([name]) => marked(name));
  const typed = beforeDashes(args);
  const safe = [...typed.flatMap(keepingQuotes).map(withMarkedName), ...args.slice(typed.length)];
  const { _: words, ...rest } = yargsParser(safe, {
    boolean: namesOf('boolean'),
    // Numbers are read as text, as yargs turns a mistyped one into NaN and adds a repeated 1 to the one before.
    string: namesOf('string', 'number', 'array'),
    array: namesOf('array'),
    configuration: SYNTAX,
  });
  const given = Object.entries(rest)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name.replace(MARK, ''), value] as const);
  return {
    words: words.map(String),
    values: new Map(given.filter(([name]) => flags.has(name))),
    undeclared: new Map(given.filter(([name]) => !flags.has(name))),
  };
}

/** No argument of a process can hold this character. */
const MARK = '\0';

/** yargs keeps flags in plain objects, beside its own `_`, so it must not see a name that those have. */
function marked(name: string): string {
  return name in Object.prototype || name === '_' ? name + MARK : name;
}

function withMarkedName(arg: string): string {
  return arg.replace(/^(--?(?:no-)?)([^=]+)/, (_, dashes: string, name: string) => dashes + marked(name));
}

/** yargs strips a pair of quotes from a value after `=`, but not from one that stands alone. */
function keepingQuotes(arg: string): string[] {
  return /^(-[^=]+)=(["'].*)$/s.exec(arg)?.slice(1) ?? [arg];
}

/** Reads the flags, and checks the values of those that are declared. */
export function parse(args: readonly string[], flags: Flags): Arguments {
  const { words, values, undeclared } = scan(args, flags);
  const typed = beforeDashes(args);
  for (const [index, arg] of typed.entries()) {
    const [, name = '', inline] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const type = flags.get(name)?.type;
    // yargs takes any value but `true` for false, so `--dry-run=yes` would write.
    if (type === 'boolean' && !/^(true|false)$/.test(inline ?? 'true'))
      throw new UsageError(`--${name} takes no value.`);
    // And it passes over a repeated flag that lacks its value.
    const next = typed[index + 1] ?? '';
    if (type && type !== 'boolean' && (inline ?? (/^-[^\d.]/.test(next) ? '' : next)) === '') throw lacksValue(name);
  }
  const checked = [...values].map(([name, value]) => [name, valueOf(name, flags.get(name) as Flag, value)] as const);
  return { words, values: new Map(checked), undeclared };
}

function valueOf(name: string, { type, choices, canBeOff }: Flag, given: unknown): unknown {
  if (type === 'boolean' || (canBeOff && given === false)) return given;
  const all = [given].flat();
  if (all.length === 0 || all.some((each) => typeof each !== 'string' || each === '')) throw lacksValue(name);
  if (type === 'array') return all;
  if (all.length > 1) throw new UsageError(`--${name} can be given only once.`);
  const text = all[0] as string;
  if (choices && !choices.includes(text)) {
    throw new UsageError(`--${name} takes ${choices.join(', ')}; not ${text}.${suggestion(text, choices)}`);
  }
  if (type === 'string') return text;
  if (text.trim() === '' || !Number.isFinite(Number(text)))
    throw new UsageError(`--${name} takes a number, not ${text}.`);
  return Number(text);
}

function lacksValue(name: string): UsageError {
  return new UsageError(`--${name} needs a value. Write one that starts with a dash as --${name}=VALUE.`);
}

export function beforeDashes(args: readonly string[]): readonly string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export function rejectUndeclared({ undeclared }: Arguments, flags: Flags, owner: string): void {
  const [name] = undeclared.keys();
  if (name === undefined) return;
  throw new UsageError(`${owner} has no flag ${name.length === 1 ? '-' : '--'}${name}.${nearestFlag(name, flags)}`);
}

function nearestFlag(typed: string, flags: Flags): string {
  const names = [...flags.keys()];
  const begun = names.filter((name) => name.startsWith(typed));
  if (begun.length === 1) return ` Did you mean --${begun[0]}?`;
  return suggestion(typed, names).replace('mean ', 'mean --');
}

/** `usage` is a command's name, and then a word for each argument that it may take. */
export function rejectExtraWords({ words }: Arguments, usage: string): void {
  const extra = words[usage.split(' ').length - 1];
  if (extra !== undefined) throw new UsageError(`Unexpected argument ${extra}. Usage: tf-codemod ${usage}`);
}

/** Reads the arguments of a command whose flags are all known beforehand, and rejects any that it does not take. */
export function parseStrictly(args: readonly string[], flags: Flags, usage: string): Arguments {
  const given = parse(args, flags);
  rejectUndeclared(given, flags, usage.split(' ')[0] as string);
  rejectExtraWords(given, usage);
  return given;
}

/** `--var` and `--var-file` in the order typed, which yargs does not keep. */
export function variableFlagsIn(args: readonly string[], { values }: Arguments): VariableFlag[] {
  const [files, assignments] = ['var-file', 'var'].map((name) => [...((values.get(name) ?? []) as string[])]);
  return beforeDashes(args).flatMap((arg): VariableFlag[] => {
    if (/^--?var-file(=|$)/.test(arg)) return files?.splice(0, 1).map((file) => ({ file })) ?? [];
    if (/^--?var(=|$)/.test(arg)) return assignments?.splice(0, 1).map((assignment) => ({ assignment })) ?? [];
    return [];
  });
}
