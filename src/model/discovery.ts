import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Ignore } from 'ignore';
import { Source } from '../syntax/source.js';
import { isConfiguration, isSkippedFolder, isTerragruntFile, isVariableFile } from './file-names.js';
import { cached } from './groups.js';
import { ancestorsOf, type Snapshot } from './snapshot.js';

export interface Discovery {
  /** Folders that hold configuration files, parents first. */
  readonly modules: string[];
  readonly terragruntFiles: string[];
  readonly variableFiles: string[];
  readonly unlistable: string[];
}

/** Symlinked folders are not entered: what they lead to is found where it really is. */
export function discover(snapshot: Snapshot, top: string, except?: string): Discovery {
  const found: Discovery = { modules: [], terragruntFiles: [], variableFiles: [], unlistable: [] };
  const pending = [top];
  for (let dir = pending.pop(); dir !== undefined; dir = pending.pop()) {
    if (dir === except) continue;
    if (snapshot.listingError(dir)) found.unlistable.push(dir);
    const prefix = dir.endsWith('/') ? dir : `${dir}/`;
    const below: string[] = [];
    let isModule = false;
    for (const { name, kind, isLink } of snapshot.list(dir)) {
      if (kind === 'directory') {
        if (!isLink && !isSkippedFolder(name)) below.push(prefix + name);
      } else if (isConfiguration(name)) isModule = true;
      else if (isVariableFile(name)) found.variableFiles.push(prefix + name);
      else if (isTerragruntFile(name)) found.terragruntFiles.push(prefix + name);
    }
    if (isModule) found.modules.push(dir);
    for (const child of below.reverse()) pending.push(child);
  }
  return found;
}

export function workTreeOf(snapshot: Snapshot): string | undefined {
  return ancestorsOf(snapshot.folder).find((dir) => snapshot.has(dir, '.git'));
}

/** Whether git ignores a folder below the given one. The given folder itself was asked for, whatever git says. */
export function gitIgnores(snapshot: Snapshot, workTree: string | undefined): (dir: string) => boolean {
  const rules = new Map<string, Ignore | undefined>();
  const rulesIn = (dir: string): Ignore | undefined =>
    cached(rules, dir, () => {
      const file = snapshot.has(dir, '.gitignore') ? snapshot.follow(posix.join(dir, '.gitignore')) : undefined;
      if (!(file instanceof Source)) return undefined;
      return (createRequire(import.meta.url)('ignore') as () => Ignore)().add(file.text);
    });
  const ignoredBelow = (top: string, dir: string): boolean => {
    for (const holder of ancestorsOf(dir).slice(1)) {
      if (holder.length < top.length) break;
      const verdict = rulesIn(holder)?.test(`${posix.relative(holder, dir)}/`);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  };
  const top = workTree === undefined || ignoredBelow(workTree, snapshot.folder) ? snapshot.folder : workTree;
  const verdicts = new Map<string, boolean>();
  return (dir) => cached(verdicts, dir, () => ignoredBelow(top, dir));
}
