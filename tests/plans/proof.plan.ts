import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { COUNTED, names } from './harness/code.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

async function movesProved(sandbox: Sandbox, flags = ''): Promise<number[]> {
  return movesPlanned(sandbox, await sandbox.succeed(`tf-codemod apply count-to-for-each . --verify ${flags}`));
}

/** Runs the commands that a summary prints. Gives the number of moves in each plan. */
async function movesPlanned(sandbox: Sandbox, summary: string): Promise<number[]> {
  assert.not.match(summary, 'earlier drift', summary);
  const commands = summary.split('\n').filter((line) => line.includes('tf-codemod verify'));
  const output = await sandbox.succeed(commands.map((command) => `${command} || exit 1`).join('\n'));
  return Array.from(output.matchAll(/The plan has (\d+) move/g), ([, count]) => Number(count));
}

for (const binary of ['terraform', 'tofu']) {
  check(`verify fails each kind of partial plan, and no whole one (${binary})`, async (sandbox) => {
    const empty = 'resource "terraform_data" "none" {\n  for_each = toset([])\n}\n';
    sandbox.write({
      'main.tf': `${COUNTED}${empty}resource "terraform_data" "y" {}\n`,
      'terraform.tfvars': names('é', 'b'),
    });
    await sandbox.succeed(`${binary} apply -auto-approve`);
    const statusOf = async (flag: string) => {
      await sandbox.succeed(`${binary} plan ${flag} -out=p && ${binary} show -json p >p.json`);
      return (await sandbox.codemod('verify', 'p.json')).status;
    };
    assert.is(await statusOf(''), 0);
    const partial = [
      '-target=terraform_data.y',
      '-refresh-only',
      ...(binary === 'tofu' ? ['-exclude=terraform_data.y'] : []),
    ];
    for (const flag of partial) assert.is(await statusOf(flag), 1, flag);
  });
}

check(
  '--verify plans all of a root with the values of TF_CLI_ARGS, and reads files by unknown paths',
  async (sandbox) => {
    sandbox.write({
      'root/main.tf': `${COUNTED}resource "terraform_data" "text" {\n  input = file(abspath(join("/", [path.cwd, "..", "build", "a.txt"])))\n}\n`,
      'root/terraform.tfvars': names('other'),
      'values/prod.vars': names('a', 'b'),
      'build/a.txt': 'text',
      '.gitignore': 'build/\n',
    });
    sandbox.env.TF_CLI_ARGS_apply = '-auto-approve -var-file=../values/prod.vars';
    await sandbox.succeed('git init -q .. && terraform apply', 'root');
    sandbox.write({ 'root/terraform.tfvars': '' });
    const narrowed = "TF_CLI_ARGS_plan='-target terraform_data.text -detailed-exitcode'";
    await sandbox.succeed(`${narrowed} tf-codemod apply count-to-for-each . --verify --dry-run 2>&1`);
    assert.equal(await movesProved(sandbox), [2]);
  },
);

check('every workspace of an encrypted state is pulled, with the key in a variable', async (sandbox) => {
  const encryption = `variable "unlock" {\n  sensitive = true\n}
    terraform {
      encryption {
        key_provider "pbkdf2" "k" {\n passphrase = var.unlock\n iterations = 200000\n }
        method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
        state {\n method = method.aes_gcm.m\n enforced = true\n }
        plan { method = method.aes_gcm.m }
      }
    }\n`;
  const key = 'only-for-this-test-0123';
  sandbox.write({ 'main.tf': COUNTED + encryption, 'terraform.tfvars': names('a', 'b') });
  await sandbox.succeed(`export TF_VAR_unlock=${key}; tofu apply -auto-approve; tofu state pull >../plain.json
    tofu workspace new prod; tofu apply -auto-approve`);
  const refused = await sandbox.codemod('apply', 'count-to-for-each');
  assert.match(refused.stdout, /It is encrypted.*--pull-state/s);
  const plain = `--state @default=../plain.json --state @prod=../plain.json --var unlock=${key}`;
  await sandbox.succeed(`tf-codemod apply count-to-for-each ${plain} --verify --dry-run 2>&1`);
  const summary = await sandbox.succeed(
    `tf-codemod apply count-to-for-each --pull-state --var unlock=${key} --dry-run 2>&1`,
  );
  assert.not.match(summary, key);
  sandbox.env.TF_VAR_unlock = key;
  assert.equal(await movesProved(sandbox, `--pull-state --var unlock=${key}`), [2, 2]);
});

check(
  'a unit is planned by its own program, with its dependency, and not if its arguments narrow the plan',
  async (sandbox) => {
    const unit = (more = '') => `terraform_binary = "tofu"
    dependency "base" { config_path = "../base" }
    terraform {\n  source = "../../module"\n${more}\n}
    inputs = { names = ["a", "b"], word = dependency.base.outputs.word }\n`;
    sandbox.write({
      'module/main.tf': `${COUNTED}variable "word" {}\nresource "terraform_data" "y" {\n  input = var.word\n  lifecycle { enabled = true }\n}\n`,
      'live/base/terragrunt.hcl': '',
      'live/base/main.tf': 'output "word" {\n  value = "w"\n}\n',
      'live/app/terragrunt.hcl': unit(),
    });
    await sandbox.succeed(
      'git init -q; for unit in base app; do (cd live/$unit; terragrunt apply -auto-approve); done',
    );
    const extra = 'extra_arguments "e" {\n  commands = ["plan"]\n  arguments = ["-target=terraform_data.x"]\n}';
    sandbox.write({ 'live/app/terragrunt.hcl': unit(extra) });
    assert.match(
      (await sandbox.codemod('apply', 'count-to-for-each', '--verify')).stdout,
      /-target, so its plan would be partial.*Nothing was written/s,
    );
    sandbox.write({ 'live/app/terragrunt.hcl': unit() });
    assert.equal(await movesProved(sandbox), [2]);
  },
);

check('the units of a stack are planned, and their scripts run, where the stack generates them', async (sandbox) => {
  const unit = (name: string, item: string) =>
    `unit "${name}" {\n  source = "../catalog/app"\n  path = "${name}"\n  values = { names = ["${item}"] }\n}\n`;
  sandbox.write({
    'module/main.tf': COUNTED,
    'catalog/app/terragrunt.hcl':
      'terraform {\n  source = "${get_repo_root()}/module"\n}\ninputs = { names = values.names }\n',
    'live/terragrunt.stack.hcl': unit('dev', 'a') + unit('prod', 'b'),
  });
  await sandbox.succeed('git init -q .. && terragrunt --non-interactive stack run -- apply', 'live');
  const summary = await sandbox.succeed('tf-codemod apply count-to-for-each --state-commands --verify');
  await sandbox.succeed('for script in catalog/app/*.sh; do "$script"; done');
  assert.equal(await movesPlanned(sandbox, summary), [0, 0]);
});

testConcurrently(test, cases);

test.run();
