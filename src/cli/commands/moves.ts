import { migrationCommand } from '../migration-command.js';
import { planInput } from '../plan-input.js';

export const moves = migrationCommand({
  usage: 'moves <plan> [dir]',
  summary: "After an edit by hand, write the moves that pair a plan's deletes with its creates",
  needs: 'a file with the output of `terraform show -json tfplan`, or - for standard input',
  wording: () => ({
    nothing: 'There is nothing to write: the plan destroys nothing, or its moves are there already.',
    verb: { infinitive: 'move', headline: 'Moved', participle: 'moved' },
  }),
  migrate: async (workspace, { words: [path] }, terminal) => workspace.moves(await planInput('moves', path, terminal)),
});
