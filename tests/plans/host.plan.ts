import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { planOnCopy, pullState, type Target } from '../../src/host/terraform.js';
import { compare } from '../../src/verify/expectation.js';
import { countMovesAndImports, readPlan } from '../../src/verify/plan.js';
import { surprisesIn } from '../../src/verify/surprises.js';
import { type Sandbox, withSandbox } from './harness/sandbox.js';
import { PROJECT, toolPath } from './harness/tools.js';

const VARIABLE = 'variable "names" {\n  type    = list(string)\n  default = ["a", "b"]\n}\n';
const COUNTED = `${VARIABLE}resource "terraform_data" "x" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n`;
const KEYED = `${VARIABLE}resource "terraform_data" "x" {\n  for_each = toset(var.names)\n  input = each.key\n}\n`;
const CALL = 'module "m" {\n  source = "../module"\n}\n';
const NOTHING = { moves: [], imports: [], creates: [], settles: [] };

const backend = (settings = '') => `terraform {\n  backend "local" {\n    ${settings}\n  }\n}\n`;
const movesTo = (keys, prefix = '') =>
  keys.map((key, i) => ({ from: `${prefix}terraform_data.x[${i}]`, to: `${prefix}terraform_data.x[${key}]` }));
const blocksOf = (moves) => moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`).join('');

function targetIn(sandbox: Sandbox, more: Partial<Target> = {}): Target {
  return { dir: sandbox.path('root'), tree: sandbox.code, flags: [], terragrunt: false, ...more };
}

async function succeed(sandbox: Sandbox, command: string, dir = 'root') {
  const [program, ...args] = command.split(' ');
  const { status, stderr } = await sandbox.run(program, args, dir);
  assert.is(status, 0, stderr);
}

/** Runs `work` with the sandbox's variables, and requires that it writes nothing there and leaves no scratch files. */
async function untouched<T>(sandbox: Sandbox, work: () => Promise<T>): Promise<T> {
  const temporary = join(sandbox.home, 'tmp');
  mkdirSync(temporary, { recursive: true });
  const stamps = () =>
    readdirSync(sandbox.home, { recursive: true, encoding: 'utf8' })
      .filter((path) => !/^(tmp|\.)/.test(path))
      .map((path) => `${path} ${lstatSync(join(sandbox.home, path)).mtimeMs}`);
  const before = stamps();
  const own = process.env;
  process.env = { ...sandbox.env, TMPDIR: temporary };
  own.TMPDIR = temporary;
  try {
    return await work();
  } finally {
    delete own.TMPDIR;
    process.env = own;
    assert.equal(stamps(), before);
    assert.equal(readdirSync(temporary), []);
  }
}

async function plan(sandbox: Sandbox, command: string, target: Target, files = {}) {
  const changed = Object.entries<string>(files).map(([path, after]) => ({ path: sandbox.path(path), after }));
  const result = await untouched(sandbox, () => planOnCopy(command, target, changed));
  if ('errors' in result) throw new Error(result.errors.join('\n'));
  return readPlan(result.plan);
}

/** The deployed root calls a module that holds `COUNTED`. */
async function assertFindsState(sandbox: Sandbox, command: string, target: Target, prefix = 'module.m.') {
  const state = JSON.parse(await untouched(sandbox, () => pullState(command, target)));
  assert.is(state.resources[0].instances.length, 2);
  const moves = movesTo(['"a"', '"b"'], prefix);
  const after = await plan(sandbox, command, target, { 'module/main.tf': KEYED, 'root/moved.tf': blocksOf(moves) });
  assert.equal(surprisesIn(after), []);
  assert.equal(countMovesAndImports(after), { moves: 2, imports: 0 });
}

for (const binary of ['terraform', 'tofu']) {
  const check = (name, run: (sandbox: Sandbox) => Promise<void>) => test(`${binary}: ${name}`, () => withSandbox(run));
  const deploy = async (sandbox: Sandbox, root: string, initFlags = '') => {
    sandbox.write({ 'root/main.tf': root + CALL, 'module/main.tf': COUNTED });
    await succeed(sandbox, `${binary} init${initFlags}`);
    await succeed(sandbox, `${binary} apply -auto-approve`);
  };
  const deinitialise = (sandbox: Sandbox) => rmSync(sandbox.path('root/.terraform'), { recursive: true });

  check('the right variable file passes, and a wrong one fails though it spoils both plans', async (sandbox) => {
    sandbox.write({
      'root/main.tf': COUNTED,
      'root/right.tfvars': String.raw`names = ["p \"q\" $\u007Bx} \u0007", "é"]`,
      'root/wrong.tfvars': 'names = ["c", "d"]',
    });
    await succeed(sandbox, `${binary} apply -auto-approve -var-file=right.tfvars`);
    const verdict = async (varFile, keys) => {
      const target = targetIn(sandbox, { flags: [{ name: 'var-file', value: sandbox.path(varFile) }] });
      const moves = movesTo(keys);
      const after = await plan(sandbox, binary, target, { 'root/main.tf': KEYED, 'root/moved.tf': blocksOf(moves) });
      return compare(await plan(sandbox, binary, target), after, { ...NOTHING, moves });
    };
    const keys = ['"p \\"q\\" $${x} \\u0007"', '"\\u00e9"'];
    assert.equal(await verdict('root/right.tfvars', keys), { failures: [], drift: [] });
    const { failures } = await verdict('root/wrong.tfvars', ['"c"', '"d"']);
    assert.is(failures.length, 2);
    assert.is(failures[0], 'The plan would update terraform_data.x["c"] (input, output), but should only move.');
  });

  check('an import passes, a missing one fails, and a sensitive value is not shown', async (sandbox) => {
    const secret = (key) => `resource "terraform_data" "s" {\n  input = sensitive({ ${key} = "hunter2" })\n}\n`;
    sandbox.write({ 'root/main.tf': secret('old_secret_key') });
    await succeed(sandbox, `${binary} apply -auto-approve`);
    sandbox.write({ 'root/main.tf': secret('new_secret_key') });
    const target = targetIn(sandbox);
    const added = 'resource "terraform_data" "i" {}\n';
    const imported = `${added}import {\n  to = terraform_data.i\n  id = "i"\n}\n`;
    const expected = { ...NOTHING, imports: ['terraform_data.i'] };
    const before = await plan(sandbox, binary, target);
    assert.equal(compare(before, await plan(sandbox, binary, target, { 'root/new.tf': imported }), expected), {
      failures: [],
      drift: ['The plan would update terraform_data.s (input, output).'],
    });
    assert.equal(compare(before, await plan(sandbox, binary, target, { 'root/new.tf': added }), expected).failures, [
      'The plan would create terraform_data.i, but should only be imported.',
    ]);
  });

  check('errors are reported by summary and place, whatever the exit status', async (sandbox) => {
    const guarded =
      'variable "v" {\n  validation {\n    condition = var.v == ""\n    error_message = "Not ${var.v}."\n  }\n}\n';
    sandbox.write({ 'root/main.tf': COUNTED });
    const errorsWith = async (more, changed = []) =>
      (await untouched(sandbox, () => planOnCopy(binary, targetIn(sandbox, more), changed))).errors.join('\n');
    assert.match(
      await errorsWith({ flags: [{ name: 'var-file', value: sandbox.path('missing.tfvars') }] }),
      'Failed to read variables file',
    );
    const errors = await errorsWith({ flags: [{ name: 'var', value: 'v=hunter2' }] }, [
      { path: sandbox.path('root/v.tf'), after: guarded },
    ]);
    assert.is(errors, 'Invalid value for variable (v.tf:1)');
    assert.match(await errorsWith({ workspace: 'typo' }), 'The workspace "typo" does not exist');
  });

  check('an empty state is pulled as nothing, and fails expected moves', async (sandbox) => {
    sandbox.write({ 'root/main.tf': COUNTED });
    const target = targetIn(sandbox);
    assert.is((await untouched(sandbox, () => pullState(binary, target))).length, 0);
    const after = await plan(sandbox, binary, target, { 'root/main.tf': KEYED });
    assert.match(compare(undefined, after, { ...NOTHING, moves: movesTo(['"a"']) }).failures[0], 'The state is empty');
  });

  check('a root that was never initialised here, with its state at a path outside the tree', async (sandbox) => {
    await deploy(sandbox, backend('path = "../../states/root.tfstate"'));
    deinitialise(sandbox);
    await assertFindsState(sandbox, binary, targetIn(sandbox));
  });

  check('a root initialised with -backend-config, whose .terraform is a symlink', async (sandbox) => {
    await deploy(sandbox, backend(), ` -backend-config=path=${sandbox.home}/states/root.tfstate`);
    renameSync(sandbox.path('root/.terraform'), join(sandbox.home, 'data'));
    symlinkSync(join(sandbox.home, 'data'), sandbox.path('root/.terraform'));
    await assertFindsState(sandbox, binary, targetIn(sandbox));
  });

  check('a workspace, named or selected', async (sandbox) => {
    sandbox.write({ 'root/main.tf': '' });
    await succeed(sandbox, `${binary} workspace new prod`);
    await deploy(sandbox, '');
    await assertFindsState(sandbox, binary, targetIn(sandbox));
    deinitialise(sandbox);
    await assertFindsState(sandbox, binary, targetIn(sandbox, { workspace: 'prod' }));
  });

  check('a state file stands in for a backend that is out of reach', async (sandbox) => {
    await deploy(sandbox, '');
    const stateFile = join(sandbox.home, 'given.tfstate');
    renameSync(sandbox.path('root/terraform.tfstate'), stateFile);
    sandbox.write({ 'root/backend.tf': 'terraform {\n  backend "http" {}\n}\n' });
    await assertFindsState(sandbox, binary, targetIn(sandbox, { stateFile }));
    await assertFindsState(sandbox, binary, targetIn(sandbox, { stateFile, workspace: 'prod' }));
  });

  check('a Terragrunt unit with an include, and one whose state is in its cache', async (sandbox) => {
    const remoteState = `remote_state {
      backend = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config = { path = "\${get_repo_root()}/states/\${path_relative_to_include()}.tfstate" }
    }`;
    const source = 'terraform {\n  source = "../module"\n}\n';
    sandbox.env.TG_TF_PATH = binary;
    await succeed(sandbox, 'git init -q', '.');
    sandbox.write({ 'module/main.tf': COUNTED, 'root/terragrunt.hcl': source });
    await succeed(sandbox, 'terragrunt apply -auto-approve');
    await assertFindsState(sandbox, 'terragrunt', targetIn(sandbox, { terragrunt: true }), '');

    rmSync(sandbox.path('root/.terragrunt-cache'), { recursive: true });
    const include = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
    sandbox.write({ 'root.hcl': remoteState, 'root/terragrunt.hcl': include + source });
    await succeed(sandbox, 'terragrunt apply -auto-approve');
    delete sandbox.env.TG_TF_PATH;
    await assertFindsState(sandbox, binary, targetIn(sandbox, { terragrunt: true }), '');
  });
}

const AWS =
  'terraform {\n  required_providers {\n    aws = { source = "hashicorp/aws" }\n  }\n}\nprovider "aws" {}\ndata "aws_partition" "p" {}\n';

test('a provider from dev_overrides, in a root that needs init for its backend', () =>
  withSandbox(async (sandbox) => {
    sandbox.write({ 'root/main.tf': CALL, 'module/main.tf': COUNTED });
    await sandbox.deployment({ dir: 'root', stateFile: '../root.tfstate' }).apply();
    sandbox.write({ 'root/aws.tf': AWS + backend('path = "../root.tfstate"') });
    await assertFindsState(sandbox, 'terraform', targetIn(sandbox));
  }));

test('installed providers are used in place, also when init must run again', () =>
  withSandbox(async (sandbox) => {
    sandbox.write({ [sandbox.env.TF_CLI_CONFIG_FILE]: 'provider_installation {}\n' });
    sandbox.write({ 'root/main.tf': CALL, 'module/main.tf': COUNTED });
    await sandbox.deployment({ dir: 'root', stateFile: '../root.tfstate' }).apply();
    sandbox.write({ 'root/aws.tf': AWS + backend('path = "../root.tfstate"') });
    await succeed(sandbox, `terraform init -backend=false -plugin-dir=${toolPath('plugins')}`);
    assert.equal(surprisesIn(await plan(sandbox, 'terraform', targetIn(sandbox))), []);
    await succeed(sandbox, `terraform init -plugin-dir=${toolPath('plugins')}`);
    assert.equal(surprisesIn(await plan(sandbox, 'terraform', targetIn(sandbox))), []);
  }));

test('a wrapper with arguments and chatter, and a module behind a symlink that leaves the tree', () =>
  withSandbox(async (sandbox) => {
    const wrapper = join(sandbox.home, 'my wrapper.sh');
    sandbox.write({
      [wrapper]: 'echo "using $1"\ntouch ../module/touched\n"$@"\nstatus=$?\necho done\nexit $status\n',
      'root/main.tf': CALL,
      '../shared/main.tf': COUNTED,
    });
    symlinkSync(join(sandbox.home, 'shared'), sandbox.path('module'));
    await sandbox.deployment({ dir: 'root' }).apply();
    await assertFindsState(sandbox, `sh "${wrapper}" terraform`, targetIn(sandbox));
  }));

test('SIGINT stops the program and removes the copy', () =>
  withSandbox(async (sandbox) => {
    const [started, script, temporary] = ['started', 'script.mts', 'tmp'].map((name) => join(sandbox.home, name));
    mkdirSync(temporary);
    sandbox.write({
      'root/main.tf': COUNTED,
      '../slow.sh': `touch '${started}'\nexec sleep 60\n`,
      [script]: `import { planOnCopy } from '${PROJECT}/src/host/terraform.js';
        await planOnCopy('sh ${sandbox.home}/slow.sh', ${JSON.stringify(targetIn(sandbox))}, []);`,
    });
    const scratches = () => readdirSync(temporary).filter((name) => name.startsWith('tf-codemod'));
    const child = spawn(process.execPath, ['--import', 'tsx', script], {
      cwd: PROJECT,
      env: { ...sandbox.env, TMPDIR: temporary },
    });
    const exit = once(child, 'exit');
    while (!existsSync(started) && child.exitCode === null) await sleep(20);
    assert.is(scratches().length, 1);
    child.kill('SIGINT');
    assert.equal(await exit, [null, 'SIGINT']);
    assert.equal(scratches(), []);
  }));

test.run();
