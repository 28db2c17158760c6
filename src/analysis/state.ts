import type { Project } from '../model/project.js';
import { UsageError } from '../model/usage-error.js';
import { formatAddress, type InstanceKey } from '../values/address.js';
import { fromJson } from '../values/json.js';
import { joinMarks, mark, marksOf, SENSITIVE } from '../values/marks.js';
import type { Marks, Value } from '../values/value.js';
import { orInvalid } from './lazy.js';
import type { Root } from './roots.js';
import type { StateInstance } from './state-file.js';
import { StateIndex } from './state-index.js';

export interface StateSource {
  /** For reports: a path, or "the pulled state". */
  readonly name: string;
  /** Absent if it exists only in memory. */
  readonly path?: string;
  readonly workspace: string | undefined;
  /** Whether `--state` names it, so that it may not be the one that the backend holds. */
  readonly isNamed?: boolean;
  /** Why the root may have other states than this, as a clause. */
  readonly whyOneOfSeveral?: string | undefined;
  /** Whether its file or pipe was UTF-16, so that PowerShell may have garbled whatever is not ASCII. */
  readonly isUtf16: boolean;
  readonly instances: readonly StateInstance[];
}

/** What is deployed, at the addresses that the tree's `moved` blocks lead to. */
export class State {
  readonly marks: Marks;
  readonly #index: StateIndex;

  constructor(
    project: Project,
    root: Root,
    readonly source: StateSource,
  ) {
    this.marks = marksOf({ kind: 'state', description: source.name });
    this.#index = new StateIndex(project, root, source.instances);
  }

  /** The instances of a resource, by its absolute address without the last key. */
  resource(address: string): ReadonlyMap<InstanceKey | undefined, StateInstance> {
    return this.#index.resource(address);
  }

  /** The keys of a resource or a module call. */
  keys(address: string): (InstanceKey | undefined)[] {
    return this.#index.keys(address);
  }

  attribute(instance: StateInstance, name: string): Value | undefined {
    if (!instance.has(name)) return undefined;
    const what = `the ${name} of ${instance.resource.name} in ${this.source.name}`;
    const value = orInvalid(what, undefined, () => fromJson(this.#json(instance, name)));
    const isSensitive = instance.sensitive.some(([first = name]) => first === name);
    return mark(value, isSensitive ? joinMarks(this.marks, SENSITIVE) : this.marks);
  }

  #json(instance: StateInstance, name: string): unknown {
    const stored = instance.attribute(name);
    const json = instance.wrapsDynamic && isWrapped(stored) ? stored.value : stored;
    // A key with a letter lost would move its instance to an address that the code lacks.
    if (JSON.stringify(json)?.includes('\uFFFD') && this.source.path !== undefined) {
      throw new UsageError(
        `${this.source.name} has lost a character of ${formatAddress(instance.segments)}.${name}. Save it again as UTF-8, or use --pull-state.`,
      );
    }
    return json;
  }
}

function isWrapped(json: unknown): json is { value: unknown } {
  if (typeof json !== 'object' || json === null || Object.keys(json).sort().join() !== 'type,value') return false;
  const { type } = json as { type: unknown };
  return Array.isArray(type) || type === 'string' || type === 'number' || type === 'bool' || type === 'dynamic';
}
