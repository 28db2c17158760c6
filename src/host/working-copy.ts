import { writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { flagText } from '../analysis/added-flags.js';
import { DataFolder } from './data-folder.js';
import { environmentForCopy, valueFlags } from './environment.js';
import { filesNamedIn } from './missing-files.js';
import { isWithin, resolveLinks } from './paths.js';
import { allowPlainState, withPlainState } from './plain-state.js';
import { launcherOf, type Outcome, runProgram } from './program.js';
import type { Scratch } from './scratch.js';
import { isPlain, standInStates } from './stand-in-states.js';
import type { ChangedText, Target } from './target.js';
import { errorsOf } from './terraform-errors.js';

interface Result {
  readonly outcome?: Outcome;
  readonly stdout: Buffer;
  readonly errors: string[];
  readonly asksForInit: boolean;
}

const INIT = ['init', '-input=false', '-lock=false', '-no-color'];

/** A root in a scratch copy, and the program that runs there. */
export class WorkingCopy {
  readonly #words: readonly string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #dir: string;
  readonly #data: DataFolder;
  readonly #variableFile: string | undefined;
  #hasModules = false;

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
    const { words, tfPath } = launcherOf(command, target.terragrunt, process.env);
    this.#words = words;
    this.#fill(root, changed);
    if (target.variables !== undefined) {
      this.#variableFile = join(scratch.folder, 'from-plan.tfvars.json');
      writeFileSync(this.#variableFile, target.variables, { mode: 0o600 });
    }

    const workspace = target.workspace || process.env.TF_WORKSPACE || this.#data.selectedWorkspace;
    const states = standInStates(target, workspace);
    this.#env = {
      ...environmentForCopy(process.env, !states),
      ...(target.workspace ? { TF_WORKSPACE: target.workspace } : {}),
      ...(tfPath || target.usesOwnBinary ? { TG_TF_PATH: tfPath } : {}),
      TMPDIR: scratch.folder,
      TF_INPUT: '0',
      TG_TF_FORWARD_STDOUT: 'true',
      TG_DOWNLOAD_DIR: join(scratch.folder, 'terragrunt'),
    };
    if (states) this.#data.standIn(states);
    if (target.stateFile && isPlain(states?.get(workspace))) {
      this.#env.TF_ENCRYPTION = withPlainState(process.env.TF_ENCRYPTION);
      for (const dir of target.inputs?.bases ?? [root]) allowPlainState(scratch.pathOf(dir));
    }
  }

  /** A file in the tree is named by its copy, which may yet have to be generated. */
  flags(): string[] {
    const typed = this.target.flags.map(({ name, value = '' }) => {
      const isCopied = name !== 'var' && isAbsolute(value) && isWithin(this.target.tree, value);
      return flagText({ name, value: isCopied ? this.scratch.pathOf(value) : value });
    });
    return this.#variableFile ? [...typed, flagText({ name: 'var-file', value: this.#variableFile })] : typed;
  }

  /** The variables for a command other than `plan`. Only a program that reads variables early takes them there. */
  earlyFlags(): string[] {
    return this.target.readsVariablesEarly
      ? [...valueFlags(process.env), ...this.flags().filter((flag) => flag.startsWith('-var'))]
      : [];
  }

  /** Undefined if they cannot be listed. */
  async workspaces(): Promise<string[] | undefined> {
    const list = ['workspace', 'list', ...this.earlyFlags()];
    const { stdout, errors } = await this.runInitialised(this.target.terragrunt ? ['run', '--', ...list] : list);
    const names = Array.from(stdout.toString().matchAll(/^[* ] (\S+)\r?$/gm), ([, name]) => name as string);
    return errors.length > 0 ? undefined : [...new Set(names)];
  }

  /** Runs the later commands in a workspace that is known to exist. */
  select(workspace: string): void {
    this.#env.TF_WORKSPACE = workspace;
  }

  async run(args: readonly string[], cwd: string = this.#dir): Promise<Result> {
    const options = { cwd, env: { ...this.#env, PWD: cwd }, interruption: this.interruption };
    const outcome = await runProgram([...this.#words, ...args], options);
    const errors = errorsOf(outcome).map((error) => this.scratch.withOriginalPaths(error));
    const asksForInit = errors.length > 0 && /\binit\b/.test(outcome.stdout.toString() + outcome.stderr);
    return { outcome, stdout: outcome.stdout, errors, asksForInit };
  }

  /** Runs a command with what it turns out to need: an `init`, and files that the copy lacks. */
  async runInitialised(args: readonly string[]): Promise<Result> {
    for (;;) {
      const result = await (this.target.terragrunt ? this.#runUnderTerragrunt(args) : this.#runInRoot(args));
      if (result.errors.length === 0 || !this.#copyMore(result)) return result;
      this.#hasModules = false;
    }
  }

  #fill(root: string, changed: readonly ChangedText[]): void {
    const { scratch, target } = this;
    // Under whatever name they lie in the tree, these hold providers.
    for (const path of [this.#data.original, process.env.TF_PLUGIN_CACHE_DIR]) if (path) scratch.leaveOut(path);
    const tree = resolveLinks(target.tree);
    scratch.prepare(tree, root);
    for (const folder of target.inputs?.folders ?? []) scratch.makeFolder(folder);
    for (const path of target.inputs?.paths ?? [tree, root]) scratch.copy(path);
    for (const { path, after } of changed) scratch.write(path, after);
    if (!target.terragrunt) this.#data.borrow();
  }

  /** Copies the files that a failure names or, if there are none, those that it may have lacked. Returns whether there were any. */
  #copyMore({ outcome }: Result): boolean {
    const { inputs, tree } = this.target;
    if (!inputs || !outcome) return false;
    const gains = (paths: readonly string[]): boolean => paths.filter((path) => this.scratch.copy(path)).length > 0;
    const named = filesNamedIn(outcome, inputs.bases, this.scratch).filter((path) => isWithin(tree, path));
    return gains(named) || gains(inputs.rest());
  }

  /** Runs `init` only if the command asks for it: it needs the network, and the flags that the user gave it. */
  async #runInRoot(args: readonly string[]): Promise<Result> {
    const modules = this.#hasModules ? undefined : await this.run(['get', '-no-color', ...this.earlyFlags()]);
    this.#hasModules = true;
    const first = await this.#runOnState(args);
    if (!first.asksForInit) return first;
    const initErrors = await this.#init();
    // With `dev_overrides`, `init` fails on the providers after it has done all that is needed.
    const second = await this.#runOnState(args);
    if (!second.asksForInit) return second;
    return { ...second, errors: [...new Set([...(modules?.errors ?? []), ...initErrors, ...second.errors])] };
  }

  async #runUnderTerragrunt(args: readonly string[]): Promise<Result> {
    const { stackDir } = this.target;
    const generated = stackDir ? await this.run(['stack', 'generate'], this.scratch.pathOf(stackDir)) : undefined;
    if (generated?.errors.length) return generated;
    const first = await this.run(args);
    if (!first.asksForInit) return first;
    const { TG_NO_AUTO_INIT: own } = this.#env;
    this.#env.TG_NO_AUTO_INIT = 'true';
    await this.run(['run', '--', 'get']);
    const second = await this.run(args);
    if (!second.asksForInit) return second;
    this.#env.TG_NO_AUTO_INIT = own;
    return first;
  }

  async #runOnState(args: readonly string[]): Promise<Result> {
    this.#data.copyLocalState();
    const { workspace } = this.target;
    if (workspace && workspace !== 'default') {
      // Several backends create a workspace that is merely read.
      const listed = await this.run(['workspace', 'list', ...this.earlyFlags()]);
      if (listed.errors.length > 0) return listed;
      if (
        !listed.stdout
          .toString()
          .split('\n')
          .some((line) => line.replace(/^\*/, '').trim() === workspace)
      ) {
        return {
          stdout: Buffer.alloc(0),
          errors: [`The workspace ${JSON.stringify(workspace)} does not exist`],
          asksForInit: false,
        };
      }
    }
    return this.run(args);
  }

  async #init(): Promise<string[]> {
    const init = [...INIT, ...this.earlyFlags()];
    const installed = this.#data.installedProviders;
    this.#data.unlinkProviders();
    this.#data.copyLocalState();
    if (installed) {
      const offline = await this.run([...init, `-plugin-dir=${installed}`]);
      if (offline.errors.length === 0) return [];
      this.#data.unlinkProviders();
    }
    return (await this.run(init)).errors;
  }
}
