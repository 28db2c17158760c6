import type { Deployment } from '../analysis/deployment.js';
import type { Change } from './change.js';

/** An attribute that a script reads from state when it runs. */
export interface StateAttribute {
  /** The absolute address of a resource instance. */
  readonly address: string;
  readonly attribute: string;
}

/** One `terraform import`, whose id is its parts joined. */
export interface ImportCommand {
  /** The absolute address of a resource instance. */
  readonly to: string;
  readonly id: readonly (string | StateAttribute)[];
}

const commands = new WeakMap<Change, Map<Deployment, ImportCommand[]>>();

/** What a change imports under --state-commands. Without that flag, nothing. */
export function importCommandsOf(change: Change): Map<Deployment, ImportCommand[]> {
  const found = commands.get(change) ?? new Map<Deployment, ImportCommand[]>();
  commands.set(change, found);
  return found;
}
