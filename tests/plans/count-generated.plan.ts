// Generated modules go through count-to-for-each, and real Terraform confirms the empty plan and equal outputs.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertEmptyPlan, assertSuccess } from './harness/deployment.js';
import { withSandbox } from './harness/sandbox.js';

const SEED = Number(process.env.SEED ?? 20261225);
const MODULES = 40;

const words = fc.shuffledSubarray(['oak', 'Elm', '10', '9', 'a.b', 'say \\"hi\\"', '$${x}', 'żółw'], {
  minLength: 2,
  maxLength: 4,
});

/** Each gives a type, the items as code, and a way to read an item as text. */
const ITEMS = [
  (names) => ({ type: 'list(string)', items: names.map((name) => `"${name}"`), text: (item) => item }),
  (names) => ({ type: 'any', items: names.map((name) => `"${name}"`), text: (item) => item }),
  (names) => ({ type: 'list(number)', items: names.map((_, i) => 443 - 181 * i), text: (item) => `tostring(${item})` }),
  (names) => ({
    type: 'list(object({ name = string, size = optional(number, 1) }))',
    items: names.map((name) => `{ name = "${name}" }`),
    text: (item) => `${item}.name`,
  }),
  (names) => ({
    type: 'any',
    items: names.map((name, i) => `{ host = "${name}", extra = ${i % 2 ? '"x"' : '[1]'} }`),
    text: (item) => `lookup(${item}, "host")`,
  }),
];

/** `all` says whether there is an instance for each item. */
const COUNTS = [
  { code: 'length(var.list)', all: true },
  { code: '"${length(var.list)}"', all: true },
  { code: 'var.on ? length(var.list) : 0', all: true },
  { code: '!var.on ? 0 : local.length', all: true },
  { code: 'max(local.length, 1)', all: true },
  { code: 'var.on ? 1 : length(var.list)', all: false },
  { code: 'min(2, local.length)', all: false },
];

const USES = [
  () => 'var.list[count.index]',
  () => 'element(var.list, count.index)',
  (text) => `"item \${${text('var.list[count.index]')}}!"`,
  () => 'count.index * 10 + 1',
  () => 'local.parallel[count.index]',
  () => 'element(["x", "y"], count.index)',
  (text) => `[for each in [1, 2] : "\${each}\${${text('var.list[count.index]')}}"]`,
  () => '"$${count.index} is ${count.index}"',
];

const SIBLING_COUNTS = ['length(terraform_data.main)', 'length(terraform_data.main[*].id)', 'same'];

const SIBLING_USES = [
  'terraform_data.main[count.index].id',
  'terraform_data.main.*.id[count.index]',
  'element(terraform_data.main.*.id, count.index)',
  'element(terraform_data.main[*].id, count.index + 1)',
  'element(terraform_data.main, count.index).id',
  'terraform_data.main[0].id',
  'count.index',
];

const READERS = [
  (block) => `${block}[*].id`,
  (block) => `${block}.*.triggers_replace`,
  (block) => `${block}.*.id[0]`,
  (block) => `${block}.0.id`,
  (block) => `${block}[length(${block}) - 1].id`,
  (block) => `try(${block}[7].id, "none")`,
  (block) => `element(${block}[*].id, 5)`,
  (block) => `length(${block}[*])`,
  (block) => `{ for i, each in ${block} : each.id => i + 1 }`,
  (block) => `"%{for one in ${block}}\${one.id},%{endfor}"`,
  (block) => `["\${${block}.*.id}"]`,
  (block) => `slice(${block}, 0, 1)[*].id`,
];

const some = (choices) => fc.shuffledSubarray(choices, { minLength: 1, maxLength: 3 });

const modules = fc
  .record({
    names: words,
    kind: fc.constantFrom(...ITEMS),
    count: fc.constantFrom(...COUNTS),
    uses: some(USES),
    siblingCount: fc.constantFrom(...SIBLING_COUNTS),
    siblingUses: some(SIBLING_USES),
    readers: some(READERS),
    waits: fc.boolean(),
  })
  .map(({ names, kind, count, uses, siblingCount, siblingUses, readers, waits }) => {
    const { type, items, text } = kind(names);
    const readings = ['terraform_data.main', 'terraform_data.sibling'].flatMap((block) =>
      readers.map((read) => read(block)),
    );
    const code = `
      variable "list" { type = ${type} }
      variable "on" { default = true }
      locals {
        length   = length(var.list)
        parallel = ["p", "q", "r", "s"]
      }
      resource "terraform_data" "main" {
        count            = ${count.code}
        triggers_replace = [${uses.map((use) => use(text)).join(', ')}]
      }
      resource "terraform_data" "sibling" {
        count            = ${siblingCount === 'same' ? count.code : siblingCount}
        triggers_replace = [${siblingUses.join(', ')}]
        depends_on       = [${waits ? `terraform_data.main[${count.all ? 1 : 0}]` : ''}]
      }
      output "readings" {
        value = [${readings.join(', ')}]
      }
    `;
    return { code, list: `[${items.join(', ')}]` };
  });

for (const binary of ['terraform', 'tofu'] as const) {
  test(`${MODULES} generated modules plan only moves with ${binary}`, () =>
    withSandbox(async (sandbox) => {
      const samples = fc.sample(modules, { seed: SEED + binary.length, numRuns: MODULES });
      const calls = samples.map(
        ({ list }, i) =>
          `module "m${i}" {\n  source = "./m${i}"\n  list   = ${list}\n}\noutput "m${i}" {\n  value = module.m${i}.readings\n}\n`,
      );
      sandbox.write({
        'main.tf': calls.join(''),
        ...Object.fromEntries(samples.map(({ code }, i) => [`m${i}/main.tf`, code])),
      });
      const deployment = sandbox.deployment({ binary });
      assertSuccess(await deployment.apply(), 'deploying');
      const before = await deployment.outputs();

      const { sites } = JSON.parse((await sandbox.codemod('apply', 'count-to-for-each', '.', '--json')).stdout);
      assert.equal(
        sites.filter(({ status }) => status !== 'rewritten'),
        [],
      );
      assert.is(sites.length, 2 * MODULES);
      assertEmptyPlan(await deployment.apply(), 'the plan after the rewrite');
      assert.equal(await deployment.outputs(), before);
    }));
}

test.run();
