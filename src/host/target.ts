import type { CommandFlag } from '../analysis/added-flags.js';

/** One deployment, as Terraform must be run for it. */
export interface Target {
  readonly dir: string;
  /** The folder that holds the root and every local module or include that it needs. */
  readonly tree: string;
  /** What to copy: by default, all of the tree. */
  readonly inputs?: PlanInputs;
  readonly workspace?: string;
  /** The `-var` and `-var-file` flags, in their order, and any `-state` of a unit. */
  readonly flags: readonly CommandFlag[];
  /** The text of a variable file in JSON, which wins over the flags. It may hold secrets. */
  readonly variables?: string | undefined;
  /** Whether its backend, its encryption or a module's source reads a variable, so that every command needs them. */
  readonly readsVariablesEarly?: boolean;
  /** Stands in for the backend. Terraform cannot plan from `show -json` output, so for that the backend is used. */
  readonly stateFile?: string;
  /** A local backend at an absolute path, for which a copy stands in so that no program opens the real state. */
  readonly localState?: { readonly path: string; readonly workspaceDir: string | undefined };
  readonly terragrunt: boolean;
  /** For a unit of a stack: where `stack generate` makes `dir`. */
  readonly stackDir?: string;
  /** Whether the unit's own `terraform_binary` is to run, whatever `TG_TF_PATH` says. */
  readonly usesOwnBinary?: boolean;
}

/** What a plan reads. The paths need not exist, and may lead through symlinks. */
export interface PlanInputs {
  /** Files, and folders with all that they hold. */
  readonly paths: readonly string[];
  /** Folders that must be there, without their contents. */
  readonly folders: readonly string[];
  /** The folders that relative paths start from: the top module's, and a unit's own. */
  readonly bases: readonly string[];
  /** What a program or a module that we cannot see into may read besides. It is copied only if a command fails. */
  readonly rest: () => readonly string[];
}

export interface ChangedText {
  readonly path: string;
  readonly after: string;
}
