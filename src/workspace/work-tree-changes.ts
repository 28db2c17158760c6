import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import type { ChangedFile } from '../engine/gate/reach.js';
import type { Difference, Repository } from '../host/git.js';
import { linkTextOf } from '../host/paths.js';
import { foldersWithInputs } from '../model/discovery.js';
import { isSkippedFolder, isTerraformInput } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { parentOf, pathIn, resolvePath } from '../model/paths.js';

/** A changed file with its text at the commit, which is absent if the commit lacks it. */
export interface FileChange extends ChangedFile {
  readonly oldText: (() => string) | undefined;
}

/** Turns what git reports into changes of files, as Terraform reads those through symlinks and in submodules. */
export class WorkTreeChanges {
  readonly #changes = new Map<string, FileChange>();
  #texts = new Map<string, string>();

  constructor(
    private readonly now: Analysis,
    private readonly top: string,
    private readonly repository: Repository,
  ) {}

  /** Undefined if a symlink to a folder has changed, or a submodule is gone, since any source may lead through that. */
  of(differences: readonly Difference[], untracked: readonly string[]): FileChange[] | undefined {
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

  #add(path: string, oldText: FileChange['oldText']): void {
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
