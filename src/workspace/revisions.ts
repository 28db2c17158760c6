import { posix } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import type { DeploymentOptions } from '../analysis/options.js';
import { diskReader } from '../host/disk.js';
import { Repository } from '../host/git.js';
import type { Revisions } from '../migrate/undo/records.js';
import { isTerraformInput } from '../model/file-names.js';
import { cached } from '../model/groups.js';
import { overlayReader } from '../model/overlay-reader.js';
import { pathIn } from '../model/paths.js';
import { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';

/** The tree on both sides of a commit. What git does not track, such as state, is as it is on the disk. */
export function revisionsAround(now: Analysis, name: string): Revisions {
  if (typeof name !== 'string' || name === '') throw new UsageError('undo takes the name of a commit.');
  const { snapshot, project } = now;
  if (!snapshot.watcher) throw new UsageError('A workspace made from strings has no commits to undo.');
  const top = project.workTree;
  if (top === undefined)
    throw new UsageError(`${snapshot.display(snapshot.folder)} is in no git repository, so it has no commit ${name}.`);

  const repository = new Repository(top);
  const { id, parent } = repository.commit(name);
  const before = parent === undefined ? new Map<string, string>() : repository.files(parent);
  const after = repository.files(id);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  const differing = [...new Set([...changed, ...repository.changedSince(id)])];
  // One process fetches the code. Any other file is fetched if the code reads it.
  const code = differing.filter((path) => isTerraformInput(posix.basename(path)));
  const texts = repository.contents([
    ...new Set(code.flatMap((path) => [before.get(path) ?? [], after.get(path) ?? []].flat())),
  ]);
  const textOf = (blob: string): string => cached(texts, blob, () => repository.contents([blob]).get(blob) as string);

  const analysisOf = (files: ReadonlyMap<string, string>): Analysis => {
    const overlay = new Map(
      differing.map((path) => {
        const blob = files.get(path);
        return [pathIn(top, path), blob === undefined ? undefined : () => textOf(blob)];
      }),
    );
    return analysisLike(
      now.options,
      new Snapshot(overlayReader(diskReader, overlay), snapshot.folder, snapshot.cwd),
      now,
    );
  };
  return { before: analysisOf(before), after: analysisOf(after), changed: changed.map((path) => pathIn(top, path)) };
}

/** The flags may name a root or a file that came later. The earlier tree is then read without them. */
export function analysisLike(options: DeploymentOptions, snapshot: Snapshot, now?: Analysis): Analysis {
  const { environment, allCallersHere, trustDefaults, exclude, fromFile, gists } = options;
  try {
    return new Analysis(snapshot, options, now);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return new Analysis(snapshot, { environment, allCallersHere, trustDefaults, exclude, fromFile, gists }, now);
  }
}
