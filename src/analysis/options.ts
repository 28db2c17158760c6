import type { OptionsFromFile } from './flag-scope.js';

import type { Gist } from '../model/gists.js';

/** A flag that may be given once or several times. */
export type Repeatable = string | readonly string[];

/** What is deployed, and with which values. Each is the flag of the same name; paths are from the working directory. */
export interface DeploymentOptions {
  /** Folders that are deployed, though nothing in them shows so. */
  readonly root?: Repeatable;
  /** No code outside this tree calls its modules. */
  readonly allCallersHere?: boolean;
  /** Rewrite libraries too, and record what their callers elsewhere must do. */
  readonly publish?: boolean;
  /** Nothing out of sight overrides a root's defaults. */
  readonly trustDefaults?: boolean;
  /** No state exists yet, so nothing needs a move or an import. */
  readonly undeployed?: boolean;
  /** Variable files that form one environment together; later ones win. */
  readonly varFile?: Repeatable;
  /** `NAME=VALUE` as on Terraform's command line, or the same as an object. They win over `varFile`. */
  readonly var?: Repeatable | Readonly<Record<string, string>>;
  /** `[ROOT[@WORKSPACE]=]FILE[,FILE]` for each deployed environment. */
  readonly env?: Repeatable;
  /** `[ROOT[@WORKSPACE]=]FILE`: a state file, or the `show -json` of a state or a saved plan. */
  readonly state?: Repeatable;
  /** `SOURCE=DIR`: the code of a remote module, where no `init` has installed it. */
  readonly module?: Repeatable;
  /** Globs of paths to leave alone. */
  readonly exclude?: Repeatable;
  /** The kinds of file that a function of one file gets: any of `tf`, `hcl` and `tfvars`. By default, `tf`. */
  readonly extensions?: Repeatable;
  /** Write a script of `state mv` and `import` commands for each environment, in place of blocks. */
  readonly stateCommands?: boolean;
  /** @internal `varFile` and `var` in the order typed, which decides between them. It replaces both. */
  readonly variableFlags?: readonly VariableFlag[];
  /** @internal Those of these options that the settings file gave. Their paths are from its folder. */
  readonly fromFile?: OptionsFromFile;
  /** @internal The process's environment, for `TF_VAR_*`. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** @internal For a run on few modules: the others are then skimmed, and what their text shows is kept here by folder. */
  readonly gists?: Map<string, Gist> | undefined;
  /** @internal States that exist only in memory. */
  readonly pulledStates?: readonly PulledState[];
}

export type VariableFlag = { readonly file: string } | { readonly assignment: string };

export interface PulledState {
  /** The root's real path. */
  readonly dir: string;
  readonly workspace: string | undefined;
  /** As UTF-8 if it may be large. */
  readonly text: string | Uint8Array;
  /** Why the root may have states that could not be pulled, as a clause. */
  readonly whyOneOfSeveral?: string | undefined;
}

export function listOf(flag: Repeatable | undefined): readonly string[] {
  return typeof flag === 'string' ? [flag] : (flag ?? []);
}

export function variableFlagsOf(options: DeploymentOptions): readonly VariableFlag[] {
  const given = options.var ?? [];
  const assignments =
    typeof given === 'string' || Array.isArray(given)
      ? listOf(given as Repeatable)
      : Object.entries(given).map(([name, value]) => `${name}=${value}`);
  return (
    options.variableFlags ?? [
      ...listOf(options.varFile).map((file) => ({ file })),
      ...assignments.map((assignment) => ({ assignment })),
    ]
  );
}
