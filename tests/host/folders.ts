import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Runs `work` in a new folder that holds these files. */
export async function inFolder(files: Record<string, string | Buffer>, work: (folder: string) => unknown) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'host-')));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Each file's text by its name, and '' for an empty folder. */
export function contentsOf(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    names.flatMap((name) => {
      const path = join(folder, name);
      if (statSync(path).isFile()) return [[name, readFileSync(path, 'utf8')]];
      return readdirSync(path).length === 0 ? [[name, '']] : [];
    }),
  );
}

export async function rejection(promise: Promise<unknown>) {
  const fulfilled = Symbol();
  const error = await promise.then(
    () => fulfilled,
    (reason) => reason,
  );
  if (error === fulfilled) throw new Error('It should have been rejected.');
  return error;
}
