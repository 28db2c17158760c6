// Generated resources are renamed, re-keyed and moved by hand, and `moves` has to find the way back to an empty plan.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';

const SEED = Number(process.env.SEED ?? 17);
const RESOURCES = 30;

const layouts = fc.record({
  module: fc.constantFrom('', '', 'one', 'many'),
  keys: fc.constantFrom('position', 'name', 'prefixed'),
  isRenamed: fc.boolean(),
});
const resources = fc.record({
  size: fc.integer({ min: 1, max: 3 }),
  // Twins have the same arguments, and an edited resource gets others. A reader has only another's id to tell it by.
  kind: fc.constantFrom('plain', 'plain', 'plain', 'secret', 'reader', 'twins', 'edited'),
  before: layouts,
  after: layouts,
  staysInModule: fc.boolean(),
});

/** The code of one side. After the generated resources come three changed calls, an implied move and a chain. */
function filesOf(all, side: 'before' | 'after') {
  const isNew = side === 'after';
  const code = { '': '', one: '', many: '' };
  all.forEach((resource, n) => {
    const { size, kind } = resource;
    const { keys, isRenamed } = resource[side];
    const module = resource[resource.staysInModule ? 'before' : side].module;
    // Under `many`, each module instance has one item.
    const items = JSON.stringify(['a', 'b', 'c'].slice(0, size));
    const isSingle = module === 'many' || (size === 1 && keys === 'prefixed');
    const item =
      module === 'many' ? 'var.item' : isSingle ? '"a"' : keys === 'position' ? `${items}[count.index]` : 'each.value';
    const repetition =
      module === 'many'
        ? `count = contains(${items}, var.item) ? 1 : 0`
        : isSingle
          ? ''
          : keys === 'position'
            ? `count = ${size}`
            : `for_each = { for each in ${items} : "${keys === 'prefixed' ? 'key-' : ''}\${each}" => each }`;
    const value = {
      plain: `["r${n}", ${item}]`,
      secret: `[sensitive("hunter2-${n}"), ${item}]`,
      reader: `["r${n}", var.ids[${item}]]`,
      twins: `"r${n}"`,
      edited: `["r${n}-${side}", ${item}]`,
    }[kind];
    code[module] +=
      `resource "terraform_data" "r${n}${isRenamed ? `_${side}` : ''}" {\n${repetition}\ntriggers_replace = ${value}\n}\n`;
  });
  const anchor = `anchor_${side}`;
  const variables = 'variable "ids" {}\nvariable "item" { default = "" }\n';
  return {
    'main.tf': `${code[''].replaceAll('var.ids', 'local.ids')}
      resource "terraform_data" "${anchor}" {
        for_each = toset(["a", "b", "c"])
        input    = each.key
      }
      locals { ids = { for key, each in terraform_data.${anchor} : key => each.id } }
      module "one" {
        source = "./one"
        ids    = local.ids
      }
      module "many" {
        source   = "./many"
        for_each = toset(["a", "b", "c"])
        item     = each.key
        ids      = local.ids
      }
      module "whole_${side}" {
        source   = "./whole"
        for_each = toset(["a", "b"])
        item     = "whole-\${each.key}"
      }
      module "wrapped_${side}" {
        source = "./${isNew ? 'wrapper' : 'whole'}"
        item   = "wrapped"
      }
      module "rekeyed" {
        source = "./whole"
        ${isNew ? 'for_each = toset(["0", "1"])' : 'count = 2'}
        item = "rekeyed-\${${isNew ? 'each.key' : 'count.index'}}"
      }
      resource "terraform_data" "shrunk" {
        ${isNew ? '' : 'count = 2'}
        input = "shrunk-\${${isNew ? 0 : 'count.index'}}"
      }
      ${isNew ? 'resource "terraform_data" "split" { input = "shrunk-1" }' : ''}
      ${isNew ? '' : 'resource "terraform_data" "joining" { input = "joining" }'}
      ${isNew ? 'resource "terraform_data" "joined" { input = "joining" }' : ''}
      ${isNew ? 'moved {\nfrom = terraform_data.ancient\nto = terraform_data.joined\n}' : ''}
    `,
    'wrapper/main.tf': 'variable "item" {}\nmodule "inner" {\nsource = "../whole"\nitem = var.item\n}\n',
    'one/main.tf': variables + code.one,
    'many/main.tf': variables + code.many,
    'whole/main.tf':
      'variable "item" {}\nresource "terraform_data" "x" { input = var.item }\nresource "terraform_data" "y" { input = [var.item] }\n',
  };
}

const { cases, check } = sandboxCases();

check(`every object that can be told apart is moved, and no other (seed ${SEED})`, async (sandbox) => {
  const all = fc.sample(fc.noBias(resources), { seed: SEED, numRuns: RESOURCES });
  const plan = async () => {
    await sandbox.succeed('terraform plan -out=../tfplan >/dev/null; terraform show -json ../tfplan >../plan.json');
    return JSON.parse(sandbox.read('../plan.json')).resource_changes;
  };
  sandbox.write(filesOf(all, 'before'));
  await sandbox.succeed('terraform init; terraform apply -auto-approve');
  sandbox.write(filesOf(all, 'after'));
  await sandbox.succeed('terraform init');

  // An address that both sides have is no delete and no create, whatever becomes of its object.
  const first = await plan();
  const kept = new Set(
    first.flatMap(({ address, change }) => (/^(delete|create)$/.test(change.actions.join()) ? [] : address)),
  );
  let changes = first;
  let report = '';
  for (let round = 0; round < 2; round++) {
    const { status, stdout, stderr } = await sandbox.run('tf-codemod', ['moves', '../plan.json']);
    assert.is(status, 1, stdout + stderr);
    assert.not.match(stdout + stderr, 'hunter2');
    report = stdout;
    changes = await plan();
  }

  const resourceOf = (address: string) => all[Number(/terraform_data\.r(\d+)/.exec(address)?.[1])];
  const cannotBeTold = (address: string) => {
    const { kind, size } = resourceOf(address) ?? {};
    return kind === 'edited' || (kind === 'twins' && size > 1);
  };
  const moved = changes.filter(({ previous_address }) => previous_address);
  assert.ok(moved.length > RESOURCES / 2);
  for (const { address, previous_address: previous, change } of changes) {
    if (!cannotBeTold(address)) assert.equal(change.actions, ['no-op'], `${address} is planned\n${report}`);
    if (!previous) continue;
    assert.is(resourceOf(previous), resourceOf(address), `${previous} became ${address}`);
    if (cannotBeTold(address) && !kept.has(address)) assert.equal(change.actions, ['delete'], `${address} is a guess`);
  }
  const blocks = sandbox.read('moved.tf');
  assert.match(blocks, 'from = module.whole_before\n  to   = module.whole_after\n');
  assert.match(blocks, 'from = module.rekeyed[1]\n  to   = module.rekeyed["1"]\n');
  assert.match(blocks, 'from = terraform_data.anchor_before\n');
});

testConcurrently(test, cases);

test.run();
