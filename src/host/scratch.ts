import {
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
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
import { dirname, join, resolve } from 'node:path';
import { foldersAbove, isWithin, resolveLinks } from './paths.js';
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

  /** The copy's own place for a real path. */
  pathOf(original: string): string {
    return join(this.#mirror, resolve(original).replace(/^([A-Za-z]):/, '$1'));
  }

  /** Text that names the originals wherever it named their copies. */
  withOriginalPaths(text: string): string {
    return text.replaceAll(this.#mirror, '');
  }

  leaveOut(original: string): void {
    this.#copied.add(resolveLinks(original));
  }

  /** Copies what planning in `dir` may read. Both are real paths. */
  copyTree(tree: string, dir: string): void {
    const above = foldersAbove(dir);
    // The packages of a repository's own tooling are no part of a root below them, and can be huge.
    for (const folder of above) this.#copied.add(join(folder, 'node_modules'));
    // A link to a folder above the tree would otherwise bring in the whole disk.
    for (const folder of foldersAbove(tree)) this.#copied.add(folder);
    this.copy(tree);
    this.copy(dir);
    for (const folder of [dir, ...above]) {
      for (const name of VERSION_FILES) this.copy(join(folder, name));
      if (existsSync(join(folder, '.git'))) this.#markRepository(folder);
    }
  }

  /** Copies a file or a folder, if it exists. */
  copy(original: string): void {
    const pending = [original];
    for (const path of pending) {
      if (this.#copied.has(path)) continue;
      this.#copied.add(path);
      try {
        for (const next of this.#copyOne(path)) pending.push(next);
      } catch (error) {
        const isUnreadable = ['EACCES', 'EPERM', 'ELOOP', 'ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');
        if (!isUnreadable || READ_BY_TERRAFORM.test(path)) throw error;
      }
    }
  }

  write(original: string, text: string): void {
    const path = this.pathOf(resolveLinks(original));
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    writeFileSync(path, text);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Returns what else must be copied. */
  #copyOne(path: string): string[] {
    if (!existsSync(path)) return [];
    const target = this.pathOf(path);
    const real = realpathSync.native(path);
    const stats = statSync(real);
    mkdirSync(dirname(target), { recursive: true });
    if (real !== path) {
      if (!existsSync(target)) symlinkSync(this.pathOf(real), target, stats.isDirectory() ? 'junction' : 'file');
      return [real];
    }
    if (stats.isFile()) copyFileSync(path, target, constants.COPYFILE_FICLONE);
    if (!stats.isDirectory() || isWithin(this.folder, path)) return [];

    mkdirSync(target, { recursive: true });
    const entries = readdirSync(path, { withFileTypes: true });
    if (entries.some(({ name }) => name === '.terragrunt-cache')) this.#rescueCachedState(path);
    return entries.filter(isWorthCopying).map(({ name }) => join(path, name));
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
    if (state && !another) copyFileSync(state, this.pathOf(join(unit, 'terraform.tfstate')));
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
