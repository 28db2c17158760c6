// Runs every *.plan.ts here, or those that the arguments select. `tests/plans/run` starts it, with the tools in place.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'uvu/run';
import { selectedFixtures } from './harness/fixtures.js';
import { isSelected } from './harness/selection.js';

const suites = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.plan.ts'))
  .filter((name) => (name === 'fixtures.plan.ts' ? selectedFixtures().length > 0 : isSelected(name)))
  .sort()
  .map((name) => ({ name, file: join(import.meta.dirname, name) }));

// uvu passes a file that never calls run(), with none of its tests.
const silent = suites
  .filter(({ file }) => !/^test\.run\(\);$/m.test(readFileSync(file, 'utf8')))
  .map(({ name }) => name);
if (suites.length === 0 || silent.length > 0) {
  console.error(suites.length === 0 ? 'No plan test or fixture matches.' : `No test.run() in ${silent.join(', ')}`);
  process.exit(1);
}

await run(suites);
