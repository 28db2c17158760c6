// What `check --since` searches: the files that differ from a commit, and the folders that those reach.
import { posix } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import { type ChangedFile, foldersReached } from '../engine/gate/reach.js';
import { diskReader } from '../host/disk.js';
import { type Difference, Repository } from '../host/git.js';
import { linkTextOf } from '../host/paths.js';
import { foldersWithInputs } from '../model/discovery.js';
import { isSkippedFolder, isTerraformInput } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { overlayReader } from '../model/overlay-reader.js';
import { isWithin, parentOf, pathIn, resolvePath } from '../model/paths.js';
import type { Reader } from '../model/reader.js';
import { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { analysisLike } from './revisions.js';
import { SETTINGS_FILE } from './settings-file.js';

export interface Since {
  /** Any name that git has for a commit. */
  readonly ref: string;
  /** For a hook: `staged` leaves out untracked files, and takes everything if nothing is staged. `pushed` only leaves those out. */
  readonly hook?: 'staged' | 'pushed' | undefined;
  /** Further files that decide every finding, such as a transform's own, from the working directory. */
  readonly rules: readonly string[];
}

/** A changed file with its text at the commit, which is absent if the commit lacks it. */
interface Change extends ChangedFile {
  readonly oldText: (() => string) | undefined;
}

/** The same analysis, which parses only the modules that are asked for. */
export function skimming(analysis: Analysis): Analysis {
  const { snapshot, options } = analysis;
  return options.gists ? analysis : new Analysis(snapshot, { ...options, gists: new Map() }, analysis);
}

/** Undefined if the changes may reach everything. Throws UsageError. */
export async function foldersReachedSince(
  now: Analysis,
  { ref, hook, rules }: Since,
): Promise<Set<string> | undefined> {
  const { snapshot, project } = now;
  const top = project.workTree;
  if (snapshot.reader !== diskReader && !snapshot.watcher)
    throw new UsageError('A workspace made from strings has no commits to compare with.');
  if (top === undefined)
    throw new UsageError(`--since needs git, and ${snapshot.display(snapshot.folder)} is in no git repository.`);
  const repository = new Repository(top);
  const base = repository.mergeBase(ref);
  // Git sees no change in a folder that it ignores.
  if (project.gitIgnore.ignoresGivenFolder) return undefined;
  if (hook === 'staged' && !repository.hasStagedChanges(base)) return undefined;
  const asked = Promise.all([repository.differencesFrom(base), hook ? [] : repository.untracked()]);
  // The modules are skimmed while git looks at their files.
  project.modulesWhere(() => false);
  const changes = new WorkTreeChanges(now, top, repository).of(...(await asked));

  const ruleFiles = new Set(rules.map((typed) => snapshot.resolve(typed)));
  const reachesAll = ({ path }: Change): boolean =>
    ruleFiles.has(path) ||
    (posix.basename(path) === SETTINGS_FILE && isWithin(parentOf(path), snapshot.folder)) ||
    now.remote.givenFolders.some((dir) => isWithin(dir, path));
  if (!changes || changes.some(reachesAll)) return undefined;
  if (changes.length === 0) return new Set();
  return foldersReached(now, analysisBefore(now, changes), changes);
}

function analysisBefore(now: Analysis, changes: readonly Change[]): Analysis {
  const { snapshot, project } = now;
  // The listings and the gists of unchanged folders are at hand.
  const listed: Reader = {
    ...diskReader,
    list: (dir) => (snapshot.realPath(dir) === undefined ? undefined : snapshot.list(dir)),
  };
  const overlay = overlayReader(listed, new Map(changes.map(({ path, oldText }) => [path, oldText])));
  const gists = new Map(project.knownGists);
  for (const { path } of changes) gists.delete(parentOf(path));
  return analysisLike({ ...now.options, gists }, new Snapshot(overlay, snapshot.folder, snapshot.cwd));
}

/** Turns what git reports into changes of files, as Terraform reads those through symlinks and in submodules. */
class WorkTreeChanges {
  readonly #changes = new Map<string, Change>();
  #texts = new Map<string, string>();

  constructor(
    private readonly now: Analysis,
    private readonly top: string,
    private readonly repository: Repository,
  ) {}

  /** Undefined if a symlink to a folder has changed, or a submodule is gone, since any source may lead through that. */
  of(differences: readonly Difference[], untracked: readonly string[]): Change[] | undefined {
    const { snapshot } = this.now;
    // One process fetches the code. Any other file is fetched if the code reads it.
    const code = differences.filter(({ path, was }) => was === 'link' || isTerraformInput(posix.basename(path)));
    this.#texts = this.repository.contents(code.flatMap(({ blob }) => blob ?? []));
    const linked = new Set<string>();
    const added = untracked.map((path): Difference => ({ path, was: undefined, blob: undefined }));
    for (const { path: relative, was, blob } of [...differences, ...added]) {
      const path = resolvePath(this.top, relative);
      const link = linkTextOf(path);
      const oldTarget = was === 'link' && blob ? resolvePath(parentOf(path), this.#textOf(blob)) : undefined;
      const isFolder = (each: string | undefined): boolean => each !== undefined && snapshot.list(each).length > 0;
      if ((link !== undefined && isFolder(path)) || isFolder(oldTarget)) return undefined;
      if (was === 'submodule' && !isFolder(path)) return undefined;
      if (was === undefined && this.#changes.has(path)) continue;
      if (isFolder(path) && was !== 'file') this.#addAllIn(path);
      else if (oldTarget !== undefined) this.#add(path, () => this.#oldTextAt(oldTarget, differences));
      else this.#add(path, blob === undefined ? undefined : () => this.#textOf(blob));
      // Whether a folder only holds files for others depends on the links to them.
      for (const target of [oldTarget, link && snapshot.resolve(path)])
        if (target && isTerraformInput(posix.basename(target))) linked.add(target);
    }
    this.#addLinks();
    for (const path of linked) if (!this.#changes.has(path)) this.#add(path, () => snapshot.skim(path));
    return [...this.#changes.values()];
  }

  #add(path: string, oldText: Change['oldText']): void {
    const isThere = this.now.snapshot.realPath(path) !== undefined;
    this.#changes.set(path, { path, oldText, status: !oldText ? 'added' : isThere ? 'modified' : 'deleted' });
  }

  /** Git does not say what has changed in another repository, so all its files count as new. */
  #addAllIn(dir: string): void {
    for (const { name, kind, isLink } of this.now.snapshot.list(dir)) {
      if (kind !== 'directory') this.#add(pathIn(dir, name), undefined);
      else if (!isLink && !isSkippedFolder(name)) this.#addAllIn(pathIn(dir, name));
    }
  }

  /** A symlink changes with what it leads to. */
  #addLinks(): void {
    const { project, snapshot } = this.now;
    const linksTo = new Map<string, string[]>();
    // Finding the modules lists every folder of the work tree.
    if (foldersWithInputs(project.inside, project.surroundings).length === 0) return;
    for (const link of snapshot.listedPaths((_, { isLink, kind }) => isLink && kind !== 'directory')) {
      const target = resolvePath(parentOf(link), linkTextOf(link) ?? link);
      addTo(linksTo, pathIn(snapshot.resolve(parentOf(target)), posix.basename(target)), link);
    }
    for (const { path, oldText } of this.#changes.values())
      for (const link of linksTo.get(path) ?? []) if (!this.#changes.has(link)) this.#add(link, oldText);
  }

  /** The text at the commit of the file that a symlink led to. */
  #oldTextAt(path: string, differences: readonly Difference[]): string {
    const blob = differences.find((each) => each.was === 'file' && resolvePath(this.top, each.path) === path)?.blob;
    return blob === undefined ? this.now.snapshot.skim(path) : this.#textOf(blob);
  }

  #textOf(blob: string): string {
    return cached(this.#texts, blob, () => this.repository.contents([blob]).get(blob) as string);
  }
}
