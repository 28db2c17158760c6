import { defineTransform, extractSettings, openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const BACKUP = {
  type: 'cloud_disk_backup',
  parent: { disk_id: 'id' },
  isOneBlock: true,
  when: 'coalesce(on, false)',
  body: {
    schedule: { body: { period: 'weekly ? "week" : "day"' } },
    copy: { from: 'replica', body: { zone: 'upper(zone)' } },
  },
  importId: (backup) => backup.parent('id'),
};

const disk = (body, more = '') => `resource "cloud_disk" "data" {\n  size = 10\n\n  backup {\n${body}\n  }\n}\n${more}`;
const SWITCH = '\nvariable "on" {\n  type    = bool\n  default = true\n}\n';

async function run(code, { setting = BACKUP, afterwards = (_parent) => {} } = {}) {
  const transform = defineTransform({
    name: 'split-backup',
    summary: 'Split the backup',
    keepsPlan: true,
    select: (module) => module.find('resource', { type: 'cloud_disk' }).filter((each) => each.has('backup')),
    rewrite(parent, change) {
      extractSettings(change, parent, { backup: setting });
      afterwards(parent);
    },
  });
  const migration = await (await openWorkspace({ 'main.tf': code }, { root: '.' })).migrate([transform]);
  return { site: migration.sites[0], text: migration.files[0]?.text };
}

test('a formula is worked out as far as the arguments are written out', async () => {
  const { site, text } = await run(
    disk('    on     = true\n    weekly = true\n\n    replica {\n      zone = "a"\n    }'),
  );
  assert.is(site.rehearsal, 'same');
  assert.match(text, 'schedule {\n    period = "week"\n  }\n\n  copy {\n    zone = "A"\n  }');
  assert.not.match(text, 'count');
});

test('a formula that reads an input stays code, and a condition becomes a count', async () => {
  const { site, text } = await run(disk('    on     = var.on\n    weekly = !var.on', SWITCH));
  assert.is(site.rehearsal, 'same');
  assert.match(text, 'count = coalesce(var.on, false) ? 1 : 0');
  assert.match(text, 'period = !var.on ? "week" : "day"');
});

test('a setting that is off for every input is dropped, and nothing is imported', async () => {
  const { site, text } = await run(disk('    on     = false\n    weekly = true'));
  assert.is(site.status, 'rewritten');
  assert.is(text, 'resource "cloud_disk" "data" {\n  size = 10\n}\n');
});

test('an argument that no formula reads is refused, at any depth, unless the facts say that it is unused', async () => {
  const code = disk('    on     = true\n    weekly = true\n\n    replica {\n      zone = "a"\n      tier = 1\n    }');
  assert.is((await run(code)).site.code, 'unknown-argument');
  assert.is((await run(code, { setting: { ...BACKUP, unused: ['tier'] } })).site.status, 'rewritten');
});

test('the rehearsal refuses a resource that says something else than its block did', async () => {
  const code = disk('    on     = true\n    weekly = var.on', SWITCH);
  const afterwards = (parent) => parent.find('reference').replaceWith('true');
  const { site } = await run(code, { afterwards });
  assert.is(site.code, 'plan-differs');
  assert.match(site.reason, 'var.on');
});

test('facts without a body fail the run', async () => {
  const error = await run(disk('    on = true'), { setting: { ...BACKUP, body: undefined } }).catch((thrown) => thrown);
  assert.match(String(error.message), /needs backup\.body/);
});

test.run();
