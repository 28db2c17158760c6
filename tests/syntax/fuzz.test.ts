import { parse } from '@cdktf/hcl2json';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseFile } from '../../src/syntax/parser.js';
import { mutant, validFiles } from './generators.js';
import { assertNested, errorOf } from './shapes.js';

const prefixes = validFiles.flatMap((text) =>
  Array.from(text, (_, length) => Array.from(text).slice(0, length).join('')),
);
const mutants = fc.sample(mutant, { seed: 1, numRuns: 3000 });

test('damaged files give a tree or a ParseError inside the text', () => {
  for (const text of [...prefixes, ...mutants]) {
    const error = errorOf(() => assertNested(parseFile(text)));
    if (error) assert.ok(error.offset >= 0 && error.offset <= text.length, text);
  }
});

test('the verdict is that of hcl2json', async () => {
  for (const text of [...prefixes.filter((_, index) => index % 10 === 0), ...mutants.slice(0, 400)]) {
    // Only a failure to parse counts: hcl2json also fails to convert some valid files.
    const rejected = await parse('main.tf', text).then(
      () => false,
      (error) => error.message.includes('parse config'),
    );
    assert.is(errorOf(() => parseFile(text)) !== undefined, rejected, JSON.stringify(text));
  }
});

test.run();
