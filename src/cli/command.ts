import type { Flags } from './flags.js';
import type { Terminal } from './terminal.js';
import type { WrittenFiles } from './written-files.js';

export const DONE = 0;
export const NEEDS_A_PERSON = 1;
export const FAILED = 2;

export type ExitStatus = typeof DONE | typeof NEEDS_A_PERSON | typeof FAILED;

export interface Command {
  /** Its name, and the words that follow. */
  readonly usage: string;
  readonly summary: string;
  /** The flags that it takes after these arguments. */
  flags(args: readonly string[]): Flags | Promise<Flags>;
  run(args: readonly string[], terminal: Terminal, written: WrittenFiles): Promise<ExitStatus>;
}
