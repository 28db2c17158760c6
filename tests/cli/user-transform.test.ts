import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf } from '../host/folders.js';
import { cli, within } from './running.js';

const CODE = { 'infra/main.tf': 'resource "terraform_data" "a" {\n  input = 1\n}\n' };

const ECHO = `(file, { tf, hcl }, options) =>
  tf(file.source).find('attribute').replaceWith('input = ' + JSON.stringify(options)).toSource()`;

const defined = (options) => `defineTransform({
  name: 'mine',
  summary: 'Writes its options',
  options: ${options},
  select: (module) => module.find('attribute'),
  rewrite: (attribute, change, { options }) => attribute.replaceWith('input = ' + JSON.stringify(options)),
})`;
const IMPORT = "import { defineTransform } from 'tf-codemod';\n";
const DECLARED = `${IMPORT}export default ${defined(`{
  keepTags: { type: 'array', description: 'Tags to keep' },
  limit: { type: 'number', description: 'How many', default: 3 },
  force: { type: 'boolean', description: 'Whether to force' },
  owner: { type: 'string', description: 'Whose it is', required: true },
}`)};`;

async function optionsSeen(line) {
  const { status, stdout, stderr } = await cli(`${line} --dry-run`);
  assert.is(status, 0, stderr);
  return JSON.parse(/^\+ {2}input = (.*)$/m.exec(stdout)?.[1] ?? 'null');
}

const FORMS = {
  'default.ts': `const unused: number = 1;\nexport const helper = () => unused;\nexport default ${ECHO};`,
  'named.js': `export const mine = ${ECHO};`,
  'common.js': `module.exports = ${ECHO};`,
  'common.cjs': `const { defineTransform } = require('tf-codemod');\nexports.mine = ${defined('{}')};`,
  'module.mjs': `${IMPORT}export default ${defined('{}')};`,
  'beside-a-helper.ts': `${IMPORT}export const helper = () => 1;\nexport const mine = ${defined('{}')};`,
  'reexport.ts': "export { default } from './lib/inner.js';",
};

for (const [name, text] of Object.entries(FORMS)) {
  test(`${name} runs with nothing installed, and leaves nothing behind`, () => {
    const files = { ...CODE, [name]: text, 'lib/inner.ts': FORMS['module.mjs'], 'node_modules/.keep': '' };
    return within(files, async (folder) => {
      assert.equal(await optionsSeen(`apply ${name} infra`), {});
      assert.equal(contentsOf(folder), files);
    });
  });
}

test('declared options are typed, and have their defaults', () =>
  within({ ...CODE, 'mine.ts': DECLARED }, async () => {
    assert.equal(await optionsSeen('apply mine.ts --owner 1.10 --force infra'), {
      limit: 3,
      force: true,
      owner: '1.10',
    });
    assert.equal(await optionsSeen('apply mine.ts --keep-tags a --keep-tags b infra --limit -5 --owner=x --no-force'), {
      limit: -5,
      keepTags: ['a', 'b'],
      force: false,
      owner: 'x',
    });
    assert.match((await cli('apply mine.ts --help')).stdout, /--keep-tags +Tags to keep/);
  }));

test('a file function gets any other flag, as text', () =>
  within({ ...CODE, 'mine.ts': FORMS['default.ts'] }, async () => {
    assert.equal(
      await optionsSeen('apply mine.ts infra --new-name 1.10 --loud --version=2 --tag a --tag b --undeployed'),
      {
        newName: '1.10',
        loud: true,
        version: '2',
        tag: ['a', 'b'],
      },
    );
  }));

test('a value keeps its quotes', () =>
  within({ ...CODE, 'free.ts': FORMS['default.ts'], 'mine.ts': DECLARED }, async () => {
    assert.equal(await optionsSeen(`apply free.ts infra --to="b" --from 'a'`), { to: '"b"', from: "'a'" });
    assert.equal(await optionsSeen(`apply mine.ts infra --owner="b" --keep-tags='a'`), {
      limit: 3,
      keepTags: ["'a'"],
      owner: '"b"',
    });
  }));

const FAILURES = [
  [DECLARED, 'infra', 'mine needs --owner'],
  [DECLARED, 'infra --owner x --limit many', '--limit takes a number'],
  [DECLARED, 'infra --owner x --keep-tag a', 'Did you mean --keep-tags?'],
  [FORMS['default.ts'], 'infra --dry', 'Did you mean --dry-run?'],
  [FORMS['default.ts'], 'infra --dryRun', 'Did you mean --dry-run?'],
  [FORMS['default.ts'], '--loud infra', 'infra may be the value of --loud'],
  [`${IMPORT}export default ${defined("{ json: { type: 'boolean' } }")}`, 'infra', 'declares --json'],
  ['export const a = 1;', 'infra', 'exports no transform'],
  ['export default {};', 'infra', 'exports no transform'],
  ['export const a = () => {}, b = () => {};', 'infra', 'several transforms (a, b)'],
  ['\nexport default (;', 'infra', /mine\.ts.*Unexpected token.*mine\.ts:2/s],
  ["import 'absent-package';", 'infra', 'absent-package'],
  ["type A = 1;\n\nthrow new Error('early');", 'infra', /early\n {2}at mine\.ts:3\n/],
  [
    'type A = 1;\nexport default (file) => {\n  return file.no.such;\n};',
    'infra',
    /mine failed on infra\/main\.tf: .*\n {2}at mine\.ts:3\n/,
  ],
  ['export default (file, { tf }) => {\n  tf(1);\n};', 'infra', /tf\(\) takes .*\n {2}at mine\.ts:2\n/],
  ["export default (file) => file.source + '}';", 'infra', /mine failed on terraform_data\.a .* not valid HCL/],
] as const;

for (const [text, args, message] of FAILURES) {
  test(`nothing is written after ${message}`, () =>
    within({ ...CODE, 'mine.ts': text }, async (folder) => {
      const { status, stdout, stderr } = await cli(`apply mine.ts ${args}`);
      assert.equal([status, stdout], [2, '']);
      assert.match(stderr, message);
      assert.equal(contentsOf(folder), { ...CODE, 'mine.ts': text });
    }));
}

test.run();
