// Compiling the bundle takes as long as a small run, so the build saves V8's compiled code beside it.
const { existsSync, readFileSync } = require('node:fs');
const { createRequire, Module, wrap } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const BUNDLE = join(__dirname, '../dist/bundle.cjs');

/** `check` uses far more of the code than the rest do, so it has a cache of its own. Any other Node finds neither. */
function codeCacheOf(command) {
  const name = [command === 'check' ? 'check' : 'bundle', process.version, process.platform, process.arch].join('-');
  return join(__dirname, `../dist/${name}.cache`);
}

function load(command) {
  if (!existsSync(BUNDLE)) {
    console.error('error: tf-codemod is not built. Run `npm ci` in its folder.');
    process.exit(2);
  }
  const cache = codeCacheOf(command);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(wrap(readFileSync(BUNDLE, 'utf8')), { filename: BUNDLE, cachedData });
  // A package that imports the library in this process gets this same engine.
  const loaded = Object.assign(new Module(BUNDLE), { filename: BUNDLE, loaded: true });
  require.cache[BUNDLE] = loaded;
  script.runInThisContext()(loaded.exports, createRequire(BUNDLE), loaded, BUNDLE);
  return { bundle: loaded.exports, script };
}

module.exports = { codeCacheOf, load };
