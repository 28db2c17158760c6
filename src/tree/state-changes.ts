// What a change records for state: its moves and its imports. `src/migrate` works them out and places them.
import type { Deployment } from '../analysis/deployment.js';
import type { Root } from '../analysis/roots.js';
import type { Hashable } from '../analysis/secrets/gate.js';
import type { Code, Fragment } from '../edit/fragment.js';
import type { Module as ModelModule } from '../model/module.js';
import type { Declared } from './change.js';
import type { Module } from './module.js';

/** A value that the instance at `from` must hold in state, which shows that it is the one that the move is meant for. */
export interface Witness {
  /** An attribute, then keys and positions inside it. */
  readonly path: readonly (string | number)[];
  /** A script holds only its salted hash. */
  readonly value: Hashable;
  /** For a module instance: the resource instance inside it that holds the value. */
  readonly within?: string;
}

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly witness?: Witness | undefined;
}

export interface MovePlan {
  /** The `moved` blocks to write, by the root or module that gets them. */
  readonly blocks: ReadonlyMap<Root | ModelModule, readonly Move[]>;
  /** Every move, with absolute addresses. */
  readonly byDeployment: ReadonlyMap<Deployment, readonly Move[]>;
  /** Under --state-commands: `byDeployment` is to be run as commands. */
  readonly asCommands: boolean;
  readonly warnings: readonly string[];
  /** @internal Under --publish: how the callers out of sight work out their own moves. */
  readonly publication?: Publication | undefined;
}

/** @internal One block for the next entry of a published module's record. */
export interface Publication {
  readonly module: Module;
  readonly kind: 'rekey' | 'adopt' | 'pins';
  /** The address of a block, or the name of the variable for pins. */
  readonly label: string;
  /** Its arguments, as code in that module. */
  readonly expressions: Readonly<Record<string, Code | undefined>>;
  /** Whether they read the module as the change leaves it, and not as it was. */
  readonly readsNewCode?: boolean;
  /** The variables whose items must from now on be known at plan time. */
  readonly itemInputs: readonly string[];
}

/** How the target of an import is repeated. */
export interface ImportOptions {
  /** The target's `for_each`. The id may then read `each`. */
  readonly forEach?: Code | undefined;
  /** The target's `count`. The id may then read `count.index`. */
  readonly count?: Code | undefined;
  /** The target's `lifecycle.enabled`, under OpenTofu. */
  readonly enabled?: Code | undefined;
  /** @internal What `forEach` stands for, if it names a local value that the change adds. */
  readonly forEachValue?: Code | undefined;
}

export interface ImportRequest extends ImportOptions {
  readonly target: Declared;
  readonly id: Fragment;
}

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
