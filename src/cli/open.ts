import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type Arguments, variableFlagsIn } from './arguments.js';
import { optionName, WORKSPACE_FLAGS } from './flags.js';
import { printable } from './printable.js';
import { folderName } from './reporters/words.js';
import type { Terminal } from './terminal.js';

interface Request {
  readonly dir: string;
  readonly args: readonly string[];
  readonly given: Arguments;
  readonly dryRun: boolean;
  readonly checkOnly?: boolean;
  /** Whether a function of one file runs. Another transform may have an option of its own named `extensions`. */
  readonly takesFiles?: boolean;
  readonly takesPublish?: boolean;
}

/** Opens a folder with the deployment flags of a command line. */
export async function open(
  { dir, args, given, dryRun, checkOnly, takesFiles, takesPublish }: Request,
  { stderr }: Terminal,
): Promise<Workspace> {
  const flags = [...given.values].filter(([name]) => WORKSPACE_FLAGS.has(name));
  const options = Object.fromEntries(flags.map(([name, value]) => [optionName(name), value]));
  const workspace = await openWorkspace(dir, {
    ...options,
    // A command that lacks one of these flags must not get it from the settings file either.
    publish: takesPublish ? (given.values.get('publish') as boolean | undefined) : false,
    extensions: takesFiles ? (given.values.get('extensions') as string[] | undefined) : [],
    variableFlags: variableFlagsIn(args, given),
    dryRun,
    checkOnly,
    // The flags that name roots are understood as the folder is opened, which must not parse it all.
    gists: given.values.get('since') && checkOnly ? new Map() : undefined,
  });
  const warn = (text: string): void => stderr.print([`${stderr.colors.yellow('warning:')} ${printable(text)}`]);
  if (workspace.recovered) warn(workspace.recovered);
  if (!workspace.hasModules) warn(`There is no Terraform code in ${folderName(dir)}, or below it.`);
  return workspace;
}
