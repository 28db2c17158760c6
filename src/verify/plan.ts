import { beginningOf, documentOfText, withoutChatter } from '../model/document.js';
import { heapSize, MORE_MEMORY } from '../model/heap.js';
import { JsonError, JsonView, MAX_JSON_DEPTH, type Selection } from '../model/json-view.js';
import { damaged, isObject, type JsonObject, objectOf, objectsIn, PlanError, RECIPE } from './json.js';
import { type Omissions, omissionsOf } from './omissions.js';

export { PlanError };

/**
 * What a plan does to a resource instance or an output. The masks mirror the values, with `true` where they apply.
 * Each is parsed anew whenever it is read, since those of a whole plan may not fit in the heap.
 */
export interface PlannedChange {
  /** An output's is `output.NAME`. */
  readonly address: string;
  /** Terraform's own word, such as `no-op`, `update` or `forget`; `replace` for any that takes two steps. */
  readonly action: string;
  readonly before: unknown;
  readonly after: unknown;
  readonly afterUnknown: unknown;
  readonly beforeSensitive: unknown;
  readonly afterSensitive: unknown;
}

export interface ResourceChange extends PlannedChange {
  readonly previousAddress: string | undefined;
  readonly isImport: boolean;
  /** The key of an object left over from a failed `create_before_destroy`. */
  readonly deposed: string | undefined;
  /** Whether it is replaced because state marks it as tainted. */
  readonly isTainted: boolean;
  /** The source address of its provider. */
  readonly provider: string;
}

export interface Plan {
  /** Managed resources only: a data source changes nothing, even if it is read during the apply. */
  readonly resources: readonly ResourceChange[];
  readonly outputs: readonly PlannedChange[];
  /** Changes that were put off to a later plan, and actions that the apply would invoke. */
  readonly extras: readonly { readonly address: string; readonly action: 'defer' | 'invoke' }[];
  /** The address of each resource block, whether or not it has instances. */
  readonly declared: ReadonlySet<string>;
  /** Set if it covers only a part of the configuration, as with `-target`, `-exclude` or `-refresh-only`. */
  readonly partial: Omissions | undefined;
  /** Parses more of its JSON. */
  readonly read: (selection: Selection) => JsonObject;
}

const CHANGED_RESOURCE: Selection = {
  address: 'all',
  previous_address: 'all',
  mode: 'all',
  deposed: 'all',
  action_reason: 'all',
  provider_name: 'all',
  change: 'view',
};
const REPETITION = {
  count_expression: { constant_value: 'all' },
  for_each_expression: { constant_value: 'all' },
} as const;

const CONFIGURED_MODULE: Selection = {
  resources: [{ address: 'all', mode: 'all', ...REPETITION }],
  outputs: { '*': {} },
  get module_calls(): Selection {
    return { '*': { ...REPETITION, module: CONFIGURED_MODULE } };
  },
};

const DEPLOYED_MODULE: Selection = {
  address: 'all',
  resources: [{ mode: 'all', type: 'all', name: 'all', index: 'all' }],
  get child_modules(): Selection {
    return [DEPLOYED_MODULE];
  },
};

/** What is read of a plan at once. Of any other member at the top, it only counts that it is there. */
const PLAN: Selection = {
  format_version: 'all',
  errored: 'all',
  complete: 'all',
  resource_changes: [CHANGED_RESOURCE],
  output_changes: { '*': 'view' },
  deferred_changes: [{ resource_change: { address: 'all' } }],
  action_invocations: [{ address: 'all' }],
  configuration: { root_module: CONFIGURED_MODULE },
  prior_state: { values: { root_module: DEPLOYED_MODULE } },
  '*': 'view',
};

/** The address of each change stays in the heap in several forms, and --verify holds two plans. */
const HEAP_PER_CHANGE = 2048;

const TOO_DEEP = `A value in this plan is nested deeper than the limit of ${MAX_JSON_DEPTH} levels.`;

/** Reads the output of `show -json` for a saved plan. Throws PlanError. */
export function readPlan(text: string | Uint8Array): Plan {
  const bytes = typeof text === 'string' ? documentOfText(text).bytes : text;
  const json = parsePlan(bytes);
  const limit = Math.floor(heapSize() / HEAP_PER_CHANGE);
  if (objectsIn(json.resource_changes).length > limit)
    throw new PlanError(`This plan has more than the limit of ${limit} resource instances. ${MORE_MEMORY}`);
  if (json.errored === true) {
    throw new PlanError(`This plan ended in an error, so it is incomplete. Fix the error, then ${RECIPE}.`);
  }
  const deferred = objectsIn(json.deferred_changes).map((entry) => objectOf(entry.resource_change));
  return {
    resources: objectsIn(json.resource_changes)
      .filter(({ mode }) => mode !== 'data' && mode !== 'ephemeral')
      .map(resourceChangeOf),
    outputs: Object.entries(objectOf(json.output_changes)).map(
      ([name, change]) => new LazyChange(`output.${name}`, change),
    ),
    extras: [
      ...deferred.map(({ address }) => ({ address: String(address), action: 'defer' as const })),
      ...objectsIn(json.action_invocations).map(({ address }) => ({
        address: String(address),
        action: 'invoke' as const,
      })),
    ],
    declared: declaredIn(objectOf(objectOf(json.configuration).root_module)),
    partial: omissionsOf(json),
    read: (selection) => objectOf(JsonView.of(withoutChatter(bytes), 'the plan').read(selection)),
  };
}

/** For the summary of a plan that passes. */
export function countMovesAndImports({ resources }: Plan): { moves: number; imports: number } {
  return {
    moves: resources.filter(({ previousAddress }) => previousAddress !== undefined).length,
    imports: resources.filter(({ isImport }) => isImport).length,
  };
}

function parsePlan(bytes: Uint8Array): JsonObject {
  const text = beginningOf(bytes);
  const refuse = (what: string): PlanError => new PlanError(`${what}. Instead, ${RECIPE}.`);
  if (text === '') throw refuse('The input is empty');
  if (text.startsWith('PK\u0003\u0004')) throw refuse('This is a binary plan file');
  if (/^\{\s*"@level"/.test(text)) throw refuse('This is the event stream of `plan -json`, which lacks the values');
  let json: unknown;
  try {
    json = JsonView.of(withoutChatter(bytes), 'the plan').read(PLAN);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.fault === 'depth') throw new PlanError(TOO_DEEP);
    throw refuse(text.startsWith('{') ? 'This JSON is cut short, or has other text after it' : 'This is not JSON');
  }
  if (!isObject(json)) throw refuse('This JSON is not a plan');
  if ('encrypted_data' in json) throw refuse('This is an encrypted plan or state file');
  if ('lineage' in json || ('version' in json && 'resources' in json)) throw refuse('This is a state file, not a plan');
  if (typeof json.format_version !== 'string') throw refuse('This JSON is not a plan');
  if (!['planned_values', 'resource_changes', 'output_changes', 'errored'].some((key) => key in json)) {
    const isState = 'values' in json || Object.keys(json).length === 1;
    throw refuse(isState ? 'This is `show -json` of a state, not of a plan' : 'This JSON is not a plan');
  }
  if (!/^[01]\./.test(json.format_version)) {
    throw new PlanError('This plan is in a newer format than tf-codemod reads. Upgrade tf-codemod.');
  }
  return json;
}

function resourceChangeOf({
  address,
  previous_address: previous,
  deposed,
  action_reason: reason,
  provider_name: provider,
  change,
}: JsonObject): ResourceChange {
  if (typeof address !== 'string') throw damaged();
  return Object.assign(new LazyChange(address, change), {
    previousAddress: typeof previous === 'string' && previous !== address ? previous : undefined,
    deposed: typeof deposed === 'string' ? deposed : undefined,
    isTainted: reason === 'replace_because_tainted',
    provider: typeof provider === 'string' ? provider : '',
  });
}

class LazyChange implements PlannedChange {
  readonly action: string;
  readonly isImport: boolean;
  readonly #json: JsonView;

  constructor(
    readonly address: string,
    json: unknown,
  ) {
    if (!(json instanceof JsonView)) throw damaged();
    const { actions, importing } = objectOf(json.read({ actions: 'all', importing: {} }));
    if (!Array.isArray(actions) || typeof actions[0] !== 'string') throw damaged();
    if (json.isTooDeep) throw new PlanError(TOO_DEEP);
    this.action = actions.length > 1 ? 'replace' : actions[0];
    this.isImport = isObject(importing);
    this.#json = json;
  }

  get before(): unknown {
    return this.#member('before') ?? null;
  }

  get after(): unknown {
    return this.#member('after') ?? null;
  }

  get afterUnknown(): unknown {
    return this.#member('after_unknown');
  }

  get beforeSensitive(): unknown {
    return this.#member('before_sensitive');
  }

  get afterSensitive(): unknown {
    return this.#member('after_sensitive');
  }

  #member(name: string): unknown {
    return objectOf(this.#json.read({ [name]: 'all' }))[name];
  }
}

function declaredIn(root: JsonObject): Set<string> {
  const declared = new Set<string>();
  const modules = [{ prefix: '', module: root }];
  for (const { prefix, module } of modules) {
    for (const { address } of objectsIn(module.resources)) declared.add(`${prefix}${String(address)}`);
    for (const [name, call] of Object.entries(objectOf(module.module_calls))) {
      modules.push({ prefix: `${prefix}module.${name}.`, module: objectOf(objectOf(call).module) });
    }
  }
  return declared;
}
