import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, within } from './running.js';

const planOf = (...changes) => JSON.stringify({ format_version: '1.2', resource_changes: changes });
const MOVE = { address: 'a.b["x"]', previous_address: 'a.b[0]', change: { actions: ['no-op'] } };
const IMPORT = { address: 'a.c', change: { actions: ['no-op'], importing: { id: '1' } } };
const UPDATE = {
  address: 'a.d["\x9b"]',
  change: { actions: ['update'], before: { token: 'old-secret' }, after: { token: 'new-secret' } },
};
const PASSED = { status: 0, stdout: 'The plan has 1 move and 1 import, and changes nothing else.\n', stderr: '' };

for (const encoding of ['utf8', 'utf16le'] as const) {
  test(`a plan in ${encoding} that moves and imports passes, from a file and from standard input`, () => {
    const input = Buffer.from(`\uFEFF${planOf(MOVE, IMPORT)}\r\n`, encoding);
    return within({ 'plan.json': input }, async () => {
      assert.equal(await cli('verify plan.json'), PASSED);
      assert.equal(await cli('verify -', { input }), PASSED);
    });
  });
}

test('a surprise is listed with its attribute and no value', async () => {
  const input = Buffer.from(planOf(MOVE, UPDATE));
  const text = await cli('verify -', { input });
  const json = await cli('verify --json -', { input });
  assert.equal([text.status, json.status], [1, 1]);
  assert.match(text.stdout, 'update  a.d["\\u009b"]: token\n');
  assert.equal(JSON.parse(json.stdout), {
    ok: false,
    moves: 1,
    imports: 0,
    surprises: [{ address: UPDATE.address, action: 'update', attributes: ['token'] }],
  });
  assert.not.match(text.stdout + json.stdout, /secret|\x9b/);
});

test('a partial plan fails, though all that it holds is a move', async () => {
  const input = Buffer.from(JSON.stringify({ ...JSON.parse(planOf(MOVE)), complete: false }));
  const text = await cli('verify -', { input });
  assert.is(text.status, 1);
  assert.match(text.stdout, /^The plan is partial.*\nPlan again without -target/);
  const { ok, partial } = JSON.parse((await cli('verify --json -', { input })).stdout);
  assert.equal([ok, partial], [false, { omitted: [] }]);
});

test('the lines that a hook prints around one plan are passed over, and a second plan is not', async () => {
  const plan = JSON.stringify({ ...JSON.parse(planOf(MOVE, IMPORT)), configuration: {} });
  assert.equal(await cli('verify -', { input: Buffer.from(`{"hook":1}\n${plan}\r\ndone\n`) }), PASSED);
  assert.is((await cli('verify -', { input: Buffer.from(`${plan}\n${plan}\n`) })).status, 2);
});

test('what is no plan is bad usage, with what to give instead', () =>
  within({ tfplan: Buffer.from('PK\x03\x04\xff', 'latin1'), 'plan.json': '{"version":4,"lineage":"x"}' }, async () => {
    const messages = {
      tfplan: 'binary plan',
      'plan.json': 'state file',
      'plan.jsn': 'Did you mean plan.json?',
      '.': 'is a folder',
      '-': 'empty',
    };
    for (const [path, message] of Object.entries(messages)) {
      const { status, stderr } = await cli(['verify', path]);
      assert.is(status, 2);
      assert.match(stderr, message);
    }
    assert.match((await cli('verify -', { isTTY: true })).stderr, 'pipe it');
  }));

test.run();
