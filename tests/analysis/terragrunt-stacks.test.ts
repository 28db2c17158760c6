import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deploying, including, UNKNOWN, variablesOf } from './terragrunt-trees.js';
import { converted, NAMES, stateOf } from './trees.js';

const STACK = 'live/terragrunt.stack.hcl';
const TEMPLATE = 'catalog/app/terragrunt.hcl';

/** `source` is code. */
const block = (path, rest = '', source = '"${get_repo_root()}/catalog/app"', type = 'unit') =>
  `${type} "${path}" {\n  source = ${source}\n  path = "${path}"\n${rest}\n}\n`;

const naming = (path, names, rest = '') => block(path, `values = { names = ${JSON.stringify(names)} }\n${rest}`);

const TREE = { 'modules/m/main.tf': NAMES, [TEMPLATE]: `${deploying()}inputs = { names = values.names }` };

test('a unit is evaluated where its stack puts it, with the files of its template', () => {
  const files = {
    [TEMPLATE]: `${including()}${deploying('"../../../../modules/m"')}inputs = { x = file("note") }`,
    'catalog/app/note': 'note',
    'live/root.hcl': 'inputs = { y = path_relative_to_include() }',
    'live/.terragrunt-stack/eu/a/note': 'stale',
    [STACK]: block('eu/a'),
  };
  assert.equal(variablesOf(files, {}, 'string'), { 'live/.terragrunt-stack/eu/a': ['note', '.terragrunt-stack/eu/a'] });
});

test('values pass through nested stacks, and an included file does not see them', () => {
  const files = {
    [TEMPLATE]: `${including()}${deploying()}inputs = { x = values.word }`,
    'live/root.hcl': 'inputs = { y = try(values.word, "none") }',
    'catalog/group/terragrunt.stack.hcl': block('inner', 'values = { word = "${values.word}!" }'),
    [STACK]: `locals {\nword = "top"\n}\n${block('group', 'values = { word = local.word }', '"../catalog/group"', 'stack')}`,
  };
  assert.equal(variablesOf(files, {}, 'string'), {
    'live/.terragrunt-stack/group/.terragrunt-stack/inner': ['top!', 'none'],
  });
});

test('a template that no stack here uses may get any values', () => {
  const files = { [TEMPLATE]: `${deploying()}inputs = { x = try(values.x, ["fallback"]) }` };
  assert.equal(variablesOf(files), { 'catalog/app': [UNKNOWN, null] });
  assert.equal(variablesOf(files, { allCallersHere: true }), { 'catalog/app': [['fallback'], null] });
  assert.equal(variablesOf({ ...files, 'catalog/app/terragrunt.values.hcl': 'x = [1]' }), {
    'catalog/app': [[1], null],
  });
  assert.equal(variablesOf({ [TEMPLATE]: `${deploying()}inputs = { x = values.x }` }, { allCallersHere: true }), {});
});

test('a template is deployed where it lies only if something shows so', () => {
  const unit = `${deploying()}remote_state {\nbackend = "s3"\nconfig = {}\n}\n`;
  const names = (files, options = {}) => Object.keys(variablesOf({ [STACK]: block('a'), ...files }, options));
  const copy = 'live/.terragrunt-stack/a';
  assert.equal(names({ [TEMPLATE]: unit }), [copy]);
  assert.equal(names({ [TEMPLATE]: unit }, { root: 'catalog/app' }), ['catalog/app', copy]);
  assert.equal(names({ [TEMPLATE]: unit, 'catalog/app/.terragrunt-cache/x': '' }), ['catalog/app', copy]);
  assert.equal(names({ 'dev/app/terragrunt.hcl': unit, [STACK]: block('a', '', '"../dev/app"') }), ['dev/app', copy]);
});

test('the units of one template share its moves if they agree', async () => {
  const agreeing = await converted({ ...TREE, [STACK]: naming('a', ['p']) + naming('b', ['p', 'q']) });
  assert.equal(agreeing.keys, { 'catalog/app': ['p', 'q'] });
  const { codes, sites } = await converted({ ...TREE, [STACK]: naming('a', ['p']) + naming('b', ['q']) });
  assert.equal(codes, ['environments-disagree']);
  assert.match(sites[0].reason, /live\/.terragrunt-stack\/a needs .* live\/.terragrunt-stack\/b needs/);
});

test('each unit of a template has its own state', async () => {
  const files = {
    ...TREE,
    [STACK]: naming('a', ['p']) + block('b', 'values = { names = split(",", get_env("NAMES")) }'),
    'b.json': stateOf(['p', 'q']),
  };
  assert.equal((await converted(files)).codes, ['no-value']);
  assert.equal((await converted(files, { state: 'live/.terragrunt-stack/b=b.json' })).keys, {
    'catalog/app': ['p', 'q'],
  });
  const error = await converted(files, { state: 'b.json' }).catch(({ message }) => message);
  assert.match(error, '--state live/.terragrunt-stack/a=b.json');
});

test('what no_dot_terragrunt_stack has generated is neither counted again nor rewritten', async () => {
  const own = { 'main.tf': NAMES, 'terragrunt.hcl': 'inputs = { names = values.names }' };
  const inFolder = (dir) => Object.fromEntries(Object.entries(own).map(([name, text]) => [`${dir}/${name}`, text]));
  const { sites, keys } = await converted({
    ...inFolder('catalog/app'),
    ...inFolder('live/a'),
    'live/a/terragrunt.values.hcl': 'names = ["stale"]',
    [STACK]: naming('a', ['p', 'q'], 'no_dot_terragrunt_stack = true'),
  });
  assert.equal(
    sites.map(({ file }) => file),
    ['catalog/app/main.tf'],
  );
  assert.equal(keys, { 'catalog/app': ['p', 'q'] });
});

test('a block whose source or path is not known refuses only the modules that it could deploy', async () => {
  const other = { 'modules/other/main.tf': NAMES, 'other/terragrunt.hcl': deploying('"../modules/other"') };
  const stacks = [
    block('b', '', 'get_env("A") == "" ? "../catalog/app" : "git::https://example.invalid/catalog//x"'),
    block('${get_env("ENV")}'),
    `${block('b', '', '"../catalog/app"')}unit {`,
  ];
  for (const stack of stacks) {
    const { codes, sites } = await converted({ ...TREE, ...other, [STACK]: stack }, { allCallersHere: true });
    assert.equal(codes, ['unseen-callers', 'rewritten'], stack);
    assert.match(sites[0].reason, STACK);
  }
});

test('a template that is also fetched from elsewhere has units out of sight', async () => {
  const remote = block('b', '', '"git::https://example.invalid/infra//catalog/app?ref=v1"');
  const files = { ...TREE, [STACK]: naming('a', ['p']) + remote };
  assert.equal((await converted(files)).codes, ['unseen-callers']);
  assert.equal((await converted(files, { allCallersHere: true })).codes, ['rewritten']);
});

test('a template whose units deploy different modules gets no moves', async () => {
  const { codes } = await converted({
    'modules/m/main.tf': NAMES,
    'modules/n/main.tf': NAMES,
    [TEMPLATE]: deploying('"${get_repo_root()}/modules/${values.module}"'),
    [STACK]: block('a', 'values = { module = "m" }') + block('b', 'values = { module = "n" }'),
  });
  assert.equal(codes, ['unseen-callers', 'unseen-callers']);
});

test('an autoinclude leaves unknown the inputs that it sets', () => {
  const files = {
    [TEMPLATE]: `${deploying()}inputs = { x = 1, y = 2 }`,
    [STACK]: block('a', 'autoinclude {\ninputs = { x = 3 }\n}'),
  };
  assert.equal(variablesOf(files), { 'live/.terragrunt-stack/a': [UNKNOWN, 2] });
});

test('a stack that generates itself comes to an end', async () => {
  const again = ['x', 'y', 'z'].map((path) => block(path, '', '"${get_repo_root()}/catalog/group"', 'stack')).join('');
  const files = { ...TREE, 'catalog/group/terragrunt.stack.hcl': again + naming('a', ['p']), [STACK]: again };
  assert.equal((await converted(files)).codes, ['unseen-callers']);
  const itself = block('a', '', '"${get_repo_root()}/live"');
  assert.equal((await converted({ ...TREE, [STACK]: itself })).codes.length, 1);
});

test.run();
