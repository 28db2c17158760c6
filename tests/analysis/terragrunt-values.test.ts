import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { analysed, deploying, extra, generating, including, UNKNOWN, variablesOf } from './terragrunt-trees.js';

const UNIT = 'live/app/terragrunt.hcl';

/** `var.x` and `var.y` of the one unit. It must be the only deployment. */
function given(unit, files = {}, options = {}, type = 'string') {
  const all = variablesOf(
    { [UNIT]: unit.includes('terraform {') ? unit : deploying() + unit, ...files },
    options,
    type,
  );
  assert.equal(Object.keys(all), ['live/app']);
  return all['live/app'];
}

const withExtra = (...blocks) => deploying(undefined, blocks.join(''));

test('each merge strategy merges inputs in its own way', () => {
  const root = { 'live/root.hcl': 'inputs = { x = { list = ["r"], kept = 1, gone = 1 }, y = ["r"] }' };
  const merged = (strategy) =>
    given(`${including(undefined, strategy)}inputs = { x = { list = ["u"], gone = null } }`, root, {}, 'any');
  assert.equal(merged(''), [{ list: ['u'], gone: null }, ['r']]);
  assert.equal(merged('merge_strategy = "no_merge"'), [{ list: ['u'], gone: null }, null]);
  assert.equal(merged('merge_strategy = "deep"'), [{ list: ['r', 'u'], kept: 1, gone: null }, ['r']]);
  assert.equal(merged('merge_strategy = get_env("HOW")'), [UNKNOWN, UNKNOWN]);
});

test('an include is merged with the result of those after it', () => {
  const files = {
    'live/a.hcl': 'inputs = { x = ["a"], y = ["a"] }',
    'live/b.hcl': 'inputs = { x = ["b"], y = ["b"] }',
  };
  const unit = including('"../a.hcl"', 'merge_strategy = "deep"', 'a') + including('"../b.hcl"', '', 'b');
  assert.equal(given(`${unit}inputs = { x = ["u"] }`, files, {}, 'any'), [
    ['a', 'u'],
    ['a', 'b'],
  ]);
});

test('an include that is one of several files leaves unknown only what they differ in', () => {
  const files = { 'env/a.hcl': 'inputs = { x = "a", y = "same" }', 'env/b.hcl': 'inputs = { x = "b", y = "same" }' };
  assert.equal(given(including('"../../env/${get_env("ENV")}.hcl"'), files), [UNKNOWN, 'same']);
  assert.equal(given(`${including('get_env("FILE")')}inputs = { x = "own" }`, files), [UNKNOWN, UNKNOWN]);
});

test('a key that may be absent from inputs is not known, and hides no other', () => {
  assert.equal(given('inputs = merge({ y = "y" }, get_env("A") == "" ? { x = "x" } : {})'), [UNKNOWN, 'y']);
  assert.equal(given('locals {\nall = merge(dependency.d.outputs, { x = "x" })\n}\ninputs = local.all'), [
    'x',
    UNKNOWN,
  ]);
  const mocked = 'dependency "d" {\nconfig_path = "../d"\nmock_outputs = { x = "mock" }\n}\n';
  assert.equal(given(`${mocked}inputs = { x = try(dependency.d.outputs.x, "fallback") }`), [UNKNOWN, null]);
});

test('only an exposed include can be read', () => {
  const root = { 'live/root.hcl': 'locals {\nword = "root"\n}' };
  const inputs = 'inputs = { x = try(include.root.locals.word, "hidden") }';
  assert.is(given(including(undefined, 'expose = true') + inputs, root)[0], 'root');
  assert.is(given(including() + inputs, root)[0], 'hidden');
});

test('functions start from the right folder in included and read files', () => {
  const probe = '"${file("note")} ${basename(get_terragrunt_dir())} ${path_relative_to_include()}"';
  const files = {
    'live/root.hcl': `inputs = { x = ${probe}, y = read_terragrunt_config("../data/data.hcl").locals.probe }`,
    'live/data/data.hcl': `locals {\nprobe = ${probe}\n}`,
    'live/note': 'top',
    'live/app/note': 'unit',
    'live/data/note': 'data',
  };
  assert.equal(given(including(), files), ['top app app', 'data data .']);
});

test('a file that is absent gives the fallback, unless git ignores it', () => {
  const unit = `inputs = {
    x = read_terragrunt_config("local.hcl", { inputs = { x = "fallback" } }).inputs.x
    y = try(file("local.txt"), "fallback")
  }`;
  assert.equal(given(unit), ['fallback', 'fallback']);
  assert.equal(given(unit, { '.gitignore': 'local.*' }), [UNKNOWN, UNKNOWN]);
  assert.equal(given(unit, { '.gitignore': 'local.*' }, { trustDefaults: true }), ['fallback', 'fallback']);
});

test('a variable file that read_tfvars_file reads is no environment of its own', () => {
  const unit = 'inputs = merge(jsondecode(read_tfvars_file("../common.tfvars")), { y = "own" })';
  assert.equal(given(unit, { 'live/common.tfvars': 'x = "x"\ny = "y"' }), ['x', 'own']);
});

test('a file that reads itself gives an unknown', () => {
  assert.equal(given('inputs = read_terragrunt_config("terragrunt.hcl").inputs'), [UNKNOWN, UNKNOWN]);
});

test('an input reaches Terraform as text', () => {
  const unit = 'inputs = { x = { b = toset(["$${z}", "<"]), a = 1 }, y = "[\\"p\\"]" }';
  assert.equal(given(unit, {}, {}, ''), ['{"a":1,"b":["$${z}","\\u003c"]}', '["p"]']);
  assert.equal(given(unit, {}, {}, 'any'), [{ a: 1, b: ['${z}', '<'] }, ['p']]);
});

test('a null input overrides terraform.tfvars, and a later automatic file overrides it', () => {
  const files = { 'live/app/terraform.tfvars': 'x = "file"', 'live/app/a.auto.tfvars': 'y = "auto"' };
  assert.equal(given('inputs = { x = null, y = null }', files), [null, 'auto']);
  assert.equal(given('inputs = { x = get_env("X") == "" ? null : "x" }', files), [UNKNOWN, 'auto']);
  assert.equal(given('inputs = { x = get_env("X") }', files), ['file', 'auto']);
});

test('env_vars win over the environment, which wins over inputs', () => {
  const unit = `${withExtra(extra('env_vars = { TF_VAR_x = "block" }'))}inputs = { x = "input", y = "input" }`;
  assert.equal(given(unit, {}, { environment: { TF_VAR_x: 'shell', TF_VAR_y: 'shell' } }), ['block', 'shell']);
});

test('TF_CLI_ARGS wins over automatic files, and extra_arguments over that', () => {
  const environment = { TF_CLI_ARGS_plan: '-var=x=shell -var-file=own.vars' };
  const files = { 'live/app/terraform.tfvars': 'x = "file"\ny = "file"', 'live/app/own.vars': 'y = "own"' };
  assert.equal(given(withExtra(extra('arguments = ["-var", "x=block"]')), files, { environment }), ['block', 'own']);
});

test('extra_arguments count for plan and apply, with arguments before required and optional files', () => {
  const files = { 'live/app/a.tfvars': 'x = "a"\ny = "a"', 'live/app/b.tfvars': 'y = "b"' };
  const body =
    'optional_var_files = ["b.tfvars", "absent.tfvars"]\nrequired_var_files = ["a.tfvars"]\narguments = ["-var=x=flag"]';
  assert.equal(given(withExtra(extra(body)), files), ['a', 'b']);
  assert.equal(given(withExtra(extra(body, '["destroy"]')), files), [null, null]);
  assert.equal(given(withExtra(extra('arguments = ["-var=x=1"]', '[get_env("C")]'))), [UNKNOWN, null]);
});

test('a block takes the place of the included one with its name', () => {
  const root = `terraform {\n${extra('arguments = ["-var=y=gone"]')}${extra('arguments = ["-var=x=later"]', undefined, 'later')}}`;
  const unit = including() + withExtra(extra('arguments = ["-var=x=own"]'));
  assert.equal(given(unit, { 'live/root.hcl': root }), ['later', null]);
});

test('arguments that are not known leave unknown only what they could set', () => {
  const of = (body) => given(`${withExtra(extra(body))}inputs = { x = "x", y = "y" }`);
  assert.equal(of('arguments = ["-lock-timeout=${get_env("T")}", "-var=x=${get_env("X")}"]'), [UNKNOWN, 'y']);
  assert.equal(of('arguments = get_env("CI") == "" ? [] : ["-no-color"]'), ['x', 'y']);
  assert.equal(of('arguments = split(" ", get_env("FLAGS"))'), [UNKNOWN, UNKNOWN]);
  assert.equal(of('required_var_files = ["${get_env("ENV")}.tfvars"]'), [UNKNOWN, UNKNOWN]);
});

test('an optional file that git ignores may exist where the unit is deployed', () => {
  const unit = `${withExtra(extra('optional_var_files = ["${get_terragrunt_dir()}/secret.vars"]'))}inputs = { x = "x" }`;
  assert.is(given(unit)[0], 'x');
  assert.is(given(unit, { '.gitignore': 'secret.vars' })[0], UNKNOWN);
});

test('what a hook may write to a variable file is not known, and any other hook changes nothing', () => {
  const hook = (words, type = 'before_hook', command = 'plan') =>
    `${type} "h" {\ncommands = ["${command}"]\nexecute = ${words}\n}\n`;
  const of = (blocks, files = {}, options = {}) => given(`${withExtra(blocks)}inputs = { x = "x" }`, files, options)[0];
  const COPY = '["cp", "../values.txt", "a.auto.tfvars"]';
  const SCRIPT = '["${get_terragrunt_dir()}/prepare.sh"]';
  const script = (text) => ({ 'live/app/prepare.sh': text, 'live/app/inner.py': 'open("terraform.tfvars.json", "w")' });

  assert.is(of(hook(COPY)), UNKNOWN);
  assert.is(of(hook(COPY, 'after_hook', 'init')), UNKNOWN);
  assert.is(of(hook('["sh", "-c", "sops -d values.enc >terraform.tfvars"]')), UNKNOWN);
  assert.is(of(hook(SCRIPT), script('fetch > "$STAGE.auto.tfvars"')), UNKNOWN);
  assert.is(of(hook(SCRIPT), script('python3 "$(dirname "$0")/inner.py"')), UNKNOWN);
  for (const words of [SCRIPT, '["make", "values"]', '[get_env("HOOK")]']) assert.is(of(hook(words)), UNKNOWN, words);
  const NAMED = hook('["cp", "values.txt", "more.tfvars"]');
  assert.is(of(NAMED + extra('optional_var_files = ["more.tfvars"]')), UNKNOWN);

  assert.is(of(NAMED), 'x');
  assert.is(of(hook(COPY, 'after_hook', 'apply')), 'x');
  assert.is(of(hook(COPY, 'before_hook', 'destroy')), 'x');
  assert.is(of(hook('["tflint", "--var-file", "terraform.tfvars"]')), 'x');
  assert.is(of(hook(SCRIPT), script('# Not for terraform.tfvars.\necho "$PWD"')), 'x');
  assert.is(of(hook(COPY) + extra('arguments = ["-var", "x=flag"]')), 'flag');
  assert.is(of(hook(COPY), {}, { trustDefaults: true }), 'x');
});

test('a generated variable file follows if_exists, disable and if_disabled', () => {
  const of = (rest) => given(generating('a.auto.tfvars', '"x = 1"', rest), { 'modules/m/a.auto.tfvars': 'x = 0' })[0];
  assert.is(of('if_exists = "overwrite"'), '1');
  assert.is(of('if_exists = "skip"'), '0');
  assert.is(of('if_exists = "overwrite"\ndisable = true'), '0');
  assert.is(of('if_exists = "overwrite"\ndisable = true\nif_disabled = "remove"'), null);
  assert.is(of('if_exists = "overwrite"\ndisable = get_env("OFF") == ""'), UNKNOWN);
});

test('a generated file that is known in part may set only what it could', () => {
  const of = (path, contents) => given(`${generating(path, contents)}inputs = { x = "x", y = "y" }`);
  assert.equal(of('a.auto.tfvars', '"x = \\"${get_env("X")}\\""'), [UNKNOWN, 'y']);
  assert.equal(of('a.auto.tfvars.json', 'jsonencode({ x = get_env("X"), y = 1 })'), [UNKNOWN, '1']);
  assert.equal(of('a.auto.tfvars', 'run_cmd("make-variables")'), [UNKNOWN, UNKNOWN]);
  assert.equal(of('${get_env("NAME")}.tfvars', '"x = 1"'), [UNKNOWN, 'y']);
  assert.equal(of('${get_env("NAME")}.tf', 'run_cmd("make-providers")'), ['x', 'y']);
});

test('generate blocks are merged by name, and can be taken from another file', () => {
  const root = { 'live/root.hcl': generating('a.auto.tfvars', '"x = 1"') };
  const own = generating('b.auto.tfvars', '"y = 2"');
  assert.equal(given(including(undefined, 'merge_strategy = "deep"') + own, root), [null, '2']);
  assert.equal(given('generate = read_terragrunt_config("../root.hcl").generate', root), ['1', null]);
});

test('hidden and excluded files are not copied', () => {
  const files = { 'live/app/.a.auto.tfvars': 'x = "hidden"', 'live/app/b.auto.tfvars': 'y = "unit"' };
  const module = { ...files, 'modules/m/b.auto.tfvars': 'x = "module"' };
  assert.equal(given('', module), [null, 'unit']);
  const lists = 'include_in_copy = [".a.*"]\nexclude_from_copy = ["b.auto.tfvars"]\n';
  assert.equal(given(deploying(undefined, lists), files), ['hidden', null]);
});

test("a unit's own Terraform files may give a variable another default", () => {
  assert.equal(given('', { 'live/app/override.tf': 'variable "x" {\ndefault = "unit"\n}' }), ['unit', null]);
});

test('the default of a feature counts only with --trust-defaults', () => {
  const unit = 'feature "f" {\ndefault = false\n}\ninputs = { x = feature.f.value ? "on" : "off" }';
  assert.is(given(unit)[0], UNKNOWN);
  assert.is(given(unit, {}, { trustDefaults: true })[0], 'off');
  assert.is(given(unit, {}, { trustDefaults: true, environment: { TG_FEATURE: 'g=1,f=true' } })[0], 'on');
});

test('the file in JSON wins over the other', () => {
  const json = JSON.stringify({ terraform: { source: '../../modules/m' }, inputs: { x: 'json' } });
  assert.equal(given('inputs = { x = "hcl" }', { [`${UNIT}.json`]: json }), ['json', null]);
});

const unitOf = (unit, files = {}) =>
  analysed({ 'modules/m/main.tf': '', [UNIT]: deploying() + unit, ...files }).roots.at('/w/live/app').unit;

test('a generated backend counts, whatever its file is called', () => {
  const backend = (code) => generating('settings.tf', `<<END\nterraform {\n${code}\n}\nEND`);
  assert.is(unitOf(backend('backend "s3" {\nkey = "${get_env("KEY")}"\n}')).backend, 's3');
  assert.is(unitOf(backend('cloud {}')).backend, 'cloud');
  assert.is(unitOf(generating('backend.tf', '"# none"')).backend, undefined);
  const local = unitOf(backend('backend "local" {\npath = "${get_terragrunt_dir()}/own.tfstate"\n}'));
  assert.is(local.localState, '/w/live/app/own.tfstate');
});

test('a unit tells its program, its local state and what it reads elsewhere', () => {
  const root = `terraform_binary = "tofu"
    remote_state {
      backend = "local"
      config  = { path = "\${get_parent_terragrunt_dir()}/\${path_relative_to_include()}.tfstate" }
    }
    inputs = { x = file("note") }`;
  const files = { 'live/root.hcl': root, 'live/note': '', 'live/unread': '', 'live/db/terragrunt.hcl': '' };
  const unit = unitOf(`${including()}dependency "db" {\nconfig_path = "../db"\n}`, files);
  assert.equal([unit.terraformBinary, unit.localState], ['tofu', '/w/live/app.tfstate']);
  assert.equal(unit.filesRead.toSorted(), ['/w/live/db', '/w/live/note', '/w/live/root.hcl']);
});

test.run();
