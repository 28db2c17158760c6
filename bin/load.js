// Compiling the bundle takes as long as a small run, so the build saves V8's compiled code beside it.
const { existsSync, readFileSync } = require('node:fs');
const { createRequire, Module, wrap } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const BUNDLE = join(__dirname, '../dist/bundle.cjs');
/** Compiled code suits only the Node that made it. Any other finds no cache, and compiles the bundle. */
const CODE_CACHE = join(__dirname, `../dist/bundle-${process.version}-${process.platform}-${process.arch}.cache`);

function load() {
  if (!existsSync(BUNDLE)) {
    console.error('error: tf-codemod is not built. Run `npm ci` in its folder.');
    process.exit(2);
  }
  const cachedData = existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined;
  // Node 20 decodes a buffer faster than it reads a file as text.
  const script = new Script(wrap(readFileSync(BUNDLE).toString()), { filename: BUNDLE, cachedData });
  // Without this entry, a package that imports the library would load a second engine.
  const loaded = Object.assign(new Module(BUNDLE), { filename: BUNDLE, loaded: true });
  require.cache[BUNDLE] = loaded;
  script.runInThisContext()(loaded.exports, createRequire(BUNDLE), loaded, BUNDLE);
  return { bundle: loaded.exports, script };
}

module.exports = { CODE_CACHE, load };
