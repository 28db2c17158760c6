// One expression takes the place of another, and the rehearsal says whether the plan stays as it is.
import { test } from 'uvu';
import { assertVerdict, rehearsed } from './editing.js';

const DECLARATIONS = `
variable "large" { default = false }
variable "size" { default = 2 }
variable "stage" { default = "test" }
variable "prefix" {
  type    = string
  default = "app"
}
variable "names" {
  type    = list(string)
  default = ["a", "b"]
}
variable "ports" {
  type    = map(number)
  default = { web = 443 }
}
variable "network" {
  type    = object({ zones = list(string), label = optional(string) })
  default = { zones = ["x"], label = "main" }
}
variable "token" {
  default   = "hunter2"
  sensitive = true
}
variable "checked" {
  default = ["a"]
  validation {
    condition     = length(var.checked) == 1
    error_message = "Give one."
  }
}
locals { region = "north" }
resource "aws_subnet" "all" { count = 2 }
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
data "aws_ami" "base" {}
module "remote" { source = "example/network/aws" }
`;

const EQUAL = [
  ['"${aws_vpc.main.id}"', 'aws_vpc.main.id'],
  ['aws_subnet.all.*.id', 'aws_subnet.all[*].id'],
  ['aws_subnet.all[*].id', '[for each in aws_subnet.all : each.id]'],
  ['element(aws_subnet.all[*].id, 1)', 'aws_subnet.all[1].id'],
  ['format("%s-%s", var.prefix, aws_vpc.main.id)', '"${var.prefix}-${aws_vpc.main.id}"'],
  ['var.large ? "xl" : "s"', '!var.large ? "s" : "xl"'],
  ['lookup(var.ports, "web")', 'var.ports["web"]'],
  ['data.aws_ami.base["tags"].Name', 'data.aws_ami.base.tags["Name"]'],
  ['upper( module.remote.name )', 'upper(module.remote.name)'],
  ['[for a in module.remote.list : a.id]', '[for b in module.remote.list : b.id]'],
  ['local.region', '"north"'],
  ['one(var.checked)', 'var.checked[0]'],
];

const UNEQUAL = [
  [
    'aws_subnet.all[0].id',
    'aws_subnet.all[1].id',
    /deployed inputs, terraform_data.it would get another value for input\./,
  ],
  ['aws_subnet.all[0].owner', 'aws_subnet.all[1].owner', /another value for input/],
  ['aws_vpc.main.id', 'aws_vpc.main.arn', /another value for input/],
  ['data.aws_ami.base.id', '"ami-1"', /another value for input/],
  ['cidrsubnet(module.remote.range, 8, 0)', 'cidrsubnet(module.remote.range, 8, 1)', /another value/],
  ['{ a = { b = [1, 2] } }', '{ a = { b = [1, 3] } }', /another value for input\.a\.b\[1\]/],
  ['var.names', '[for name in var.names : name]', /another type for input/],
  ['1', '"1"', /another type for input/],
  ['var.token', 'nonsensitive(var.token)', /another sensitivity for input/],
  ['var.large ? "xl" : "s"', '"s"', /With var.large flipped/],
  ['var.size', '2', /With var.size raised by 1/],
  ['min(var.size, 2)', '2', /With var.size lowered by 1/],
  ['var.prefix', '"app"', /With var.prefix set to another text/],
  ['var.stage == "live" ? 3 : 1', '1', /With var.stage set to "live"/],
  ['contains(["live"], var.stage) ? 3 : 1', '1', /With var.stage set to "live"/],
  ['coalesce(var.prefix, "none")', 'var.prefix', /With var.prefix set to null/],
  [
    'try(var.names[0], "none")',
    'var.names[0]',
    /With var.names emptied, the new code would fail in input of terraform_data.it/,
  ],
  ['sort(var.names)', 'var.names', /With an item added to var.names/],
  ['var.names[0] == "a"', 'length(var.names) > 0', /With the first item of var.names removed/],
  ['length(var.ports)', '1', /With an item added to var.ports/],
  ['length(var.network.zones)', '1', /With an item added to var.network.zones/],
  ['coalesce(var.network.label, "x")', 'var.network.label', /With var.network.label set to null/],
  ['aws_vpc.main.cidr_block', '"10.0.0.0/16"', /terraform_data.it would no longer wait for aws_vpc.main/],
  ['1', 'local.region.name', /the new code would fail in input/],
];

const UNDECIDED = [
  ['lower(aws_vpc.main.id)', 'aws_vpc.main.id'],
  ['module.remote.a + module.remote.b', 'module.remote.b + module.remote.a'],
  ['module.remote.list[*].id', '[for each in module.remote.list : each.id]'],
  ['terraform.workspace == "live" ? 3 : 1', '1'],
];

function replacing(before, after, holder = 'resource "terraform_data" "it" {\n  input') {
  const files = { 'main.tf': `${DECLARATIONS}${holder} = /**/${before}\n}\n`, 'terraform.tfvars': '' };
  return rehearsed(files, [[`/**/${before}`, `/**/${after}`]]);
}

for (const [before, after] of EQUAL)
  test(`${before} is ${after}`, async () => assertVerdict(await replacing(before, after), 'same'));

for (const [before, after, reason] of UNEQUAL)
  test(`${before} is not ${after}`, async () => assertVerdict(await replacing(before, after), reason));

for (const [before, after] of UNDECIDED) {
  test(`${before} may be ${after}`, async () =>
    assertVerdict(await replacing(before, after), /^undecided: .*input of terraform_data.it/));
}

test('a provider converts its arguments, and an output keeps its type', async () => {
  const [before, after] = ['var.names', '[for name in var.names : name]'];
  assertVerdict(await replacing('[1, true]', 'tolist(["1", "true"])', 'resource "aws_lb" "it" {\n  subnets'), 'same');
  assertVerdict(await replacing(before, after, 'output "it" {\n  value'), /output.it would get another type/);
});

test('a reason shows no part of a sensitive value', async () => {
  const site = await replacing('{ (var.token) = 1 }', '{ (var.token) = 2 }');
  assertVerdict(site, /another value for input\.$/);
});

test.run();
