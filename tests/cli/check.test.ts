import { mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf } from '../host/folders.js';
import { cli, PROVIDER, TABLE, TREE, within } from './running.js';

const ODD = 'a b,c:d%e#{0}\n\x1b[31m';
const ODD_TREE = { ...TREE, [`infra/${ODD}/main.tf`]: TABLE, 'infra/broken/main.tf': 'resource {' };

test('a clean tree passes in every format', () =>
  within({ 'main.tf': PROVIDER }, async () => {
    assert.equal(await cli('check'), {
      status: 0,
      stdout: 'No transform finds anything in this folder.\n',
      stderr: '',
    });
    assert.equal(await cli('check --format github'), { status: 0, stdout: '', stderr: '' });
    assert.equal(JSON.parse((await cli('check --json')).stdout), { sites: [], files: [], problems: [] });
    assert.equal(JSON.parse((await cli('check --format sarif')).stdout).runs[0].results, []);
  }));

test('a folder without Terraform code gets a warning, as it may be the wrong one', () =>
  within({ 'docs/notes.md': '' }, async () => {
    const { status, stderr } = await cli('check docs');
    assert.equal([status, stderr], [0, 'warning: There is no Terraform code in docs, or below it.\n']);
  }));

test('each site is a finding, whether or not it can be rewritten, and nothing is written', () =>
  within(TREE, async (folder) => {
    const { status, stdout } = await cli('check infra');
    assert.is(status, 1);
    assert.match(stdout, 'infra/main.tf:5: aws_route_table.public [split-inline-routes] can be rewritten');
    assert.match(stdout, 'cannot be rewritten yet (unseen-callers)');
    assert.match(stdout, 'tf-codemod apply split-inline-routes infra --dry-run');
    assert.is((await cli('check infra --exclude infra/modules/**')).status, 1);
    assert.equal(contentsOf(folder), TREE);
  }));

test('an ignore comment and --exclude silence a finding', () =>
  within({ ...TREE, 'infra/main.tf': `${PROVIDER}\n# tf-codemod-ignore: split-inline-routes\n${TABLE}` }, async () => {
    assert.is((await cli('check infra')).status, 1);
    assert.is((await cli('check infra --exclude infra/modules/**')).status, 0);
  }));

test('an odd name stays text in the text and JSON reports', () =>
  within(ODD_TREE, async () => {
    const { stdout } = await cli('check');
    assert.match(stdout, 'infra/a b,c:d%e#{0}\\n\\u001b[31m/main.tf:1:');
    assert.not.match(stdout, '\x1b');
    assert.ok(JSON.parse((await cli('check --json')).stdout).sites.some(({ file }) => file === `infra/${ODD}/main.tf`));
  }));

test('annotations take one line each, with their separators escaped', () =>
  within(ODD_TREE, async () => {
    const lines = (await cli('check --format github')).stdout.trimEnd().split('\n');
    assert.is(lines.length, 4);
    for (const line of lines) assert.match(line, /^::(warning|error) file=[^,:]+,line=\d+(,col=\d+)?,title=[\w-]+::\S/);
    assert.ok(lines.some((line) => line.includes('file=infra/a b%2Cc%3Ad%25e#{0}%0A\\u001b[31m/main.tf,')));
  }));

test('annotations have paths from the top of the repository', () =>
  within(TREE, async () => {
    mkdirSync('.git');
    process.chdir('infra');
    assert.match((await cli('check --format github')).stdout, '::warning file=infra/main.tf,line=5,');
  }));

test('SARIF is valid against the 2.1.0 schema, with URIs encoded and braces doubled', () =>
  within(ODD_TREE, async () => {
    const require = createRequire(import.meta.url);
    const schema = JSON.parse(
      readFileSync(require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), 'utf8'),
    );
    const ajv = new Ajv({ schemaId: 'auto', format: 'full' }).addMetaSchema(
      require('ajv/lib/refs/json-schema-draft-04.json'),
    );
    const validate = ajv.compile(schema);
    const log = JSON.parse((await cli('check --format sarif')).stdout);
    assert.ok(validate(log), ajv.errorsText(validate.errors));
    assert.not.ok(validate({ ...log, runs: [{ ...log.runs[0], results: [{}] }] }));

    const [{ results, tool }] = log.runs;
    assert.is(results.length, 4);
    for (const { ruleId, ruleIndex, message } of results) {
      assert.is(tool.driver.rules[ruleIndex].id, ruleId);
      assert.not.match(message.text.replace(/\{\{|\}\}/g, ''), /[{}]/);
    }
    assert.ok(results.some(({ message }) => message.text.includes('{{0}}')));
    const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
    assert.ok(uris.includes('infra/a%20b%2Cc%3Ad%25e%23%7B0%7D%0A%1B%5B31m/main.tf'));
  }));

test.run();
