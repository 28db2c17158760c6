// Builds dist/: the bundles, and the declarations in dist/types.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build, type Plugin } from 'esbuild';

const PROJECT = join(import.meta.dirname, '..');
const DIST = join(PROJECT, 'dist');

/** yargs needs these only to lay out help, and their tables of Unicode are slow to set up. */
const deferHelpLayout: Plugin = {
  name: 'defer-help-layout',
  setup(bundler): void {
    bundler.onResolve({ filter: /^(cliui|string-width)$/ }, ({ path, importer, resolveDir }) =>
      /node_modules[\\/]yargs[\\/]/.test(importer)
        ? { path, namespace: 'deferred', pluginData: resolveDir }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'deferred' }, ({ path, pluginData }) => ({
      contents: `export default (...args) => require('${path}').default(...args);`,
      resolveDir: pluginData as string,
    }));
  },
};

async function bundle(): Promise<void> {
  await build({
    absWorkingDir: PROJECT,
    entryPoints: {
      index: 'src/index.ts',
      transforms: 'transforms/index.ts',
      testing: 'src/testing.ts',
      cli: 'src/cli/start.ts',
    },
    outdir: DIST,
    bundle: true,
    // The entry points share their chunks, and so one engine.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // Whatever the source loads through createRequire, hcl2json among it, stays outside as well.
    external: ['jiti'],
    minifyWhitespace: true,
    lineLimit: 200,
    plugins: [deferHelpLayout],
    logLevel: 'warning',
  });
}

function declare(): void {
  const compiler = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  execFileSync(process.execPath, [compiler, '-p', 'tsconfig.build.json'], { cwd: PROJECT, stdio: 'inherit' });
}

rmSync(DIST, { recursive: true, force: true });
await bundle();
declare();
