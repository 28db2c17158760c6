import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inFolder } from '../host/folders.js';

const PROJECT = join(import.meta.dirname, '../..');
const LAYERS = [
  'syntax',
  'values',
  'edit',
  'model',
  'analysis',
  'rehearsal',
  'tree',
  'flow',
  'migrate',
  'refactor',
  'engine',
  'verify',
  'host',
  'workspace',
  'testing',
  'cli',
];

type Import = [folder: string, specifier: string, isAllowed: boolean];

const IMPORTS: Import[] = [
  ...LAYERS.flatMap((layer, rank): Import[] => [
    ...LAYERS.map(
      (other, otherRank): Import => [
        `src/${layer}`,
        `../${other}/a.js`,
        otherRank <= rank && !['model edit', 'rehearsal edit'].includes(`${layer} ${other}`),
      ],
    ),
    [`src/${layer}`, 'magic-string', layer === 'edit'],
    [`src/${layer}`, '../../transforms/index.js', layer === 'cli'],
    [`src/${layer}`, 'tf-codemod', layer === 'cli'],
    ...['node:fs', 'fs/promises', 'node:child_process'].map(
      (io): Import => [`src/${layer}`, io, layer === 'host' || layer === 'cli'],
    ),
  ]),
  ['src/values/functions', '../../engine/a.js', false],
  ['src/engine', '../index.js', false],
  ['src', './cli/main.js', false],
  ...['tf-codemod', '#analysis', '../aws/a.js', './a.js'].map((each): Import => ['transforms/a', each, true]),
  ...['../../src/index.js', 'node:fs', 'magic-string', 'tf-codemod/testing'].map(
    (each): Import => ['transforms/a', each, false],
  ),
];

test('the linter rejects exactly the imports that break a layer', () => {
  const pathOf = ([folder]: Import, index: number) => `${folder}/case-${index}.ts`;
  const files = Object.fromEntries(
    IMPORTS.map((each, index) => [pathOf(each, index), `export { a } from '${each[1]}';\n`]),
  );
  return inFolder({ ...files, '.oxlintrc.json': readFileSync(join(PROJECT, '.oxlintrc.json')) }, (cwd) => {
    const { status, stdout } = spawnSync(join(PROJECT, 'node_modules/.bin/oxlint'), ['-f', 'json'], {
      cwd,
      encoding: 'utf8',
    });
    assert.is(status, 1);
    const rejected = new Set(
      JSON.parse(stdout).diagnostics.flatMap(({ code, filename }) =>
        code.includes('no-restricted-imports') ? filename : [],
      ),
    );
    assert.equal(
      IMPORTS.filter((each, index) => rejected.has(pathOf(each, index)) === each[2]),
      [],
    );
  });
});

test.run();
