import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, within } from '../cli/running.js';

const ITEM = 'var.hosts[count.index]';

/** The new keys or the refusal's code, for a resource with this body and these instances in state. */
async function keysOf(body: string, stored: object[], hosts?: string[]) {
  const instances = stored.map((attributes, index_key) => ({ index_key, attributes }));
  const files = {
    'main.tf': `variable "stage" {}
variable "team" {
  default = "shop"
}
variable "prefix" {
  default = ""
}
variable "hosts" {
  type = list(string)
  ${hosts ? `default = ${JSON.stringify(hosts)}` : ''}
}
resource "example_site" "site" {
  count = length(var.hosts)
  ${body}
}
`,
    'terraform.tfstate': JSON.stringify({ version: 4, resources: [{ type: 'example_site', name: 'site', instances }] }),
  };
  let result = '';
  await within(files, async () => {
    const [{ code }] = JSON.parse((await cli('apply count-to-for-each --json')).stdout).sites;
    result = code ?? [...readFileSync('moved.tf', 'utf8').matchAll(/\["(.*)"\]/g)].map(([, key]) => key).join();
  });
  return result;
}

const named = (...names: string[]) => names.map((name) => ({ name }));
const tagged = (...names: string[]) => names.map((value) => ({ tag: [{ value: 'prod' }, { value }] }));
const tag = (value: string) => `tag {\n value = ${value}\n }\n`;
const STAGED = `name = "\${${ITEM}}.\${var.stage}.example"`;

test('keys are read in nested blocks, lists and objects, beside constants', async () => {
  assert.is(await keysOf(tag(ITEM) + tag('"prod"'), tagged('a', 'prod')), 'a,prod');
  const rules = ['a', 'b'].map((host) => ({ rules: [{ hosts: ['all', host] }] }));
  assert.is(await keysOf(`rules = [{ hosts = [${ITEM}, "all"] }]`, rules), 'a,b');
  const dynamic = `dynamic "tag" {\n for_each = var.stage\n content {\n value = ${ITEM}\n }\n }`;
  assert.is(await keysOf(dynamic, [{ tag: [{ value: 'a' }] }, { tag: [{ value: 'b' }] }]), 'a,b');
});

test('no key is read where another value could be it', async () => {
  assert.is(await keysOf(tag(ITEM) + tag('var.stage'), tagged('a', 'b')), 'no-value');
  assert.is(await keysOf(STAGED, named('a.x.dev.example', 'b.x.dev.example')), 'no-value');
  assert.is(await keysOf(`name = "\${var.prefix}\${${ITEM}}"`, named('dev-a', 'dev-b')), 'no-value');
});

test('keys are read from names that fit the code in one way', async () => {
  assert.is(await keysOf(STAGED, named('a.dev.example', 'b.dev.example')), 'a,b');
  assert.is(await keysOf(STAGED, named('a.x.dev.example', 'b.y.dev.example')), 'a.x,b.y');
  assert.is(await keysOf(`name = format("%s-%s", var.stage, ${ITEM})`, named('dev-a', 'dev-b-c')), 'a,b-c');
});

test('a default is confirmed by a part of a name, and by a nested block', async () => {
  assert.is(await keysOf(STAGED, named('a.eu.dev.example', 'b.eu.dev.example'), ['a', 'b']), 'a,b');
  assert.is(await keysOf(tag(ITEM) + tag('"prod"'), tagged('a', 'b'), ['a', 'b']), 'a,b');
});

test('a default that state contradicts gives way to state, and the others stay', async () => {
  const ofTeam = `name = "\${var.team}-\${${ITEM}}"`;
  for (const hosts of [[], ['x', 'y'], ['b', 'a'], ['a', 'b', 'c']]) {
    assert.is(await keysOf(STAGED, named('a.dev.example', 'b.dev.example'), hosts), 'a,b');
    assert.is(await keysOf(tag(ITEM) + tag('"prod"'), tagged('a', 'b'), hosts), 'a,b');
    assert.is(await keysOf(ofTeam, named('shop-a', 'shop-b'), hosts), 'a,b');
  }
  assert.is(await keysOf(ofTeam, named('my-team-a', 'my-team-b'), ['a', 'b']), 'a,b');
});

test('positions are pinned for keys that only state shows', async () => {
  const stored = ['b', 'a'].map((name, priority) => ({ name: `${name}.dev.example`, priority }));
  for (const hosts of [undefined, ['x']])
    assert.is(await keysOf(`${STAGED}\n priority = count.index`, stored, hosts), 'b,a');
});

test.run();
