// Each input here would fill a small heap if it were parsed whole.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROJECT } from '../cli/running.js';
import { inFolder } from '../host/folders.js';
import { listed, stateOf } from './reports.js';

const DENSE = JSON.stringify({ rule: Array(1000).fill({}) });
const CODE = listed('["a", "b"]');

const many = (count: number, make: (i: number) => string) => Array.from({ length: count }, (_, i) => make(i)).join();

function stateWith(count: number, attributes: string) {
  const resources = many(count, (i) => `{"type":"t","name":"n${i}","instances":[{"attributes":${attributes}}]}`);
  return `${stateOf(['a', 'b']).slice(0, -2)},${resources}]}`;
}

function planWith(count: number, action: string, values: string) {
  const change = `{"actions":["${action}"],"before":${values},"after":${values}}`;
  return `{"format_version":"1.2","resource_changes":[${many(count, (i) => `{"address":"t.n${i}","change":${change}}`)}]}`;
}

function inSmallHeap(...args: string[]) {
  const node = ['--max-old-space-size=96', '--import', 'tsx', 'tests/cli/from-source.ts'];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...node, ...args], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  return { status, said: stdout + stderr };
}

test('dense states are read, whether they lie in the tree or are pulled', () => {
  const state = stateWith(3000, DENSE);
  const files = {
    'local/main.tf': CODE,
    'local/terraform.tfstate': Buffer.from(`\uFEFF${state}`, 'utf16le'),
    'remote/main.tf': `terraform {\n  backend "s3" {}\n}\n${CODE.replace('"a", "b"', '"b", "a"')}`,
    pulled: state,
    program: '[ "$1" != state ] || cat "$(dirname "$0")/pulled"\n',
  };
  return inFolder(files, (folder) => {
    const { said } = inSmallHeap('check', folder, '--json', '--pull-state', '--terraform', `sh ${folder}/program`);
    const outcomes = JSON.parse(said).sites.map(({ status, code }) => code ?? status);
    assert.equal(outcomes, ['rewritten', 'state-mismatch']);
  });
});

test('a state with too many addresses is refused by name', () =>
  inFolder({ 'main.tf': CODE, 'terraform.tfstate': stateWith(200_000, '{}') }, (folder) => {
    const { status, said } = inSmallHeap(
      'apply',
      'count-to-for-each',
      folder,
      '--state',
      join(folder, 'terraform.tfstate'),
    );
    assert.is(status, 2);
    assert.match(said, /terraform\.tfstate: .*limit of \d+ modules, resources and instances[^]*more memory/);
  }));

test('a dense plan is read, and one value that does not fit is refused', () => {
  const files = {
    dense: planWith(1500, 'no-op', DENSE),
    single: planWith(1, 'update', `[${many(2000, () => DENSE)}]`),
  };
  return inFolder(files, (folder) => {
    assert.is(inSmallHeap('verify', join(folder, 'dense')).status, 0);
    const { status, said } = inSmallHeap('verify', join(folder, 'single'));
    assert.is(status, 2);
    assert.match(said, /the plan does not fit in the heap.*more memory/);
  });
});

test('a dense schema is read', () => {
  const edge = '"edge":{"block":{"attributes":{"hops":{"type":["list","string"]}}}}';
  const files = {
    'main.tf': 'resource "edge" "this" {\n  hops = keys({ b = 1, a = 2 })\n}\n',
    schema: `{"provider_schemas":{"p":{"resource_schemas":{${many(3000, (i) => `"t${i}":{"block":${DENSE}}`)},${edge}}}}}`,
  };
  return inFolder(files, (folder) => {
    const { said } = inSmallHeap('apply', 'stable-block-order', folder, '--dry-run', '--schema', `${folder}/schema`);
    assert.match(said, 'Would rewrite 1 site');
  });
});

test.run();
