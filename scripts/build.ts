// Builds dist/: the bundles, and the declarations in dist/types.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { build, type Plugin } from 'esbuild';

const PROJECT = join(import.meta.dirname, '..');
const DIST = join(PROJECT, 'dist');
const LIBRARY = { index: 'src/index.ts', transforms: 'transforms/index.ts', testing: 'src/testing.ts' };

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
    entryPoints: { ...LIBRARY, cli: 'src/cli/start.ts' },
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
  const emitted = mkdtempSync(join(tmpdir(), 'tf-codemod-types-'));
  try {
    const args = [compiler, '-p', 'tsconfig.build.json', '--outDir', emitted];
    execFileSync(process.execPath, args, { cwd: PROJECT, stdio: 'inherit' });
    publishDeclarations(emitted);
  } finally {
    rmSync(emitted, { recursive: true, force: true });
  }
}

const CODE_LINE = /^(?! *\/?\*).*$/gm;
const SPECIFIER = /(?<=(?:from |import ?\(?)['"])[^'"\n]+(?=['"])/g;

/** Copies those that the entry points reach, with a relative path for each alias of tsconfig.json, as tsc keeps those. */
function publishDeclarations(emitted: string): void {
  const config = JSON.parse(readFileSync(join(PROJECT, 'tsconfig.json'), 'utf8')) as {
    compilerOptions: { paths: Record<string, [string]> };
  };
  const stemOf = (path: string): string => posix.normalize(path).replace(/\.[jt]s$/, '');
  const aliases = new Map(Object.entries(config.compilerOptions.paths).map(([name, [path]]) => [name, stemOf(path)]));
  const reached = new Set(Object.values(LIBRARY).map(stemOf));
  for (const stem of reached) {
    const dir = posix.dirname(stem);
    const relink = (specifier: string): string => {
      const target = specifier.startsWith('.') ? stemOf(posix.join(dir, specifier)) : aliases.get(specifier);
      if (target === undefined) return specifier;
      reached.add(target);
      return `${posix.relative(dir, target).replace(/^(?!\.)/, './')}.js`;
    };
    const text = readFileSync(join(emitted, `${stem}.d.ts`), 'utf8').replace(CODE_LINE, (code) =>
      code.replace(SPECIFIER, relink),
    );
    mkdirSync(join(DIST, 'types', dir), { recursive: true });
    writeFileSync(join(DIST, 'types', `${stem}.d.ts`), text);
  }
}

rmSync(DIST, { recursive: true, force: true });
await bundle();
declare();
