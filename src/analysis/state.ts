import { cached } from '../model/groups.js';
import type { Project } from '../model/project.js';
import { UsageError } from '../model/usage-error.js';
import { formatAddress, type InstanceKey, joinAddress } from '../values/address.js';
import { fromJson } from '../values/json.js';
import { joinMarks, mark, marksOf, SENSITIVE } from '../values/marks.js';
import type { Marks, Value } from '../values/value.js';
import { followMoves } from './moved-blocks.js';
import type { Root } from './roots.js';
import type { StateInstance } from './state-file.js';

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

const NONE: ReadonlyMap<never, never> = new Map<never, never>();

/** What is deployed, at the addresses that the tree's `moved` blocks lead to. */
export class State {
  readonly marks: Marks;
  readonly #resources = new Map<string, Map<InstanceKey | undefined, StateInstance>>();
  readonly #calls = new Map<string, Set<InstanceKey | undefined>>();

  constructor(
    project: Project,
    root: Root,
    readonly source: StateSource,
  ) {
    this.marks = marksOf({ kind: 'state', description: source.name });
    for (const instance of source.instances) {
      const segments = followMoves(project, root, instance.segments);
      let module = '';
      for (const [i, segment] of segments.entries()) {
        const address = joinAddress(module, segment.name);
        if (i === segments.length - 1) cached(this.#resources, address, () => new Map()).set(segment.key, instance);
        else cached(this.#calls, address, () => new Set()).add(segment.key);
        module = joinAddress(module, formatAddress([segment]));
      }
    }
  }

  /** The instances of a resource, by its absolute address without the last key. */
  resource(address: string): ReadonlyMap<InstanceKey | undefined, StateInstance> {
    return this.#resources.get(address) ?? NONE;
  }

  /** The keys of a resource or a module call. */
  keys(address: string): (InstanceKey | undefined)[] {
    return [...(this.#calls.get(address) ?? this.resource(address).keys())];
  }

  attribute(instance: StateInstance, name: string): Value | undefined {
    if (!Object.hasOwn(instance.attributes, name)) return undefined;
    const stored = instance.attributes[name];
    const json = instance.wrapsDynamic && isWrapped(stored) ? stored.value : stored;
    // A key with a letter lost would move its instance to an address that the code lacks.
    if (JSON.stringify(json)?.includes('\uFFFD') && this.source.path !== undefined) {
      throw new UsageError(
        `${this.source.name} has lost a character of ${formatAddress(instance.segments)}.${name}. Save it again as UTF-8, or use --pull-state.`,
      );
    }
    const isSensitive = instance.sensitive.some(([first = name]) => first === name);
    return mark(fromJson(json), isSensitive ? joinMarks(this.marks, SENSITIVE) : this.marks);
  }
}

function isWrapped(json: unknown): json is { value: unknown } {
  if (typeof json !== 'object' || json === null || Object.keys(json).sort().join() !== 'type,value') return false;
  const { type } = json as { type: unknown };
  return Array.isArray(type) || type === 'string' || type === 'number' || type === 'bool' || type === 'dynamic';
}
