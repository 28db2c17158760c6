import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin, resolveLinks } from './paths.js';
import type { Scratch } from './scratch.js';

/** The `.terraform` of a root's scratch copy, which says where its modules, providers and state are. */
export class DataFolder {
  /** The user's own, which is only read. */
  readonly original: string;
  readonly #copy: string;

  /** `root` is the real path of the user's root. */
  constructor(
    private readonly root: string,
    private readonly scratch: Scratch,
  ) {
    this.original = resolve(root, process.env.TF_DATA_DIR || '.terraform');
    this.#copy = join(scratch.pathOf(root), '.terraform');
  }

  /** The folder of the providers that the user has installed, if there is one. */
  get installedProviders(): string | undefined {
    const path = join(this.original, 'providers');
    return existsSync(path) ? path : undefined;
  }

  /** Takes over the backend's settings, the selected workspace and the modules. Providers are large, and only read. */
  borrow(): void {
    mkdirSync(this.#copy, { recursive: true });
    for (const name of ['terraform.tfstate', 'environment', 'modules']) {
      const path = join(this.original, name);
      const filter = (source: string): boolean => basename(source) !== '.git' && existsSync(source);
      if (existsSync(path)) cpSync(path, join(this.#copy, name), { recursive: true, dereference: true, filter });
    }
    const providers = this.installedProviders;
    if (providers) symlinkSync(providers, join(this.#copy, 'providers'), 'junction');
    this.#redirectModules();
  }

  /** `init` writes there, so no link to the user's providers may be in its way. */
  unlinkProviders(): void {
    for (const name of ['providers', 'plugin_path']) rmSync(join(this.#copy, name), { recursive: true, force: true });
  }

  /** The `local` backend's relative paths may lead out of the tree. */
  copyLocalState(): void {
    const settings = join(this.#copy, 'terraform.tfstate');
    if (!existsSync(settings)) return;
    const { backend } = JSON.parse(readFileSync(settings, 'utf8')) as {
      backend?: { type?: string; config?: { path?: string | null; workspace_dir?: string | null } };
    };
    if (backend?.type !== 'local') return;
    for (const path of [backend.config?.path, backend.config?.workspace_dir]) {
      if (path && !isAbsolute(path)) this.scratch.copy(resolve(this.root, path));
    }
  }

  /** The workspace that `workspace select` chose. */
  get selectedWorkspace(): string {
    const selection = join(this.#copy, 'environment');
    return (existsSync(selection) && readFileSync(selection, 'utf8').trim()) || 'default';
  }

  /** Overrides the backend with a local one that holds these states, by their workspaces. */
  standIn(states: ReadonlyMap<string, Uint8Array>): void {
    const home = join(this.scratch.folder, 'state');
    const path = join(home, 'default', 'terraform.tfstate');
    for (const name of ['default', ...states.keys()]) mkdirSync(join(home, name), { recursive: true });
    for (const [workspace, state] of states) writeFileSync(join(home, workspace, 'terraform.tfstate'), state);
    // `init` would offer to migrate from any of these.
    for (const name of ['terraform.tfstate', 'terraform.tfstate.d', '.terraform/terraform.tfstate']) {
      this.scratch.leaveOut(join(this.root, name));
      rmSync(join(this.scratch.pathOf(this.root), name), { recursive: true, force: true });
    }
    const override = { terraform: { backend: { local: { path, workspace_dir: home } } } };
    this.scratch.write(join(this.root, 'zzz_tf_codemod_override.tf.json'), JSON.stringify(override));
  }

  /** Terraform records a module behind a symlink by its real path, and would plan the original instead of the copy. */
  #redirectModules(): void {
    const path = join(this.#copy, 'modules', 'modules.json');
    if (!existsSync(path)) return;
    const manifest = JSON.parse(readFileSync(path, 'utf8')) as { Modules?: { Dir: string }[] };
    const data = resolveLinks(this.original);
    for (const record of manifest.Modules ?? []) {
      if (!isAbsolute(record.Dir)) continue;
      const dir = resolveLinks(record.Dir);
      record.Dir = isWithin(data, dir) ? join(this.#copy, relative(data, dir)) : this.scratch.pathOf(dir);
    }
    writeFileSync(path, JSON.stringify(manifest));
  }
}
