import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkFixture } from 'tf-codemod/testing';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf, inFolder } from './host/folders.js';

const examples = join(import.meta.dirname, '../examples');
const fixtures = join(examples, 'fixtures');

for (const example of readdirSync(fixtures)) {
  for (const name of readdirSync(join(fixtures, example))) {
    test(`${example}/${name}`, async () => {
      const { default: transform } = await import(`../examples/${example}.js`);
      await checkFixture(transform, join(fixtures, example, name), { update: Boolean(process.env.UPDATE_FIXTURES) });
    });
  }
}

test('each example is under 40 lines, and the worked example under 100', () => {
  const names = readdirSync(examples).filter((name) => name.endsWith('.ts'));
  assert.is(names.length, 6);
  for (const name of names) {
    const lines = readFileSync(join(examples, name), 'utf8').split('\n').length;
    assert.ok(lines <= (name === 'split-acl-rules.ts' ? 100 : 40), name);
  }
});

const network = (zones: string) => `provider "aws" {
  region = "us-east-1"
}

variable "zones" {
  type = list(string)
  ${zones}
}

resource "aws_route_table" "private" {
  count  = length(var.zones)
  vpc_id = "vpc-1"
  tags   = { Name = var.zones[count.index] }

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-1"
  }
}
`;

const runScript = (folder: string) =>
  spawnSync(process.execPath, ['--import', 'tsx', 'examples/migrate.ts', folder], {
    cwd: join(examples, '..'),
    encoding: 'utf8',
  });

test('the migration script chains two built-ins, and writes their result', () =>
  inFolder({ 'main.tf': network('default = ["a", "b"]') }, (folder) => {
    const { status, stdout, stderr } = runScript(folder);
    assert.is(status, 0, stderr);
    assert.match(stdout, '+resource "aws_route"');
    const files = contentsOf(folder);
    assert.equal(Object.keys(files), ['main.tf', 'moved.tf', 'tf-codemod-imports.tf']);
    assert.not.match(files['main.tf'], 'count');
    assert.match(files['moved.tf'], 'aws_route_table.private["b"]');
  }));

test('the migration script writes nothing if a site is skipped', () =>
  inFolder({ 'main.tf': network('') }, (folder) => {
    const { status, stderr } = runScript(folder);
    assert.is(status, 1, stderr);
    assert.match(stderr, /aws_route_table\.private: .*\nNothing was written/s);
    assert.equal(contentsOf(folder), { 'main.tf': network('') });
  }));

test.run();
