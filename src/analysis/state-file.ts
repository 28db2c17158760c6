import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression } from '../syntax/parser.js';
import { type InstanceKey, type Segment, segmentsOf } from '../values/address.js';
import { isTooDeep, MAX_JSON_DEPTH } from './json-depth.js';

/** An attribute's name, then the names, keys and positions that lead into its value. */
export type AttributePath = readonly (string | number)[];

/** One deployed instance of a resource or data source. */
export interface StateInstance {
  /** Its module instances, then the resource. */
  readonly segments: readonly Segment[];
  readonly attributes: Readonly<Record<string, unknown>>;
  /** The values that are sensitive, with all that they hold. A path skips the wrapper of a dynamic value, and an empty one is the whole instance. */
  readonly sensitive: readonly AttributePath[];
  /** A state file wraps each attribute of dynamic type with that type; `show -json` does not. */
  readonly wrapsDynamic: boolean;
}

/** A text that is no usable state. The message is the cause and the way forward, and quotes nothing of the text. */
export class StateError extends Error {}

/** Only OpenTofu can read it. */
export class EncryptedStateError extends StateError {}

interface Resource {
  readonly mode?: string;
  readonly type?: string;
  readonly name?: string;
}

/** The value of a `get_attr` step is a name, and that of an `index` step is a key with its type. */
interface StoredStep {
  readonly value?: string | { readonly value?: unknown };
}

interface StoredResource extends Resource {
  readonly module?: string;
  readonly instances?: readonly {
    readonly index_key?: InstanceKey;
    readonly deposed?: string;
    readonly attributes?: Record<string, unknown>;
    readonly sensitive_attributes?: readonly (StoredStep | readonly StoredStep[])[];
  }[];
}

interface ShownModule {
  readonly address?: string;
  readonly child_modules?: readonly ShownModule[];
  readonly resources?: readonly (Resource & {
    readonly index?: InstanceKey;
    readonly deposed_key?: string;
    readonly values?: Record<string, unknown>;
    readonly sensitive_values?: Record<string, unknown>;
  })[];
}

interface Document {
  readonly version?: number;
  readonly format_version?: string;
  readonly encrypted_data?: string;
  readonly planned_values?: unknown;
  readonly backend?: unknown;
  readonly resources?: readonly StoredResource[];
  readonly values?: { readonly root_module?: ShownModule };
}

const WHAT_TO_GIVE = 'Give the output of `terraform state pull` or of `terraform show -json`.';

/** Reads a state file or the output of `show -json`. An empty text is an empty state, as Terraform has it. */
export function readState(text: string): StateInstance[] {
  if (text.trim() === '') return [];
  try {
    return instancesOf((JSON.parse(text) ?? {}) as Document);
  } catch (error) {
    if (error instanceof SyntaxError) throw new StateError(`It is not JSON, or is cut short. ${WHAT_TO_GIVE}`);
    if (error instanceof TypeError || error instanceof ParseError)
      throw new StateError(`It is not laid out as a state is. ${WHAT_TO_GIVE}`);
    throw error;
  }
}

function instancesOf(document: Document): StateInstance[] {
  if (document.encrypted_data !== undefined)
    throw new EncryptedStateError('It is encrypted. Give the output of `tofu state pull`.');
  if (document.planned_values !== undefined) throw new StateError(`It is a plan, not a state. ${WHAT_TO_GIVE}`);
  if (document.backend !== undefined)
    throw new StateError(`It holds a backend's settings, not the state. ${WHAT_TO_GIVE}`);
  if (document.format_version !== undefined) return shownInstances(document.values?.root_module ?? {});
  if (document.version === 4) return (document.resources ?? []).flatMap(storedInstances);
  if (typeof document.version !== 'number') throw new StateError(`It is JSON, but not a state. ${WHAT_TO_GIVE}`);
  throw new StateError(`It has state format ${document.version}, and only 4 (Terraform 0.12 and later) can be read.`);
}

function storedInstances(resource: StoredResource): StateInstance[] {
  const modules = moduleSegments(resource.module);
  return (resource.instances ?? [])
    .filter(({ deposed }) => deposed === undefined)
    .map((instance) => ({
      segments: [...modules, { name: nameOf(resource), key: instance.index_key }],
      attributes: withinDepth(instance.attributes ?? {}),
      sensitive: (instance.sensitive_attributes ?? []).map((path) => storedPath([path].flat())),
      wrapsDynamic: true,
    }));
}

function shownInstances(root: ShownModule): StateInstance[] {
  const modules = [root];
  for (const { child_modules: children } of modules) for (const child of children ?? []) modules.push(child);
  return modules.flatMap(ownInstances);
}

function ownInstances(module: ShownModule): StateInstance[] {
  const modules = moduleSegments(module.address);
  return (module.resources ?? [])
    .filter(({ deposed_key }) => deposed_key === undefined)
    .map((resource) => ({
      segments: [...modules, { name: nameOf(resource), key: resource.index }],
      attributes: withinDepth(resource.values ?? {}),
      sensitive: flaggedPaths(withinDepth(resource.sensitive_values), []),
      wrapsDynamic: false,
    }));
}

function withinDepth<Json>(json: Json): Json {
  if (isTooDeep(json))
    throw new StateError(`A value in it is nested deeper than the limit of ${MAX_JSON_DEPTH} levels.`);
  return json;
}

/** An element of a set is its own key. The path then ends at the set, which makes all of that sensitive. */
function storedPath(steps: readonly StoredStep[]): AttributePath {
  const path: (string | number)[] = [];
  for (const { value } of steps) {
    const key = typeof value === 'object' ? value.value : value;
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

function nameOf({ mode, type, name }: Resource): string {
  if (typeof type !== 'string' || typeof name !== 'string') throw new TypeError('a resource has no name');
  return `${mode === 'data' ? 'data.' : ''}${type}.${name}`;
}

function moduleSegments(address: string | undefined): Segment[] {
  const segments = address ? segmentsOf(parseExpression(address)) : [];
  if (!segments) throw new TypeError('a module has no address');
  return segments;
}
