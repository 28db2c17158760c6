import { defineTransform, hcl } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { runStep } from '../../src/engine/runner.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';

/** Gives each `terraform_data` that has an `input` a twin, repeated as it is, and imports that with the input as its id. */
const adopt = defineTransform({
  name: 'adopt',
  summary: 'Adopt a twin',
  select: (module) => module.find('resource', { type: 'terraform_data' }).filter((each) => each.has('input')),
  rewrite(block, change) {
    const [count, forEach, input] = ['count', 'for_each', 'input'].map((name) => block.attribute(name));
    const target = change.addResource('terraform_data', { name: 'twin', body: hcl.body`${count ?? forEach}` });
    input.rename('triggers_replace');
    change.import(target, input.value, { count: count?.value, forEach: forEach?.value });
  },
});

const IMPORTS = 'tf-codemod-imports.tf';

function run(files, options = {}) {
  const reader = memoryReader(new Map(Object.entries(files).map(([path, text]) => [`/w/${path}`, text])));
  const { analysis, sites, changes } = runStep(new Analysis(new Snapshot(reader, '/w', '/w'), options), adopt());
  const raw = (path) => analysis.snapshot.source(`/w/${path}`)?.text;
  const code = (path) => raw(path)?.replace(/^#.*/gm, '').replace(/\s+/g, ' ').trim();
  const commands = changes.flatMap((change) =>
    Array.from(change.importCommands, ([deployment, list]) => [deployment.label, list]),
  );
  return { site: sites[0], sites, raw, code, commands };
}

const data = (body, name = 'a') => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const call = (name, source, body = '') => `module "${name}" {\nsource = "${source}"\n${body}\n}\n`;
const version = (constraint) => `terraform {\nrequired_version = "${constraint}"\n}\n`;
const BACKEND = 'terraform {\nbackend "s3" {}\n}\n';
const LEAF = data('input = "x"');
const BASE = 'resource "terraform_data" "base" {}\n';
const BASE_STATE = JSON.stringify({
  version: 4,
  resources: [{ mode: 'managed', type: 'terraform_data', name: 'base', instances: [{ attributes: { id: 'b-1' } }] }],
});

test('a root reads the id itself, for each form of repetition', () => {
  const imports = (body) => run({ 'main.tf': data(body) }).code(IMPORTS);
  assert.is(imports('input = "x"'), 'import { to = terraform_data.twin id = "x" }');
  assert.is(
    imports('count = 2\ninput = "x${count.index}"'),
    'import { for_each = { for index in range(2) : index => index } to = terraform_data.twin[each.value] id = "x${each.value}" }',
  );
  assert.is(
    imports('for_each = { k = "v" }\ninput = each.value'),
    'import { for_each = { k = "v" } to = terraform_data.twin[each.key] id = each.value }',
  );
});

test('ids pass up through outputs that name one instance of each call', () => {
  const { code } = run({
    'main.tf': call('mid', './mid', 'for_each = toset(["a"])'),
    'mid/main.tf': call('leaf', '../leaf', 'count = 1'),
    'leaf/main.tf': data('for_each = { k = "v" }\ninput = "${each.key}:${each.value}"'),
  });
  assert.is(
    code(`leaf/${IMPORTS}`),
    'output "import_twin" { value = { for key, value in { k = "v" } : key => "${key}:${value}" } }',
  );
  assert.is(code(`mid/${IMPORTS}`), 'output "import_leaf_0_twin" { value = try(module.leaf[0].import_twin, {}) }');
  assert.is(
    code(IMPORTS),
    'import { for_each = module.mid["a"].import_leaf_0_twin to = module.mid["a"].module.leaf[0].terraform_data.twin[each.key] id = each.value }',
  );
});

test('a loop inside the id captures nothing', () => {
  const { code } = run({
    'main.tf': call('leaf', './leaf'),
    'leaf/main.tf': data('count = 1\ninput = join("", [for index in ["a"] : "${index}${count.index}"])'),
  });
  assert.match(
    code(`leaf/${IMPORTS}`),
    '[for import_index in range(1) : join("", [for index in ["a"] : "${index}${import_index}"])]',
  );
});

test('only the module keys that an environment lacks are gated', () => {
  const { code } = run({
    'main.tf': `variable "names" {}\n${call('leaf', './leaf', 'for_each = toset(var.names)')}`,
    'dev.tfvars': 'names = ["a"]',
    'prod.tfvars': 'names = ["a", "b"]',
    'leaf/main.tf': LEAF,
  });
  assert.is(
    code(IMPORTS),
    'import { to = module.leaf["a"].terraform_data.twin id = module.leaf["a"].import_twin } ' +
      'import { for_each = toset(try([module.leaf["b"].import_twin], [])) to = module.leaf["b"].terraform_data.twin id = each.value }',
  );
});

test('a switch that we cannot read is gated, and keys that we cannot read are refused', () => {
  const files = (repeat) => ({
    'main.tf': `${BACKEND}variable "on" {}\n${call('leaf', './leaf', repeat)}`,
    'leaf/main.tf': LEAF,
  });
  assert.match(
    run(files('count = var.on ? 1 : 0')).code(IMPORTS),
    'for_each = toset(try([module.leaf[0].import_twin], []))',
  );
  assert.is(run(files('for_each = var.on')).site.code, 'no-value');
  assert.is(run(files('count = var.on ? 1 : 0'), { stateCommands: true }).site.code, 'no-value');
});

test('a library is refused, unless nothing is deployed', () => {
  const files = { 'modules/leaf/main.tf': LEAF };
  assert.is(run(files).site.code, 'unseen-callers');
  const { site, raw } = run(files, { undeployed: true });
  assert.equal([site.status, raw(`modules/leaf/${IMPORTS}`)], ['rewritten', undefined]);
});

test('an excluded root is refused, and an unreadable variable file only where a variable matters', () => {
  const files = { 'live/main.tf': BACKEND + call('leaf', '../leaf'), 'leaf/main.tf': LEAF };
  assert.is(run(files, { exclude: 'live/**' }).site.code, 'excluded-path');
  assert.is(run({ ...files, 'live/prod.tfvars': 'a = ' }).site.status, 'rewritten');
  const repeated = `variable "names" {}\n${BACKEND}${call('leaf', '../leaf', 'for_each = var.names')}${version('~> 1.6.0')}`;
  assert.is(run({ ...files, 'live/main.tf': repeated, 'live/prod.tfvars': 'a = ' }).site.code, 'unreadable-file');
});

test('Terraform 1.6 gets a block for each key, where the environments agree', () => {
  const old = version('~> 1.6.0');
  const keyed = run({ 'main.tf': old + data('for_each = { k = "v" }\ninput = each.value') });
  assert.is(keyed.code(IMPORTS), 'import { to = terraform_data.twin["k"] id = { k = "v" }["k"] }');
  const inSet = run({ 'main.tf': old + data('for_each = toset(["k"])\ninput = each.value') });
  assert.is(inSet.code(IMPORTS), 'import { to = terraform_data.twin["k"] id = "k" }');
  const child = run({ 'main.tf': old + call('leaf', './leaf'), 'leaf/main.tf': data('count = 1\ninput = "x"') });
  assert.is(child.code(IMPORTS), 'import { to = module.leaf.terraform_data.twin[0] id = module.leaf.import_twin[0] }');
  const { site } = run({
    'main.tf': `${old}variable "n" {}\n${data('count = var.n\ninput = "x"')}`,
    'dev.tfvars': 'n = 1',
    'prod.tfvars': 'n = 2',
  });
  assert.is(site.code, 'terraform-too-old');
  assert.match(site.reason, '1.7');
});

test('Terraform 1.5 gets literal ids from state, and anything older is refused', () => {
  const main = BASE + data('input = "${terraform_data.base.id}_x"');
  assert.is(run({ 'main.tf': version('1.5.7') + main }).site.code, 'terraform-too-old');
  const { code } = run({ 'main.tf': version('1.5.7') + main, 'terraform.tfstate': BASE_STATE });
  assert.is(code(IMPORTS), 'import { to = terraform_data.twin id = "b-1_x" }');
  assert.match(run({ 'main.tf': version('< 1.5') + LEAF }).site.reason, 'import blocks');
});

test('a constraint that admits an older release gets one warning', () => {
  const { site } = run({ 'main.tf': version('>= 1.0') + data('count = 2\ninput = "x"') });
  assert.is(site.warnings.length, 1);
  assert.match(site.warnings[0], 'before 1.7');
});

test('a sensitive id is refused, since a plan or a script would show it', () => {
  const main = `variable "s" {\ndefault = "hunter2"\nsensitive = true\n}\n${data('input = var.s')}`;
  assert.is(run({ 'main.tf': main }).site.code, 'sensitive-id');
  assert.is(run({ 'main.tf': main.replace('input = var.s', 'input = nonsensitive(var.s)') }).site.status, 'rewritten');
  assert.is(run({ 'main.tf': main }, { stateCommands: true }).site.code, 'sensitive-id');
  assert.is(run({ 'main.tf': version('1.5.7') + main }).site.code, 'sensitive-id');
});

test('commands take the place of blocks, and read from state what the code does not give', () => {
  const { commands, raw } = run(
    {
      'main.tf': `${version('0.14.0')}variable "n" {}\n${call('leaf', './leaf', 'count = var.n')}`,
      'dev.tfvars': 'n = 0',
      'prod.tfvars': 'n = 1',
      'leaf/main.tf': BASE + data('for_each = toset(["k"])\ninput = "${terraform_data.base.id}_${each.key}"'),
    },
    { stateCommands: true },
  );
  const id = [{ address: 'module.leaf[0].terraform_data.base', attribute: 'id' }, '_k'];
  assert.equal(commands, [['prod', [{ to: 'module.leaf[0].terraform_data.twin["k"]', id }]]]);
  assert.equal([raw(IMPORTS), raw(`leaf/${IMPORTS}`)], [undefined, undefined]);
});

test('state confirms a count that rests on a doubtful default', () => {
  const base = data('count = var.n', 'base');
  const instances = [{ index_key: 0, attributes: { id: 'b-0' } }];
  const files = {
    'main.tf': `${BACKEND}variable "n" {\ndefault = 1\n}\n${base}${data('count = var.n\ninput = terraform_data.base[count.index].id')}`,
    'pulled.json': JSON.stringify({
      version: 4,
      resources: [{ mode: 'managed', type: 'terraform_data', name: 'base', instances }],
    }),
  };
  assert.is(run(files, { stateCommands: true }).site.code, 'no-value');
  const { commands } = run(files, { stateCommands: true, state: 'pulled.json' });
  assert.equal(commands, [['default', [{ to: 'terraform_data.twin[0]', id: ['b-0'] }]]]);
});

test('a later run appends, under a fresh output name', () => {
  const files = { 'main.tf': call('leaf', './leaf'), 'leaf/main.tf': LEAF };
  const first = run(files);
  const kept = Object.fromEntries([IMPORTS, `leaf/${IMPORTS}`].map((path) => [path, first.raw(path)]));
  const second = run({ ...files, ...kept });
  assert.ok(second.raw(IMPORTS).startsWith(first.raw(IMPORTS)));
  assert.match(second.code(IMPORTS), 'id = module.leaf.import_twin_2');
});

test('readers that take the module whole are narrowed once, to the outputs that last', () => {
  const { code, sites } = run({
    'main.tf': `${call('leaf', './leaf')}output "all" {\nvalue = jsonencode(module.leaf)\n}\n`,
    'leaf/main.tf': `${LEAF}${data('input = "y"', 'b')}output "o" {\nvalue = 1\n}\n`,
  });
  assert.equal(
    sites.map(({ status }) => status),
    ['rewritten', 'rewritten'],
  );
  assert.match(code('main.tf'), 'value = jsonencode({ o = module.leaf.o })');
});

for (const [reader, narrowed] of [
  ['module.leaf', '{ for key, instance in module.leaf : key => { o = instance.o } }'],
  ['module.leaf["a"]', '{ o = module.leaf["a"].o }'],
  [
    '[for m in module.leaf : keys(m)]',
    '[for m in { for key, instance in module.leaf : key => { o = instance.o } } : keys(m)]',
  ],
  ['values(module.leaf)[*].o'],
  ['{ for k, m in module.leaf : k => m.o }'],
  ['length(module.leaf)'],
  ['lookup(module.leaf["a"], "o", null)'],
]) {
  test(`the reader ${reader} ${narrowed ? 'is narrowed' : 'stays'}`, () => {
    const { code } = run({
      'main.tf': `${call('leaf', './leaf', 'for_each = toset(["a"])')}output "all" {\nvalue = ${reader}\n}\n`,
      'leaf/main.tf': `${LEAF}output "o" {\nvalue = 1\n}\n`,
    });
    assert.match(code('main.tf'), `value = ${narrowed ?? reader} }`);
  });
}

const stored = (name, instance = {}, more = {}) => ({
  mode: 'managed',
  type: 'terraform_data',
  name,
  instances: [instance].flat().map((each) => ({ attributes: { id: `${name}-1`, output: 'o' }, ...each })),
  ...more,
});
const TAINTED = { status: 'tainted' };
const OWN_ID = 'terraform_data.base.id';
const MIDDLE_ID = 'terraform_data.middle.id';
const middle = (body, type = 'thing') => `resource "${type}" "middle" {\n${body}\n}\n`;
const triggered = (by) => middle(`lifecycle {\nreplace_triggered_by = [${by}]\n}`, 'terraform_data');

/** The id, the code beside the tainted `terraform_data.base`, and whether the import must wait. */
const WITH_TAINTED = [
  [OWN_ID, '', true],
  ['"x-${local.id}"', `locals {\nid = upper(${OWN_ID})\n}\n`, true],
  ['terraform_data.base.triggers_replace', '', false],
  ['"literal"', '', false],
  ['thing.middle.id', middle(`parent = ${OWN_ID}`), true],
  ['thing.middle.id', middle(`disk {\nsource = ${OWN_ID}\n}`), true],
  ['thing.middle.name', middle(`name = "n"\nparent = ${OWN_ID}`), false],
  ['thing.middle.id', middle(`tags = { Parent = ${OWN_ID} }`), false],
  ['thing.middle.id', middle(`parent = ${OWN_ID}\nlifecycle {\nignore_changes = [parent]\n}`), false],
  ['thing.middle.id', middle('depends_on = [terraform_data.base]'), false],
  ['aws_route_table.middle.id', middle(`route {\ngateway_id = ${OWN_ID}\n}`, 'aws_route_table'), false],
  [MIDDLE_ID, middle('triggers_replace = terraform_data.base', 'terraform_data'), true],
  [MIDDLE_ID, triggered('terraform_data.base'), true],
  [MIDDLE_ID, triggered('terraform_data.base.triggers_replace'), false],
  ['data.thing.d.id', 'data "thing" "d" {\ndepends_on = [terraform_data.base]\n}\n', true],
  ['data.thing.d.id', 'data "thing" "d" {}\n', false],
  ['module.remote.id', call('remote', 'a/b/c'), true],
  ['module.other.id', call('other', 'a/b/c'), false],
  ['module.m.id', call('m', './modules/m', `given = ${OWN_ID}`), true],
] as const;

for (const [id, code, mustWait] of WITH_TAINTED) {
  test(`beside a tainted instance, the id ${id} ${mustWait ? 'is refused' : 'is served'} in ${JSON.stringify(code)}`, () => {
    const resources = [stored('base', TAINTED), stored('inner', TAINTED, { module: 'module.remote' })];
    const { site } = run({
      'main.tf': data('triggers_replace = "set"', 'base') + data(`input = ${id}`) + code,
      'modules/m/main.tf': 'variable "given" {}\noutput "id" {\nvalue = var.given\n}\n',
      'terraform.tfstate': JSON.stringify({ version: 4, resources }),
    });
    assert.is(site.code ?? site.status, mustWait ? 'tainted' : 'rewritten');
  });
}

test('only the instance that an id reads counts, wherever it has moved, and a deposed object only if it is alone', () => {
  const outcome = (key, options = {}) => {
    const instances = [
      { index_key: 0, ...TAINTED },
      { index_key: 1 },
      { index_key: 1, deposed: '01', ...TAINTED },
      { index_key: 2, deposed: '02' },
    ];
    const moved = 'moved {\nfrom = terraform_data.old\nto = terraform_data.base\n}\n';
    const files = {
      'main.tf': data('count = 3', 'base') + data(`input = terraform_data.base[${key}].id`) + moved,
      'terraform.tfstate': JSON.stringify({ version: 4, resources: [stored('old', instances)] }),
    };
    const { site } = run(files, options);
    return site.reason ?? site.status;
  };
  assert.match(outcome(0), 'terraform_data.old[0], which state marks as tainted');
  assert.match(outcome(0, { stateCommands: true }), 'tainted');
  assert.is(outcome(1), 'rewritten');
  assert.match(outcome(2), 'only a deposed object');
});

test.run();
