import { posix } from 'node:path';
import { pathIn, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { Source } from '../syntax/source.js';
import type { Context } from './evaluator/evaluate.js';

/** What `file()` and `fileset()` see when Terraform runs in `dir`. */
export function fileAccess(
  { snapshot, gitIgnore }: Project,
  dir: string,
): Required<Pick<Context, 'readFile' | 'listFiles'>> {
  return {
    readFile(path) {
      const file = snapshot.source(snapshot.resolve(path, dir));
      return file instanceof Source && !file.isLossy ? file.text : undefined;
    },
    listFiles(path, wanted) {
      const top = snapshot.resolve(path, dir);
      if (wanted) snapshot.restsOnFiles(top, wanted);
      if (snapshot.list(top).length === 0 && !gitIgnore.ignoresFolder(top)) return undefined;
      const files: string[] = [];
      const folders = [''];
      for (const folder of folders) {
        for (const { name, kind, isLink } of snapshot.list(folder === '' ? top : pathIn(top, folder))) {
          if (kind === 'directory' && isLink) return undefined;
          (kind === 'directory' ? folders : files).push(folder === '' ? name : pathIn(folder, name));
        }
      }
      const isIgnored = (file: string): boolean => gitIgnore.ignoresFile(pathIn(top, file));
      const mayLack = (sample: string, matches: (file: string) => boolean): boolean => {
        const present = files.filter(matches);
        // One ignored file that is here shows that the build has run.
        if (present.some(isIgnored)) return false;
        if (isIgnored(sample)) return true;
        const isPlaceholder = (file: string): boolean => /^(\.|readme)/i.test(posix.basename(file));
        return (
          present.every(isPlaceholder) && gitIgnore.samplesIn(top).some((path) => matches(relativePath(top, path)))
        );
      };
      return { files, mayLack };
    },
  };
}
