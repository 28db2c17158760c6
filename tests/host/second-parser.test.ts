import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { crossCheck, firstDifference } from '../../src/host/second-parser.js';
import { parseFile } from '../../src/syntax/parser.js';
import { inFolder } from './folders.js';

test('reports only the files that the rewrite broke', async () => {
  const valid = [
    '\uFEFFa = 1\r\nb {\r\n  c = <<E\r\nx\r\nE\r\n}',
    'r "__proto__" "é" {\n  x = [{ y = 1 }]\n  n {}\n  n {\n    y = 2\n  }\n}\nr bare "e\u0301" {}\n',
    'a {}\na "x" {}\n',
    'a = 1\na {}\n',
    '',
  ];
  const found = await crossCheck([
    ...valid.map((after, i) => ({ path: `/valid${i}.tf`, before: '', after })),
    { path: '/data.tf.json', before: '{}', after: '{"a": 1}' },
    { path: '/state.sh', before: undefined, after: '#!/bin/sh\nexit 0\n' },
    { path: '/always-broken.tf', before: 'a =', after: 'b =' },
    { path: '/broken.tf', before: 'a {}\na "x" {}\n', after: '\na = "hunter2" "hunter2"\n' },
    { path: '/created.tofu', before: undefined, after: 'a = 1\na = 2\n' },
  ]);
  assert.equal(found, [
    {
      path: '/broken.tf',
      message: "HashiCorp's parser rejects the new text at line 2: Missing newline after argument",
    },
    { path: '/created.tofu', message: "HashiCorp's parser rejects the new text at line 2: Attribute redefined" },
  ]);
});

test('a long file reaches hcl2json in pieces, and whole only if something is amiss', async () => {
  const blocks = Array.from({ length: 100 }, (_, i) => `r "n${i}" {\n  a = <<E\nr "x" {\n${'x'.repeat(999)}\nE\n}\n`);
  const valid = blocks.join('');
  const { postMessage } = Worker.prototype;
  const texts: string[] = [];
  Worker.prototype.postMessage = function (batch) {
    texts.push(...batch);
    postMessage.call(this, batch);
  };
  try {
    assert.equal(await crossCheck([{ path: '/long.tf', before: '', after: valid }]), []);
  } finally {
    Worker.prototype.postMessage = postMessage;
  }
  assert.ok(texts.length > 2);
  assert.is(texts.join(''), valid);

  const found = await crossCheck([
    { path: '/broken.tf', before: '', after: `${valid}b {\n  c =\n}\n` },
    { path: '/twice.tf', before: '', after: `a = 1\n${valid}a = 2\n` },
  ]);
  assert.equal(
    found.map(({ message }) => message.replace(/.* at /, '')),
    ['line 602: Invalid expression', 'line 602: Attribute redefined'],
  );
});

test('any block or attribute that only one parser finds is a difference', () => {
  const { items } = parseFile('a = 1\nr "x" {\n  b = 2\n}\n');
  assert.is(firstDifference(items, { a: 1, r: { x: [{ b: 2 }] } }), undefined);
  assert.is(firstDifference(items, { r: { x: [{ b: 2 }] } }), 'the top level');
  assert.is(firstDifference(items, { a: 1, r: { x: [{}, { b: 2 }] } }), 'the top level');
  assert.is(firstDifference(items, { a: 1, r: { y: [{ b: 2 }] } }), 'the block "r" "x"');
  assert.is(firstDifference(items, { a: 1, r: { x: [{ b: 2, c: 3 }] } }), 'the block "r" "x"');
});

test('works from a bundle, and defines no global', () =>
  inFolder({}, (folder) => {
    const contents = `import { crossCheck } from './src/host/second-parser.js';
      console.log((await crossCheck([{ path: '/a.tf', before: '', after: 'a =' }]))[0].message);
      console.log(typeof Go);`;
    const resolveDir = resolve(import.meta.dirname, '../..');
    const outfile = `${folder}/bundle.mjs`;
    buildSync({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: 'node', format: 'esm' });
    symlinkSync(`${resolveDir}/node_modules`, `${folder}/node_modules`);
    assert.match(execFileSync(process.execPath, [outfile], { encoding: 'utf8' }), /Missing expression\nundefined\n$/);
  }));

test.run();
