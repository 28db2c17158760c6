import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { RECORD } from '../../src/migrate/publishing/record.js';
import { COUNTED, cli, PROVIDER, TABLE, within } from '../cli/running.js';
import { contentsOf } from '../host/folders.js';
import { BACKEND, call, codes, commit, counted, git, group, moved, put, report, stateOf, written } from './trees.js';

const OLD = stateOf('terraform_data.x[0]');
const NEW = stateOf('terraform_data.x["a"]');
const MOVE = moved('terraform_data.x[0]', 'terraform_data.x["a"]');
const KEYED = 'resource "terraform_data" "x" {\n  for_each = toset(["a"])\n}\n';
const read = (path) => readFileSync(path, 'utf8');

test('moves stay until every workspace has them, and the report names those that do not', () =>
  within({ 'main.tf': BACKEND + KEYED, 'moved.tf': MOVE }, async () => {
    assert.equal(codes(await report('clean', 1)), ['no-value']);
    put({ 'terraform.tfstate.d/dev/terraform.tfstate': NEW, 'terraform.tfstate.d/prod/terraform.tfstate': OLD });
    const { sites, files } = await report('clean', 1);
    assert.equal([sites[0].code, sites[0].reason.match(/@\w+/g), files], ['not-applied', ['@prod'], []]);

    put({ 'terraform.tfstate.d/prod/terraform.tfstate': NEW });
    assert.equal(written(await report('clean', 0)), ['deleted moved.tf']);
    assert.not(existsSync('moved.tf'));
    assert.equal((await report('clean', 0)).sites, []);
  }));

test('the end of a chain stays while state is at its start', () => {
  const first = moved('terraform_data.old', 'terraform_data.x');
  const state = stateOf('terraform_data.old[0]');
  return within({ 'main.tf': KEYED, 'moved.tf': MOVE, 'history.tf': first, 'terraform.tfstate': state }, async () =>
    assert.equal(codes(await report('clean', 1)), ['not-applied']),
  );
});

test("a person's blocks, comments and line endings stay, and so do a called module's moves", () => {
  const mine = `# Mine.\n${moved('terraform_data.a', 'terraform_data.b')}\nremoved {\n  from = terraform_data.c\n}\n`;
  const crlf = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const files = { 'main.tf': KEYED + call('./m'), 'm/main.tf': KEYED, 'm/moved.tf': MOVE, 'terraform.tfstate': NEW };
  return within({ ...files, 'moved.tf': crlf(`${MOVE}\n${mine}`) }, async () => {
    assert.equal(written(await report('clean --all-callers-here', 0)), ['changed moved.tf']);
    assert.is(read('moved.tf'), crlf(mine));
  });
});

test('a published module keeps its moves, even where it is tried out in its own folder', async () => {
  const files = { 'main.tf': KEYED, 'moved.tf': MOVE, 'terraform.tfstate': NEW, [RECORD.name]: 'format = 1\n' };
  assert.equal((await (await openWorkspace(files)).clean()).files, []);
});

test('a plan is no evidence, and a damaged state is none', () => {
  const resources = [
    { address: 'terraform_data.x["a"]', mode: 'managed', type: 'terraform_data', name: 'x', index: 'a', values: {} },
  ];
  const prior_state = { format_version: '1.0', values: { root_module: { resources } } };
  const plan = JSON.stringify({ format_version: '1.2', planned_values: {}, prior_state });
  return within({ 'main.tf': KEYED, 'moved.tf': MOVE, 'plan.json': plan }, async () => {
    assert.match((await report('clean --state plan.json', 1)).sites[0].reason, 'A plan is no evidence');
    put({ 'terraform.tfstate': NEW.slice(0, -9) });
    assert.equal(codes(await report('clean', 1)), ['unreadable-file']);
  });
});

test("imports go root by root, and a module's outputs once nothing reads them", () => {
  const root = PROVIDER + call('../modules/net');
  const [before, after] = [['route_table.public'], ['route_table.public', 'route.public_default']].map((names) =>
    stateOf(...names.map((name) => `module.m.aws_${name}`)),
  );
  return within({ 'a/main.tf': root, 'b/main.tf': root, 'modules/net/main.tf': TABLE }, async () => {
    await report('apply split-inline-routes', 0);
    put({ 'a/terraform.tfstate': after, 'b/terraform.tfstate': before });
    assert.equal(written(await report('clean', 1)), ['deleted a/tf-codemod-imports.tf']);

    put({ 'b/terraform.tfstate': after });
    appendFileSync('b/tf-codemod-imports.tf', '\nlocals {\n  mine = 1\n}\n');
    commit();
    const { stdout } = await cli('clean --dry-run');
    put({ 'clean.diff': stdout });
    git('apply', 'clean.diff');
    assert.is(read('b/tf-codemod-imports.tf'), 'locals {\n  mine = 1\n}\n');
    assert.not(existsSync('modules/net/tf-codemod-imports.tf'));
  });
});

test('a lookup goes with the last import that reads it', () => {
  const files = { 'main.tf': PROVIDER + group('web') + group('db') + call('./app'), 'app/main.tf': group('app') };
  const groups = ['aws_security_group.web', 'aws_security_group.db', 'module.m.aws_security_group.app'];
  const rules = groups.map((address) => `${address.replace('security_group', 'vpc_security_group_ingress_rule')}_ssh`);
  const lookups = (path) => read(path).match(/(?<=^data "aws_vpc_security_group_rules?" ")\w+/gm);
  return within(files, async () => {
    await report('apply split-security-group-rules', 0);
    put({ 'terraform.tfstate': stateOf(...groups, rules[0]) });
    assert.equal(written(await report('clean', 1)), ['changed tf-codemod-imports.tf']);
    assert.equal(lookups('tf-codemod-imports.tf'), ['import_db', 'import_db']);
    assert.not.match(read('tf-codemod-imports.tf'), 'import_web');
    assert.equal(lookups('app/tf-codemod-imports.tf'), ['import_app', 'import_app']);

    put({ 'terraform.tfstate': stateOf(...groups, ...rules) });
    await report('clean', 0);
    assert.equal(['tf-codemod-imports.tf', 'app/tf-codemod-imports.tf'].filter(existsSync), []);
  });
});

test('imports wait for each instance, and for each deployment in their header', async () => {
  const imports = `# Adopts objects that already exist. Apply it once in each of these deployments, then delete this file:
#   this folder
#   this folder, workspace prod

import {
  for_each = toset(["a", "b"])
  to       = terraform_data.x[each.key]
  id       = each.key
}
`;
  const both = stateOf('terraform_data.x["a"]', 'terraform_data.x["b"]');
  const outcome = async (states) => {
    const files = { 'main.tf': KEYED, 'tf-codemod-imports.tf': imports, 'terraform.tfstate': both, ...states };
    return codes(await (await openWorkspace(files)).clean());
  };
  assert.equal(await outcome({}), ['no-value']);
  assert.equal(await outcome({ 'terraform.tfstate.d/prod/terraform.tfstate': NEW }), ['not-applied']);
  assert.equal(await outcome({ 'terraform.tfstate.d/prod/terraform.tfstate': both }), ['rewritten']);
});

test('a script goes once it has run, unless it was edited', () =>
  within({ 'main.tf': BACKEND + COUNTED, 'dev.tfvars': 'names = ["a"]', 'prod.tfvars': 'names = ["a"]' }, async () => {
    const flags = '--env @dev=dev.tfvars --env @prod=prod.tfvars';
    await report(`apply count-to-for-each --state-commands ${flags}`, 0);
    const done = stateOf('terraform_data.each["a"]');
    put({
      'terraform.tfstate.d/dev/terraform.tfstate': done,
      'terraform.tfstate.d/prod/terraform.tfstate': stateOf('terraform_data.each[0]'),
    });
    assert.equal(written(await report('clean', 1)), ['deleted tf-codemod-state-dev.sh']);
    put({ 'terraform.tfstate.d/prod/terraform.tfstate': done });
    appendFileSync('tf-codemod-state-prod.sh', 'notify-team\n');
    assert.equal(codes(await report(`clean ${flags}`, 1)), ['unreadable-file']);
  }));

test('a script of format 1 is read', () => {
  const script = `#!/bin/sh
# Moves and imports in the state of this folder.
steps() {
  refuse terraform_data.y '{"path":["input"],"value":"it'\\''s"}'
  move 'terraform_data.x[0]' 'terraform_data.x["a"]' '{"path":["input"],"value":"a"}'
}
echo 'The state now fits the new code.'
`;
  return within({ 'main.tf': KEYED, 'tf-codemod-state-default.sh': script, 'terraform.tfstate': OLD }, async () => {
    assert.equal(codes(await report('clean', 1)), ['not-applied']);
    put({ 'terraform.tfstate': NEW, 'tf-codemod-state-default.sh': script.replaceAll('\n', ' \r\n') });
    assert.equal(written(await report('clean', 0)), ['deleted tf-codemod-state-default.sh']);
  });
});

test('nothing is deleted if the state has changed since it was read', () =>
  within({ 'main.tf': counted('a'), 'moved.tf': MOVE, 'terraform.tfstate': NEW }, async (folder) => {
    const migration = await (await openWorkspace('.')).clean();
    assert.equal(migration.files, [{ path: 'moved.tf', status: 'deleted', text: '' }]);
    put({ 'terraform.tfstate': OLD });
    assert.match(await migration.write().catch(({ message }) => message), 'terraform.tfstate has changed');
    assert.equal(Object.keys(contentsOf(folder)), ['main.tf', 'moved.tf', 'terraform.tfstate']);
  }));

test.run();
