import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DataFolder } from './data-folder.js';
import { diskReader } from './disk.js';
import { resolveLinks } from './paths.js';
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

const SHOW_OUTPUT = /^\s*\{\s*"format_version"/;

const INIT = ['init', '-input=false', '-lock=false', '-no-color'];

/** A root in a scratch copy, and the program that runs there. */
export class WorkingCopy {
  readonly #words: readonly string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #dir: string;
  readonly #data: DataFolder;

  constructor(
    command: string,
    private readonly target: Target,
    changed: readonly ChangedText[],
    private readonly scratch: Scratch,
    private readonly interruption: AbortSignal,
  ) {
    const root = resolveLinks(target.dir);
    this.#dir = scratch.pathOf(root);
    this.#data = new DataFolder(root, scratch);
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
    for (const path of [this.#data.original, process.env.TF_PLUGIN_CACHE_DIR]) if (path) scratch.leaveOut(path);
    scratch.copyTree(resolveLinks(target.tree), root);
    for (const { path, after } of changed) scratch.write(path, after);
    if (!target.terragrunt) this.#data.borrow();
    const state = target.stateFile ? stateIn(target.stateFile) : undefined;
    if (state !== undefined && !SHOW_OUTPUT.test(state)) this.#data.standIn(state, this.#env.TF_WORKSPACE);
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
    this.#data.copyLocalState();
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
    const installed = this.#data.installedProviders;
    this.#data.unlinkProviders();
    this.#data.copyLocalState();
    if (installed) {
      const offline = await this.run([...INIT, `-plugin-dir=${installed}`]);
      if (offline.errors.length === 0) return [];
      this.#data.unlinkProviders();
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
}

function stateIn(path: string): string {
  const text = diskReader.readDocument(path);
  if (text === undefined) throw new TerraformError(`The state ${path} is no longer there.`);
  return text;
}
