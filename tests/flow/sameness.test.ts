import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { Iteration } from '../../src/flow/iterations.js';
import { attributeBehind, compareValues, sharesSource } from '../../src/flow/sameness.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';

const FILES = {
  '/w/main.tf': `variable "a" {}
variable "b" {}
variable "on" {}
variable "names" { type = list(string) }
locals { a = var.a }
resource "aws_vpc" "one" { cidr_block = var.a }
resource "aws_vpc" "two" { count = 2 }
resource "aws_vpc" "many" { count = length(var.names) }
module "echo" {
  source = "./echo"
  value  = aws_vpc.one.id
}
module "switched" {
  source = "./echo"
  count  = var.on ? 1 : 0
  value  = var.b
}
module "remote" { source = "example/vpc/aws" }
`,
  '/w/echo/main.tf': 'variable "value" { type = string }\noutput "value" { value = var.value }\n',
};

const analysis = new Analysis(new Snapshot(memoryReader(new Map(Object.entries(FILES)) as any), '/w', '/w'), {});
const top = analysis.alone(analysis.project.moduleAt('/w'));
const valueOf = (code) => new Iteration(top.withIdentities).valueOf(code);

for (const [one, other, verdict] of [
  ['"x"', 'lower("X")', 'same'],
  ['"x"', '"y"', 'different'],
  ['var.a', 'local.a', 'same'],
  ['var.a', 'var.b', 'undecided'],
  ['var.a', '"x"', 'undecided'],
  ['aws_vpc.one.cidr_block', 'var.a', 'same'],
  ['module.echo.value', 'aws_vpc.one.id', 'same'],
  ['module.switched[0].value', 'var.b', 'same'],
  ['module.remote.id', 'module.remote["id"]', 'same'],
  ['module.remote.id', 'module.remote.arn', 'undecided'],
  ['aws_vpc.two[1].id', 'element(aws_vpc.two[*].id, 1)', 'same'],
  ['aws_vpc.two[0].id', 'aws_vpc.two[1].id', 'undecided'],
  ['aws_vpc.many[0].id', 'aws_vpc.many[0].id', 'same'],
  ['aws_vpc.many[0].id', 'aws_vpc.many[1].id', 'undecided'],
  ['var.names[0]', 'var.names[1]', 'undecided'],
  ['upper(var.a)', 'upper(local.a)', 'same'],
  ['upper(var.a)', 'lower(var.a)', 'undecided'],
  ['{ x = var.a }', '{ y = var.a }', 'undecided'],
  ['uuid()', '(uuid())', 'undecided'],
]) {
  test(`${one} and ${other}: ${verdict}`, () => assert.is(compareValues(valueOf(one), valueOf(other)), verdict));
}

test('a value is the same in the module that it is passed to', () => {
  const inside = new Iteration(top.children('module.echo')[0].withIdentities).valueOf('var.value');
  assert.is(compareValues(inside, valueOf('aws_vpc.one.id')), 'same');
  const { address, attribute } = attributeBehind(inside);
  assert.equal([address, attribute], ['aws_vpc.one', 'id']);
});

test('two values share a source if one instance goes into both', () => {
  assert.ok(sharesSource(valueOf('var.on ? aws_vpc.two[0].id : null'), valueOf('aws_vpc.two[0].id')));
  assert.ok(sharesSource(valueOf('aws_vpc.many[0].id'), valueOf('aws_vpc.many[*].id')));
  assert.not.ok(sharesSource(valueOf('module.remote.hub_id'), valueOf('module.remote.spoke_id')));
  assert.not.ok(sharesSource(valueOf('aws_vpc.two[1].id'), valueOf('aws_vpc.two[0].id')));
});

test.run();
