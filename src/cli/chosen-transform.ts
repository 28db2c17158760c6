import { distance } from 'fastest-levenshtein';
import type { Step, Transform } from '../engine/transform.js';
import { statsOf } from '../host/paths.js';
import { UsageError } from '../model/usage-error.js';
import type { Arguments } from './arguments.js';
import { builtIn } from './built-ins.js';
import { FILE_FLAGS, type Flag, type Flags, flagName, flagsOf, optionName } from './flags.js';
import { loadTransform } from './user-transform.js';

/** A transform as the command line sees it, whichever form it has. */
export interface Chosen {
  readonly name: string;
  readonly summary: string;
  /** For a user's own: its file, as it was typed. */
  readonly file?: string;
  /** A function of one file declares none, and takes any flag. */
  readonly options: Readonly<Record<string, Flag>> | undefined;
  stepWith(options: Readonly<Record<string, unknown>>): Step;
}

export function chosenOf(transform: Transform): Chosen {
  const { name, summary, options = {} } = transform.definition;
  return { name, summary: summary || name, options: options as Record<string, Flag>, stepWith: transform };
}

/** A built-in transform by its name, or a user's by its file. */
export async function choose(word: string): Promise<Chosen> {
  if (!/\.[cm]?[jt]s$/.test(word)) return chosenOf(builtIn(word));
  return { ...(await loadTransform(word)), file: word };
}

/** A command's flags, with those of the transforms that it runs. */
export function flagsWith(common: Flags, transforms: readonly Chosen[]): Flags {
  const own = new Map<string, Flag>();
  for (const { name, options } of transforms) {
    for (const [flag, declared] of options ? flagsOf(options) : FILE_FLAGS) {
      if (common.has(flag) || flag === 'help')
        throw new UsageError(`${name} declares --${flag}, which is a flag of tf-codemod. Rename that option.`);
      if ((own.get(flag) ?? declared).type !== declared.type)
        throw new UsageError(`${name} and another transform each take --${flag} in their own way. Run them apart.`);
      own.set(flag, declared);
    }
  }
  return new Map([...own, ...common]);
}

/** `dir` is the folder that the command line names, if it names one. */
export function stepFrom(chosen: Chosen, given: Arguments, dir: string | undefined): Step {
  const options = chosen.options ? declaredOptions(chosen.name, chosen.options, given) : freeOptions(given, dir);
  const only = given.values.get('only');
  return chosen.stepWith(Object.fromEntries(only ? [...options, ['only', only]] : options));
}

type Option = readonly [name: string, value: unknown];

function declaredOptions(transform: string, options: Readonly<Record<string, Flag>>, { values }: Arguments): Option[] {
  return Object.entries(options).flatMap(([option, flag]): Option[] => {
    const name = flagName(option);
    if (values.has(name)) return [[option, values.get(name)]];
    if (flag.required && flag.default === undefined)
      throw new UsageError(`${transform} needs --${name}: ${flag.description}`);
    return [];
  });
}

/** Passed on as an option, a slip in one of these would let the run write what it was meant not to. */
const SAFEGUARDS = ['dry-run', 'exclude', 'only', 'verify'];

function freeOptions({ undeclared }: Arguments, dir: string | undefined): Option[] {
  return [...undeclared].map(([name, value]) => {
    const isDryRun = ['d', 'dry'].includes(name) || distance(name, 'dry-run') <= 2;
    const meant = isDryRun ? 'dry-run' : SAFEGUARDS.find((flag) => distance(name, flag) <= 1);
    if (meant) throw new UsageError(`Did you mean --${meant}? --${name} is too like it to be a transform's option.`);
    // In `--force infra`, nothing says that the flag takes no value, and the working directory would be rewritten.
    const folder = dir === undefined && [value].flat().find(isFolder);
    if (folder) {
      throw new UsageError(
        `${folder} may be the value of --${name}, or the folder to rewrite. Name the folder (. for this one) before the flag.`,
      );
    }
    return [optionName(name), value];
  });
}

function isFolder(value: unknown): value is string {
  return typeof value === 'string' && statsOf(value)?.isDirectory() === true;
}
