import { defineTransform, extractBlocks, hcl, openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const ENTRY = {
  type: 'cloud_directory_entry',
  parent: { directory_name: 'name', group: 'group' },
  key: 'name',
  arguments: ['note'],
  importId: (entry) => hcl.string`${entry.parent('id')}/${entry.value('name')}`,
};

const directory = (body, more = '') =>
  `resource "cloud_directory" "staff" {\n  name  = "staff"\n  group = "hr"\n\n${body}\n}\n${more}`;
const ANN = '  entry {\n    name = "ann"\n    note = ""\n  }';

async function run(files, extractions = { entry: ENTRY }, options = {}) {
  const transform = defineTransform({
    name: 'split-entries',
    summary: 'Split entries',
    keepsPlan: true,
    select: (module) => module.find('resource', { type: 'cloud_directory' }),
    rewrite: (parent, change) => extractBlocks(change, parent, extractions),
  });
  const workspace = await openWorkspace(typeof files === 'string' ? { 'main.tf': files } : files, { root: '.' });
  const migration = await workspace.migrate([transform(options)]);
  return { site: migration.sites[0], text: migration.files.map(({ text }) => text).join('') };
}

test('a block of any provider is named after its key, and keeps an empty text outside a group', async () => {
  const { site, text } = await run(directory(ANN));
  assert.is(site.rehearsal, 'same');
  assert.match(
    text,
    `resource "cloud_directory_entry" "staff_ann" {
  directory_name = cloud_directory.staff.name
  group          = cloud_directory.staff.group
  name           = "ann"
  note           = ""
}`,
  );
  assert.match(text, 'id = "${cloud_directory.staff.id}/ann"');
});

test('a list of numbers gives a map, an empty list stays, and what was ignored still is', async () => {
  const body =
    '  entry = [for id in var.ids : { name = id, note = null }]\n  alias = []\n\n  lifecycle {\n    ignore_changes = [entry]\n  }';
  const ids = '\nvariable "ids" {\n  type    = list(number)\n  default = [7, 9]\n}\n';
  assert.is((await run(directory(body, ids))).site.code, 'changes-ignored');
  const entry = { ...ENTRY, ignorable: () => ['note'] };
  const { site, text } = await run(directory(body, ids), { entry, alias: { ...ENTRY, type: 'cloud_alias' } });
  assert.is(site.rehearsal, 'same');
  assert.match(text, 'for_each = { for id in var.ids : id => id }');
  assert.match(text, 'alias = []');
  assert.equal(text.match(/ignore_changes = \[\s*(\w+)/g), ['ignore_changes = [\n      note']);
});

test('each dependent waits for the types that it needs', async () => {
  const alias = { ...ENTRY, type: 'cloud_directory_alias', needOnlyParent: ['cloud_backup'] };
  const reader = (type) => `\nresource "${type}" "a" {\n  id = cloud_directory.staff.id\n}\n`;
  const code = directory(`${ANN}\n\n  alias {\n    name = "boss"\n  }`, reader('cloud_backup') + reader('cloud_login'));
  const { site, text } = await run(code, { entry: ENTRY, alias });
  assert.is(site.rehearsal, 'same');
  assert.equal(text.match(/depends_on = .*/g), [
    'depends_on = [cloud_directory_entry.staff_ann]',
    'depends_on = [cloud_directory_entry.staff_ann, cloud_directory_alias.staff_boss]',
  ]);
});

test('a parent that an output hands on is taken whole only if its caller takes it so', async () => {
  const files = (read) => ({
    'main.tf': `module "m" {\n  source = "./m"\n}\n\noutput "o" {\n  value = ${read}\n}\n`,
    'm/main.tf': directory(ANN, '\noutput "staff" {\n  value = cloud_directory.staff\n}\n'),
  });
  assert.is((await run(files('module.m.staff.id'))).site.status, 'rewritten');
  assert.is((await run(files('module.m.staff.entry'))).site.code, 'entries-are-read');
  assert.is((await run(files('jsonencode(module.m.staff)'))).site.code, 'entries-are-read');
  const named = await run(files('jsonencode(module.m.staff)'), undefined, { only: 'cloud_directory.staff' });
  assert.is(named.site.status, 'rewritten', named.site.reason);
});

for (const [fault, entry, message] of [
  ['a missing member', { ...ENTRY, key: undefined }, /needs entry\.key/],
  ['an id that reads an unknown argument', { ...ENTRY, importId: (each) => each.value('nmae') }, /nmae is none/],
]) {
  test(`facts with ${fault} fail the run`, async () => {
    const error = await run(directory(ANN), { entry }).catch((thrown) => thrown);
    assert.match(String(error.message), message);
  });
}

test.run();
