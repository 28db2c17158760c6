import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BACKEND, COUNTED, names } from './harness/code.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

const APPLY = ['apply', 'count-to-for-each', 'root'];
/** State that tf-codemod does not find by itself. */
const BUCKET_BACKEND =
  'terraform {\n  backend "s3" {\n    bucket = "states"\n    key = "root"\n    use_path_style = true\n  }\n}\n';
const makeBucket = (sandbox: Sandbox) => fetch(`${sandbox.cloud.endpoint}/states`, { method: 'PUT' });
const emptyPlan = (plan: string, binary = 'terraform') =>
  `${binary} plan ${plan} -out=../tfplan >/dev/null; ${binary} show -json ../tfplan | tf-codemod verify -`;

async function assertWritesNothing(sandbox: Sandbox, args: string[], message: RegExp, status = 1) {
  const before = sandbox.contents();
  const exit = await sandbox.codemod(...args);
  assert.match(exit.stdout + exit.stderr, message, exit.stdout + exit.stderr);
  assert.is(exit.status, status, exit.stdout + exit.stderr);
  assert.equal(sandbox.contents(), before);
}

for (const binary of ['terraform', 'tofu']) {
  check(`--verify stops a rewrite that was given the wrong variable file (${binary})`, async (sandbox) => {
    sandbox.write({
      'root/main.tf': BUCKET_BACKEND + COUNTED,
      'root/right.tfvars': names('a', 'b'),
      'root/wrong.tfvars': names('b', 'a'),
    });
    await makeBucket(sandbox);
    await sandbox.succeed(`${binary} init; ${binary} apply -auto-approve -var-file=right.tfvars`, 'root');
    const verified = [...APPLY, '--verify', '--terraform', binary];
    await assertWritesNothing(
      sandbox,
      [...verified, '--env', 'root/wrong.tfvars'],
      /update terraform_data\.x\["b"\] \(input/,
    );
    await assertWritesNothing(
      sandbox,
      [...verified, '--var-file', 'root/wrong.tfvars', '--exclude', '**/right.tfvars'],
      /should only move/,
    );

    await sandbox.succeed(`tf-codemod ${verified.join(' ')} --env root/right.tfvars`);
    assert.match(sandbox.read('root/moved.tf'), 'terraform_data.x["a"]');
    await sandbox.succeed(emptyPlan('-var-file=right.tfvars', binary), 'root');
  });

  check(`--pull-state supplies the keys that the code lacks (${binary})`, async (sandbox) => {
    sandbox.write({ 'root/main.tf': BUCKET_BACKEND + COUNTED });
    await makeBucket(sandbox);
    const values = `'-var=names=["b","a"]'`;
    const pulling = [...APPLY, '--pull-state', '--terraform', binary];
    await sandbox.succeed(`${binary} init`, 'root');
    await assertWritesNothing(sandbox, pulling, /pulled state of root holds nothing/);
    await sandbox.succeed(`${binary} apply -auto-approve ${values}`, 'root');
    await assertWritesNothing(sandbox, APPLY, /--pull-state/);

    const before = sandbox.files();
    await sandbox.succeed(`tf-codemod ${pulling.join(' ')}`);
    assert.equal(sandbox.files(), [...before, 'root/moved.tf'].sort());
    await sandbox.succeed(emptyPlan(values, binary), 'root');
  });
}

check('--verify fails on an empty state, unless nothing is deployed', async (sandbox) => {
  sandbox.write({ 'root/main.tf': COUNTED, 'root/terraform.tfvars': names('a', 'b') });
  await assertWritesNothing(sandbox, [...APPLY, '--verify'], /The state is empty/);
  await assertWritesNothing(
    sandbox,
    [...APPLY, '--verify', '--terraform', 'no-such-program'],
    /Cannot run no-such-program/,
    2,
  );
  await sandbox.succeed('tf-codemod apply count-to-for-each root --verify --undeployed');
  assert.match(sandbox.read('root/main.tf'), 'for_each');
});

check('--verify catches a wrong --undeployed', async (sandbox) => {
  sandbox.write({ 'root/main.tf': BACKEND + COUNTED, 'root/terraform.tfvars': names('a', 'b') });
  await sandbox.succeed('terraform init; terraform apply -auto-approve', 'root');
  await assertWritesNothing(sandbox, [...APPLY, '--verify', '--undeployed'], /delete terraform_data\.x\[0\]/);
});

check('--verify follows moves of a module call and within it, and shows earlier drift', async (sandbox) => {
  const root = (note: string) => `${BACKEND}
variable "teams" {}

module "team" {
  source = "../module"
  count  = length(var.teams)
  names  = [var.teams[count.index], "shared"]
}

resource "terraform_data" "other" {
  input = "${note}"
}
`;
  sandbox.write({
    'root/main.tf': root('old'),
    'root/terraform.tfvars': 'teams = ["red", "blue"]',
    'module/main.tf': COUNTED,
  });
  await sandbox.succeed('terraform init; terraform apply -auto-approve', 'root');
  sandbox.write({ 'root/main.tf': root('new') });
  assert.match(
    await sandbox.succeed('tf-codemod apply count-to-for-each . --verify 2>&1'),
    'update terraform_data.other (input',
  );
  assert.match(sandbox.read('root/moved.tf'), 'module.team["blue"].terraform_data.x["shared"]');
});

check("--verify stops a user's function that changes the plan", async (sandbox) => {
  sandbox.write({
    'root/main.tf': 'resource "terraform_data" "x" {\n  input = "a"\n}\n',
    'edit.js': `export default (file, api, { to }) => file.source.replace('"a"', to);`,
  });
  await sandbox.succeed('terraform apply -auto-approve', 'root');
  await assertWritesNothing(
    sandbox,
    ['apply', './edit.js', 'root', '--verify', '--to=lower("B")'],
    /update terraform_data\.x/,
  );
  await sandbox.succeed(`tf-codemod apply ./edit.js root --verify '--to=lower("A")'`);
  assert.match(sandbox.read('root/main.tf'), 'lower');
});

testConcurrently(test, cases);

test.run();
