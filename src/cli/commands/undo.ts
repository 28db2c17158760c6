import { migrationCommand } from '../migration-command.js';

export const undo = migrationCommand({
  usage: 'undo <commit> [dir]',
  summary: "After a git revert of a migration's commit, write the way back for state",
  needs: 'the commit that made the migration',
  wording: () => ({
    nothing:
      'There is nothing to write: that commit has no moves, imports or scripts, or the way back is there already.',
    verb: { infinitive: 'reverse', headline: 'Reversed', participle: 'reversed' },
  }),
  migrate: (workspace, { words: [commit] }) => workspace.undo(commit as string),
});
