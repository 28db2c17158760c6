// Which files of the work tree a path may name, when only its outline is known.
import { posix } from 'node:path';
import { isSkippedFolder } from '../model/file-names.js';
import { ancestorsOf, isWithin, pathIn, resolvePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { ANY_TEXT, fitsOutline } from '../values/outlines.js';

/** The files at any depth that git does not ignore. */
export function trackedFiles(project: Project, dir: string): string[] {
  return filesBelow(project, dir, () => false);
}

/**
 * The files and folders that an outline with an unknown part may name from the folder `base`. An unknown part at the start may
 * lead anywhere in `tree`. What git ignores may be a secret, so it counts only where the outline spells its name.
 */
export function filesFitting(project: Project, tree: string, base: string, outline: string): string[] {
  const start = outline.lastIndexOf('/', outline.indexOf(ANY_TEXT)) + 1;
  const names = outline
    .slice(start)
    .split('/')
    .filter((name) => name !== '' && name !== '.');
  const climb = names.lastIndexOf('..');
  const isAnchored = climb < 0 && !outline.startsWith(ANY_TEXT);
  const top = isAnchored ? resolvePath(base, outline.slice(0, start)) : tree;
  // An absolute path outside the tree is read where it is.
  if (!isWithin(tree, top) && (isWithin(top, tree) || !outline.startsWith('.'))) return [];
  const rest = climb < 0 ? names : [ANY_TEXT, ...names.slice(climb + 1)];
  const pattern = (isAnchored ? pathIn(top, '') : '') + rest.join('/');
  const spelt = rest.filter((name) => name.replaceAll(ANY_TEXT, '') !== '');
  const isSpelt = (name: string): boolean => spelt.some((each) => fitsOutline(name, each));
  const files = filesBelow(project, top, isSpelt);
  if (spelt.at(-1) !== rest.at(-1)) return files.filter((path) => fitsOutline(path, pattern));
  // A name that is spelt out may be a folder's, which is then read whole.
  const fitting = files.flatMap(
    (file) => ancestorsOf(file).find((path) => isWithin(top, path) && fitsOutline(path, pattern)) ?? [],
  );
  return [...new Set(fitting)].filter((path) => !isWithin(path, base));
}

function filesBelow({ snapshot, gitIgnore }: Project, top: string, isWanted: (name: string) => boolean): string[] {
  const files: string[] = [];
  const seen = new Set([snapshot.realPath(top)]);
  const folders = [{ dir: top, takesAll: gitIgnore.ignoresFolder(top) }];
  for (const { dir, takesAll } of folders) {
    for (const { name, kind } of snapshot.list(dir)) {
      const path = pathIn(dir, name);
      const isFolder = kind === 'directory';
      const isIgnored = isFolder ? gitIgnore.ignoresFolder(path) : gitIgnore.ignoresFile(path) || isSecret(path);
      if (isSkippedFolder(name) || (isIgnored && !takesAll && !isWanted(name))) continue;
      if (!isFolder) files.push(path);
      const real = isFolder ? snapshot.realPath(path) : undefined;
      // A link to a folder above would otherwise bring in the whole disk.
      if (real === undefined || seen.has(real) || isWithin(real, top)) continue;
      seen.add(real);
      folders.push({ dir: path, takesAll: takesAll || isIgnored });
    }
  }
  return files;
}

/** These are often ignored by a rule of the user's own, which the repository does not show. */
export function isSecret(path: string): boolean {
  return /^\.env($|\.|rc$)|\.tfstate($|\.)/.test(posix.basename(path));
}
