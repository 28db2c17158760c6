// Whether removing any one item of a rewritten site touches that item's objects alone.
import { openWorkspace } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const resource = (name, count, ...lines) =>
  `resource "terraform_data" "${name}" {\n${[count && `count = ${count}`, ...lines].filter(Boolean).join('\n')}\n}\n`;
const variable = (name, value) => `variable "${name}" {\n  default = ${JSON.stringify(value)}\n}\n`;
const over = (list, ...lines) => resource('a', `length(${list})`, `triggers_replace = ${list}[count.index]`, ...lines);
const BACKEND = 'terraform {\n backend "local" {}\n}\n';
const NAMES = variable('names', ['x', 'z', 'y']);
const many = (length, prefix) => Array.from({ length }, (_, i) => `${prefix}${i}`);

async function siteOf(files, pin = false) {
  const options = { allCallersHere: true, trustDefaults: true };
  const workspace = await openWorkspace(typeof files === 'string' ? { 'main.tf': BACKEND + files } : files, options);
  const { sites } = await workspace.migrate([countToForEach({ pin })]);
  const site = sites.find(({ address }) => address === 'terraform_data.a');
  assert.is(site.status, 'rewritten', site.reason);
  return site;
}

/** Each is tried as it is, and with an argument that the position decides. */
const ORIGINS = {
  'a variable': (line) => NAMES + over('var.names', line),
  'a local': (line) => `locals {\n names = ["x", "z", "y"]\n}\n${over('local.names', line)}`,
  'a literal': (line) => over('["x", "z", "y"]', line),
  'an attribute': (line) => variable('all', { on: true, names: ['x', 'y'] }) + over('var.all.names', line),
  'the keys of a map': (line) => variable('map', { x: 1, y: 2, z: 3 }) + over('keys(var.map)', line),
  'a text': (line) => variable('text', 'x,z,y') + over('split(",", var.text)', line),
  'a concat()': (line) => NAMES + over('concat(["w"], var.names)', line),
  'lists that share an item': (line) => NAMES + over('distinct(concat(["w", "z"], var.names))', line),
  'a product': (line) => NAMES + over('setproduct(var.names, ["p", "q"])', line),
  'a flatten()': (line) => variable('teams', { a: ['x', 'y'], b: ['z'] }) + over('flatten(values(var.teams))', line),
  'a long list': (line) => variable('names', many(40, 'n')) + over('var.names', line),
  'many short lists': (line) =>
    variable(
      'teams',
      many(20, 't').map((team) => many(3, `${team}-`)),
    ) + over('flatten(var.teams)', line),
  "a caller's argument": (line) => ({
    'main.tf': 'module "m" {\n source = "./m"\n names = ["x", "y"]\n}\n',
    'm/main.tf': `variable "names" {}\n${over('var.names', line)}`,
  }),
  'state alone': (line) => ({
    'main.tf': `variable "names" {\n type = list(string)\n}\n${over('var.names', line)}`,
    'terraform.tfstate': JSON.stringify({
      version: 4,
      resources: [
        {
          mode: 'managed',
          type: 'terraform_data',
          name: 'a',
          instances: ['x', 'y'].map((value, index_key) => ({
            index_key,
            attributes: { id: value, triggers_replace: { value, type: 'string' } },
          })),
        },
      ],
    }),
  }),
};

for (const [origin, code] of Object.entries(ORIGINS)) {
  test(`items from ${origin} are stable unless the position decides an argument`, async () => {
    const plain = await siteOf(code(''));
    assert.is(plain.stable, true, plain.warnings.join());
    const shifting = await siteOf(code('input = count.index'));
    assert.is(shifting.stable, false);
    assert.match(shifting.warnings.join(), 'would change input of');
  });

  test(`items from ${origin} are stable with their positions pinned`, async () => {
    const pinned = await siteOf(code('input = count.index'), true);
    assert.is(pinned.stable, true, pinned.warnings.join());
  });
}

const CIDRS = variable('cidrs', ['1', '2', '3']);
const PARALLEL = {
  'a subscript': NAMES + CIDRS + over('var.names', 'input = var.cidrs[count.index]'),
  'a longer list':
    NAMES + variable('cidrs', many(5, 'c')) + over('var.names', 'input = element(var.cidrs, count.index)'),
  'long lists':
    variable('names', many(40, 'n')) +
    variable('cidrs', many(40, 'c')) +
    over('var.names', 'input = var.cidrs[count.index]'),
  'a list that is not known': `${NAMES}variable "cidrs" {\n type = list(string)\n}\n${over('var.names', 'input = var.cidrs[count.index]')}`,
  "a sibling's list":
    NAMES +
    CIDRS +
    over('var.names') +
    resource('b', 'length(var.cidrs)', 'input = [var.cidrs[count.index], terraform_data.a[count.index].id]'),
  'a number that leaves an item out':
    NAMES + variable('cidrs', 2) + resource('a', 'var.cidrs', 'input = var.names[count.index]'),
  'a number': NAMES + variable('cidrs', 3) + resource('a', 'var.cidrs', 'input = var.names[count.index]'),
};

for (const [partner, code] of Object.entries(PARALLEL)) {
  test(`an item goes together with its partner in ${partner}`, async () => {
    const site = await siteOf(code);
    assert.is(site.stable, true, site.warnings.join());
    assert.match(site.notes.join(), 'its partner in var.cidrs.');
  });
}

const OPTIONAL = variable('on', true) + resource('g', 'var.on ? 1 : 0') + resource('s');

for (const ids of [
  'terraform_data.g[*].id, values(terraform_data.each)[*].id',
  '[terraform_data.s.id], terraform_data.g[*].id, var.names',
]) {
  test(`an optional id is removed by its switch from concat(${ids})`, async () => {
    const producers = NAMES + OPTIONAL + resource('each', '', 'for_each = toset(var.names)');
    const site = await siteOf(`${producers}locals {\n ids = concat(${ids})\n}\n${over('local.ids')}`);
    assert.is(site.stable, true, site.warnings.join());
  });
}

test('ids in a local value get both their keys and their pins beside it', async () => {
  const ids = 'locals {\n ids = concat(terraform_data.g[*].id, [terraform_data.s.id])\n}\n';
  const site = await siteOf(OPTIONAL + ids + over('local.ids', 'input = count.index'), true);
  assert.is(site.stable, true, site.warnings.join());
});

test('a key that is written out goes with its own part of the ids', async () => {
  const ids = 'locals {\n ids = compact([terraform_data.s.id, one(terraform_data.g[*].id), var.more])\n}\n';
  const site = await siteOf(OPTIONAL + variable('more', 'id-1') + ids + over('local.ids'));
  assert.is(site.stable, true, site.warnings.join());
});

test('ids that a caller writes out in a local value are keyed and pinned in its module', async () => {
  const ids = 'locals {\n ids = [terraform_data.p.id, terraform_data.q.id]\n}\n';
  const files = {
    'main.tf': `${BACKEND}${resource('p')}${resource('q')}${ids}module "m" {\n source = "./m"\n ids = local.ids\n}\n`,
    'm/main.tf': `variable "ids" {\n type = list(string)\n}\n${over('var.ids', 'input = count.index')}`,
  };
  const site = await siteOf(files, true);
  assert.is(site.stable, true, site.warnings.join());
});

const PLAIN = NAMES + over('var.names');
const UNSTABLE = {
  'element() goes round a list': [
    NAMES + variable('zones', ['p', 'q']) + over('var.names', 'input = element(var.zones, count.index)'),
    'would change input of terraform_data.a',
  ],
  'an argument writes its own list out': [
    NAMES + over('var.names', 'input = ["p", "q", "r"][count.index]'),
    'would change input of terraform_data.a',
  ],
  'an argument holds the length': [NAMES + over('var.names', 'input = length(var.names)'), 'would change input'],
  'another block reads the second instance': [
    PLAIN + resource('b', '', 'input = terraform_data.a[1].id'),
    'would change input of terraform_data.b',
  ],
  'another block takes the first two instances': [
    PLAIN + resource('b', '', 'input = slice(terraform_data.a[*].id, 0, 2)'),
    'would change input of terraform_data.b',
  ],
  'each instance lists the items before it': [
    NAMES + over('var.names', 'input = slice(var.names, 0, count.index)'),
    'would change input of terraform_data.a',
  ],
  'an output reads the last position': [
    `${PLAIN}output "o" {\n value = terraform_data.a[2].id\n}\n`,
    'would make output.o fail',
  ],
  'a sibling keeps its count': [
    `${PLAIN}# tf-codemod-ignore: count-to-for-each\n${resource('b', 'length(var.names)')}`,
    "an instance of terraform_data.b that is not that item's own",
  ],
  'one item in the middle of a long list is read by name': [
    variable('names', many(40, 'n')) +
      over('var.names', 'input = count.index == 99 || var.names[count.index] != "n7" || contains(var.names, "n23")'),
    'would change input of terraform_data.a',
  ],
  'one instance serves all the items': [
    NAMES +
      variable('single', true) +
      resource('a', 'var.single ? 1 : length(var.names)', 'input = var.names[count.index]'),
    'belongs to no item',
  ],
  'the only item of one list shifts that of another': [
    variable('p', ['x']) + variable('q', ['y']) + over('concat(var.p, var.q)', 'input = count.index'),
    'would change input of terraform_data.a',
  ],
  'an optional id shifts the ids after it': [
    OPTIONAL + over('concat(terraform_data.g[*].id, [terraform_data.s.id])', 'input = count.index'),
    'It is not stable',
  ],
  'a data source waits for the block': [
    `${PLAIN}data "x_y" "d" {\n depends_on = [terraform_data.a]\n}\n${resource('b', '', 'input = data.x_y.d.id')}`,
    'would put off the read of data.x_y.d',
  ],
  'a data source looks the position up': [
    `${NAMES}data "x_y" "d" {\n count = length(var.names)\n n = count.index\n}\n${over('var.names', 'input = data.x_y.d[count.index].id')}`,
    'change input of terraform_data.a',
  ],
};

for (const [cause, [code, warning]] of Object.entries(UNSTABLE)) {
  test(`a site is not stable if ${cause}`, async () => {
    const site = await siteOf(code);
    assert.is(site.stable, false);
    assert.match(site.warnings.join(), warning);
  });
}

for (const listing of [
  'terraform_data.a[*].id',
  'join(",", var.names)',
  'jsonencode({ ids = terraform_data.a[*].id })',
]) {
  test(`a block that lists the items as ${listing} is named, and leaves the site stable`, async () => {
    const site = await siteOf(PLAIN + resource('b', '', `input = ${listing}`));
    assert.is(site.stable, true, site.warnings.join());
    assert.match(site.notes.join(), 'also taken out of input of terraform_data.b');
  });
}

for (const length of [2, 3, 40]) {
  const list = variable('names', many(length, 'n'));

  test(`a block that reads the first of ${length} items is named, and leaves the site stable`, async () => {
    const site = await siteOf(list + over('var.names') + resource('b', '', 'input = terraform_data.a[0].id'));
    assert.is(site.stable, true, site.warnings.join());
    assert.match(site.notes.join(), 'The first item is also read by input of terraform_data.b');
  });

  test(`a site is not stable if each of its ${length} instances reads the first item`, async () => {
    assert.is((await siteOf(list + over('var.names', 'input = var.names[0]'))).stable, false);
  });
}

const loopOver = (value, ...lines) =>
  resource('a', '', `for_each = { for i, name in var.names : i => ${value} }`, ...lines);

for (const [use, code] of Object.entries({
  'an argument is computed from it': loopOver('{ name = name, n = 100 + i }', 'input = each.value'),
  'the block computes with it': loopOver('{ name = name, n = i }', 'input = 100 + each.value.n'),
  'it also indexes a parallel list': loopOver('{ c = var.cidrs[i], n = i + 1 }', 'input = each.value'),
  'the block indexes a parallel list by it': loopOver(
    '{ at = i, n = i + 1 }',
    'input = [var.cidrs[each.value.at], each.value.n]',
  ),
  'the loop is over a range': resource(
    'a',
    '',
    'for_each = { for i in range(length(var.names)) : i => "${var.names[i]}-${i}" }',
    'input = each.value',
  ),
})) {
  test(`pins make a for_each stable whose loop holds the position, where ${use}`, async () => {
    assert.is((await siteOf(NAMES + CIDRS + code)).stable, false);
    const pinned = await siteOf(NAMES + CIDRS + code, true);
    assert.is(pinned.stable, true, pinned.warnings.join());
  });
}

test('a position that a loop hands to its block starts after the pins of the list that it adds', async () => {
  const later = resource(
    'b',
    '',
    'for_each = { for i, c in ["p", "q"] : i => [i] }',
    'input = each.value[0] + length(var.names)',
  );
  const site = await siteOf(NAMES + later + over('var.names', 'input = count.index'), true);
  assert.is(site.stable, true, site.warnings.join());
});

test('positions are not pinned where a loop elsewhere starts its own after them', async () => {
  const later = 'locals {\n later = [for i, c in var.cidrs : length(var.names) + i]\n}\n';
  const site = await siteOf(NAMES + CIDRS + later + over('var.names', 'input = count.index'), true);
  assert.match(site.warnings.join(), 'could then collide with a pin');
});

test('an argument whose changes are ignored may shift', async () => {
  const code = NAMES + over('var.names', 'input = count.index', 'lifecycle {\n ignore_changes = [input]\n}');
  assert.is((await siteOf(code)).stable, true);
});

test('one deployment that shifts is enough, and is named', async () => {
  const root = (numbered) => `${BACKEND}module "m" {\n source = "../m"\n numbered = ${numbered}\n}\n`;
  const site = await siteOf({
    'dev/main.tf': root(false),
    'prod/main.tf': root(true),
    'm/main.tf': `variable "numbered" {}\n${NAMES}${over('var.names', 'input = var.numbered ? count.index : 0')}`,
  });
  assert.match(site.warnings.join(), 'removing an item in prod would change input of module.m.terraform_data.a');
});

test.run();
