import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Source } from '../../src/syntax/source.js';

// Each verdict and line is Terraform's own.
const cases = JSON.parse(readFileSync(new URL('syntax.json', import.meta.url), 'utf8'));

for (const { name, text, valid, line } of cases) {
  test(name, () => {
    const source = new Source('main.tf', text);
    const { error } = source;
    assert.is(error && source.positionOf(error.offset).line, valid ? undefined : line, error?.message);
    assert.is(error === undefined, valid);
  });
}

test.run();
