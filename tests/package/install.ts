// Installs the package as users do, outside the checkout. It needs the npm registry, so `npm test` leaves it out.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse as parseYaml } from 'yaml';

const PROJECT = join(import.meta.dirname, '../..');
const TOOLS = join(PROJECT, 'node_modules/.bin');
const scratch = mkdtempSync(join(tmpdir(), 'tf-codemod-package-'));
const repository = join(scratch, 'repository');
const gitUrl = `git+${pathToFileURL(repository).href}`;
const tarball = () => join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? 'missing.tgz');

// `npm run` and tsx put this checkout's tools within reach, where they would hide a missing dependency.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(NODE_PATH|npm_config_local_prefix)$/.test(name)),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((dir) => !dir.endsWith('node_modules/.bin'))
    .join(':'),
};

function run(cwd, program, args, expected = 0) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  assert.is(status, expected, `${program} ${args.join(' ')} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

const install = (cwd, ...args) =>
  run(cwd, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', '--allow-git=root', ...args]);

function newProject(name) {
  const dir = join(scratch, name);
  mkdirSync(dir);
  writeFileSync(join(dir, 'package.json'), '{ "private": true, "type": "module" }\n');
  cpSync(join(PROJECT, 'examples/infra'), join(dir, 'infra'), { recursive: true });
  return dir;
}

function useAsDependency(dir) {
  const cli = join(dir, 'node_modules/.bin/tf-codemod');
  assert.match(run(dir, cli, ['list', 'split-inline-routes']), '## Symptom');
  assert.match(run(dir, cli, ['apply', 'split-inline-routes', 'infra', '--dry-run']), '+resource "aws_route"');

  cpSync(join(import.meta.dirname, 'consumer/script.ts'), join(dir, 'script.ts'));
  const compilerOptions = { strict: true, module: 'NodeNext', target: 'ES2023', types: [], skipLibCheck: false };
  writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['script.ts'] }));
  run(dir, join(TOOLS, 'tsc'), ['-p', '.']);
  assert.equal(
    [...new Set(JSON.parse(run(dir, process.execPath, ['script.js'])))],
    ['count-to-for-each rewritten', 'split-inline-routes rewritten', 'set-domain rewritten'],
  );
  assert.match(readFileSync(join(dir, 'infra/modules/network/main.tf'), 'utf8'), 'domain = "standard"');
}

test.after(() => rmSync(scratch, { recursive: true, force: true }));

test('a copy of the working tree packs, with no source and no private alias', () => {
  const paths = run(PROJECT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const path of paths.filter((each) => each && !each.startsWith('fixtures/') && existsSync(join(PROJECT, each)))) {
    cpSync(join(PROJECT, path), join(repository, path));
  }
  run(repository, 'git', ['init', '-q']);
  run(repository, 'git', ['add', '.']);
  run(repository, 'git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Copy']);
  symlinkSync(join(PROJECT, 'node_modules'), join(repository, 'node_modules'));
  run(repository, 'npm', ['pack', '--pack-destination', scratch]);
  rmSync(join(repository, 'node_modules'));

  const packed = run(scratch, 'tar', ['tzf', tarball()]).trim().split('\n');
  const tops = new Set(packed.map((path) => path.split('/')[1]));
  assert.equal(
    [...tops].filter(
      (top) => !['CHANGELOG.md', 'LICENSE', 'README.md', 'bin', 'dist', 'docs', 'package.json'].includes(top),
    ),
    [],
  );
  assert.not.match(
    run(scratch, 'tar', ['xzOf', tarball(), 'package/dist/types']),
    /^(?=import |export ).*(from |import[ (])['"](#|tf-codemod)/m,
  );
});

test('publint finds nothing', () => {
  run(scratch, join(TOOLS, 'publint'), ['run', tarball(), '--strict']);
});

test('attw finds nothing', () => {
  run(scratch, join(TOOLS, 'attw'), [tarball(), '--profile', 'esm-only']);
});

test('from the tarball, the CLI runs, and a strict script type-checks and runs', () => {
  const dir = newProject('from-tarball');
  install(dir, tarball());
  useAsDependency(dir);
});

test('from a git URL too', () => {
  const dir = newProject('from-git');
  install(dir, gitUrl);
  useAsDependency(dir);
});

test('installed as pre-commit installs it, the hook fails on a finding, and a transform needs nothing beside it', () => {
  const dir = newProject('hooked');
  const prefix = join(scratch, 'prefix');
  install(dir, '--install-links', '-g', '--prefix', prefix, gitUrl);
  const [hook] = parseYaml(readFileSync(join(PROJECT, '.pre-commit-hooks.yaml'), 'utf8'));
  const [program, ...args] = hook.entry.split(' ');
  const cli = join(prefix, 'bin', program);
  run(dir, 'git', ['init', '-q']);
  assert.match(run(dir, cli, args, 1), 'aws_route_table.private');

  const transform = `import { hcl } from 'tf-codemod';
    export default (file, { tf }) =>
      tf(file.source).find('attribute', { name: 'domain' }).replaceWith(hcl\`domain = "standard"\`).toSource();`;
  writeFileSync(join(dir, 'mine.ts'), transform);
  assert.match(run(dir, cli, ['apply', 'mine.ts', '--dry-run']), '+  domain = "standard"');
});

test.run();
