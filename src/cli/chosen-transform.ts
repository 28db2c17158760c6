import { distance } from 'fastest-levenshtein';
import type { Step, Transform } from '../engine/transform.js';
import { statsOf } from '../host/paths.js';
import { UsageError } from '../model/usage-error.js';
import type { Arguments } from './arguments.js';
import { type Flag, flagName, optionName } from './flags.js';

/** A transform as the command line sees it, whichever form it has. */
export interface Chosen {
  readonly name: string;
  /** A function of one file declares none, and takes any flag. */
  readonly options: Readonly<Record<string, Flag>> | undefined;
  stepWith(options: Readonly<Record<string, unknown>>): Step;
}

export function chosenOf(transform: Transform): Chosen {
  const { name, options = {} } = transform.definition;
  return { name, options: options as Record<string, Flag>, stepWith: transform };
}

export function stepFrom(chosen: Chosen, given: Arguments): Step {
  const options = chosen.options ? declaredOptions(chosen.name, chosen.options, given) : freeOptions(given);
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

function freeOptions({ words, undeclared }: Arguments): Option[] {
  return [...undeclared].map(([name, value]) => {
    const isDryRun = ['d', 'dry'].includes(name) || distance(name, 'dry-run') <= 2;
    const meant = isDryRun ? 'dry-run' : SAFEGUARDS.find((flag) => distance(name, flag) <= 1);
    if (meant) throw new UsageError(`Did you mean --${meant}? --${name} is too like it to be a transform's option.`);
    // In `--force infra`, nothing says that the flag takes no value, and the working directory would be rewritten.
    const folder = words.length < 2 && [value].flat().find(isFolder);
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
