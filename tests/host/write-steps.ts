import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const STEPS = ['accessSync', 'writeFileSync', 'renameSync', 'chmodSync', 'mkdirSync', 'rmSync', 'rmdirSync'];

export const OLD = { 'a.tf': 'old a\n', 'gone.tf': 'gone\n', 'sub/b.tf': '\uFEFFold é\r\n' };
export const NEW = { 'a.tf': 'new a\n', 'fresh/moved.tf': 'moved\n', 'sub/b.tf': '\uFEFFnew é\r\n' };

export function writesIn(folder: string) {
  return Object.keys({ ...OLD, ...NEW })
    .sort()
    .map((name) => ({ path: `${folder}/${name}`, before: OLD[name], after: NEW[name] }));
}

/** Calls `hook` before each call of `work` that changes the disk. `tear` makes a write of half the text. */
export async function beforeEachStep(
  hook: (step: { name: string; args: string[]; tear: () => void }) => void,
  work: () => Promise<unknown>,
) {
  const originals = Object.fromEntries(STEPS.map((name) => [name, fs[name]]));
  let isInside = false;
  for (const name of STEPS) {
    fs[name] = (...args) => {
      if (isInside) return originals[name](...args);
      const tear = () => name === 'writeFileSync' && originals[name](args[0], args[1].slice(0, args[1].length / 2));
      isInside = true;
      try {
        hook({ name, args, tear });
        return originals[name](...args);
      } finally {
        isInside = false;
      }
    };
  }
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    Object.assign(fs, originals);
    syncBuiltinESMExports();
  }
}
