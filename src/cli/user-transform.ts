import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, extname } from 'node:path';
import * as transforms from '../../transforms/index.js';
import type { FileTransform } from '../engine/file-transform.js';
import { type Transform, TransformError } from '../engine/transform.js';
import { requireFile } from '../host/typed-paths.js';
import * as api from '../index.js';
import { UsageError } from '../model/usage-error.js';
import { type Chosen, chosenOf } from './chosen-transform.js';

/** Loads a .ts or .js file. Its imports of `tf-codemod` get this very engine, so nothing need be installed beside it. */
export async function loadTransform(path: string): Promise<Chosen> {
  requireFile(path);
  const file = realpathSync(path);
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti');
  const jiti = createJiti(file, {
    virtualModules: { 'tf-codemod': api, 'tf-codemod/transforms': transforms },
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
  });
  let exports: unknown;
  try {
    // Left to itself, jiti hands an ES module to Node, which would find another copy of the engine or none.
    exports = await jiti.evalModule(readFileSync(file, 'utf8'), { filename: file, async: true, forceTranspile: true });
  } catch (error) {
    throw new TransformError(path, 'loading', error);
  }
  const transform = onlyTransformIn(exports, path);
  if (isDefined(transform)) return chosenOf(transform);
  const name = basename(path, extname(path));
  return {
    name,
    summary: `The rule ${name} would change this code`,
    options: undefined,
    stepWith: (options) => ({ name, run: transform, options }),
  };
}

function isDefined(transform: Transform | FileTransform): transform is Transform {
  return 'definition' in transform;
}

function onlyTransformIn(exports: unknown, path: string): Transform | FileTransform {
  if (typeof exports === 'function') return exports as Transform | FileTransform;
  const all = Object.entries(exports ?? {}).filter(([name]) => name !== 'module.exports');
  const byDefault = all.find(([name]) => name === 'default');
  // Node makes the exports of a CommonJS file its default export.
  if (typeof byDefault?.[1] === 'object') return onlyTransformIn(byDefault[1], path);
  if (typeof byDefault?.[1] === 'function') return byDefault[1] as Transform | FileTransform;
  const functions = all.filter((entry): entry is [string, Transform | FileTransform] => typeof entry[1] === 'function');
  const defined = functions.filter(([, each]) => isDefined(each));
  const [only, ...others] = defined.length > 0 ? defined : functions;
  if (!only) {
    throw new UsageError(
      `${path} exports no transform. Export the result of defineTransform(), or a function (file, api, options).`,
    );
  }
  if (others.length === 0) return only[1];
  const names = [only, ...others].map(([name]) => name).join(', ');
  throw new UsageError(`${path} exports several transforms (${names}). Make the one to run its default export.`);
}
