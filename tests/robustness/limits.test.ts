import { symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, within } from '../cli/running.js';
import { apply, BACKEND, counted, listed, stateOf } from './reports.js';

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
const call = (name: string, source: string, rest: string) =>
  `module "${name}" {\n  source = "${source}"\n  ${rest}\n}\n`;
const LEAF = `variable "names" {}\n\n${counted('var.names')}`;

/** Each module calls the next, and the last has a site. */
function chainOf(depth: number) {
  const files = { 'main.tf': call('m', './modules/1', 'names = ["a"]'), [`modules/${depth}/main.tf`]: LEAF };
  for (let level = 1; level < depth; level++)
    files[`modules/${level}/main.tf`] = `variable "names" {}\n${call('m', `../${level + 1}`, 'names = var.names')}`;
  return files;
}

test('100 levels of module calls are rewritten', () =>
  within(chainOf(100), async () => {
    const { stdout } = await cli('apply count-to-for-each --dry-run');
    assert.match(stdout, `to   = ${'module.m.'.repeat(100)}terraform_data.each["a"]`);
  }));

test('3,000 items are rewritten, and checked against state', () => {
  const names = Array.from({ length: 3000 }, (_, i) => `n${i}`);
  return within({ 'main.tf': listed(JSON.stringify(names)), 'terraform.tfstate': stateOf(names) }, async () => {
    const { stdout } = await cli('apply count-to-for-each --dry-run');
    assert.is(stdout.match(/^\+moved \{/gm).length, 3000);
  });
});

const PAST_A_LIMIT: [name: string, files: Record<string, string>, message: RegExp][] = [
  ['a large file', { 'main.tf': '#'.repeat(17 * 2 ** 20) }, /limit of 16 MiB/],
  ['deep code', { 'main.tf': listed(nested(50_000)) }, /limit of 256 levels/],
  ['a long range', { 'main.tf': listed('[for i in range(1e9) : "n${i}"]') }, /more than 1024 values/],
  [
    'a large product',
    { 'main.tf': listed('[for p in setproduct(range(999), range(999), range(999)) : join("-", p)]') },
    /limit of 500000 elements/,
  ],
  [
    'a large count',
    { 'main.tf': call('m', './modules/1', 'count = 1e9\n  names = ["a"]'), 'modules/1/main.tf': LEAF },
    /limit of 50000 instances/,
  ],
  ['deep calls', chainOf(502), /limit of 500 calls/],
  [
    'a deep value in state',
    {
      'main.tf': LEAF,
      'terraform.tfvars': 'names = ["a"]',
      'terraform.tfstate': stateOf(['a']).replace('"a"', nested(50_000)),
    },
    /limit of 200 levels/,
  ],
  ['a cycle of locals', { 'main.tf': `locals {\n  a = local.names\n}\n${listed('local.a')}` }, /part of a cycle/],
  [
    'a cycle of calls',
    { ...chainOf(1), 'modules/1/self.tf': call('m', '../1', 'names = var.names') },
    /calls form a cycle/,
  ],
];

async function assertRefuses(message: RegExp) {
  const { status, files, sites, problems } = await apply();
  assert.equal([status, files], [1, []]);
  assert.match(JSON.stringify([sites, problems]), message);
}

for (const [name, files, message] of PAST_A_LIMIT)
  test(`${name} is refused`, () => within(files, () => assertRefuses(message)));

test('a list that cannot be evaluated is named once, with a hint that fits the cause', async () => {
  const refusalOf = async (files) => {
    let site;
    await within(files, async () => ([site] = (await apply()).sites));
    return `${site.reason} ${site.hint}`;
  };
  assert.match(
    await refusalOf({ 'main.tf': listed('setproduct(range(999), range(999))') }),
    /^The list local.names cannot be evaluated \(.*limit of 500000 elements\)\. Make it smaller/,
  );
  assert.match(await refusalOf({ 'main.tf': listed('1 + "a"') }), /^The list local.names cannot be.* Make sure that/);
  assert.match(
    await refusalOf({ 'main.tf': LEAF, 'terraform.tfvars': 'names = [' }),
    /depend on terraform.tfvars, which cannot be read. .* Repair or decrypt that file/,
  );
});

test('a cycle of symlinked files is refused', () =>
  within({ 'main.tf': listed('["a"]') }, () => {
    symlinkSync('a.tf', 'b.tf');
    symlinkSync('b.tf', 'a.tf');
    return assertRefuses(/symlink leads nowhere, or back to itself/);
  }));

test('a cycle of symlinked folders that a module calls is reported', () =>
  within({ 'main.tf': call('m', './a', '') }, () => {
    symlinkSync('a', 'b');
    symlinkSync('b', 'a');
    return assertRefuses(/symlink leads nowhere, or back to itself/);
  }));

test('a module that calls itself through a symlinked folder is refused', () =>
  within({ 'main.tf': BACKEND + listed('["a"]') + call('m', './self', '') }, () => {
    symlinkSync('.', 'self');
    return assertRefuses(/calls form a cycle/);
  }));

test('a plan with a deep value is refused', () => {
  const change = `{"actions": ["update"], "before": ${nested(50_000)}, "after": ${nested(50_000)}}`;
  const plan = `{"format_version": "1.2", "resource_changes": [{"address": "a.b", "change": ${change}}]}`;
  return within({ plan }, async () => assert.match((await cli('verify plan')).stderr, /limit of 200 levels/));
});

test.run();
