import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as assert from 'uvu/assert';
import { Cloud } from './cloud.js';
import { Deployment } from './deployment.js';
import { type Binary, type Exit, execute, toolEnvironment } from './tools.js';

export interface Place {
  /** The root, from the top of the code. */
  dir?: string;
  /** From the root. */
  varFile?: string;
  /** From the root; `terraform.tfstate` by default. */
  stateFile?: string;
  binary?: Binary;
}

const STATE = /\.tfstate(\.backup)?$/;

/** Runs `work` with an empty folder for code and an AWS of its own, and removes both afterwards. */
export async function withSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const cloud = await Cloud.open();
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'plans-')));
  try {
    return await work(new Sandbox(home, cloud));
  } finally {
    await cloud.close();
    rmSync(home, { recursive: true, force: true });
  }
}

/** Its methods take paths from the top of the code. */
export class Sandbox {
  readonly code: string;
  /** Every program gets these variables and no others. A test may add to them. */
  readonly env: Record<string, string>;

  constructor(
    /** A private folder around the code. */
    readonly home: string,
    readonly cloud: Cloud,
  ) {
    this.code = join(home, 'code');
    this.env = toolEnvironment(home, cloud.endpoint);
    mkdirSync(this.code);
  }

  path(path: string): string {
    return resolve(this.code, path);
  }

  read(path: string): string {
    return readFileSync(this.path(path), 'utf8');
  }

  write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), text);
    }
  }

  /** Sorted, with symlinks, and without folders. */
  files(): string[] {
    return readdirSync(this.code, { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map((entry) => join(entry.parentPath, entry.name).slice(this.code.length + 1))
      .sort();
  }

  /** Replaces the code with a copy of `folder`, and keeps only the state, as checking out a commit would. */
  checkOut(folder: string): void {
    for (const path of this.files()) if (!STATE.test(path)) rmSync(this.path(path));
    // A state file that is part of the code only describes a deployment.
    cpSync(folder, this.code, { recursive: true, verbatimSymlinks: true, filter: (path) => !STATE.test(path) });
  }

  /** Returns whether there were any. */
  removeImports(): boolean {
    const imports = this.files().filter((path) => /(^|\/)tf-codemod-imports[^/]*\.(tf|tofu)$/.test(path));
    for (const path of imports) rmSync(this.path(path));
    return imports.length > 0;
  }

  /** Forgets all state, and empties the AWS stand-in. */
  async undeploy(): Promise<void> {
    for (const path of this.files()) if (STATE.test(path)) rmSync(this.path(path));
    await this.cloud.reset();
  }

  deployment({ dir = '.', varFile, stateFile = 'terraform.tfstate', binary = 'terraform' }: Place = {}): Deployment {
    const flags = varFile ? [`-var-file=${varFile}`] : [];
    return new Deployment((...args) => this.run(binary, args, dir), flags, join(this.path(dir), stateFile));
  }

  /** Runs any program; `tf-codemod`, `terraform`, `tofu` and `terragrunt` are on the path. */
  run(program: string, args: readonly string[], dir = '.'): Promise<Exit> {
    return execute(program, args, this.path(dir), this.env);
  }

  /** Runs the CLI at the top of the code. */
  codemod(...args: string[]): Promise<Exit> {
    return this.run('tf-codemod', args);
  }

  /** Runs shell commands, and requires that they succeed. Gives their output. */
  async succeed(commands: string, dir = '.'): Promise<string> {
    const { status, stdout, stderr } = await this.run('sh', ['-ec', commands], dir);
    assert.is(status, 0, `${commands}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Each file's text, by its path. */
  contents(): Record<string, string> {
    return Object.fromEntries(this.files().map((path) => [path, this.read(path)]));
  }
}
