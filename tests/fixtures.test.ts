// FIXTURES=word runs the cases whose path holds the word. UPDATE_FIXTURES=1 writes their after/ folders.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkFixture } from 'tf-codemod/testing';
import { test } from 'uvu';

const top = join(import.meta.dirname, '../fixtures');
const foldersIn = (dir: string) =>
  readdirSync(dir, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));

const cases = foldersIn(top)
  .flatMap((transform) => foldersIn(join(top, transform)).map((name) => ({ transform, path: `${transform}/${name}` })))
  .filter(({ path }) => path.includes(process.env.FIXTURES ?? ''));
if (cases.length === 0) throw new Error('No fixture matches.');

for (const { transform, path } of cases) {
  test(path, async () => {
    // Imported here, so that a broken transform fails only its own cases.
    const exported = await import(`../transforms/${transform}/index.js`);
    const name = transform.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    await checkFixture(exported[name], join(top, path), { update: Boolean(process.env.UPDATE_FIXTURES) });
  });
}

test.run();
