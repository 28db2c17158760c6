// Moves follow the value that is deployed, or the site is refused in the name of what may override it.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BACKEND, calling, converted, NAMES, stateOf } from './trees.js';

const ROOT = { 'main.tf': BACKEND + NAMES };
const names = (...items) => `names = ${JSON.stringify(items)}\n`;
const outcomeOf = async (...args: Parameters<typeof converted>) => {
  const { sites, keys } = await converted(...args);
  return sites[0].code ?? Object.values(keys).flat().join();
};

test('TF_CLI_ARGS and its forms beat the automatic files, and typed flags beat them', async () => {
  const files = { ...ROOT, 'terraform.tfvars': names('t'), 'p.vars': names('p'), 'my vars': names('m') };
  const under = (environment, options = {}) => outcomeOf(files, { environment, ...options });
  assert.is(await under({ TF_CLI_ARGS_plan: '-lock=false -var-file=p.vars' }), 'p');
  assert.is(await under({ TF_CLI_ARGS_apply: '--var-file "my vars"' }), 'm');
  assert.is(await under({ TF_CLI_ARGS: `-var 'names=["v"]'`, TF_CLI_ARGS_plan: '-var-file=p.vars' }), 'v');
  assert.is(await under({ TF_CLI_ARGS: '-var-file=p.vars' }, { var: 'names=["typed"]' }), 'typed');
  assert.is(await under({ TF_CLI_ARGS_destroy: '-var-file=p.vars', TF_CLI_ARGS: '-var other=1' }), 't');
});

test('TF_CLI_ARGS that cannot be followed leave the value open', async () => {
  const files = { ...ROOT, 'p.vars': names('p'), 'q.vars': names('q') };
  const refusalUnder = async (environment) => (await converted(files, { environment })).sites[0];
  assert.match((await refusalUnder({ TF_CLI_ARGS_plan: '-var-file=gone.vars' })).hint, 'TF_CLI_ARGS_plan');
  assert.match((await refusalUnder({ TF_CLI_ARGS: '-var "names=[' })).reason, 'TF_CLI_ARGS');
  const both = await refusalUnder({ TF_CLI_ARGS_plan: '-var-file=p.vars', TF_CLI_ARGS_apply: '-var-file=q.vars' });
  assert.is(both.code, 'no-value');
});

test('a sample is no environment, and a file that only has such a word in its name is', async () => {
  const withFile = (path) => outcomeOf({ ...ROOT, 'terraform.tfvars': names('t'), [path]: names('other') });
  const samples = [
    'terraform.example.tfvars',
    'example.tfvars',
    'dev-sample.tfvars',
    'template.tfvars',
    'vars_template.tfvars',
    'prod.dist.tfvars',
    'examples/dev.tfvars',
  ];
  for (const path of samples) assert.is(await withFile(path), 't', path);
  for (const path of ['sample-app.tfvars', 'launch-template.tfvars', 'example.com.tfvars', 'test.tfvars'])
    assert.is(await withFile(path), 'environments-disagree', path);
  assert.is(await withFile('example.auto.tfvars'), 'other');
});

test('a sample shows that what it sets is set elsewhere', async () => {
  assert.is(await outcomeOf({ ...ROOT, 'terraform.tfvars.example': `# ${names('x')}` }), 'no-value');
  assert.is(await outcomeOf({ ...ROOT, 'terraform.tfvars.example': 'other_names = []' }), 'a,b');
  assert.is(
    await outcomeOf({ 'main.tf': NAMES, 'example.tfvars': names('x'), 'terraform.tfstate': stateOf(['a', 'b']) }),
    'a,b',
  );
});

test("the variable files of tests and of other modules are no root's environments", async () => {
  const others = [
    { 'tests/terraform.tfvars': names('x') },
    { 'checks/a.auto.tfvars': names('x'), 'checks/main.tftest.hcl': '' },
    { 'test/fixtures/a.tfvars': names('x'), 'test/main_test.go': '' },
    {
      'modules/dns/main.tf': 'variable "names" {}',
      'modules/dns/terraform.tfvars': names('x'),
      'dns.tf': calling('"./modules/dns"').replace(BACKEND, ''),
    },
  ];
  for (const other of others) assert.is(await outcomeOf({ ...ROOT, ...other }), 'a,b', Object.keys(other)[0]);
  assert.is(await outcomeOf({ ...ROOT, 'test/terraform.tfvars': names('x') }), 'environments-disagree');
});

test('variable files are found outside the given folder, unless other roots are nearer to them', async () => {
  const root = { 'app/main.tf': BACKEND + NAMES.replace(/ +default.*\n/, '') };
  assert.is(await outcomeOf({ ...root, 'envs/prod.tfvars': names('p') }, {}, 'app'), 'p');
  const nearer = { 'app/terraform.tfvars': names('t'), 'other/prod.tfvars': names('p'), 'other/db/main.tf': BACKEND };
  assert.is(await outcomeOf({ ...root, ...nearer }, {}, 'app'), 't');
});

test('of the files beside several roots, each root gets its namesakes and those named after no root', async () => {
  const root = BACKEND + NAMES.replace(/ +default.*\n/, '');
  const roots = { 'live/app/main.tf': root, 'live/db/main.tf': root };
  const own = { 'vars/prod/app.tfvars': names('p'), 'vars/db/prod.tfvars': names('d') };
  assert.equal((await converted({ ...roots, ...own })).keys, { 'live/app': ['p'], 'live/db': ['d'] });
  const shared = await converted({ ...roots, ...own, 'vars/common.tfvars': names('p', 'q') });
  assert.equal([shared.codes, shared.keys], [['rewritten', 'environments-disagree'], { 'live/app': ['p', 'q'] }]);
  assert.equal((await converted({ ...roots, 'vars/app.tfvars': names('p') })).keys, {
    'live/app': ['p'],
    'live/db': ['p'],
  });
});

test('a variable file that cannot be read refuses the sites that a variable reaches, and no other', async () => {
  for (const path of ['app/secret.auto.tfvars', 'app/prod.tfvars', 'envs/prod.tfvars']) {
    const broken = { [path]: 'names = [' };
    const { sites } = await converted({ 'app/main.tf': BACKEND + NAMES, ...broken });
    assert.is(sites[0].code, 'unreadable-file', path);
    assert.match(sites[0].reason, path);
    assert.is(await outcomeOf({ 'app/main.tf': calling('"../m"'), 'm/main.tf': NAMES, ...broken }), 'p,q', path);
  }
});

test('a default is no evidence where git ignores variable files and no state is at hand', async () => {
  const ignoring = (rules, more = {}, options = {}) => outcomeOf({ ...ROOT, '.gitignore': rules, ...more }, options);
  for (const rules of [
    '*.tfvars',
    '*.auto.tfvars\r\n',
    '/terraform.tfvars',
    'env/*.tfvars',
    'prod.tfvars.json',
    'terraform.*',
  ])
    assert.is(await ignoring(rules), 'no-value', rules);
  for (const rules of [
    '*.tfstate',
    '# *.tfvars',
    '*.tfvars\n!*.tfvars',
    'terragrunt-debug.tfvars.json',
    '*.tfvars.bak',
  ])
    assert.is(await ignoring(rules), 'a,b', rules);
  assert.is(await ignoring('local.auto.tfvars', { 'local.auto.tfvars': 'other = 1' }), 'a,b');
  assert.is(await ignoring('*.tfvars', { 'main.tf': NAMES, 'terraform.tfstate': stateOf(['a', 'b']) }), 'a,b');
  assert.is(await ignoring('*.tfvars', {}, { trustDefaults: true }), 'a,b');
  assert.is(await ignoring('*.tfvars', { 'prod.tfvars': 'other = 1' }, { env: 'prod.tfvars' }), 'a,b');
  assert.is(await outcomeOf({ 'app/main.tf': BACKEND + NAMES, '.gitignore': '/other/*.tfvars' }), 'a,b');
});

test("in the deployer's own checkout, a default also holds for an environment that has no state", async () => {
  const environments = {
    'main.tf': `variable "size" {}\n${NAMES}`,
    'dev.tfvars': 'size = 1',
    'prod.tfvars': 'size = 2',
  };
  const state = { 'terraform.tfstate': stateOf(['a', 'b']) };
  assert.is(await outcomeOf({ ...environments, ...state, '.gitignore': '*.tfvars' }), 'a,b');
  assert.is(await outcomeOf({ ...environments, '.gitignore': '*.tfvars' }), 'no-value');
  assert.is(await outcomeOf({ ...environments, ...state, '.gitignore': '*.auto.tfvars' }), 'no-value');
});

test('files that git ignores and the checkout lacks are not taken to be absent', async () => {
  const listing = (list, rules, files) => {
    const code = `${BACKEND}locals {\n  names = ${list}\n}\n${NAMES.slice(NAMES.indexOf('resource')).replaceAll('var.', 'local.')}`;
    return outcomeOf({ 'main.tf': code, '.gitignore': rules, ...Object.fromEntries(files.map((path) => [path, ''])) });
  };
  const archives = 'sort(fileset("out", "*.zip"))';
  assert.is(await listing(archives, '*.zip', ['out/README']), 'no-value');
  assert.is(await listing(archives, 'out/', []), 'no-value');
  assert.is(await listing('sort(fileset("out", "**"))', '*.zip', ['out/.gitkeep']), 'no-value');
  assert.is(await listing(archives, '*.zip', ['out/a.zip']), 'a.zip');
  assert.is(await listing('sort(fileset("out", "*"))', '*.zip', ['out/a.json']), 'a.json');
  const switched = 'fileexists("local.txt") ? ["local"] : ["shared"]';
  assert.is(await listing(switched, 'local.txt', []), 'no-value');
  assert.is(await listing(switched, '*.zip', []), 'shared');
});

test.run();
