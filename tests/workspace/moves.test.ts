import { openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const AWS = 'registry.terraform.io/hashicorp/aws';

const entry = (address: string, change: object, more = {}) => ({
  address,
  mode: 'managed',
  provider_name: AWS,
  change,
  ...more,
});
const gone = (address: string, before: object, more = {}) => entry(address, { actions: ['delete'], before, ...more });
const made = (address: string, after: object, unknown = {}) =>
  entry(address, { actions: ['create'], after, after_unknown: { id: true, ...unknown } });
const queue = (name: string, body = '') => `resource "aws_sqs_queue" "${name}" {\n${body}\n}\n`;
const configured = (...names: string[]) => ({
  resources: names.map((name) => ({
    address: `aws_sqs_queue.${name}`,
    mode: 'managed',
    provider_config_key: 'aws',
    expressions: { name: {} },
  })),
});
const planOf = (changes: object[], root: object = configured('b'), more = {}, providers = {}) =>
  JSON.stringify({
    format_version: '1.2',
    resource_changes: changes,
    configuration: { root_module: root, provider_config: providers },
    ...more,
  });

async function run(files: Record<string, string>, plan: string, options = {}) {
  const migration = await (await openWorkspace(files, options)).moves(plan);
  const blocks = migration.files.flatMap(({ path, text }) =>
    Array.from(text.matchAll(/from = (.*)\n {2}to {3}= (.*)/g), ([, from, to]) =>
      `${path}: ${from} > ${to}`.replaceAll('aws_sqs_queue.', ''),
    ),
  );
  const skipped = migration.sites.flatMap((site) => (site.status === 'skipped' ? site : []));
  return { blocks, skipped, codes: skipped.map(({ code }) => code), files: migration.files };
}

const B = { 'main.tf': queue('b') };
const renamed = (before: object, after: object, unknown = {}) => [
  gone('aws_sqs_queue.a', { id: 'q-1', ...before }),
  made('aws_sqs_queue.b', after, unknown),
];
const RENAME = renamed({ name: 'n' }, { name: 'n' });

test('defaults, computed attributes and the order of a set do not keep a pair apart', async () => {
  const before = {
    name: 'n',
    arn: 'x',
    tags: {},
    fifo: false,
    rule: [
      { port: 1, to: 'x' },
      { port: 2, to: '' },
    ],
  };
  const after = { name: 'n', tags: null, fifo: null, rule: [{ port: 2, to: null }, { port: 1 }] };
  const { blocks } = await run(B, planOf(renamed(before, after, { arn: true, rule: [{}, { to: true }] })));
  assert.equal(blocks, ['moved.tf: a > b']);
});

test('the moves are counted by the plan, or else by the code of each environment', async () => {
  const movesIn = async (files) =>
    (await (await openWorkspace(files)).moves(planOf(RENAME))).forecast.plans.map(({ moves }) => moves);
  const one = { known: 1, isOpen: false };
  assert.equal(await movesIn(B), [one]);
  const files = { 'main.tf': `variable "x" {}\n${queue('b')}`, 'dev.tfvars': 'x = 1', 'prod.tfvars': 'x = 2' };
  assert.equal(await movesIn(files), [one, one]);
});

test('a leftover is explained by names, and never by values', async () => {
  const { blocks, skipped } = await run(
    B,
    planOf(renamed({ name: 'n', policy: 'hunter2', list: [1, 2] }, { name: 'n', policy: 'hunter3', list: [2, 1] })),
  );
  assert.equal(blocks, []);
  assert.match(skipped[0].reason, 'aws_sqs_queue.b, differs in policy and list.');
  assert.not.match(JSON.stringify(skipped), 'hunter');
});

test('a pair is the only one from both sides, and rests on something known', async () => {
  const rival = await run(B, planOf([...RENAME, gone('aws_sqs_queue.c', { name: 'n' })]));
  assert.equal([rival.blocks, rival.codes], [[], ['ambiguous', 'ambiguous']]);
  const blind = await run(B, planOf(renamed({ name: 'n' }, {}, { name: true })));
  assert.equal([blind.blocks, blind.codes], [[], ['ambiguous']]);
});

test('a deposed object and one that a removed block names are no candidates', async () => {
  assert.equal((await run(B, planOf([{ ...RENAME[0], deposed: 'abc' }, RENAME[1]]))).blocks, []);
  const removed = { ...B, 'old.tf': 'removed {\n  from = aws_sqs_queue.a\n}\n' };
  assert.equal((await run(removed, planOf(RENAME))).blocks, []);
});

test('a second run with the same plan writes nothing', async () => {
  const { files } = await run(B, planOf(RENAME));
  const again = await run({ ...B, 'moved.tf': files[0].text }, planOf(RENAME));
  assert.equal([again.files, again.codes], [[], []]);
});

test('an object stays with its provider configuration', async () => {
  const provider = (region: string, alias?: string) => ({
    full_name: AWS,
    alias,
    expressions: { region: { constant_value: region } },
  });
  const providers = { aws: provider('us-east-1'), 'aws.west': provider('us-west-2', 'west') };
  const outcome = async (before: object, files = {}) => {
    const { blocks, codes } = await run(
      { ...B, ...files },
      planOf(renamed({ name: 'n', ...before }, { name: 'n' }, { arn: true }), undefined, {}, providers),
    );
    return [...blocks, ...codes].join();
  };
  const stateWith = (alias: string) => ({
    'terraform.tfstate': JSON.stringify({
      version: 4,
      lineage: 'l',
      resources: ['a', 'b'].map((name) => ({
        mode: 'managed',
        type: 'aws_sqs_queue',
        name,
        provider: `provider["${AWS}"]${alias}`,
        instances: [{ attributes: { id: 'q-1' } }],
      })),
    }),
  });
  assert.is(await outcome({ arn: 'arn:aws:sqs:us-east-1:1:n' }), 'moved.tf: a > b');
  assert.is(await outcome({ arn: 'arn:aws:iam::1:n' }), 'moved.tf: a > b');
  assert.is(await outcome({ arn: 'arn:aws:sqs:us-west-2:1:n' }), 'no-match');
  assert.is(await outcome({}), 'no-value');
  assert.is(await outcome({}, stateWith('')), 'moved.tf: a > b');
  assert.is(await outcome({}, stateWith('.west')), 'no-match');
});

test('a rename in a local module is written there once', async () => {
  const files = { 'main.tf': 'module "m" {\n  source = "./m"\n  count = 2\n}\n', 'm/main.tf': queue('b') };
  const changes = [0, 1].flatMap((n) => [
    gone(`module.m[${n}].aws_sqs_queue.a`, { name: `n${n}` }),
    made(`module.m[${n}].aws_sqs_queue.b`, { name: `n${n}` }),
  ]);
  const root = { module_calls: { m: { module: configured('b') } } };
  assert.equal((await run(files, planOf(changes, root))).blocks, ['m/moved.tf: a > b']);
  const fromRoot = await run(files, planOf(changes.with(2, gone('aws_sqs_queue.x', { name: 'n1' })), root));
  assert.equal(fromRoot.blocks, ['moved.tf: module.m[0].a > module.m[0].b', 'moved.tf: x > module.m[1].b']);
  const partly = await run(
    files,
    planOf(changes.with(3, made('module.m[1].aws_sqs_queue.b', { name: 'other' })), root),
  );
  assert.equal(partly.blocks, ['moved.tf: module.m[0].a > module.m[0].b']);
});

test('new keys that differ between environments need a script', async () => {
  const files = (prod: string) => ({
    'main.tf': `variable "names" {}\n${queue('b', 'for_each = toset(var.names)')}`,
    'dev.tfvars': 'names = ["x", "y"]\n',
    'prod.tfvars': `names = ${prod}\n`,
  });
  const changes = ['x', 'y'].flatMap((name, n) => [
    gone(`aws_sqs_queue.b[${n}]`, { name }),
    made(`aws_sqs_queue.b["${name}"]`, { name }),
  ]);
  const plan = planOf(changes, undefined, { variables: { names: { value: ['x', 'y'] } } });
  assert.is((await run(files('["x", "y"]'), plan)).blocks.length, 2);
  assert.equal((await run(files('["y", "x"]'), plan)).codes, ['environments-disagree', 'environments-disagree']);
  const scripted = await run(files('["y", "x"]'), plan, { stateCommands: true });
  assert.equal(
    scripted.files.map(({ path }) => path),
    ['tf-codemod-state-dev.sh'],
  );
});

test('a secret key is neither written nor shown', async () => {
  const old = gone('aws_sqs_queue.a["hunter2"]', { name: 'hunter2' }, { before_sensitive: { name: true } });
  const result = await run(B, planOf([old, made('aws_sqs_queue.b', { name: 'hunter2' })]));
  assert.equal(result.codes, ['sensitive-address']);
  assert.not.match(JSON.stringify(result), 'hunter2');
});

test("a unit's moves go in its own folder", async () => {
  const files = { 'live/terragrunt.hcl': 'terraform {\n  source = "../m"\n}\n', 'm/main.tf': queue('b') };
  assert.equal((await run(files, planOf(RENAME))).blocks, ['live/moved.tf: a > b']);
});

test('a plan that is partial, damaged or of other code is an error', async () => {
  const error = (plan: string) =>
    run(B, plan).then(
      () => '',
      ({ message }) => message,
    );
  assert.match(await error(planOf(RENAME, undefined, { complete: false })), 'The plan is partial');
  assert.match(await error(planOf(RENAME).slice(0, -9)), 'cut short');
  assert.match(await error(planOf([gone('a b', {})])), 'lacks parts');
  assert.match(await error(planOf(RENAME, configured('c'))), 'only the plan has aws_sqs_queue.c');
});

test.run();
