import { bumpModule } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, within } from '../cli/running.js';
import { call, output, run } from '../refactor/run.js';

const GIT = 'github.com/acme/net';
const REGISTRY = 'acme/net/aws';
const RENAMES = { renameInput: 'a=b', renameOutput: 'id=net_id' };
const unit = (source, rest = '') => `terraform {\n  source = "${source}"\n}\n${rest}`;
const locals = (line) => `locals {\n  ${line}\n}\n`;
const include = (path) => `include "root" {\n  path   = "${path}"\n  expose = true\n}\n`;
const inputs = (value) => `inputs = ${value}\n`;
const dependency = (path, rest = '') => `dependency "net" {\n  config_path = "${path}"\n${rest}}\n`;
const OLD = `${GIT}?ref=v1.0.0`;
const bump = (options = {}) => bumpModule({ source: GIT, to: 'v2.0.0', ...options });

/** In the files, «old|new» marks all that changes. */
function rewrites(about, marked, options = {}) {
  test(`it rewrites ${about}, and a second run finds nothing`, async () => {
    const side = (pick) =>
      Object.fromEntries(
        Object.entries<string>(marked).map(([path, text]) => [path, text.replace(/«([^|]*)\|([^»]*)»/g, pick)]),
      );
    const [before, after] = [side('$1'), side('$2')];
    const { files, sites } = await run(before, bump(options));
    assert.equal(
      sites.filter(({ status }) => status === 'skipped'),
      [],
    );
    assert.equal({ ...before, ...files }, after);
    assert.equal((await run(after, bump(options))).sites, []);
  });
}

function refuses(code, about, files, options = {}) {
  test(`it refuses ${about} with ${code}`, async () => {
    const result = await run(files, bump(options));
    assert.equal([...new Set(result.outcome.split(','))], [code]);
    assert.equal(result.files, {});
  });
}

const V = '«v1.0.0|v2.0.0»';
const NEW = `${GIT}?ref=${V}`;
const toRegistry = { source: REGISTRY, to: '2.0.0' };

rewrites('each spelling of a repository', {
  'main.tf': [
    NEW,
    `${GIT}.git//modules/a?depth=1&ref=${V}`,
    `git@github.com:acme/net.git?ref=${V}&depth=1`,
    `git::ssh://git@github.com/Acme/net.git//a?ref=«main|v2.0.0»`,
    `git::https://github.com/acme/net«|?ref=v2.0.0»`,
    `${GIT}?depth=1«|&ref=v2.0.0»`,
    `${GIT}work?ref=v1.0.0`,
    'gitlab.com/acme/net?ref=v1.0.0',
  ]
    .map((source, i) => call(`m${i}`, '', source))
    .join(''),
});
rewrites(
  'one subfolder',
  { 'main.tf': call('a', '', `${GIT}//a/b?ref=${V}`) + call('b', '', `${GIT}//ab?ref=v1.0.0`) + call('c', '', OLD) },
  { source: `${GIT}//a` },
);
rewrites(
  'registry modules',
  {
    'main.tf': `module "a" {\n  source  = "registry.terraform.io/${REGISTRY}//sub"\n  version = "«~> 1.0|2.0.0»"\n}\nmodule "b" {\n  source «| »= "${REGISTRY}"\n«|  version = "2.0.0"\n»}\n${call('c', '', `example.com/${REGISTRY}`)}`,
    'u/terragrunt.hcl': unit(`tfr:///${REGISTRY}?version=«1.0.0|2.0.0»`),
  },
  toRegistry,
);
rewrites('comments on the line', {
  'main.tf': `# v1.0.0\r\nmodule "a" {\r\n  source = "${NEW}" # tag/${V}, «1.0.0|2.0.0». Not 11.0.0 or v1.0.0-rc1\r\n}\r\n`,
});
rewrites('a version in a local value', {
  'main.tf': `${locals('v = { net = "«1.0.0|2.0.0»", db = "1.0.0" }')}${['a', 'b'].map((name) => call(name, '', `${GIT}?ref=v\${local.v.net}`)).join('')}${call('c', '', 'github.com/acme/db?ref=${local.v["db"]}')}`,
});
rewrites(
  'an override file',
  {
    'main.tf': call('a', '«a|b» = 1', NEW),
    'override.tf': `module "a" {\n  «a|b» = 2\n}\n`,
  },
  RENAMES,
);
rewrites(
  'names that are swapped',
  { 'main.tf': call('a', '«a|b» = 1\n  «b|a» = 2', NEW) },
  { renameInput: ['a=b', 'b=a'] },
);
rewrites(
  'calls that read each other, with their alignment',
  {
    'main.tf': `module "x" {\n  source«|    » = "${NEW}"\n  «a     |long_input» = 1\n}\nmodule "y" {\n  source«|    » = "${NEW}" # ${V}\n  «a     |long_input» = module.x.«id|net_id» # one\n}\n${output('o', '[for m in [module.x, module.y] : m.«id|net_id»]')}`,
  },
  { ...RENAMES, renameInput: 'a=long_input' },
);
rewrites(
  'tests',
  {
    'main.tf': call('a', '', NEW),
    'a.tftest.hcl': `override_module {\n  target  = module.a\n  outputs = { «id|net_id» = 1 }\n}\nrun "setup" {\n  module {\n    source = "${NEW}"\n  }\n  variables {\n    «a|b» = 1\n  }\n  assert {\n    condition = output.«id|net_id» == var.«a|b»\n  }\n}\nrun "main" {\n  variables {\n    a = run.setup.«id|net_id»\n  }\n}\n`,
  },
  RENAMES,
);
rewrites(
  'units that share an included source, and those that depend on them',
  {
    'net.hcl': unit(NEW, inputs('{ «a|b» = 1 }')),
    'x/terragrunt.hcl': include('../net.hcl'),
    'y/terragrunt.hcl': include('../net.hcl') + locals('more = { «a|b» = 2 }') + inputs('merge(local.more, { c = 1 })'),
    'y/terraform.tfvars': '«a|b» = 3\n',
    'z/terragrunt.hcl':
      unit('github.com/acme/app?ref=v1.0.0') +
      dependency('../x', '  mock_outputs = { «id|net_id» = 1 }\n') +
      inputs('{ a = dependency.net.outputs.«id|net_id» }'),
  },
  RENAMES,
);
rewrites('sources made of includes and of files that are read', {
  'root.hcl': locals(`base = "git::git@github.com:acme/net.git"\n  v    = "${V}"`),
  'env.hcl': locals(`net = "${V}" # ${V}\n  db  = "v1.0.0"`),
  'x/terragrunt.hcl': include('../root.hcl') + unit('${include.root.locals.base}//a?ref=${include.root.locals.v}'),
  'y/terragrunt.hcl':
    locals('env = read_terragrunt_config(find_in_parent_folders("env.hcl"))') +
    unit(`${GIT}?ref=\${local.env.locals.net}`, inputs('local.env.locals')),
  'z/terragrunt.hcl': unit('github.com/acme/db?ref=${read_terragrunt_config("../env.hcl").locals.db}'),
});
rewrites('sources made with format() and lookup()', {
  'x/terragrunt.hcl': `${locals(`v = { net = "${V}", db = "v1.0.0" }`)}terraform {\n  source = format("%s?ref=%s", "${GIT}", lookup(local.v, "net", "main"))\n}\n`,
  'y/terragrunt.hcl': `terraform {\n  source = format("${GIT}//%s?ref=${V}&depth=%s", "a", "1")\n}\n`,
});
rewrites('the blocks of a stack', {
  'terragrunt.stack.hcl': `unit "a" {\n  source = "${GIT}//units/a?ref=${V}"\n  path   = "a"\n}\n`,
});
rewrites(
  'a unit that sets the new name and inherits the old',
  {
    'root.hcl': inputs('{ a = 1 }'),
    'x/terragrunt.hcl': include('../root.hcl') + unit(NEW, inputs('{ b = 1 }')),
    'y/terragrunt.hcl': include('../root.hcl') + unit('github.com/acme/db'),
  },
  RENAMES,
);

const SHARED = locals('v = "v1.0.0"') + call('a', '', `${GIT}?ref=\${local.v}`);
refuses('shared-version', 'a local of another call', {
  'main.tf': SHARED + call('b', '', 'github.com/acme/db?ref=${local.v}'),
});
refuses('shared-version', 'a local that is a value too', { 'main.tf': SHARED + output('o', '"app-${local.v}"') });
refuses('shared-version', 'a local that is a key too', {
  'main.tf': SHARED + locals('sizes = { "v1.0.0" = 1 }') + output('o', 'local.sizes[local.v]'),
});
refuses('shared-version', 'an included source of an ignored unit', {
  'net.hcl': unit(OLD),
  'x/terragrunt.hcl': include('../net.hcl'),
  'y/terragrunt.hcl': `${include('../net.hcl')}# tf-codemod-ignore\nterraform {}\n`,
});
refuses('shared-version', 'a version that another unit looks up', {
  'root.hcl': locals('v = "v1.0.0"'),
  'x/terragrunt.hcl': include('../root.hcl') + unit(`${GIT}?ref=\${include.root.locals.v}`),
  'y/terragrunt.hcl': include('../root.hcl') + unit('github.com/acme/db?ref=${lookup(include.root.locals, "v")}'),
});
refuses('computed-version', 'a ref from a file', {
  'x/terragrunt.hcl': unit(`${GIT}?ref=\${trimspace(file("ref"))}`),
  'x/ref': 'v1.0.0\n',
});
refuses('computed-version', 'a ref from a variable', {
  'main.tf': `variable "v" {}\n${call('a', '', `${GIT}?ref=\${var.v}`)}`,
});
refuses('source-not-known', 'a source from a command', { 'x/terragrunt.hcl': unit('${run_cmd("x")}?ref=v1') });
refuses(
  'no-version',
  'an archive',
  { 'main.tf': call('a', '', 'https://example.com/a.zip') },
  { source: 'https://example.com/a.zip' },
);
refuses('json-file', 'a call in JSON', { 'main.tf.json': JSON.stringify({ module: { a: { source: OLD } } }) });
refuses('generated-file', 'a generated call', {
  'x/terragrunt.hcl': `generate "m" {\n  path = "m.tf"\n  if_exists = "overwrite"\n  contents = <<E\n${call('a', '', OLD)}E\n}\n`,
});
refuses('name-taken', 'a call with both names', { 'main.tf': call('a', 'a = 1\n  b = 2', OLD) }, RENAMES);
refuses(
  'module-read-whole',
  'a call that is handed on',
  { 'main.tf': call('a', '', OLD) + output('o', 'module.a') },
  RENAMES,
);
refuses(
  'uneditable-reference',
  'a loop over another module too',
  {
    'main.tf':
      call('a', '', OLD) + call('b', '', 'github.com/acme/db') + output('o', '[for m in [module.a, module.b] : m.id]'),
  },
  RENAMES,
);
refuses(
  'not-renamed',
  'an override with another source',
  { 'main.tf': call('a', '', OLD), 'override.tf': call('a') },
  RENAMES,
);
refuses(
  'shared-input',
  'an input that another unit inherits',
  {
    'root.hcl': inputs('{ a = 1 }'),
    'x/terragrunt.hcl': include('../root.hcl') + unit(OLD),
    'y/terragrunt.hcl': include('../root.hcl') + unit('github.com/acme/db'),
  },
  RENAMES,
);
refuses(
  'shared-input',
  'an input that is read by its name',
  { 'x/terragrunt.hcl': locals('m = { a = 1 }') + unit(OLD, inputs('merge(local.m, { c = local.m.a })')) },
  RENAMES,
);
refuses(
  'set-elsewhere',
  'an input from YAML',
  { 'x/terragrunt.hcl': unit(OLD, inputs('yamldecode(file("in.yaml"))')), 'x/in.yaml': 'a: 1\n' },
  RENAMES,
);
refuses(
  'read-by-another-state',
  'a unit whose outputs are all taken',
  {
    'x/terragrunt.hcl': unit(OLD),
    'y/terragrunt.hcl': unit('github.com/acme/db') + dependency('../x') + inputs('dependency.net.outputs'),
  },
  RENAMES,
);

refuses(
  'uneditable-reference',
  'a loop over a call that is left out too',
  { 'main.tf': call('a', '', OLD) + call('b', '', OLD) + output('o', '[for m in [module.a, module.b] : m.id]') },
  { ...RENAMES, only: 'module.a' },
);

test('a refused call does not hold up the others', async () => {
  const { outcome } = await run(
    { 'main.tf': call('a', 'a = 1\n  b = 2', OLD) + call('b', 'a = 1', OLD) },
    bump(RENAMES),
  );
  assert.is(outcome, 'name-taken,rewritten');
});

test('the summary names upgrade unless the new release is at hand and has no record', () =>
  within(
    { 'app/main.tf': call('a', '', OLD), 'plain/main.tf': '', 'new/main.tf': '', 'new/tf-codemod-upgrades.hcl': '' },
    async () => {
      const summary = async (flags = '') =>
        (await cli(`apply bump-module app --source ${GIT} --to v2.0.0 --dry-run ${flags}`)).stderr;
      assert.match(await summary(), 'If v2.0.0 has a published record, `tf-codemod upgrade`');
      assert.match(await summary(`--module ${OLD}=new`), 'If v2.0.0 has a published record');
      assert.match(await summary(`--module ${GIT}?ref=v2.0.0=new`), 'note: v2.0.0 has a published record.');
      assert.not.match(await summary(`--module ${GIT}=plain`), 'tf-codemod upgrade');
    },
  ));

for (const [options, message] of [
  [{ to: '~> 2.0' }, /takes one exact ref/],
  [{ to: 'v2"' }, /takes one exact ref/],
  [{ source: REGISTRY, to: 'main' }, /a version or a constraint/],
  [{ source: OLD }, /question mark/],
  [{ source: './m' }, /local module/],
  [{ renameInput: 'a' }, /OLD=NEW/],
  [{ renameInput: 'a=count' }, /reserves/],
  [{ renameOutput: ['a=b', 'c=b'] }, /same new one/],
] as const) {
  test(`${JSON.stringify(options)} is a usage error`, async () => {
    const files = { 'main.tf': call('a', '', OLD) + call('b', '', REGISTRY) };
    assert.match((await run(files, bump(options)).catch((error) => error)).message, message);
  });
}

test.run();
