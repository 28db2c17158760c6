// npx tsx migrate.ts infra
import { openWorkspace } from 'tf-codemod';
import { countToForEach, splitInlineRoutes } from 'tf-codemod/transforms';

const workspace = await openWorkspace(process.argv[2] ?? '.');
// In memory: each step reads what the one before it made.
const migration = await workspace.migrate([countToForEach(), splitInlineRoutes()]);
process.stdout.write(migration.diff());

const obstacles = [
  ...migration.problems.map(({ file, message }) => `${file}: ${message}`),
  ...migration.sites.flatMap((site) =>
    site.status === 'skipped' ? `${site.address}: ${site.reason} ${site.hint}` : [],
  ),
];
if (obstacles.length === 0) {
  await migration.write();
} else {
  console.error(`${obstacles.join('\n')}\nNothing was written.`);
  process.exitCode = 1;
}
