import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { diskReader } from './disk.js';
import { isWithin, resolveLinks } from './paths.js';
import { runProgram, TerraformError, wordsOf } from './program.js';
import type { Scratch } from './scratch.js';
import { errorsOf } from './terraform-errors.js';

/** One deployment, as Terraform must be run for it. */
export interface Target {
  readonly dir: string;
  /** The folder that holds the root and every local module or include that it needs. */
  readonly tree: string;
  readonly workspace?: string;
  readonly varFiles: readonly string[];
  /** Each is `NAME=VALUE`. */
  readonly vars: readonly string[];
  /** Stands in for the backend. Terraform cannot plan from `show -json` output, so for that the backend is used. */
  readonly stateFile?: string;
  readonly terragrunt: boolean;
}

export interface ChangedText {
  readonly path: string;
  readonly after: string;
}

interface Result {
  readonly stdout: string;
  readonly errors: string[];
  readonly asksForInit: boolean;
}

/** Each would lead a program back to the user's own folders, or let it create a backend. */
const UNSAFE_VARIABLE =
  /^(TF_DATA_DIR|(TG|TERRAGRUNT)_(WORKING_DIR|DOWNLOAD(_DIR)?|CONFIG|ALL|BACKEND_BOOTSTRAP|NON_INTERACTIVE))$/;

const INIT = ['init', '-input=false', '-lock=false', '-no-color'];

/** A root in a scratch copy, and the program that runs there. */
export class WorkingCopy {
  readonly #words: readonly string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #original: string;
  readonly #dir: string;
  readonly #originalData: string;
  readonly #data: string;

  constructor(
    command: string,
    private readonly target: Target,
    changed: readonly ChangedText[],
    private readonly scratch: Scratch,
    private readonly interruption: AbortSignal,
  ) {
    this.#original = resolveLinks(target.dir);
    this.#dir = scratch.pathOf(this.#original);
    this.#originalData = resolve(this.#original, process.env.TF_DATA_DIR || '.terraform');
    this.#data = join(this.#dir, '.terraform');
    this.#env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNSAFE_VARIABLE.test(name))),
      ...(target.workspace ? { TF_WORKSPACE: target.workspace } : {}),
      PWD: this.#dir,
      TMPDIR: scratch.folder,
      TF_INPUT: '0',
      TG_TF_FORWARD_STDOUT: 'true',
      TG_DOWNLOAD_DIR: join(scratch.folder, 'terragrunt'),
    };
    this.#words = this.#programFor(wordsOf(command));

    // Under whatever name they lie in the tree, these hold providers.
    for (const path of [this.#originalData, process.env.TF_PLUGIN_CACHE_DIR]) if (path) scratch.leaveOut(path);
    scratch.copyTree(resolveLinks(target.tree), this.#original);
    for (const { path, after } of changed) scratch.write(path, after);
    if (!target.terragrunt) this.#borrowDataFolder();
    if (target.stateFile) this.#standIn(stateIn(target.stateFile));
  }

  variableFlags(): string[] {
    const files = this.target.varFiles.map((path) => {
      const copy = join(this.scratch.pathOf(resolveLinks(dirname(path))), basename(path));
      return existsSync(copy) ? copy : path;
    });
    return [...files.map((path) => `-var-file=${path}`), ...this.target.vars.map((assignment) => `-var=${assignment}`)];
  }

  async run(args: readonly string[]): Promise<Result> {
    const options = { cwd: this.#dir, env: this.#env, interruption: this.interruption };
    const outcome = await runProgram([...this.#words, ...args], options);
    const errors = errorsOf(outcome).map((error) => this.scratch.withOriginalPaths(error));
    const asksForInit = errors.length > 0 && /\binit\b/.test(outcome.stdout + outcome.stderr);
    return { stdout: outcome.stdout, errors, asksForInit };
  }

  /** Runs `init` only if the command asks for it: it needs the network, and the flags that the user gave it. */
  async runInitialised(args: readonly string[]): Promise<Result> {
    if (this.target.terragrunt) return this.#runUnderTerragrunt(args);
    const modules = await this.run(['get', '-no-color']);
    const first = await this.#runOnState(args);
    if (!first.asksForInit) return first;
    const initErrors = await this.#init();
    // With `dev_overrides`, `init` fails on the providers after it has done all that is needed.
    const second = await this.#runOnState(args);
    if (!second.asksForInit) return second;
    return { ...second, errors: [...new Set([...modules.errors, ...initErrors, ...second.errors])] };
  }

  async #runUnderTerragrunt(args: readonly string[]): Promise<Result> {
    const first = await this.run(args);
    if (!first.asksForInit) return first;
    this.#env.TG_NO_AUTO_INIT = 'true';
    await this.run(['run', '--', 'get']);
    const second = await this.run(args);
    return second.asksForInit ? first : second;
  }

  async #runOnState(args: readonly string[]): Promise<Result> {
    this.#copyLocalState();
    const { workspace } = this.target;
    if (workspace && workspace !== 'default') {
      // Several backends create a workspace that is merely read.
      const listed = await this.run(['workspace', 'list']);
      if (listed.errors.length > 0) return listed;
      if (!listed.stdout.split('\n').some((line) => line.replace(/^\*/, '').trim() === workspace)) {
        return {
          stdout: '',
          errors: [`The workspace ${JSON.stringify(workspace)} does not exist`],
          asksForInit: false,
        };
      }
    }
    return this.run(args);
  }

  async #init(): Promise<string[]> {
    const installed = join(this.#originalData, 'providers');
    const providers = join(this.#data, 'providers');
    // `init` writes there, so no link to the user's providers may be in its way.
    const unlinkProviders = (): void => {
      for (const path of [providers, join(this.#data, 'plugin_path')]) rmSync(path, { recursive: true, force: true });
    };
    unlinkProviders();
    this.#copyLocalState();
    if (existsSync(installed)) {
      const offline = await this.run([...INIT, `-plugin-dir=${installed}`]);
      if (offline.errors.length === 0) return [];
      unlinkProviders();
    }
    return (await this.run(INIT)).errors;
  }

  /** A unit needs Terragrunt and a plain root cannot use it, whichever the command names. */
  #programFor(words: readonly string[]): readonly string[] {
    const [program = ''] = words;
    const name = words.length === 1 ? basename(program, '.exe') : undefined;
    if (!this.target.terragrunt) return name === 'terragrunt' ? [process.env.TG_TF_PATH || 'terraform'] : words;
    if (name !== 'terraform' && name !== 'tofu') return words;
    this.#env.TG_TF_PATH = program;
    return ['terragrunt'];
  }

  /** Takes over the backend's settings, the selected workspace and the modules. Providers are large, and only read. */
  #borrowDataFolder(): void {
    mkdirSync(this.#data, { recursive: true });
    for (const name of ['terraform.tfstate', 'environment', 'modules']) {
      const path = join(this.#originalData, name);
      const filter = (source: string): boolean => basename(source) !== '.git' && existsSync(source);
      if (existsSync(path)) cpSync(path, join(this.#data, name), { recursive: true, dereference: true, filter });
    }
    const providers = join(this.#originalData, 'providers');
    if (existsSync(providers)) symlinkSync(providers, join(this.#data, 'providers'), 'junction');
    this.#redirectModules();
  }

  /** Terraform records a module behind a symlink by its real path, and would plan the original instead of the copy. */
  #redirectModules(): void {
    const path = join(this.#data, 'modules', 'modules.json');
    if (!existsSync(path)) return;
    const manifest = JSON.parse(readFileSync(path, 'utf8')) as { Modules?: { Dir: string }[] };
    const data = resolveLinks(this.#originalData);
    for (const record of manifest.Modules ?? []) {
      if (!isAbsolute(record.Dir)) continue;
      const dir = resolveLinks(record.Dir);
      record.Dir = isWithin(data, dir) ? join(this.#data, relative(data, dir)) : this.scratch.pathOf(dir);
    }
    writeFileSync(path, JSON.stringify(manifest));
  }

  /** The `local` backend's relative paths may lead out of the tree. */
  #copyLocalState(): void {
    const settings = join(this.#data, 'terraform.tfstate');
    if (!existsSync(settings)) return;
    const { backend } = JSON.parse(readFileSync(settings, 'utf8')) as {
      backend?: { type?: string; config?: { path?: string | null; workspace_dir?: string | null } };
    };
    if (backend?.type !== 'local') return;
    for (const path of [backend.config?.path, backend.config?.workspace_dir]) {
      if (path && !isAbsolute(path)) this.scratch.copy(resolve(this.#original, path));
    }
  }

  /** Overrides the backend with a local one that holds this state. */
  #standIn(state: string): void {
    if (/^\s*\{\s*"format_version"/.test(state)) return;
    const selection = join(this.#data, 'environment');
    const workspace =
      this.#env.TF_WORKSPACE || (existsSync(selection) ? readFileSync(selection, 'utf8').trim() : 'default');
    const home = join(this.scratch.folder, 'state');
    const path = join(home, 'default', 'terraform.tfstate');
    for (const name of ['default', workspace]) mkdirSync(join(home, name), { recursive: true });
    writeFileSync(join(home, workspace, 'terraform.tfstate'), state);
    // `init` would offer to migrate from any of these.
    for (const name of ['terraform.tfstate', 'terraform.tfstate.d', '.terraform/terraform.tfstate']) {
      rmSync(join(this.#dir, name), { recursive: true, force: true });
    }
    const override = { terraform: { backend: { local: { path, workspace_dir: home } } } };
    this.scratch.write(join(this.#original, 'zzz_tf_codemod_override.tf.json'), JSON.stringify(override));
  }
}

function stateIn(path: string): string {
  const text = diskReader.readDocument(path);
  if (text === undefined) throw new TerraformError(`The state ${path} is no longer there.`);
  return text;
}
