import { migrationCommand } from '../migration-command.js';
import { folderName } from '../reporters/words.js';

export const upgrade = migrationCommand({
  usage: 'upgrade [dir]',
  summary: 'Write the moves and imports that the installed modules ask of their callers',
  wording: (dir) => ({ nothing: `No upgrade is due in ${folderName(dir)}.` }),
  migrate: (workspace) => workspace.upgrade(),
});
