// Code that parses and that Terraform rejects, as a repository has in some corner. It must not end the run for the rest.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { openWorkspace } from 'tf-codemod';
import { allChecks, countToForEach, fixPerpetualDiffs, moveToModule, rename } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UsageError } from '../../src/model/usage-error.js';
import { readCase } from '../../src/testing/case-file.js';
import { fixtureWorkspace } from '../../src/testing/fixture-workspace.js';
import { BACKEND, NAMES } from '../analysis/trees.js';
import { mutated } from './mutations.js';

async function outcomes(transform, text, others = {}) {
  const { sites } = await (await openWorkspace({ 'main.tf': BACKEND + text, ...others })).migrate([transform]);
  return sites.map((site: any) => site.code ?? site.status);
}

const ROUTES = `resource "aws_route" "given" {
  gateway_id = var.gateways.main
}
resource "aws_nat_gateway" "main" {}
resource "aws_route" "misfiled" {
  gateway_id = aws_nat_gateway.main.id
}
`;

for (const [fault, declaration, values] of [
  ['a value of the wrong type', 'type = map(string)', 'gateways = "x"'],
  ['a default of the wrong type', 'type = map(string)\ndefault = 1', ''],
  ['a reference in a variable file', 'type = map(string)', 'gateways = local.all'],
  ['a type that is none', 'type = map(text)', 'gateways = { main = "x" }'],
]) {
  test(`a root with ${fault} for one variable still has its other sites rewritten`, async () => {
    const text = `variable "gateways" {\n${declaration}\n}\n${ROUTES}`;
    assert.equal(await outcomes(fixPerpetualDiffs, text, { 'terraform.tfvars': values }), ['rewritten']);
  });
}

test('a for_each over an id is no site, and hides none', async () => {
  const text = `resource "terraform_data" "x" {\n  for_each = terraform_data.item[0].id\n  input = sensitive("s")\n}\n`;
  assert.equal(await outcomes(countToForEach, NAMES + text), ['rewritten']);
});

test('a block with both count and for_each is refused', async () => {
  assert.equal(await outcomes(countToForEach, NAMES.replace('  count', '  for_each = {}\n  count')), ['invalid-value']);
});

test('a default key that is not declared is refused', async () => {
  const text = 'resource "aws_ebs_volume" "v" {\n  kms_key_id = data.aws_ebs_default_kms_key.gone.key_arn\n}\n';
  assert.equal(await outcomes(fixPerpetualDiffs, text), ['undeclared']);
});

test('a block that reads itself is rehearsed to an end', async () => {
  const text = NAMES.replace('  input', '  triggers_replace = terraform_data.item\n  input');
  assert.is((await outcomes(countToForEach, text)).length, 1);
});

test('a call that does not fit its module can still be renamed and moved', async () => {
  const text = 'module "m" {\n  source = "./m"\n  gone   = 1\n}\noutput "o" {\n  value = module.m.absent\n}\n';
  const files = { 'm/main.tf': 'resource "terraform_data" "x" {}\n' };
  assert.equal(await outcomes(rename({ from: 'module.m', to: 'n' }), text, files), ['rewritten']);
  assert.equal(await outcomes(moveToModule({ from: 'module.m', to: 'outer' }), text, files), ['rewritten']);
});

const FIXTURES = join(import.meta.dirname, '../../fixtures');

for (const transform of allChecks) {
  const { name } = transform.definition;
  test(`${name} ends without a failure on mutations of its fixtures`, () => {
    const folders = readdirSync(join(FIXTURES, name)).map((each) => join(FIXTURES, name, each));
    const property = fc.asyncProperty(fc.constantFrom(...folders), fc.gen(), async (folder, next) => {
      const pick = (items) => items[next(() => fc.noBias(fc.nat(items.length - 1)))];
      const alter = (path, text) => (/\.(tf|tfvars|hcl)$/.test(path) ? mutated(text, pick) : text);
      const { options = {} } = readCase(folder);
      try {
        (await fixtureWorkspace(join(folder, 'before'), options, alter).migrate([transform(options)])).diff();
      } catch (error) {
        // A flag of the fixture may name what the mutation removed.
        if (!(error instanceof UsageError)) throw error;
      }
    });
    return fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true, includeErrorInReport: true });
  });
}

test.run();
