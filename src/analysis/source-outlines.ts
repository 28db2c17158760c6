// Which folders a `source` may name when it is not known in full.
import { pathIn } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { ANY_TEXT, fitsOutline, isExactOutline } from '../values/outlines.js';

/** Whether the part of a source that is known shows that it is fetched from elsewhere. */
export function isRemoteOutline(outline: string): boolean {
  return (
    /::|:\/\/|^git@|^(github\.com|bitbucket\.org)\//.test(outline) ||
    (outline.startsWith(ANY_TEXT) && /\?(ref|version)=/.test(outline))
  );
}

/**
 * Tells the folders that a local source with this outline may lead to from the folder `from`. An unknown part at the
 * start may lead anywhere. One further on is taken to stay inside the folder that the text before it names.
 */
export function foldersFitting(snapshot: Snapshot, from: string, outline: string): (dir: string) => boolean {
  const path = outline.replace(/\?.*/, '').replaceAll('\\', '/');
  if (isExactOutline(path)) {
    const folder = snapshot.resolve(path, from);
    return (dir) => dir === folder;
  }
  const start = path.lastIndexOf('/', path.indexOf(ANY_TEXT)) + 1;
  const rest = path
    .slice(start)
    .split('/')
    .filter((name) => name !== '' && name !== '.');
  const lastClimb = rest.lastIndexOf('..');
  const isAnchored = lastClimb < 0 && !path.startsWith(ANY_TEXT);
  const pattern = isAnchored
    ? pathIn(snapshot.resolve(path.slice(0, start), from), rest.join('/'))
    : (lastClimb < 0 ? rest : [ANY_TEXT, ...rest.slice(lastClimb + 1)]).join('/');
  // An unknown part may be empty or ".", and the source then names the folder before it.
  const shortest = pattern.replaceAll(`/${ANY_TEXT}/`, '/').replace(new RegExp(`/${ANY_TEXT}$`), '');
  return (dir) => fitsOutline(dir, pattern) || fitsOutline(dir, shortest);
}
