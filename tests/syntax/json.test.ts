import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseJsonFile } from '../../src/syntax/json.js';
import { MAX_NESTING } from '../../src/syntax/limits.js';
import { parseFile } from '../../src/syntax/parser.js';
import { walk } from '../../src/syntax/walk.js';
import { assertNested, errorOf, shapeOf } from './shapes.js';

function assertTwins(path, json, native) {
  const file = parseJsonFile(JSON.stringify(json, null, 2), path);
  assert.is(shapeOf(file), shapeOf(parseFile(native)));
  assertNested(file);
}

test('a resource with its meta-arguments and nested blocks', () => {
  const body = {
    '//': 'a ${ comment',
    provider: 'aws.west',
    depends_on: ['a.b[0]'],
    name: 'x-${var.a["k"]}$${y}',
    tags: { '${k}': [-1.5, null, ''] },
    dynamic: { d: { iterator: 'i', content: { dynamic: { e: { content: { v: '${i.value}' } } } } } },
    lifecycle: { ignore_changes: ['tags["a"]', '*'], precondition: [{ condition: true }] },
    provisioner: [{ file: { when: 'destroy' } }, { file: {} }],
  };
  assertTwins(
    'main.tf.json',
    { resource: { t: { one: body, two: [{}, {}], none: null } } },
    `resource t one {
      provider = aws.west
      depends_on = [a.b[0]]
      name = "x-\${var.a["k"]}$\${y}"
      tags = { "\${k}" = [-1.5, null, ""] }
      dynamic d {
        iterator = i
        content {
          dynamic e {
            content { v = "\${i.value}" }
          }
        }
      }
      lifecycle {
        ignore_changes = [tags["a"], "*"]
        precondition { condition = true }
      }
      provisioner file { when = destroy }
      provisioner file {}
    }
    resource t two {}
    resource t two {}`,
  );
});

test('the other top-level blocks', () => {
  assertTwins(
    'main.tofu.json',
    [
      { variable: { v: { type: 'list(string)', default: ['${x}'], validation: { condition: '${var.v}' } } } },
      { module: { m: { source: './m', providers: { aws: 'aws.a', 'aws.b': 'aws' } } } },
      {
        terraform: {
          backend: { s3: { key: '${' } },
          required_providers: { aws: { source: 'a/b', configuration_aliases: ['aws.b'] } },
        },
      },
      { moved: [{ from: 'a.b[0]', to: 'a.b["x"]' }], import: { to: 'a.c', id: 'a.c' }, locals: { type: 'a.b' } },
    ],
    `variable v {
      type = list(string)
      default = ["$\${x}"]
      validation { condition = "\${var.v}" }
    }
    module m {
      source = "./m"
      providers = { aws = aws.a, aws.b = aws }
    }
    terraform {
      backend s3 { key = "$\${" }
      required_providers { aws = { "source" = "a/b", "configuration_aliases" = [aws.b] } }
    }
    moved {
      from = a.b[0]
      to = a.b["x"]
    }
    import {
      to = a.c
      id = "a.c"
    }
    locals { type = "a.b" }`,
  );
});

test('test files, Terragrunt units and variable files', () => {
  assertTwins(
    'a.tftest.json',
    { run: { r: { assert: { condition: '${a.b}' } } } },
    'run r {\nassert { condition = "${a.b}" }\n}',
  );
  assertTwins(
    'terragrunt.hcl.json',
    { include: { path: 'p' }, inputs: { a: '${b}' } },
    'include { path = "p" }\ninputs = { "a" = "${b}" }',
  );
  assertTwins('terragrunt.hcl.json', { include: { root: { path: 'p' } } }, 'include root { path = "p" }');
  assertTwins('a.tfvars.json', { '//': 1, resource: { '//': '${x}' } }, 'resource = { "//" = "$${x}" }');
});

test('spans are exact after escapes', () => {
  const text = String.raw`{"locals": {"a": "\u00e9\n\"$\u007bvar.x}%{ for item in f(\"y\") }%{ endfor }"}}`;
  const found = [];
  walk(parseJsonFile(text, 'a.tf.json'), (node) => {
    const span = node.valueVariable ?? (/traversal|call/.test(node.kind) && node);
    if (span) found.push(text.slice(span.start, span.end));
  });
  assert.equal(found, ['var.x', 'item', String.raw`f(\"y\")`]);
});

for (const [text, cause, offset] of [
  ['\uFEFF{}', 'byte order mark', 0],
  ['', 'empty', 0],
  ['{"a": [1,]}', 'trailing comma', 8],
  ['{"a": 1 // secret\n}', 'no comments', 8],
  ["{'secret': 1}", 'Single quotes', 1],
  ['{"a": secret}', 'double quotes', 6],
  ['{"a": "\\secret"}', 'no such escape', 7],
  ['{"a": "secret\n"}', 'not closed', 13],
  ['{"a": 1, "a": 2}', 'set twice', 9],
  ['{\0"\0', 'UTF-16', 1],
  ['{\n<<<<<<< HEAD\n', 'merge conflict', 2],
  ['"secret"', 'JSON object', 0],
  ['{"resource": {"t": {}}}', 'label', 19],
  ['{"locals": {"a": "\\n${secret +}"}}', 'Expected an expression', 30],
  ['['.repeat(100_000), 'limit', MAX_NESTING],
]) {
  test(`names the cause and no value: ${cause}`, () => {
    const error = errorOf(() => parseJsonFile(text, 'a.tf.json'));
    assert.match(error.message, cause);
    assert.not.match(error.message, 'secret');
    assert.is(error.offset, offset);
  });
}

test('the verdict on damaged JSON is that of JSON.parse', () => {
  fc.assert(
    fc.property(fc.json(), fc.nat(), fc.constantFrom('', ...'",:[]{}\\0-.e \n'.split('')), (json, at, added) => {
      const value = json.slice(0, at % json.length) + added + json.slice((at % json.length) + 1);
      const text = `{"a": [${value}]}`;
      const check = errorOf(() => parseJsonFile(text, 'a.tfvars.json')) ? assert.throws : assert.not.throws;
      check(() => JSON.parse(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.run();
