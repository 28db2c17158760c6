import { beginningOf, withoutChatter } from '../model/document.js';
import { heapSize, MORE_MEMORY } from '../model/heap.js';
import { JsonError, JsonView, MAX_JSON_DEPTH, type Selection } from '../model/json-view.js';
import { ParseError } from '../syntax/diagnostics.js';
import { foreignKindOf } from '../syntax/foreign-text.js';
import { type PlanMembers, SavedPlan } from './saved-plan.js';
import { shownInstances, storedInstances } from './state-formats.js';
import type { StateInstance } from './state-instance.js';

export type { AttributePath, StateInstance } from './state-instance.js';

/** A text that is no usable state. The message is the cause and the way forward, and quotes nothing of the text. */
export class StateError extends Error {}

/** Only OpenTofu can read it. */
export class EncryptedStateError extends StateError {}

/** A sound state that the heap has no room for. The message is the cause alone. */
export class OversizedStateError extends StateError {}

export interface StateContents {
  readonly instances: readonly StateInstance[];
  /** The values of the root's outputs that are marked, by name. */
  readonly sensitiveOutputs: ReadonlyMap<string, JsonView>;
  /** Set if the state is the prior one of a plan. */
  readonly plan?: SavedPlan | undefined;
}

interface Output {
  readonly sensitive?: unknown;
  readonly value?: JsonView | null;
}

const OUTPUTS: Selection = { '*': { sensitive: 'all', value: 'view' } };

interface Top extends PlanMembers {
  readonly version?: unknown;
  readonly format_version?: unknown;
  readonly encrypted_data?: unknown;
  readonly planned_values?: unknown;
  readonly prior_state?: JsonView | null;
  readonly errored?: unknown;
  readonly backend?: unknown;
  readonly outputs?: JsonView;
  readonly resources?: JsonView;
  readonly values?: JsonView | undefined;
}

const TOP: Selection = {
  version: {},
  format_version: {},
  encrypted_data: 'view',
  planned_values: 'view',
  prior_state: 'view',
  errored: {},
  variables: 'view',
  configuration: 'view',
  resource_changes: 'view',
  backend: 'view',
  outputs: 'view',
  resources: 'view',
  values: 'view',
};

const WHAT_TO_GIVE = 'Give the output of `terraform state pull` or of `terraform show -json`.';

const SHOW_PLAN =
  'Save a plan with `terraform plan -out=tfplan`, and give the output of `terraform show -json tfplan`.';

const FAULTS: Record<JsonError['fault'], string> = {
  syntax: `It is not JSON, or is cut short. ${WHAT_TO_GIVE}`,
  layout: `It is not laid out as a state is. ${WHAT_TO_GIVE}`,
  depth: `A value in it is nested deeper than the limit of ${MAX_JSON_DEPTH} levels.`,
};

/** Of each resource and each instance, the address stays in the heap, and takes up to half of this. */
const HEAP_PER_ENTRY = 256;

/** Reads the states of one run, which share the heap. */
export class StateReader {
  #entries = 0;

  /**
   * Reads a state file, or the `show -json` of a state or a plan. An empty text is an empty state, as Terraform has it.
   * `name` is what a later message calls it. Throws StateError.
   */
  read(bytes: Uint8Array, name: string): StateContents {
    const beginning = beginningOf(bytes);
    if (beginning === '') return { instances: [], sensitiveOutputs: new Map() };
    const foreign = foreignKindOf(beginning);
    if (foreign !== undefined) throw new StateError(foreign);
    if (beginning.startsWith('PK\u0003\u0004'))
      throw new StateError('It is a binary plan file. Give the output of `terraform show -json FILE` for it.');
    if (/^\{\s*"@level"/.test(beginning))
      throw new StateError(`It is the event stream of \`plan -json\`, which lacks the values. ${SHOW_PLAN}`);
    try {
      const top = (JsonView.of(withoutChatter(bytes), name).read(TOP) ?? {}) as Top;
      const plan = planOf(top);
      const state = plan ? { format_version: top.format_version, ...priorStateOf(top) } : top;
      return { instances: this.#keep(instancesOf(state)), sensitiveOutputs: sensitiveOutputsOf(state), plan };
    } catch (error) {
      if (error instanceof JsonError) throw new StateError(FAULTS[error.fault]);
      throw error instanceof ParseError ? new StateError(FAULTS.layout) : error;
    }
  }

  #keep(instances: Iterable<StateInstance>): StateInstance[] {
    const limit = Math.floor(heapSize() / HEAP_PER_ENTRY);
    const kept: StateInstance[] = [];
    let entries = this.#entries;
    for (const instance of instances) {
      const { resource } = instance;
      const previous = kept.at(-1)?.resource;
      entries +=
        1 + (resource === previous ? 0 : 1) + (resource.modules === previous?.modules ? 0 : resource.modules.length);
      if (entries > limit) {
        throw new OversizedStateError(
          `With it, the states of this run pass the limit of ${limit} modules, resources and instances.`,
        );
      }
      kept.push(instance);
    }
    this.#entries = entries;
    return kept;
  }
}

export const FEWER_STATES = `${MORE_MEMORY} Or run on fewer roots at a time.`;

/** A partial plan will do: `-target` leaves out changes, and neither variables nor state. */
function planOf(top: Top): SavedPlan | undefined {
  if ([top.planned_values, top.prior_state, top.errored].every((member) => member === undefined)) return undefined;
  if (typeof top.format_version !== 'string') throw new JsonError('layout');
  if (!/^[01]\./.test(top.format_version))
    throw new StateError('It is a plan in a newer format than tf-codemod reads. Upgrade tf-codemod.');
  if (top.errored === true) {
    throw new StateError(
      `It is a plan that ended in an error, so its values may not be the deployed ones. Fix the error. ${SHOW_PLAN}`,
    );
  }
  return new SavedPlan(top);
}

function priorStateOf({ prior_state: state }: Top): Top {
  return { values: (state?.read({ values: 'view' }) as Top | null | undefined)?.values };
}

function instancesOf(top: Top): Iterable<StateInstance> {
  if (top.encrypted_data !== undefined)
    throw new EncryptedStateError('It is encrypted. Give the output of `tofu state pull`.');
  if (top.backend !== undefined) throw new StateError(`It holds a backend's settings, not the state. ${WHAT_TO_GIVE}`);
  if (top.format_version !== undefined) return shownInstances(top.values);
  if (top.version === 4) return storedInstances(top.resources);
  if (typeof top.version !== 'number') throw new StateError(`It is JSON, but not a state. ${WHAT_TO_GIVE}`);
  throw new StateError(`It has state format ${top.version}, and only 4 (Terraform 0.12 and later) can be read.`);
}

function sensitiveOutputsOf({ outputs, values }: Top): Map<string, JsonView> {
  const shown = (): unknown => (values?.read({ outputs: OUTPUTS }) as { outputs?: unknown } | undefined)?.outputs;
  const all = (outputs?.read(OUTPUTS) ?? shown() ?? {}) as Record<string, Output | null>;
  const marked = new Map<string, JsonView>();
  for (const [name, output] of Object.entries(all)) {
    if (output?.sensitive !== true || !output.value) continue;
    if (output.value.isTooDeep) throw new JsonError('depth');
    marked.set(name, output.value);
  }
  return marked;
}
