import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { checkFixture } from 'tf-codemod/testing';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf, inFolder, rejection } from '../host/folders.js';
import { OLD, rename, setInput } from './transforms.js';

const NEW = OLD.replace('"x"', '"y"');
const PAIR = { 'before/main.tf': OLD, 'after/main.tf': NEW };
const withCase = (json: object) => ({ ...PAIR, 'case.json': JSON.stringify(json) });

const fails = (name: string, transform, files: Record<string, string>, pattern: RegExp) =>
  test(`a fixture fails for ${name}`, () =>
    inFolder(files, async (folder) =>
      assert.match((await rejection(checkFixture(transform, folder))).message, pattern),
    ));

fails('other bytes', setInput, { ...PAIR, 'after/main.tf': NEW.trimEnd() }, /not as expected/);
fails('a change where none is expected', setInput, { 'before/main.tf': OLD }, /\+ {2}input = "y"/);
fails('a file that is not made', setInput, { ...PAIR, 'after/moved.tf': '' }, /moved\.tf is missing/);
fails(
  'a site that is not listed',
  setInput,
  withCase({ sites: {} }),
  /terraform_data\.old: expected no site, but got rewritten/,
);
fails('words that the report lacks', setInput, withCase({ mentions: ['danger'] }), /does not match \/danger\//);
fails('a mistyped member', setInput, withCase({ site: {} }), /Did you mean sites\?/);
fails('a mistyped option', rename('a', 'b'), withCase({ options: { varfile: 'a' } }), /Did you mean varFile\?/);
fails('code that does not parse', setInput, { 'before/main.tf': 'resource {{' }, /cannot be read/);
fails('a missing before/', setInput, { 'main.tf': OLD }, /no before\/ folder/);
fails(
  'a second run that changes more',
  (file) => `${file.source}\n`,
  { ...PAIR, 'after/main.tf': `${OLD}\n` },
  /a second run/,
);
fails('line endings that are lost', (file) => file.source.replace(/"x"\r?\n/, '"y"\n'), PAIR, /with CRLF line endings/);

test('options reach a function, and update writes after/ with its symlinks', () =>
  inFolder(
    { 'before/a/main.tf': OLD, 'before/b/own.tf': '', 'case.json': '{"options": {"to": "z"}}' },
    async (folder) => {
      symlinkSync('../a/main.tf', join(folder, 'before/b/main.tf'));
      await checkFixture(setInput, folder, { update: true });
      const after = OLD.replace('"x"', '"z"');
      assert.equal(contentsOf(join(folder, 'after')), { 'a/main.tf': after, 'b/main.tf': after, 'b/own.tf': '' });
    },
  ));

test('the repository around a fixture has no say', () =>
  inFolder(
    {
      '.git/HEAD': '',
      '.terraform-version': '0.15.5',
      'case/before/main.tf': OLD,
      'case/case.json': '{"sites": {"terraform_data.old": "rewritten"}}',
    },
    (folder) => checkFixture(rename('old', 'new'), join(folder, 'case'), { update: true }),
  ));

test.run();
