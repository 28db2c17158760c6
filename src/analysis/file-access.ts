import { posix } from 'node:path';
import type { Snapshot } from '../model/snapshot.js';
import { Source } from '../syntax/source.js';
import type { Context } from './evaluator/evaluate.js';

/** What `file()` and `fileset()` see when Terraform runs in `dir`. */
export function fileAccess(snapshot: Snapshot, dir: string): Required<Pick<Context, 'readFile' | 'listFiles'>> {
  return {
    readFile(path) {
      const file = snapshot.source(snapshot.resolve(path, dir));
      return file instanceof Source ? file.text : undefined;
    },
    listFiles(path) {
      const top = snapshot.resolve(path, dir);
      if (snapshot.list(top).length === 0) return undefined;
      const files: string[] = [];
      const folders = [''];
      for (const folder of folders) {
        for (const { name, kind, isLink } of snapshot.list(posix.join(top, folder).replace(/(?<=.)\/$/, ''))) {
          if (kind === 'directory' && isLink) return undefined;
          (kind === 'directory' ? folders : files).push(posix.join(folder, name));
        }
      }
      return files;
    },
  };
}
