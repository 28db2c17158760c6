import { UsageError } from '../../model/usage-error.js';
import { parse, rejectExtraWords, rejectUndeclared, scan } from '../arguments.js';
import { type Chosen, choose, flagsWith, stepFrom } from '../chosen-transform.js';
import type { Command } from '../command.js';
import { CommandLine } from '../command-line.js';
import { deliver } from '../delivery.js';
import {
  ALLOW_UPDATE_FLAG,
  DRY_RUN_FLAG,
  FILE_FLAGS,
  type Flags,
  flagsOf,
  FORMAT_FLAG,
  JSON_FLAG,
  ONLY_FLAG,
  PUBLISH_FLAG,
  WORKSPACE_FLAGS,
} from '../flags.js';
import { open } from '../open.js';
import { searchProgress } from '../reporters/progress.js';
import { folderName } from '../reporters/words.js';
import { withSettings } from '../settings.js';

const FLAGS: Flags = new Map([
  ...flagsOf({
    dryRun: DRY_RUN_FLAG,
    json: JSON_FLAG,
    format: FORMAT_FLAG,
    verify: { type: 'boolean', description: 'Plan first, and write only if the plan is as promised' },
    allowUpdate: ALLOW_UPDATE_FLAG,
    publish: PUBLISH_FLAG,
    only: ONLY_FLAG,
  }),
  ...WORKSPACE_FLAGS,
]);

/** The flags that may come before the transform's name. */
const EARLY_FLAGS: Flags = new Map([...FLAGS, ...FILE_FLAGS]);

export const apply: Command = {
  usage: 'apply <transform> [dir]',
  summary: 'Rewrite a folder with a built-in transform, or with a .ts or .js file',

  async flags(args) {
    const [word] = scan(args, EARLY_FLAGS).words;
    return word === undefined ? EARLY_FLAGS : flagsWith(FLAGS, [await choose(word)]);
  },

  async run(args, terminal, written) {
    written.expect();
    const chosen = await chooseFrom(args);
    const flags = flagsWith(FLAGS, [chosen]);
    const typed = parse(args, flags);
    if (chosen.options) rejectUndeclared(typed, flags, `apply ${chosen.name}`);
    rejectExtraWords(typed, apply.usage);
    if (typed.values.has('allow-update') && typed.values.get('verify') !== true)
      throw new UsageError('--allow-update says what --verify lets pass, so it needs --verify.');
    const step = stepFrom(chosen, typed, typed.words[1]);
    const [, dir = '.'] = typed.words;
    const given = withSettings(typed, FLAGS, dir);
    const dryRun = given.values.get('dry-run') === true;

    const workspace = await open(
      { dir, args, given, dryRun, takesFiles: !chosen.options, takesPublish: true },
      terminal,
    );
    const migration = await workspace.migrate([step], searchProgress(terminal.progress));
    const wording = { nothing: `${chosen.name} finds nothing to rewrite in ${folderName(dir)}.` };
    const commandLine = new CommandLine('apply', args, given, workspace);
    return deliver(migration, { dir, given, wording, commandLine }, terminal, written);
  },
};

/** A transform's flags must follow its name: before that, nothing says whether the word after one is its value. */
async function chooseFrom(args: readonly string[]): Promise<Chosen> {
  const glance = scan(args, EARLY_FLAGS);
  const [word] = glance.words;
  try {
    if (word !== undefined) return await choose(word);
    throw new UsageError(`apply needs a transform; \`tf-codemod list\` shows them. Usage: tf-codemod ${apply.usage}`);
  } catch (error) {
    const before = word === undefined ? args : args.slice(0, args.indexOf(word));
    if (error instanceof UsageError)
      rejectUndeclared(scan(before, EARLY_FLAGS), EARLY_FLAGS, "Before the transform's name, apply");
    throw error;
  }
}
