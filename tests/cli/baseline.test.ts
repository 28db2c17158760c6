import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../src/index.js';
import { splitInlineRoutes } from '../../transforms/index.js';
import { cli, COUNTED, PROVIDER, TABLE, TREE, within } from './running.js';

const UPDATE = 'check --baseline b.json --update-baseline';
const read = (path = 'b.json') => readFileSync(path, 'utf8');
const entries = () => JSON.parse(read()).findings.map(({ path, rule }) => `${path} ${rule}`);
const report = async (flags = '') => JSON.parse((await cli(`check --baseline b.json --json ${flags}`)).stdout);
const places = async (flags = '') => (await report(flags)).sites.map(({ file, line }) => `${file}:${line}`);

test('a baseline has a line for each finding, and the same bytes from any working directory', async () => {
  for (const git of [{}, { '.git/HEAD': '' }])
    await within({ ...TREE, ...git, 'broken/main.tf': 'resource {' }, async () => {
      assert.is((await cli(UPDATE)).status, 0);
      const text = read();
      assert.is(
        text.replace(/[\da-f]{16}/g, 'HASH'),
        `{
  "version": 1,
  "findings": [
    { "path": "broken/main.tf", "rule": "unreadable-file", "fingerprint": "HASH:1" },
    { "path": "infra", "rule": "split-inline-routes", "address": "aws_route_table.public", "fingerprint": "HASH:1" },
    { "path": "infra/modules/shared", "rule": "split-inline-routes", "address": "aws_route_table.public", "fingerprint": "HASH:1" }
  ]
}
`,
      );
      rmSync('b.json');
      process.chdir('infra/modules');
      await cli('check ../.. --baseline ../../b.json --update-baseline');
      assert.is(read('../../b.json'), text);
      const { status, stdout } = await cli('check .. --baseline ../../b.json');
      assert.equal([status, stdout.split('\n').at(-2)], [0, 'The baseline ../../b.json hides 2 findings.']);
    });
});

test('a finding stays hidden when it moves to another file, is edited, or gets another verdict', () =>
  within(TREE, async () => {
    await cli(UPDATE);
    const before = read();
    writeFileSync('infra/main.tf', '');
    writeFileSync('infra/routes.tf', `# Routes.\n\n${TABLE.replace('vpc-1', 'vpc-2')}`.replaceAll('\n', '\r\n'));
    assert.ok(JSON.parse((await cli('check --json')).stdout).sites.every(({ status }) => status === 'skipped'));
    assert.equal(await report(), { sites: [], files: [], problems: [], baseline: { hidden: 2, stale: 0 } });
    await cli(UPDATE);
    assert.is(read(), before);
  }));

test('the same address in another folder is new, and an entry without its finding is stale', () =>
  within({ 'a/main.tf': TABLE, 'b/main.tf': '' }, async () => {
    await cli(UPDATE);
    writeFileSync('a/main.tf', '');
    writeFileSync('b/main.tf', TABLE);
    const { status, stdout } = await cli('check --baseline b.json');
    assert.is(status, 1);
    assert.match(stdout, /b\/main.tf:1.*hides 0 findings\. 1 entry is stale/s);
  }));

const RULES = {
  'open.ts': `import { defineTransform } from 'tf-codemod';
    export default defineTransform({ name: 'open', summary: 'Open', select: (module) => module.find('attribute', { name: 'cidr' }), rewrite: (site) => site.value.replaceWith('var.cidr') });`,
  'old.ts': "export default (file) => file.source.replaceAll('old', 'new');",
};
const group = (...cidrs) =>
  `resource "a" "b" {\n${cidrs.map((cidr) => `  rule {\n    cidr = "${cidr}"\n  }\n`).join('')}}\n`;

test('of two sites in one block, the new one is shown, and no value is stored', () =>
  within({ ...RULES, 'main.tf': group('hunter2') }, async () => {
    await cli(`${UPDATE} --transform open.ts`);
    assert.not.match(read(), 'hunter2');
    for (const [cidrs, lines] of [
      [['x', 'hunter2'], ['main.tf:3']],
      [['hunter2', 'x'], ['main.tf:6']],
      [['hunter2', 'hunter2'], ['main.tf:6']],
      [['edited'], []],
    ]) {
      writeFileSync('main.tf', group(...cidrs));
      assert.equal(await places('--transform open.ts'), lines);
    }
  }));

test('a function of one file has a finding for each block, and for each line of a variable file', () =>
  within({ ...RULES, 'main.tf': 'locals {\n  a = "old"\n}\n', 'x.tfvars': 'a = "old"\n' }, async () => {
    const flags = '--transform old.ts --extensions tf,tfvars';
    await cli(`${UPDATE} ${flags}`);
    await cli(`${UPDATE} --transform old.ts`);
    writeFileSync('main.tf', `locals {\n  b = "old"\n}\n${read('main.tf')}`);
    writeFileSync('x.tfvars', 'b = "old"\na = "old"\n');
    assert.equal(await places(flags), ['main.tf:1', 'x.tfvars:1']);
  }));

test('an update keeps the entries that the run did not look at', () =>
  within({ 'a/main.tf': TABLE + COUNTED, 'b/main.tf': TABLE, 'c/main.tf': '{' }, async () => {
    await cli(UPDATE);
    const all = entries();
    assert.is(all.length, 4);
    writeFileSync('a/main.tf', `${PROVIDER}resource "x" "y" {}\n`);
    writeFileSync('b/main.tf', `${TABLE}{`);
    for (const flags of [
      'c',
      '--exclude a/** --exclude b/**',
      'a --only x.y',
      'a --exclude a --transform stable-block-order',
    ]) {
      await cli(`${UPDATE} ${flags}`);
      assert.equal(entries(), all, flags);
    }
    await cli(`${UPDATE} a --transform count-to-for-each`);
    assert.equal(entries(), ['a split-inline-routes', 'b split-inline-routes', 'c/main.tf unreadable-file']);
    rmSync('c', { recursive: true });
    assert.match((await cli(UPDATE)).stdout, 'Entries added: 1. Stale entries removed: 2.');
    assert.equal(entries(), ['b split-inline-routes', 'b/main.tf unreadable-file']);
  }));

test('CRLF, a byte order mark and UTF-16 are read, and left as they are if nothing is new', () =>
  within(TREE, async () => {
    await cli(UPDATE);
    const text = `\uFEFF${read().replaceAll('\n', '\r\n')}`;
    for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le')]) {
      writeFileSync('b.json', bytes);
      assert.is((await cli('check --baseline b.json')).status, 0);
      await cli(UPDATE);
      assert.ok(readFileSync('b.json').equals(bytes));
    }
  }));

test('a baseline that is missing, newer or damaged is an error, and is not overwritten', () =>
  within(TREE, async () => {
    assert.match((await cli('check --baseline b.json')).stderr, 'There is no baseline b.json.');
    assert.match((await cli('check --update-baseline')).stderr, 'needs --baseline');
    assert.match((await cli('check --baseline infra --update-baseline')).stderr, 'It is a folder');
    for (const [text, cause] of [
      ['{ "version": 2 }', 'format version 2'],
      ['{ "version": 1, "findings": [', 'not valid JSON'],
      ['<<<<<<< HEAD\n', 'merge conflict'],
      ['null', 'lacks "version"'],
      ['{ "version": 1 }', 'list of "findings"'],
      ['{ "version": 1, "findings": [null] }', 'finding 1 lacks'],
    ])
      for (const line of ['check --baseline b.json', UPDATE]) {
        writeFileSync('b.json', text);
        const { status, stderr } = await cli(line);
        assert.equal([status, read()], [2, text]);
        assert.match(stderr, cause);
      }
  }));

test('an update keeps a symlink and the mode, and leaves nothing beside the file', () =>
  within({ ...TREE, 'ci/real.json': '' }, async () => {
    chmodSync('ci/real.json', 0o640);
    symlinkSync('ci/real.json', 'b.json');
    await cli(UPDATE);
    assert.equal([lstatSync('b.json').isSymbolicLink(), statSync('b.json').mode & 0o777], [true, 0o640]);
    assert.equal([readdirSync('ci'), entries().length], [['real.json'], 2]);
  }));

test('SARIF has the same fingerprints, whole regions, and paths from the top of the checkout', () =>
  within({ 'tree/infra/main.tf': `\n  ${TABLE}` }, async () => {
    mkdirSync('tree/.git');
    await cli(`${UPDATE} tree`);
    const [result] = JSON.parse((await cli('check tree/infra --format sarif')).stdout).runs[0].results;
    assert.is(result.partialFingerprints.primaryLocationLineHash, JSON.parse(read()).findings[0].fingerprint);
    assert.equal(result.locations[0].physicalLocation, {
      artifactLocation: { uri: 'infra/main.tf' },
      region: { startLine: 2, startColumn: 3, endLine: 2, endColumn: 40 },
    });
    assert.match(result.message.text, `[the cause](${result.relatedLocations[0].id})`);
  }));

test('the API takes the same options, and rejects a mistyped one', () =>
  within(TREE, async () => {
    const workspace = await openWorkspace('.');
    const check = (options) => workspace.check([splitInlineRoutes], options);
    assert.equal((await check({ baseline: 'b.json', updateBaseline: true })).baseline, {
      hidden: 2,
      stale: 0,
      added: 2,
    });
    assert.equal((await check({ baseline: 'b.json' })).sites, []);
    assert.match(await check({ baselin: 'b.json' }).catch(({ message }) => message), 'Did you mean baseline?');
  }));

test.run();
