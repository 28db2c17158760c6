import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import { openWorkspace } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diffOf } from '../src/engine/diff.js';
import { readTree } from '../src/testing/trees.js';
import { cli } from './cli/running.js';
import { inFolder } from './host/folders.js';
import { codeBlocksOf, PROJECT, read } from './manual.js';

const namesIn = (dir: string, ending: string) =>
  readdirSync(join(PROJECT, dir), { recursive: true, encoding: 'utf8' }).flatMap((name) =>
    name.endsWith(ending) ? `${dir}/${name}` : [],
  );

const scripts = ['docs/api.md', 'docs/writing-a-transform.md'].flatMap((page) =>
  codeBlocksOf(page).flatMap((block, i, all) =>
    block.language === 'ts' ? { ...block, name: `${page}:${block.line}`, output: all[i + 1]?.text } : [],
  ),
);
const examples = Object.fromEntries(
  ['eip-domain', 'migrate', 'narrow-ignored-tags', 'rename-resource'].map((name) => [
    `${name}.ts`,
    read(`examples/${name}.ts`),
  ]),
);
const beside = { ...examples, 'package.json': '{"type": "module"}' };

for (const { mark, text } of ['README.md', 'docs/writing-a-transform.md'].flatMap(codeBlocksOf)) {
  const path = mark?.match(/^file: (.*)/)?.[1];
  if (path) test(`the manual shows ${path} as it is`, () => assert.fixture(text, read(path)));
}

for (const { name, mark, text, output } of scripts.filter((each) => !each.mark?.startsWith('file: '))) {
  if (mark === 'test') {
    test(`${name} passes under Node's test runner`, () =>
      inFolder({ ...beside, 'own.test.ts': text }, (folder) => {
        const env = { ...process.env, TSX_TSCONFIG_PATH: join(PROJECT, 'tsconfig.json') };
        const args = ['--import', 'tsx', '--test-reporter=tap', join(folder, 'own.test.ts')];
        const { status, stdout, stderr } = spawnSync(process.execPath, args, {
          cwd: join(PROJECT, 'examples'),
          env,
          encoding: 'utf8',
        });
        assert.is(status, 0, `${stdout}${stderr}`);
        assert.match(stdout, /^# pass [1-9]/m);
      }));
  } else {
    test(`${name} prints what the page shows`, () =>
      inFolder({ 'script.mts': text }, async (folder) => {
        const { log } = console;
        let printed = '';
        console.log = (...values) => (printed += `${format(...values)}\n`);
        await import(join(folder, 'script.mts')).finally(() => (console.log = log));
        assert.fixture(printed.trimEnd(), output.trimEnd());
      }));
  }
}

test("the manual's TypeScript is strictly typed", () => {
  const config = {
    extends: join(PROJECT, 'tsconfig.json'),
    compilerOptions: { noEmit: true, rootDir: '/', typeRoots: [join(PROJECT, 'node_modules/@types')] },
    include: ['*.ts'],
  };
  const files = Object.fromEntries(scripts.map(({ name, text }) => [`${name.replace(/\W/g, '-')}.ts`, text]));
  return inFolder({ ...beside, ...files, 'tsconfig.json': JSON.stringify(config) }, (folder) => {
    const { status, stdout } = spawnSync(join(PROJECT, 'node_modules/.bin/tsc'), ['-p', folder], { encoding: 'utf8' });
    assert.is(status, 0, stdout);
  });
});

for (const transform of readdirSync(join(PROJECT, 'transforms')).filter((name) => !/^aws$|\./.test(name))) {
  test(`the page of ${transform} shows the diff of its fixture`, () => {
    const shown = codeBlocksOf(`docs/transforms/${transform}.md`).filter(({ mark }) => mark?.startsWith('fixture: '));
    assert.ok(shown.length > 0, 'The page shows no fixture.');
    for (const { mark, text } of shown) {
      const fixture = join(PROJECT, 'fixtures', transform, mark.slice('fixture: '.length));
      const [before, after] = [readTree(join(fixture, 'before')), readTree(join(fixture, 'after'))];
      const diff = [...after.keys()]
        .sort()
        .filter((path) => !before.get(path)?.equals(after.get(path)))
        .map((path) => diffOf(path, before.get(path)?.toString(), after.get(path).toString()))
        .join('');
      // Editors strip the space from an empty line of context.
      const trimmed = (lines: string) => lines.replace(/^ $/gm, '');
      assert.fixture(trimmed(text), trimmed(diff.replace(/^(diff --git|new file mode) .*\n/gm, '')));
    }
  });
}

test("the README's diff is part of what its command prints", async () => {
  const migration = await (await openWorkspace(join(PROJECT, 'examples/infra'))).migrate([countToForEach()]);
  const shown = codeBlocksOf('README.md').filter(({ language, mark }) => language === 'diff' && !mark);
  assert.ok(shown.length > 0);
  for (const { text } of shown) assert.ok(migration.diff().includes(text.trimEnd()), text);
});

for (const { text, line } of codeBlocksOf('README.md').filter(({ mark }) => mark === 'output')) {
  test(`README.md:${line} shows what its command prints`, async () => {
    const [command, ...shown] = text.split('\n');
    const { stdout, stderr } = await cli(command.replace('$ tf-codemod ', '').replaceAll("'", ''));
    assert.fixture(stdout + stderr, shown.join('\n'));
  });
}

test("the README's bump makes the diff that it shows", async () => {
  const [command, diff] = codeBlocksOf('README.md').filter(({ mark }) => mark === 'bump');
  const { stdout } = await cli(`${command.text.trim().replace('npx tf-codemod ', '')} --dry-run`);
  assert.ok(stdout.includes(diff.text), stdout);
});

test('every refusal code is in the manual', () => {
  const manual = ['docs/refusals.md', ...namesIn('docs/transforms', '.md')].map(read).join('\n');
  const inSource = [...namesIn('src', '.ts'), ...namesIn('transforms', '.ts')]
    .flatMap((path) => read(path).match(/\bcode: [^,\n]*,\s+reason\b/g) ?? [])
    .flatMap((member) => [...member.matchAll(/[:?] '([a-z][a-z\d-]+)'/g)].map(([, code]) => code));
  // A code that reaches its refusal through a function shows in a fixture.
  const inFixtures = namesIn('fixtures', '/case.json')
    .flatMap((path) => Object.values<string>(JSON.parse(read(path)).sites ?? {}))
    .flatMap((codes) => codes.split(', '));
  const codes = [...new Set([...inSource, ...inFixtures])].filter((code) => code !== 'rewritten');
  assert.ok(inSource.includes('no-value'));
  assert.equal(
    codes.filter((code) => !manual.includes(`\`${code}\``)),
    [],
  );
});

test('every link between pages leads to a file, and to a heading that it has', () => {
  const withoutCodeBlocks = (page) => read(page).replace(/^```[^]*?^```/gm, '');
  const anchorsOf = (page) =>
    Array.from(withoutCodeBlocks(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', 'CHANGELOG.md', ...namesIn('docs', '.md')].flatMap((page) =>
    [
      ...withoutCodeBlocks(page)
        .replace(/`[^`\n]*`/g, '')
        .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g),
    ]
      .filter(([, file, anchor]) => {
        const target = file ? join(page, '..', file) : page;
        return !existsSync(join(PROJECT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.equal(broken, []);
});

test.run();
