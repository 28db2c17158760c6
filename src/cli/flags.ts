import type { Flag as TransformFlag } from '../engine/transform.js';

export interface Flag extends TransformFlag {
  readonly choices?: readonly string[];
  /** For one that takes a text: `--no-NAME` turns off what the settings file gives, and has the value false. */
  readonly canBeOff?: boolean;
}

/** By their names on the command line, without the dashes in front. */
export type Flags = ReadonlyMap<string, Flag>;

export function flagsOf(byOption: Readonly<Record<string, Flag>> = {}): Flags {
  return new Map(Object.entries(byOption).map(([option, flag]) => [flagName(option), flag]));
}

export function flagName(option: string): string {
  return option.replace(/(?<=[a-z\d])[A-Z]/g, '-$&').toLowerCase();
}

export function optionName(flag: string): string {
  return flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

export const DRY_RUN_FLAG: Flag = {
  type: 'boolean',
  description: 'Write nothing; print a diff that `git apply` takes',
};

export const JSON_FLAG: Flag = { type: 'boolean', description: 'Print only a JSON report' };

export const FORMATS = ['text', 'json', 'markdown', 'sarif', 'github'];

/** For the commands that write. */
export const FORMAT_FLAG: Flag = {
  type: 'string',
  description: "The kind of report; markdown is a pull request's description",
  choices: ['text', 'json', 'markdown'],
};

export const ALLOW_UPDATE_FLAG: Flag = {
  type: 'array',
  description: 'GLOB  The plan may also update these attributes in place',
};

/** For a function of one file. It is the workspace's option of the same name. */
export const FILE_FLAGS = flagsOf({
  extensions: { type: 'array', description: 'LIST  What a function of one file gets: tf (default), hcl, tfvars' },
});

export const PUBLISH_FLAG: Flag = {
  type: 'boolean',
  description: 'Rewrite libraries too, and record what their callers must do',
};

export const ONLY_FLAG: Flag = { type: 'array', description: '[DIR:]ADDR  Limit to these addresses; * is any text' };

/** Each is the workspace's option of the same name. */
export const WORKSPACE_FLAGS = flagsOf({
  exclude: { type: 'array', description: 'GLOB  Leave these paths alone' },
  varFile: { type: 'array', description: 'FILE  A variable file, as in Terraform' },
  var: { type: 'array', description: 'NAME=VALUE  A variable, as in Terraform' },
  env: { type: 'array', description: '[ROOT[@WORKSPACE]=]FILE[,FILE]  One deployed environment' },
  state: { type: 'array', description: "[ROOT[@WORKSPACE]=]FILE  That deployment's state, or a plan's JSON" },
  pullState: { type: 'boolean', description: "Get each affected root's state with `state pull`" },
  module: { type: 'array', description: 'SOURCE=DIR  The code of a remote module that is not installed' },
  root: { type: 'array', description: 'DIR  This folder is deployed, though nothing in it shows so' },
  allCallersHere: { type: 'boolean', description: 'No code outside this tree calls its modules' },
  trustDefaults: { type: 'boolean', description: "Nothing out of sight overrides a root's defaults" },
  undeployed: { type: 'boolean', description: 'No state exists yet, so nothing needs a move or an import' },
  stateCommands: { type: 'boolean', description: 'Write scripts of state commands in place of blocks' },
  terraform: { type: 'string', description: 'CMD  The program that plans and pulls state, such as tofu' },
});
