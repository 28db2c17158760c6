// The flags that `TF_CLI_ARGS` and a unit's `extra_arguments` add to a command.
import { split } from 'shlex';
import { resolvePath } from '../model/paths.js';
import { isSequence } from '../values/contents.js';
import { textOf } from '../values/convert.js';
import { ANY_TEXT, isExactOutline } from '../values/outlines.js';
import type { Unit } from './terragrunt/unit.js';
import type { EnvironmentVariables } from './value-sources.js';

export interface CommandFlag {
  /** Without its dashes. */
  readonly name: string;
  readonly value: string | undefined;
}

/** The commands that matter here take no other arguments, so a word without a dash is the value of the flag before it. */
function flagsIn(words: readonly string[]): CommandFlag[] {
  return words.flatMap((word, index) => {
    const [, name, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[index + 1];
    return name === undefined ? [] : { name, value: attached ?? (next?.startsWith('-') ? undefined : next) };
  });
}

export function flagText({ name, value }: CommandFlag): string {
  return value === undefined ? `-${name}` : `-${name}=${value}`;
}

/** In Terraform's order, so later ones win. A variable with an open quote, which Terraform rejects, adds none. */
export function addedFlags(environment: EnvironmentVariables, command: string): CommandFlag[] {
  return [`TF_CLI_ARGS_${command}`, 'TF_CLI_ARGS'].flatMap((name) => {
    try {
      return flagsIn(split(environment[name] ?? ''));
    } catch {
      return [];
    }
  });
}

/** The flags of a unit's `extra_arguments` for a command, as far as they are known. */
export function unitFlags({ variants, dir }: Unit, command: string): CommandFlag[] {
  const [variant, another] = variants;
  return (variant && !another ? variant.settings.extraArguments : []).flatMap(({ config, block }) => {
    const texts = (name: string): string[] => {
      const list = config.setting(name, block)?.value;
      return list && isSequence(list) ? list.elements.map((element) => textOf(element) ?? ANY_TEXT) : [];
    };
    if (!texts('commands').includes(command)) return [];
    const present = texts('optional_var_files').filter((path) => config.evaluation.disk.exists(resolvePath(dir, path)));
    const files = [...texts('required_var_files'), ...present].map((value) => ({ name: 'var-file', value }));
    return [...flagsIn(texts('arguments')), ...files].filter((flag) => isExactOutline(flagText(flag)));
  });
}

/** The flags that `apply` gets and `plan` does not. A saved plan is applied without them, so that plan needs them. */
export function onlyForApply(flagsFor: (command: string) => CommandFlag[]): CommandFlag[] {
  const planned = new Set(flagsFor('plan').map(flagText));
  return flagsFor('apply').filter((flag) => /^(var|var-file|state)$/.test(flag.name) && !planned.has(flagText(flag)));
}
