// What `check --since` searches: the files that differ from a commit, and the folders that those reach.
import { posix } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import { foldersReached } from '../engine/gate/reach.js';
import { diskReader } from '../host/disk.js';
import { Repository } from '../host/git.js';
import { overlayReader } from '../model/overlay-reader.js';
import { isWithin, parentOf } from '../model/paths.js';
import type { Reader } from '../model/reader.js';
import { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { analysisLike } from './revisions.js';
import { SETTINGS_FILE } from './settings-file.js';
import { type FileChange, WorkTreeChanges } from './work-tree-changes.js';

export interface Since {
  /** Any name that git has for a commit. */
  readonly ref: string;
  /** For a hook: `staged` leaves out untracked files, and takes everything if nothing is staged. `pushed` only leaves those out. */
  readonly hook?: 'staged' | 'pushed' | undefined;
  /** Further files that decide every finding, such as a transform's own, from the working directory. */
  readonly rules: readonly string[];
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
  project.skim();
  const changes = new WorkTreeChanges(now, top, repository).of(...(await asked));

  const ruleFiles = new Set(rules.map((typed) => snapshot.resolve(typed)));
  const reachesAll = ({ path }: FileChange): boolean =>
    ruleFiles.has(path) ||
    (posix.basename(path) === SETTINGS_FILE && isWithin(parentOf(path), snapshot.folder)) ||
    now.remote.givenFolders.some((dir) => isWithin(dir, path));
  if (!changes || changes.some(reachesAll)) return undefined;
  if (changes.length === 0) return new Set();
  return foldersReached(now, analysisBefore(now, changes), changes);
}

function analysisBefore(now: Analysis, changes: readonly FileChange[]): Analysis {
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
