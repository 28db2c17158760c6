import { migrationCommand } from '../migration-command.js';
import { folderName } from '../reporters/words.js';

export const clean = migrationCommand({
  usage: 'clean [dir]',
  summary: 'Delete the one-time files that every deployment has applied',
  wording: (dir) => ({
    nothing: `There is nothing to clean in ${folderName(dir)}.`,
    verb: { infinitive: 'clean', headline: 'Cleaned', participle: 'cleaned' },
  }),
  migrate: (workspace) => workspace.clean(),
});
