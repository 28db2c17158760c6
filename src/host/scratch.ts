import {
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { cached } from '../model/groups.js';
import { foldersAbove, isWithin, resolveLinks, statsOf } from './paths.js';
import { codeOf } from './system-errors.js';

const PREFIX = 'tf-codemod-plan-';
const VERSION_FILES = ['.terraform-version', '.opentofu-version', '.terragrunt-version', '.tool-versions'];
const READ_BY_TERRAFORM = /\.(tf|tofu|tfvars|tfstate|hcl)(\.json)?$/;

/**
 * A private folder in which each copied file has its whole real path, so that relative paths and the names of
 * folders hold. No symlink that it copies leads out of it: what one leads to is copied too.
 */
export class Scratch {
  readonly folder = realpathSync.native(mkdtempSync(join(tmpdir(), PREFIX)));
  readonly #mirror = join(this.folder, 'copy');
  readonly #copied = new Set<string>();
  readonly #places = new Map<string, string>();
  readonly #leftOut: string[] = [this.folder];
  #files = 0;

  /** The copy's own place for a real path. */
  pathOf(original: string): string {
    return join(this.#mirror, resolve(original).replace(/^([A-Za-z]):/, '$1'));
  }

  /** Text that names the originals wherever it named their copies. */
  withOriginalPaths(text: string): string {
    return text.replaceAll(this.#mirror, '');
  }

  /** The same for a plan, which may be too large for a string. It overwrites the bytes that it is given. */
  bytesWithOriginalPaths(bytes: Buffer): Buffer {
    const mirror = Buffer.from(this.#mirror);
    let length = 0;
    for (let at = 0; at < bytes.length; ) {
      const found = bytes.indexOf(mirror, at);
      const end = found < 0 ? bytes.length : found;
      length += bytes.copy(bytes, length, at, end);
      at = end + mirror.length;
    }
    return bytes.subarray(0, length);
  }

  /** Nothing at or below this path is copied from now on. */
  leaveOut(original: string): void {
    this.#leftOut.push(resolveLinks(original));
  }

  /** Copies what version managers and Terragrunt look for above `dir`, and sets the limits of what else is copied. */
  prepare(tree: string, dir: string): void {
    const above = foldersAbove(dir);
    // The packages of a repository's own tooling are no part of a root below them, and can be huge.
    for (const folder of above) this.#copied.add(join(folder, 'node_modules'));
    // A link to a folder above the tree would otherwise bring in the whole disk.
    for (const folder of foldersAbove(tree)) this.#copied.add(folder);
    this.makeFolder(dir);
    for (const folder of [dir, ...above]) {
      for (const name of VERSION_FILES) this.copy(join(folder, name));
      if (existsSync(join(folder, '.git'))) this.#markRepository(folder);
    }
  }

  /** Copies a file or a folder, if it exists. Returns whether the copy gained a file. */
  copy(original: string): boolean {
    const before = this.#files;
    const pending = [original];
    for (const path of pending) {
      try {
        for (const next of this.#copyOne(path)) pending.push(next);
      } catch (error) {
        const isUnreadable = ['EACCES', 'EPERM', 'ELOOP', 'ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');
        if (!isUnreadable || READ_BY_TERRAFORM.test(path)) throw error;
      }
    }
    return this.#files > before;
  }

  /** Makes a folder that the user has, without its contents. */
  makeFolder(original: string): void {
    if (!statsOf(original)?.isDirectory()) return;
    const real = this.#place(original);
    mkdirSync(this.pathOf(real), { recursive: true });
    if (existsSync(join(real, '.terragrunt-cache'))) this.#rescueCachedState(real);
  }

  /** Nothing that is copied later replaces it. */
  write(original: string, text: string): void {
    const real = resolveLinks(original);
    const path = this.pathOf(real);
    this.#copied.add(real);
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    writeFileSync(path, text);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Returns what else must be copied. */
  #copyOne(path: string): string[] {
    if (!existsSync(path) || this.#isLeftOut(realpathSync.native(path))) return [];
    const real = this.#place(path);
    if (this.#copied.has(real)) return [];
    this.#copied.add(real);
    const stats = statSync(real);
    if (stats.isFile()) {
      copyFileSync(real, this.pathOf(real), constants.COPYFILE_FICLONE);
      this.#files++;
    }
    if (!stats.isDirectory()) return [];
    this.makeFolder(real);
    const entries = readdirSync(real, { withFileTypes: true });
    return entries.filter(isWorthCopying).map(({ name }) => join(real, name));
  }

  #isLeftOut(real: string): boolean {
    return this.#leftOut.some((path) => isWithin(path, real));
  }

  /** Makes the folders and the symlinks on the way to a path that exists, and gives its real path. */
  #place(path: string): string {
    if (dirname(path) === path) return path;
    return cached(this.#places, path, () => {
      const entry = join(this.#place(dirname(path)), basename(path));
      const link = this.pathOf(entry);
      mkdirSync(dirname(link), { recursive: true });
      if (!lstatSync(entry).isSymbolicLink()) return entry;
      const real = this.#place(realpathSync.native(entry));
      if (!lstatSync(link, { throwIfNoEntry: false }))
        symlinkSync(this.pathOf(real), link, statSync(real).isDirectory() ? 'junction' : 'file');
      return real;
    });
  }

  /** A unit without a backend keeps its state in its cache, under a name that depends on where the unit is. */
  #rescueCachedState(unit: string): void {
    const states: string[] = [];
    const folders = [join(unit, '.terragrunt-cache')];
    for (const folder of folders) {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.name === 'terraform.tfstate') states.push(join(folder, entry.name));
        const mayHoldState = entry.isDirectory() && isWorthCopying(entry) && entry.name !== 'terraform.tfstate.d';
        if (mayHoldState) folders.push(join(folder, entry.name));
      }
    }
    const [state, another] = states;
    const own = join(unit, 'terraform.tfstate');
    if (state && !another && !existsSync(own) && !this.#isLeftOut(own)) copyFileSync(state, this.pathOf(own));
  }

  /** The least that git takes for a repository, which is all that Terragrunt's `get_repo_root()` needs. */
  #markRepository(folder: string): void {
    const git = this.pathOf(join(folder, '.git'));
    for (const name of ['objects', 'refs']) mkdirSync(join(git, name), { recursive: true });
    writeFileSync(join(git, 'HEAD'), 'ref: refs/heads/main\n');
  }
}

function isWorthCopying({ name }: Dirent): boolean {
  return !['.git', '.terraform', '.terragrunt-cache'].includes(name) && !name.startsWith(PREFIX);
}
