import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import type { Hashable } from '../../src/analysis/secrets/gate.js';
import { keySuffix } from '../../src/values/address.js';
import { type StateScript, stateScriptText } from '../../src/migrate/scripts/text.js';
import { inFolder } from '../host/folders.js';

// Answers from files, and records the arguments of every other command.
const TERRAFORM = String.raw`#!/bin/sh
case "$1 $2" in
  'workspace show') cat workspace ;;
  'state pull') echo 'a wrapper talks'; cat state ;;
  *) printf '%s\0' "$@" >> calls; printf '\1' >> calls; echo 'a value from state'; [ ! -e fails ] ;;
esac
`;

const resource = (name: string, inputs: [unknown, string][], module?: string) => ({
  module,
  mode: 'managed',
  type: 'x',
  name,
  instances: inputs.map(([key, value]) => ({
    index_key: key,
    attributes: { id: `id-${value}`, input: { value, type: 'string' } },
  })),
});
const counted = (...values: string[]) => resource('a', [...values.entries()]);
const movesTo = (keys: string[], block = 'x.a', within?: string) =>
  keys.map((value, i) => ({
    from: `${block}[${i}]`,
    to: block + keySuffix(value),
    witness: { path: ['input'], value: value as Hashable, within },
  }));

async function run(
  script: Partial<StateScript>,
  resources: unknown[],
  { workspace = 'default', fails = false, args = [], variables = {} } = {},
) {
  const text = stateScriptText({
    name: 'this folder\n: > made',
    earlier: [],
    program: 'terraform',
    isUnit: false,
    workspace: undefined,
    label: 'prod',
    likelyWorkspace: 'prod',
    aroundLabel: ['my ', '.tfvars'],
    fingerprint: undefined,
    moves: [],
    imports: [],
    variableFiles: [],
    variablesToSupply: [],
    ...script,
  });
  const state = JSON.stringify({ version: 4, resources }, null, 2);
  let result: { status: number | null; output: string; calls: string[][]; dir: string };
  await inFolder(
    {
      'a root/run.sh': text,
      'a root/state': state,
      'a root/workspace': `${workspace}\n`,
      'a root/my dev.tfvars': '',
      'a root/tf-codemod-state-qa.sh': '',
      'my tf': TERRAFORM,
    },
    (folder) => {
      const dir = join(folder, 'a root');
      chmodSync(join(folder, 'my tf'), 0o755);
      if (fails) writeFileSync(join(dir, 'fails'), '');
      const env = { PATH: process.env.PATH, TF_CODEMOD_TERRAFORM: join(folder, 'my tf'), ...variables };
      const { status, stdout, stderr } = spawnSync('sh', ['a root/run.sh', ...args], {
        cwd: folder,
        env,
        encoding: 'utf8',
      });
      assert.not(existsSync(join(dir, 'made')) || existsSync(join(folder, 'made')), 'text was run as a command');
      const log = existsSync(join(dir, 'calls')) ? readFileSync(join(dir, 'calls'), 'utf8') : '';
      const calls = log
        .split('\x01')
        .slice(0, -1)
        .map((call) => call.split('\0').slice(0, -1));
      result = { status, output: stdout + stderr, calls, dir };
    },
  );
  return result;
}

async function assertStops(running: ReturnType<typeof run>, message: string) {
  const { status, output, calls } = await running;
  assert.match(output, message);
  assert.match(output, 'Nothing was changed.');
  assert.not.match(output, 'secret');
  assert.equal([status, calls], [1, []]);
}

const mv = ({ from, to }) => ['state', 'mv', from, to];

test('keys stay text, whatever they hold', async () => {
  const keys = [
    "it's",
    '"q"',
    '$(: > made)',
    '`: > made`',
    '${x} %{y}',
    'a\\n\\',
    'two\nlines\t\r',
    '\x1b[2J',
    '-é😀',
    '',
    '*',
    '$&',
  ];
  const moves = movesTo(keys);
  const { status, output, calls } = await run({ moves }, [counted(...keys)]);
  assert.is(status, 0, output);
  assert.equal(calls, moves.map(mv));
  assert.not.match(output, /a value from state|[^\P{Cc}\n]/u);

  const again = await run({ moves }, [
    resource(
      'a',
      keys.map((key) => [key, key]),
    ),
  ]);
  assert.equal([again.status, again.calls], [0, []]);
});

test('it stops unless state holds exactly the expected instances, each with its value', async () => {
  const moves = movesTo(['a', 'b']);
  await assertStops(run({ moves }, [counted('a', 'secret')]), 'x.a[1] is not the instance that belongs at x.a["b"]');
  await assertStops(run({ moves }, [counted('a')]), 'lacks x.a[1]');
  await assertStops(run({ moves }, [counted('a', 'b', 'secret')]), 'holds x.a[2]');
  await assertStops(
    run({ moves }, [
      resource('a', [
        [0, 'a'],
        [1, 'b'],
        ['b', 'b'],
      ]),
    ]),
    'holds x.a["b"]',
  );
  await assertStops(
    run({ moves }, [
      resource('a', [
        ['a', 'b'],
        [1, 'b'],
      ]),
    ]),
    'x.a[0] is not the instance',
  );
  await assertStops(run({ moves }, []), 'The state is empty');
});

const expecting = (value: string) => ({
  expected: [{ address: 'x.b', path: ['input'], value: value as Hashable }],
  isAmbiguous: false,
});
const [ONE_MOVE, IN_DEV] = [movesTo(['a']), [counted('a'), resource('b', [[undefined, 'dev']])]];

test('it stops in the wrong workspace', async () => {
  const script = { moves: ONE_MOVE, fingerprint: expecting('dev') };
  await assertStops(
    run({ ...script, workspace: 'prod' }, IN_DEV),
    'The workspace is default, and this script is for prod.',
  );
  for (const workspace of ['dev', 'qa'])
    await assertStops(run(script, IN_DEV, { workspace }), `${workspace} is another environment's`);
  for (const workspace of ['default', 'prod', '*']) assert.is((await run(script, IN_DEV, { workspace })).status, 0);
});

test('it stops in a state that lacks its fingerprint, unless it is told that this is the one', async () => {
  const script = { moves: ONE_MOVE, fingerprint: expecting('qa') };
  await assertStops(run(script, IN_DEV), 'x.b does not have the input of this environment');
  await assertStops(run(script, IN_DEV, { variables: { TF_CODEMOD_CONFIRM: 'yes' } }), 'TF_CODEMOD_CONFIRM=prod');
  assert.equal((await run(script, IN_DEV, { variables: { TF_CODEMOD_CONFIRM: 'prod' } })).calls, ONE_MOVE.map(mv));
  assert.is((await run({ ...script, fingerprint: expecting('Dev.') }, IN_DEV)).status, 0);
});

test('where nothing tells the environments apart, it needs an answer or a workspace of its name', async () => {
  const script = { moves: ONE_MOVE, fingerprint: { expected: [], isAmbiguous: true } };
  await assertStops(run(script, IN_DEV), 'Nothing in the state tells this environment from the others');
  for (const options of [{ variables: { TF_CODEMOD_CONFIRM: 'prod' } }, { workspace: 'prod' }])
    assert.equal((await run(script, IN_DEV, options)).calls, ONE_MOVE.map(mv));
  const done = await run(script, [resource('a', [['a', 'a']])]);
  assert.equal([done.status, done.calls], [0, []]);
});

test('it carries on after any step, through moves of modules and within them', async () => {
  const moves = [...movesTo(['p', 'q'], 'module.m', 'x.a[0]'), ...movesTo(['p'], 'module.m["p"].x.a')];
  const states = [
    [resource('a', [[0, 'p']], 'module.m[0]'), resource('a', [[0, 'q']], 'module.m[1]')],
    [resource('a', [[0, 'p']], 'module.m["p"]'), resource('a', [[0, 'q']], 'module.m[1]')],
    [resource('a', [[0, 'p']], 'module.m["p"]'), resource('a', [[0, 'q']], 'module.m["q"]')],
    [resource('a', [['p', 'p']], 'module.m["p"]'), resource('a', [[0, 'q']], 'module.m["q"]')],
  ];
  for (const [done, state] of states.entries()) {
    const { status, output, calls } = await run({ moves }, state);
    assert.is(status, 0, output);
    assert.equal(calls, moves.slice(done).map(mv));
  }
});

test('a block that is switched off, or a module instance with no resource, has nothing to move', async () => {
  const moves = [
    { from: 'x.off', to: 'x.gone' },
    { from: 'module.m[0]', to: 'module.m["a"]' },
    { from: 'x.a', to: 'x.b' },
  ];
  assert.equal((await run({ moves }, [counted('a'), resource('ab', [[0, 'a']])])).calls, [mv(moves[2])]);
});

test('an import gets its id from state, the variable files and the arguments, once', async () => {
  const script = {
    moves: movesTo(["it's"]),
    imports: ['new', 'done'].map((name) => ({
      to: `x.${name}`,
      id: [{ address: `x.a["it's"]`, attribute: 'id' }, '_$(: > made)\n'],
    })),
    variableFiles: ['my prod.tfvars'],
    variablesToSupply: ['a', 'x'],
  };
  const { output, calls, dir } = await run(script, [counted("it's"), resource('done', [[undefined, '']])], {
    args: ['-var=x=1 2'],
    variables: { TF_VAR_a: 'b c' },
  });
  assert.equal(calls.slice(1), [
    [
      'import',
      '-input=false',
      `-var-file=${dir}/my prod.tfvars`,
      '-var=a=b c',
      '-var=x=1 2',
      'x.new',
      "id-it's_$(: > made)\n",
    ],
  ]);
  assert.not.match(output, 'id-');
  await assertStops(run(script, [counted("it's")], { args: ['-var', 'x=1'] }), 'Set TF_VAR_a');
  await assertStops(run({ imports: script.imports }, [counted('a')]), `lacks x.a["it's"].id`);
});

test('it ends at a command that fails', async () => {
  const { status, output, calls } = await run({ moves: movesTo(['a', 'b']) }, [counted('a', 'b')], { fails: true });
  assert.equal([status, calls.length], [1, 1]);
  assert.match(output, 'run this script again');
});

test.run();
