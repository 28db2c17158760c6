import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { converted, NAMES, stateOf } from './trees.js';

const backend = (type: string, settings = '') => `terraform {\n  backend "${type}" {\n    ${settings}\n  }\n}\n`;
const record = (type: string, config: object) => JSON.stringify({ version: 3, backend: { type, config } });
const REQUIRED = NAMES.replace('  default = ["a", "b"]\n', '');
const DEPLOYED = stateOf(['x', 'y']);
const STALE = stateOf(['stale']);
const FROM_STATE = { '.': ['x', 'y'] };

const PLACES = {
  'its path': {
    'b.tf': backend('local', 'path = "s/prod.tfstate"'),
    's/prod.tfstate': DEPLOYED,
    'terraform.tfstate': STALE,
  },
  'the usual path': { 'b.tf': backend('local'), 'terraform.tfstate': DEPLOYED },
  'its workspace_dir': { 'b.tf': backend('local', 'workspace_dir = "w"'), 'w/prod/terraform.tfstate': DEPLOYED },
  'a path made of locals': {
    'b.tf': `${backend('local', 'path = "${local.at}.json"')}locals {\n  at = "s"\n}\n`,
    's.json': DEPLOYED,
  },
  'the path in an override file': {
    'b.tf': backend('s3'),
    'override.tf.json': '{ "terraform": { "backend": { "local": { "path": "/w/s.tfstate" } } } }',
    's.tfstate': DEPLOYED,
  },
};

for (const [place, files] of Object.entries(PLACES)) {
  test(`the state of a local backend is read at ${place}`, async () => {
    assert.equal((await converted({ 'main.tf': REQUIRED, ...files })).keys, FROM_STATE);
  });
}

const LOCAL = { 'main.tf': REQUIRED, 'b.tf': backend('local'), 'dev.tfstate': DEPLOYED };
const CHOSEN_LATE = {
  'the record of init': [{ '.terraform/terraform.tfstate': record('local', { path: 'dev.tfstate' }) }, {}],
  TF_DATA_DIR: [{ 'data/terraform.tfstate': record('local', { path: 'dev.tfstate' }) }, { TF_DATA_DIR: 'data' }],
  TF_CLI_ARGS_init: [{ 'dev.conf': 'path = "dev.tfstate"' }, { TF_CLI_ARGS_init: '-backend-config dev.conf' }],
  '-state': [{}, { TF_CLI_ARGS_apply: '-auto-approve -state=dev.tfstate' }],
};

for (const [chooser, [more, environment]] of Object.entries(CHOSEN_LATE)) {
  test(`a local state that ${chooser} chooses is one of several, until --env says otherwise`, async () => {
    const { sites } = await converted({ ...LOCAL, ...more }, { environment });
    assert.match(sites[0].reason, /one environment .* only.*local backend/);
    assert.match(sites[0].hint, /--state \.=FILE.*--env \.=/);
    assert.equal((await converted({ ...LOCAL, ...more }, { environment, env: '.=' })).keys, FROM_STATE);
  });
}

const pulled = (files: object, options = {}) =>
  converted({ 'main.tf': REQUIRED, ...files }, { pulledStates: [{ dir: '/w', text: DEPLOYED }], ...options });
const cloud = (settings: string) => `terraform {\n  cloud {\n    ${settings}\n  }\n}\n`;

const BACKENDS = [
  [backend('s3', 'bucket = "b"\n key = "k"'), undefined, undefined],
  [backend('s3', 'bucket = "b"\n key = "k"'), { bucket: 'b', key: 'k', profile: 'given at init' }, undefined],
  [backend('gcs', 'bucket = "b"'), undefined, undefined],
  [cloud('workspaces { name = "n" }'), undefined, undefined],
  [backend('s3', 'bucket = "b"'), undefined, 'key'],
  [backend('s3', 'bucket = ""\n key = "k"'), undefined, 'bucket'],
  [backend('s3', 'bucket = "b"\n key = "${var.names[0]}.tfstate"'), undefined, 'key'],
  [backend('s3', 'bucket = "b"\n key = "k"'), { bucket: 'b', key: 'other' }, 'key'],
  [backend('gcs', 'bucket = "b"'), { bucket: 'b', prefix: 'dev' }, 'prefix'],
  [backend('http'), undefined, 'address'],
  [cloud(''), undefined, 'workspace'],
] as const;

test('a pulled state speaks for the root only if the code selects it', async () => {
  for (const [code, config, open] of BACKENDS) {
    const type = /backend "(\w+)"/.exec(code)?.[1];
    const { keys, sites } = await pulled({
      'b.tf': code,
      '.terraform/terraform.tfstate': config ? record(type, config) : '{',
    });
    assert.equal(keys, open ? {} : FROM_STATE, code);
    if (open) assert.match(sites[0].reason, `backend gets its ${open} at init`);
  }
});

test('one state of several blocks nothing that the variable files settle, or that --state names', async () => {
  const files = { 'b.tf': backend('s3') };
  assert.equal((await pulled({ ...files, 'terraform.tfvars': 'names = ["x", "y"]' })).keys, FROM_STATE);
  assert.equal((await pulled({ ...files, 'dev.json': DEPLOYED }, { state: 'dev.json' })).keys, FROM_STATE);
});

test('a default that one state of several confirms may be overridden in the others', async () => {
  const files = { 'main.tf': NAMES, 'b.tf': backend('local'), 'dev.tfstate': stateOf(['a', 'b']) };
  const { codes } = await converted({
    ...files,
    '.terraform/terraform.tfstate': record('local', { path: 'dev.tfstate' }),
  });
  assert.equal(codes, ['no-value']);
});

test('no hint is to remove a state, and that for an encrypted one names the flag that reads it', async () => {
  const hintFor = async (text: string) =>
    (await converted({ 'main.tf': NAMES, 'terraform.tfstate': text })).sites[0].hint;
  assert.match(await hintFor('{"encrypted_data":"x"}'), /^Pass --pull-state/);
  assert.is(await hintFor('{"version":4,'), 'Restore it from a backup, or give a sound copy with --state .=FILE.');
});

test.run();
