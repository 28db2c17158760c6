// npm runs this after `npm ci`, before it packs, and when it installs from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Standard output is for `npm pack`, whose callers read the tarball's name from it.
const npm = (...args) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args, '--global=false', '--location=project'], {
    stdio: ['ignore', process.stderr, process.stderr],
  });

// With `npm install -g git+...`, as pre-commit runs it, npm leaves the clone without the tools that build it.
if (!existsSync('node_modules/esbuild')) {
  npm('ci', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
npm('run', 'build');
