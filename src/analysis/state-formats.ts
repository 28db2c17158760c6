// The two forms of a state: the file that a backend holds, and the output of `show -json`.
import { cached } from '../model/groups.js';
import { JsonError, type JsonView, type Selection } from '../model/json-view.js';
import { parseExpression } from '../syntax/parser.js';
import { type InstanceKey, type Segment, segmentsOf } from '../values/address.js';
import {
  type AttributePath,
  type InstanceStatus,
  type StateFormat,
  StateInstance,
  type StateResource,
} from './state-instance.js';

interface Named {
  readonly mode?: string;
  readonly type?: string;
  readonly name?: string;
}

interface StoredResource extends Named {
  readonly module?: string;
  readonly provider?: unknown;
  readonly instances?: JsonView;
}

interface StoredInstance {
  readonly index_key?: unknown;
  readonly status?: string;
  readonly deposed?: string;
  readonly attributes?: JsonView;
  readonly sensitive_attributes?: JsonView;
}

/** The value of a `get_attr` step is a name, and that of an `index` step is a key with its type. */
interface StoredStep {
  readonly value?: string | { readonly value?: unknown };
}

interface ShownModule {
  readonly address?: string;
  readonly child_modules?: JsonView;
  readonly resources?: JsonView;
}

interface ShownInstance extends Named {
  readonly index?: unknown;
  readonly tainted?: boolean;
  readonly deposed_key?: string;
  readonly values?: JsonView;
  readonly sensitive_values?: JsonView;
}

const NAMED = { mode: 'all', type: 'all', name: 'all' } as const;
const STORED_RESOURCE: Selection = { ...NAMED, module: 'all', provider: 'all', instances: 'view' };
const STORED_INSTANCE: Selection = {
  index_key: 'all',
  status: 'all',
  deposed: 'all',
  attributes: 'view',
  sensitive_attributes: 'view',
};
const SHOWN_MODULE: Selection = { address: 'all', child_modules: 'view', resources: 'view' };
const SHOWN_INSTANCE: Selection = {
  ...NAMED,
  index: 'all',
  tainted: 'all',
  deposed_key: 'all',
  values: 'view',
  sensitive_values: 'view',
};

const STORED: StateFormat = {
  attributes: 'attributes',
  wrapsDynamic: true,
  sensitivePaths(instance) {
    const { sensitive_attributes: paths } = instance.read({ sensitive_attributes: 'view' }) as StoredInstance;
    return Array.from(paths?.elements('all') ?? [], ({ part }) => storedPath([part].flat() as (StoredStep | null)[]));
  },
};

const SHOWN: StateFormat = {
  attributes: 'values',
  wrapsDynamic: false,
  sensitivePaths(instance) {
    const { sensitive_values: flags } = instance.read({ sensitive_values: 'view' }) as ShownInstance;
    return flaggedPaths(flags?.read(), []);
  },
};

/** The instances in the `resources` of a state file. Throws JsonError and ParseError. */
export function* storedInstances(resources: JsonView | undefined): Generator<StateInstance> {
  let last: { address: string | undefined; modules: readonly Segment[] } = { address: undefined, modules: [] };
  // Resources share one copy of each provider's address.
  const providers = new Map<string, string>();
  for (const entry of resources?.elements(STORED_RESOURCE) ?? []) {
    const stored = objectOf<StoredResource>(entry.part);
    if (stored.module !== last.address) last = { address: stored.module, modules: moduleSegments(stored.module) };
    const provider =
      typeof stored.provider === 'string'
        ? cached(providers, stored.provider, () => stored.provider as string)
        : undefined;
    const resource = { format: STORED, modules: last.modules, name: nameOf(stored), provider };
    for (const { view, part } of stored.instances?.elements(STORED_INSTANCE) ?? []) {
      const instance = objectOf<StoredInstance>(part);
      checkDepth(instance.attributes);
      // The paths are read later, and a secret must not go unmarked then because they are no list.
      instance.sensitive_attributes?.elements('view').next();
      yield new StateInstance(
        resource,
        keyOf(instance.index_key),
        statusOf(instance.deposed, instance.status === 'tainted'),
        view,
      );
    }
  }
}

/** The same for the `values` that `show -json` gives, of a state or in the `prior_state` of a plan. */
export function* shownInstances(values: JsonView | undefined): Generator<StateInstance> {
  const root = values && objectOf<{ root_module?: unknown }>(values.read({ root_module: SHOWN_MODULE })).root_module;
  const pending: unknown[] = root ? [root] : [];
  for (const entry of pending) {
    const module = objectOf<ShownModule>(entry);
    for (const child of module.child_modules?.elements(SHOWN_MODULE) ?? []) pending.push(child.part);
    const modules = moduleSegments(module.address);
    let resource: StateResource | undefined;
    for (const { view, part } of module.resources?.elements(SHOWN_INSTANCE) ?? []) {
      const instance = objectOf<ShownInstance>(part);
      checkDepth(instance.values);
      checkDepth(instance.sensitive_values);
      const name = nameOf(instance);
      if (resource?.name !== name) resource = { format: SHOWN, modules, name };
      yield new StateInstance(
        resource,
        keyOf(instance.index),
        statusOf(instance.deposed_key, instance.tainted === true),
        view,
      );
    }
  }
}

function objectOf<Members>(members: unknown): Members {
  if (typeof members !== 'object' || members === null || Array.isArray(members)) throw new JsonError('layout');
  return members as Members;
}

function statusOf(deposedKey: string | undefined, isTainted: boolean): InstanceStatus {
  return deposedKey ? 'deposed' : isTainted ? 'tainted' : 'ready';
}

function checkDepth(json: JsonView | undefined): void {
  if (json?.isTooDeep) throw new JsonError('depth');
}

/** No `count` reaches a position that JavaScript would round, so a LongNumber is as wrong here as an object. */
function keyOf(json: unknown): InstanceKey | undefined {
  if (json === undefined || json === null) return undefined;
  if (typeof json === 'string' || typeof json === 'number') return json;
  throw new JsonError('layout');
}

/** An element of a set is its own key. The path then ends at the set, which makes all of that sensitive. */
function storedPath(steps: readonly (StoredStep | null)[]): AttributePath {
  const path: (string | number)[] = [];
  for (const step of steps) {
    const key = typeof step?.value === 'object' ? step.value?.value : step?.value;
    if (typeof key !== 'string' && typeof key !== 'number') break;
    path.push(key);
  }
  return path;
}

/** `show -json` mirrors the values, with `true` for each that is sensitive. */
function flaggedPaths(flags: unknown, path: AttributePath): AttributePath[] {
  if (flags === true) return [path];
  if (typeof flags !== 'object' || flags === null) return [];
  const members = Array.isArray(flags) ? [...flags.entries()] : Object.entries(flags);
  return members.flatMap(([key, inner]) => flaggedPaths(inner, [...path, key]));
}

function nameOf({ mode, type, name }: Named): string {
  if (typeof type !== 'string' || typeof name !== 'string') throw new JsonError('layout');
  // Joining makes one flat string, where a template would keep its parts alive.
  return (mode === 'data' ? ['data', type, name] : [type, name]).join('.');
}

function moduleSegments(address: unknown): Segment[] {
  if (!address) return [];
  const segments = typeof address === 'string' ? segmentsOf(parseExpression(address)) : undefined;
  if (!segments) throw new JsonError('layout');
  return segments;
}
