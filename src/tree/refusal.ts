import type { Place } from '../syntax/source.js';
import type { Block } from './block.js';
import type { Node } from './node.js';

/** A flag that the hint offers, and with which the run would go on if what the flag says is true. */
export interface SettlingFlag {
  /** Without the dashes, as `trust-defaults`. */
  readonly name: string;
  /** For `root`, the folder; for `only`, the folder and the address. A folder is from the working directory. */
  readonly value?: string;
}

export const PULL_STATE: SettlingFlag = { name: 'pull-state' };
export const STATE_COMMANDS: SettlingFlag = { name: 'state-commands' };

/** @internal Names one block, and not its namesakes in other modules. */
export function onlyFlag({ module: { analysis, model }, address }: Block): SettlingFlag {
  return { name: 'only', value: `${analysis.snapshot.display(model.dir)}:${address}` };
}

/** Why a site is left as it is. */
export interface Refusal {
  /** A short name in kebab case, for scripts. */
  readonly code: string;
  /** The cause, as a sentence. */
  readonly reason: string;
  /** The way forward, as a sentence. */
  readonly hint: string;
  /** @internal The summary prints the user's command with this flag. */
  readonly flag?: SettlingFlag | undefined;
  /** Where the cause is, if not at the site. */
  readonly at?: Node | undefined;
  /** @internal Where the cause is, when no node is there. */
  readonly place?: Place | undefined;
  /** @internal The name of the deployment whose plan would give what is lacking. */
  readonly needsPlanOf?: string | undefined;
}

export function isRefusal(result: unknown): result is Refusal {
  return typeof result === 'object' && result !== null && 'code' in result && 'reason' in result && 'hint' in result;
}

/** The first few of some names, for a sentence. */
export function listed(names: Iterable<string>, most: number = 3): string {
  const all = [...new Set(names)];
  const shown = all.length > most ? [...all.slice(0, most), `${all.length - most} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

/** Where a node is, for a sentence. */
export function fileAndLine({ file, line }: Node): string {
  return `${file.path}:${line}`;
}
