// Builds dist/: one bundle for the CLI and the library, so that they share one engine, and the entry points into it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Script } from 'node:vm';
import { build } from 'esbuild';
import type { main } from '../src/cli/main.js';
import { declare } from './declarations.js';

const PROJECT = join(import.meta.dirname, '..');
const DIST = join(PROJECT, 'dist');
const LIBRARY = { index: 'src/index.ts', transforms: 'transforms/index.ts', testing: 'src/testing.ts' };

type Bundle = Record<string, object> & { main: typeof main };

const { CODE_CACHE, load } = createRequire(import.meta.url)('../bin/load.js') as {
  CODE_CACHE: string;
  load: () => { bundle: Bundle; script: Script };
};

async function bundleSource(): Promise<Uint8Array> {
  const contents = [
    ...Object.entries(LIBRARY).map(([name, path]) => `export * as ${name} from './${path}';`),
    "export { main } from './src/cli/main.ts';",
    "export { start } from './src/cli/start.ts';",
  ].join('\n');
  const { outputFiles } = await build({
    absWorkingDir: PROJECT,
    stdin: { contents, resolveDir: PROJECT },
    bundle: true,
    write: false,
    // Node 20 can keep the compiled code of a script, but not that of an ES module.
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    define: { 'import.meta.url': 'bundleUrl' },
    // Whatever the source loads through createRequire, such as hcl2json and jiti, stays outside.
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
  });
  return outputFiles[0]?.contents as Uint8Array;
}

function writeEntryPoints(bundle: Bundle): void {
  for (const name of Object.keys(LIBRARY)) {
    const names = Object.keys(bundle[name] as object).join(', ');
    const code = `import bundle from './bundle.cjs';\n\nexport const { ${names} } = bundle.${name};\n`;
    writeFileSync(join(DIST, `${name}.js`), code);
  }
}

/** V8 compiles a function when it first runs, so the cache holds what this run uses. Each run pays to load all of it. */
async function writeCodeCache(bundle: Bundle, script: Script): Promise<void> {
  const nowhere = { write: (): void => undefined };
  const streams = { stdin: Readable.from([]), stdout: nowhere, stderr: nowhere, env: {} };
  await bundle.main(['apply', 'count-to-for-each', join(PROJECT, 'examples/infra'), '--dry-run'], streams);
  writeFileSync(CODE_CACHE, script.createCachedData());
}

const source = await bundleSource();
rmSync(DIST, { recursive: true, force: true });
mkdirSync(DIST);
writeFileSync(join(DIST, 'bundle.cjs'), source);
const { bundle, script } = load();
writeEntryPoints(bundle);
await writeCodeCache(bundle, script);
declare(Object.values(LIBRARY));
