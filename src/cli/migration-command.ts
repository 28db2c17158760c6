import { UsageError } from '../model/usage-error.js';
import type { Migration } from '../workspace/migration.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Arguments, parseStrictly } from './arguments.js';
import type { Command } from './command.js';
import { CommandLine } from './command-line.js';
import { deliver } from './delivery.js';
import { DRY_RUN_FLAG, type Flags, flagsOf, FORMAT_FLAG, JSON_FLAG, WORKSPACE_FLAGS } from './flags.js';
import { open } from './open.js';
import type { Wording } from './reporters/summary.js';
import { withSettings } from './settings.js';
import type { Terminal } from './terminal.js';

interface Definition extends Pick<Command, 'usage' | 'summary'> {
  /** Besides --dry-run, --json, --format and the flags of the workspace. */
  readonly flags?: Flags;
  /** For a command that needs a word before the folder: what that word is, such as "the commit of a migration". */
  readonly needs?: string;
  wording(dir: string): Wording;
  migrate(workspace: Workspace, given: Arguments, terminal: Terminal): Promise<Migration>;
}

/** A command that opens a folder, makes a migration of it, and shows or writes that as `apply` does. */
export function migrationCommand({
  usage,
  summary,
  needs,
  wording,
  migrate,
  flags: own = new Map(),
}: Definition): Command {
  const flags: Flags = new Map([
    ...flagsOf({ dryRun: DRY_RUN_FLAG, json: JSON_FLAG, format: FORMAT_FLAG }),
    ...own,
    ...WORKSPACE_FLAGS,
  ]);
  return {
    usage,
    summary,
    flags: () => flags,

    async run(args, terminal, written) {
      written.expect();
      const typed = parseStrictly(args, flags, usage);
      if (needs && typed.words.length === 0) throw new UsageError(`Name ${needs}. Usage: tf-codemod ${usage}`);
      const dir = typed.words[needs ? 1 : 0] ?? '.';
      const given = withSettings(typed, flags, dir);
      const workspace = await open({ dir, args, given, dryRun: given.values.get('dry-run') === true }, terminal);
      const commandLine = new CommandLine(usage.split(' ')[0] as string, args, given, workspace);
      return deliver(
        await migrate(workspace, given, terminal),
        { dir, given, wording: wording(dir), commandLine },
        terminal,
        written,
      );
    },
  };
}
