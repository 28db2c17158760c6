// Runs every *.test.ts below tests/, or those whose path holds one of the arguments.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'uvu/run';

const words = process.argv.slice(2);
const suites = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.test.ts') && (words.length === 0 || words.some((word) => name.includes(word))))
  .sort()
  .map((name) => ({ name, file: join(import.meta.dirname, name) }));

// uvu passes a file that never calls run(), with none of its tests.
const silent = suites.filter(({ file }) => !/^test\.run\(\);$/m.test(readFileSync(file, 'utf8')));
if (suites.length === 0 || silent.length > 0) {
  console.error(
    suites.length === 0 ? 'No test file matches.' : `No test.run() in ${silent.map(({ name }) => name).join(', ')}`,
  );
  process.exit(1);
}

await run(suites);
