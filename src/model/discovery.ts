import {
  isComponentFile,
  isConfiguration,
  isHclFile,
  isSkippedFolder,
  isTerragruntFile,
  isVariableFile,
  SOURCE_VERSION_FILE,
  STACK_FILE,
} from './file-names.js';
import { MODULE_MANIFEST, parseManifest } from './module-manifest.js';
import { ancestorsOf, parentOf, pathIn } from './paths.js';
import type { Snapshot } from './snapshot.js';

export interface Discovery {
  /** Folders that hold configuration files, parents first. */
  readonly modules: string[];
  readonly terragruntFiles: string[];
  readonly stackFiles: string[];
  readonly componentFiles: string[];
  readonly variableFiles: string[];
  /** Those of the kinds above too. */
  readonly hclFiles: string[];
  readonly unlistable: string[];
}

/** The folders that hold a module, a variable file or any `.hcl` file. */
export function foldersWithInputs(...found: readonly Discovery[]): string[] {
  const dirs = found.flatMap(({ modules, hclFiles, terragruntFiles, variableFiles }) => [
    ...modules,
    ...[...hclFiles, ...terragruntFiles, ...variableFiles].map(parentOf),
  ]);
  return [...new Set(dirs)];
}

/** Symlinked folders are not entered: what they lead to is found where it really is. */
export function discover(snapshot: Snapshot, top: string, except?: string): Discovery {
  const found: Discovery = {
    modules: [],
    terragruntFiles: [],
    stackFiles: [],
    componentFiles: [],
    variableFiles: [],
    hclFiles: [],
    unlistable: [],
  };
  snapshot.watcher?.folders.lookedForInputsBelow(top);
  const pending = [top];
  for (let dir = pending.pop(); dir !== undefined; dir = pending.pop()) {
    if (dir === except || (dir !== top && (isOtherBranch(snapshot, dir) || holdsDownloads(snapshot, dir)))) continue;
    if (snapshot.listingError(dir)) found.unlistable.push(dir);
    const below: string[] = [];
    let isModule = false;
    for (const { name, kind, isLink } of snapshot.list(dir)) {
      if (kind !== 'directory' && isHclFile(name)) found.hclFiles.push(pathIn(dir, name));
      if (kind === 'directory') {
        if (!isLink && !isSkippedFolder(name)) below.push(pathIn(dir, name));
      } else if (isConfiguration(name)) isModule = true;
      else if (isVariableFile(name)) found.variableFiles.push(pathIn(dir, name));
      else if (isTerragruntFile(name)) found.terragruntFiles.push(pathIn(dir, name));
      else if (name === STACK_FILE) found.stackFiles.push(pathIn(dir, name));
      else if (isComponentFile(name)) found.componentFiles.push(pathIn(dir, name));
    }
    if (isModule) found.modules.push(dir);
    for (const child of below.reverse()) pending.push(child);
  }
  return found;
}

/** `TF_DATA_DIR` and Terragrunt's `download_dir` may put fetched code in a folder of any name. */
function holdsDownloads(snapshot: Snapshot, dir: string): boolean {
  if (snapshot.has(dir, SOURCE_VERSION_FILE)) return true;
  if (!dir.endsWith('/modules') || !snapshot.has(dir, MODULE_MANIFEST)) return false;
  return parseManifest(snapshot.skim(pathIn(dir, MODULE_MANIFEST))) !== undefined;
}

/** Whether `git worktree add` has made a folder inside a checkout. A submodule's `.git` leads to `modules` instead. */
function isOtherBranch(snapshot: Snapshot, dir: string): boolean {
  if (!snapshot.has(dir, '.git')) return false;
  const link = snapshot.skim(pathIn(dir, '.git')).trim().replaceAll('\\', '/');
  const isWorkTree = /^gitdir: .*\/worktrees\/[^/]+$/.test(link) && !link.includes('.git/modules/');
  return isWorkTree && ancestorsOf(dir).some((above) => above !== dir && snapshot.has(above, '.git'));
}

export function workTreeOf(snapshot: Snapshot): string | undefined {
  return ancestorsOf(snapshot.folder).find((dir) => snapshot.has(dir, '.git'));
}

/** A module's folder, and its `tests` folder if it has one. */
export function withTestsFolder(snapshot: Snapshot, dir: string): string[] {
  return snapshot.has(dir, 'tests') ? [dir, snapshot.resolve('tests', dir)] : [dir];
}
