// Many changes are rehearsed at once, and only those at fault are refused.
import { defineTransform, openWorkspace } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

/** Gives each local value the code that `edits` has for it. */
const setting = (edits, keepsPlan = true) =>
  defineTransform({
    name: 'set',
    summary: '',
    keepsPlan,
    select: (module) => module.find('local', ({ name, value }) => name in edits && value.source !== edits[name]),
    rewrite: (local) => local.value.replaceWith(edits[local.name]),
  });

async function outcomesOf(code, transform) {
  const migration = await (await openWorkspace({ 'main.tf': code })).migrate([transform]);
  return {
    outcomes: migration.sites.map((site) => site.code ?? site.rehearsal),
    text: migration.files[0]?.text ?? code,
  };
}

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
const LOCALS = NAMES.map((name) => `locals {\n  ${name} = 1\n}\n`).join('');
const SUM = `output "sum" {\n  value = ${NAMES.map((name) => `local.${name}`).join(' + ')}\n}\n`;
const harmless = Object.fromEntries(NAMES.map((name) => [name, '2 - 1']));

test('the changes at fault are found among those that reach one output', async () => {
  for (const faulty of [['a'], ['g'], ['b', 'f'], NAMES]) {
    const edits = { ...harmless, ...Object.fromEntries(faulty.map((name) => [name, '2'])) };
    const { outcomes, text } = await outcomesOf(LOCALS + SUM, setting(edits));
    assert.equal(
      outcomes,
      NAMES.map((name) => (faulty.includes(name) ? 'plan-differs' : 'same')),
    );
    assert.is(text.split('2 - 1').length - 1, NAMES.length - faulty.length);
  }
});

test('of two changes that are right only apart, one lands', async () => {
  const code = `${LOCALS}output "either" {\n  value = max(local.a, local.b)\n}\n`;
  const { outcomes } = await outcomesOf(code, setting({ a: '0', b: '0' }));
  assert.equal(outcomes, ['same', 'plan-differs']);
});

test('a transform that does not say keepsPlan is not rehearsed', async () => {
  const { outcomes, text } = await outcomesOf(LOCALS + SUM, setting({ a: '2' }, false));
  assert.equal(outcomes, [undefined]);
  assert.match(text, 'a = 2');
});

test('a nearby input that would give an item the name of another is not held against a rewrite', async () => {
  const code = `variable "hosts" {
  type    = list(object({ name = string, size = number }))
  default = [{ name = "9", size = 1 }, { name = "10", size = 1 }]
}
resource "terraform_data" "host" {
  count = length(var.hosts)
  input = [var.hosts[count.index].name, var.hosts[count.index].size]
}
`;
  assert.equal((await outcomesOf(code, countToForEach)).outcomes, ['same']);
});

test.run();
