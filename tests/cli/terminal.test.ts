import picocolors from 'picocolors';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codeFrame } from '../../src/cli/reporters/code-frame.js';
import { printable } from '../../src/cli/printable.js';
import { terminalOf } from '../../src/cli/terminal.js';

const frame = (place) => codeFrame({ file: 'a.tf', line: 10, ...place }, picocolors.createColors(false));

test('only what steers a terminal is spelled out', () => {
  assert.is(printable('é 😀\t\x1b\r\n\x7f\x85\u202e'), 'é 😀\t\\u001b\\r\\n\\u007f\\u0085\\u202e');
});

test('the underline stays in place after tabs and control characters', () => {
  assert.equal(frame({ text: '\t"\x07" = var.x', column: 8, length: 5 }), [
    '  --> a.tf:10:8',
    '10 |   "\\u0007" = var.x',
    '   |              ^^^^^',
  ]);
});

test('a long line is cut around the cause', () => {
  const [, line, underline] = frame({ text: `${'a'.repeat(500)}XY${'b'.repeat(500)}`, column: 501, length: 2 });
  assert.ok(line.length < 130);
  assert.is(line.indexOf('XY'), underline.indexOf('^^'));
});

test('a place without text has no frame', () => {
  assert.equal(frame({ column: 3 }), ['  --> a.tf:10:3']);
});

test('progress shows only on a terminal, fits its line, and is erased', () => {
  for (const isTTY of [true, false]) {
    const written = [];
    const stream = { isTTY, columns: 6, write: (text) => written.push(text) };
    const { progress } = terminalOf({ stdout: stream, stderr: stream, env: {} });
    progress.clear();
    progress.show('Planning');
    progress.clear();
    assert.equal(written, isTTY ? ['\r\x1b[KPlann', '\r\x1b[K'] : []);
  }
});

test.run();
