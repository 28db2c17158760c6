import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';

const { cases, check } = sandboxCases();

const MAIN = `variable "size" {}
variable "zone" {}

resource "terraform_data" "server" {
  input            = var.size
  triggers_replace = var.zone
}
`;
const VALUES = 'size = "small"\nzone = "a"\n';
const SET = `export default (file, { tf }, { name }) =>
  tf(file.source).find('attribute', { name }).map(({ value }) => value).replaceWith('"new"').toSource();`;

check('--allow-update passes an intended edit of a variable file, and no other', async (sandbox) => {
  sandbox.write({ 'root/main.tf': MAIN, 'root/terraform.tfvars': VALUES, 'set.ts': SET });
  await sandbox.succeed('terraform apply -auto-approve', 'root');
  const set = (name, ...globs) =>
    sandbox.codemod(
      ...`apply ./set.ts root --extensions tfvars --verify --name ${name}`.split(' '),
      ...globs.map((glob) => `--allow-update=${glob}`),
    );

  assert.match((await set('zone', '*')).stdout, 'failure: The plan would replace terraform_data.server');
  assert.match((await set('size', 'input')).stdout, 'failure: The plan would update terraform_data.server');
  assert.is(sandbox.read('root/terraform.tfvars'), VALUES);

  const { status, stdout } = await set('size', 'input', 'output');
  assert.is(status, 0, stdout);
  assert.is(sandbox.read('root/terraform.tfvars'), VALUES.replace('small', 'new'));
  // The command of the next steps must pass the same plan.
  const [command] = /\(cd root .*/.exec(stdout);
  assert.match(await sandbox.succeed(command), '1 allowed update');
});

testConcurrently(test, cases);

test.run();
