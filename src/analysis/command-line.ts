// The `-var` and `-var-file` flags that something other than the user adds to Terraform's command line.
import { split } from 'shlex';
import type { Snapshot } from '../model/snapshot.js';
import { equals } from '../values/equality.js';
import { ANY_TEXT, fitsOutline, isExactOutline } from '../values/outlines.js';
import { timingOf } from '../values/unknowns.js';
import type { Origin } from '../values/value.js';
import { unknownFrom } from './lazy.js';
import {
  assignment,
  type EnvironmentVariables,
  layered,
  unreadSource,
  type ValueSource,
  variableFile,
} from './value-sources.js';

/** The commands whose variables decide what is deployed. */
export type Command = 'plan' | 'apply';

/** Who adds some words to the command line. */
export interface Adder extends Pick<Origin, 'place' | 'hint'> {
  /** For reports, such as `TF_CLI_ARGS_plan`. */
  readonly name: string;
  /** The source for the path that a `-var-file` names. */
  readonly fileAt: (path: string) => ValueSource;
}

/** The values that some arguments give. Each word is an outline, so it may be known only in part. */
export function argumentSources(words: readonly string[], { name, fileAt, ...details }: Adder): ValueSource {
  const sources: ValueSource[] = [];
  for (let next = 0; next < words.length; ) {
    const word = (words[next++] as string).replace(/^--/, '-');
    const [, flag, attached] = /^-(var|var-file)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) {
      const start = word.slice(0, word.indexOf(ANY_TEXT) + 1);
      if (['-var=', '-var-file='].some((each) => fitsOutline(each, start))) sources.push(unreadSource(name, details));
      continue;
    }
    const text = attached ?? words[next++] ?? '';
    if (isExactOutline(text))
      sources.push(flag === 'var' ? assignment(text, (variable) => `-var ${variable} in ${name}`) : fileAt(text));
    else sources.push(unreadSource(name, details, flag === 'var' ? text.replace(/=.*|(?<=\uFFFF).*/s, '') : ANY_TEXT));
  }
  return layered(sources);
}

/** The values of `TF_CLI_ARGS` and its form for one command. Terraform puts the general one last, so that one wins. */
export function cliArgumentSources(
  environment: EnvironmentVariables,
  command: Command,
  fileAt: (path: string, variable: string) => ValueSource,
): ValueSource {
  const sources = [`TF_CLI_ARGS_${command}`, 'TF_CLI_ARGS'].flatMap((name) => {
    const text = environment[name];
    if (!text) return [];
    try {
      return argumentSources(split(text), { name, fileAt: (path) => fileAt(path, name) });
    } catch {
      return unreadSource(name, { hint: `Close the quotes in ${name}, and run again.` });
    }
  });
  return layered(sources);
}

/** The file that an environment variable names for Terraform in `dir`. */
export function fileNamedBy(snapshot: Snapshot, dir: string, path: string, variable: string): ValueSource {
  const real = snapshot.resolve(path, dir);
  if (snapshot.source(real) !== undefined) return variableFile(snapshot, real);
  return unreadSource(`the missing file ${snapshot.display(real)}`, {
    hint: `${variable} names that file. Put it in place, or unset ${variable} and run again.`,
  });
}

/**
 * What the command lines of `plan` and `apply` give together. A value that only one of them gives counts, since a saved
 * plan is applied without its flags. Where they give two, what is deployed depends on how it was applied.
 */
export function forPlanAndApply(sourceFor: (command: Command) => ValueSource): ValueSource {
  const [plan, apply] = [sourceFor('plan'), sourceFor('apply')];
  return {
    files: [...new Set([...plan.files, ...apply.files])],
    given(name) {
      const [planned, applied] = [plan.given(name), apply.given(name)];
      if (!planned || !applied) return planned ?? applied;
      return (takesText) => {
        const [one, other] = [planned(takesText), applied(takesText)];
        if (timingOf(one) || timingOf(other)) return timingOf(one) ? one : other;
        return equals(one, other)
          ? one
          : unknownFrom('plan', 'unset', `var.${name}, which plan and apply are given different values of`);
      };
    },
  };
}
