import { hcl, tf } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const CODE = `resource "aws_instance" "web" {
  ami  = var.ami # pinned
  tags = { Name = "web-\${var.stage}", Zones = [for var in local.zones : var.name] }

  dynamic "disk" {
    for_each = disk.outer
    content {
      size = disk.value
    }
  }

  lifecycle {
    ignore_changes = [tags.Name]
  }
}
`;

const sources = (collection) => Array.from(collection, (node: { source: string }) => node.source);

test('references are found by scope, inside objects, lists and templates', () => {
  assert.equal(sources(tf(CODE).find('reference')), ['var.ami', 'var.stage', 'local.zones', 'disk.outer']);
});

test('a filter takes a value, several, a pattern or a test', () => {
  const file = tf(CODE);
  assert.equal(sources(file.find('property', { name: 'Name' }).map((property) => property.value)), [
    '"web-${var.stage}"',
  ]);
  assert.is(file.find('attribute', { name: ['ami', 'size'] }).length, 2);
  assert.is(file.find('reference', { address: /^var\./ }).length, 2);
  assert.is(file.find('block', (block) => block.type === 'disk').first().keyword, 'dynamic');
  assert.equal(
    Array.from(file.find('reference').closest('resource'), ({ address }) => address),
    ['aws_instance.web'],
  );
});

test('a mistyped kind or property is an error', () => {
  assert.throws(() => tf(CODE).find('resources'), /no kind of node "resources"/);
  assert.throws(() => tf(CODE).find('resource', { typ: 'x' }), /"typ"/);
  assert.throws(() => tf('a = '), /Line 1/);
});

test('edits keep comments and alignment, and add the parentheses that are needed', () => {
  const file = tf(CODE);
  file.find('reference', { address: 'var.stage' }).replaceWith((stage) => hcl`lower(${stage})`);
  file.find('attribute', { name: 'ami' }).insertAfter('monitoring = true');
  file.find('block', { keyword: ['dynamic', 'lifecycle'] }).remove();
  assert.is(
    file.toSource(),
    `resource "aws_instance" "web" {
  ami        = var.ami # pinned
  monitoring = true
  tags       = { Name = "web-\${lower(var.stage)}", Zones = [for var in local.zones : var.name] }
}
`,
  );
  assert.is(tf('a = var.x * 2\n').find('reference').replaceWith('1 + 1').toSource(), 'a = (1 + 1) * 2\n');
});

test('an empty collection gives the file back', () => {
  assert.is(tf(CODE).find('module').remove().toSource(), CODE);
});

test("the `_` block's content is part of the body, but not its meta-arguments", () => {
  const block = tf('data "a" "b" {\n  _ {\n    count = 1\n    filter {}\n  }\n}\n').find('data').first();
  assert.equal([block.has('filter'), block.has('count')], [true, false]);
});

test('a function is a filter for attributes and local values too', () => {
  const file = tf('locals {\n  a = 1\n  b = 2\n}\n');
  const isSecond = ({ value }) => value.literal === 2;
  for (const kind of ['local', 'attribute'] as const)
    assert.equal(
      Array.from(file.find(kind, isSecond), ({ name }) => name),
      ['b'],
    );
});

test.run();
