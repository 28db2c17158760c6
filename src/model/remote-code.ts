// What is known of the code of remote modules. It is read where it lies, and never fetched or edited.
import type { Module } from './module.js';

/** The `source` and `version` of a call. */
export interface ModuleRequest {
  readonly source: string;
  readonly version: string | undefined;
}

/** The code that a call asks for, where `init` has installed it or `--module` gives it. */
export interface FoundCopy {
  readonly status: 'installed' | 'given';
  /** The real path of the module's own folder, which for a source with `//` is the subfolder. */
  readonly dir: string;
  /** The release of a registry module, if that is known. */
  readonly version: string | undefined;
}

/** A `stale` copy is of another source, ref or version than the code asks for. A call `varies` if its roots have different code for it. */
export interface AbsentCopy {
  readonly status: 'missing' | 'stale' | 'varies' | 'unusable';
  readonly dir?: undefined;
  /** The end of a sentence about the call, such as "is not installed in live/app". No source is in it, since one may hold a token. */
  readonly why: string;
  /** The way forward, as a sentence. */
  readonly hint: string;
  /** The folders of what is installed in place of a `stale` copy, with those of the modules below it. */
  readonly outdated?: readonly string[];
}

export type ModuleCopy = FoundCopy | AbsentCopy;

/** The remote modules of one folder in which Terraform or Terragrunt is run. A key is the names of a call path, as in `app.db`. */
export interface Installation {
  copyFor(key: string, request: ModuleRequest): ModuleCopy;
  /** The modules that are recorded below a call, or with an empty key all of them. Their code is not read. */
  copiesBelow(key: string): FoundCopy[];
}

export interface RemoteCode {
  /** Whether a folder is part of a remote module. */
  holds(dir: string): boolean;
  /** Whether Terragrunt has put a file among those of a remote module. */
  isAdded(path: string): boolean;
  installationIn(runFolder: string): Installation;
  /** The folders in which a module is the top one: those of its roots and, for a library, its own. */
  runFoldersOf(module: Module): readonly string[];
}

export const GIVE_MODULE = 'give its code with --module SOURCE=DIR';

/** The cause and the way forward, as sentences. */
export function describeAbsence(call: string, { why, hint }: AbsentCopy): string {
  return `${call} ${why}. ${hint}`;
}

export function unusableCopy(why: string, hint: string): AbsentCopy {
  return { status: 'unusable', why, hint };
}
