import { isTooDeep, MAX_JSON_DEPTH } from '../analysis/json-depth.js';
import { damaged, isObject, type JsonObject, objectOf, objectsIn, PlanError, RECIPE } from './json.js';
import { type Omissions, omissionsOf } from './omissions.js';

export { PlanError };

/** What a plan does to a resource instance or an output. The masks mirror the values, with `true` where they apply. */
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
}

/** Reads the output of `show -json` for a saved plan. Throws PlanError. */
export function readPlan(text: string): Plan {
  const json = parsePlan(text.replace(/^\uFEFF/, '').trim());
  if (json.errored === true) {
    throw new PlanError(`This plan ended in an error, so it is incomplete. Fix the error, then ${RECIPE}.`);
  }
  const deferred = objectsIn(json.deferred_changes).map((entry) => objectOf(entry.resource_change));
  return {
    resources: objectsIn(json.resource_changes)
      .filter(({ mode }) => mode !== 'data' && mode !== 'ephemeral')
      .map(resourceChangeOf),
    outputs: Object.entries(objectOf(json.output_changes)).map(([name, change]) =>
      changeOf(`output.${name}`, objectOf(change)),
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
  };
}

/** For the summary of a plan that passes. */
export function countMovesAndImports({ resources }: Plan): { moves: number; imports: number } {
  return {
    moves: resources.filter(({ previousAddress }) => previousAddress !== undefined).length,
    imports: resources.filter(({ isImport }) => isImport).length,
  };
}

function parsePlan(text: string): JsonObject {
  const refuse = (what: string): PlanError => new PlanError(`${what}. Instead, ${RECIPE}.`);
  if (text === '') throw refuse('The input is empty');
  if (text.startsWith('PK\u0003\u0004')) throw refuse('This is a binary plan file');
  if (/^\{\s*"@level"/.test(text)) throw refuse('This is the event stream of `plan -json`, which lacks the values');
  let json: unknown;
  try {
    json = JSON.parse(withoutChatter(text));
  } catch {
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

/** Wrappers and Terragrunt's hooks print lines of their own around the one line of `show -json`. */
function withoutChatter(text: string): string {
  const [document, another] = text.split('\n').filter((line) => line.startsWith('{"format_version"'));
  return document?.includes('"configuration"') && document.trimEnd().endsWith('}') && another === undefined
    ? document
    : text;
}

function resourceChangeOf({ address, previous_address: previous, deposed, change }: JsonObject): ResourceChange {
  if (typeof address !== 'string') throw damaged();
  return {
    ...changeOf(address, objectOf(change)),
    previousAddress: typeof previous === 'string' && previous !== address ? previous : undefined,
    isImport: isObject(objectOf(change).importing),
    deposed: typeof deposed === 'string' ? deposed : undefined,
  };
}

function changeOf(address: string, change: JsonObject): PlannedChange {
  const { actions } = change;
  if (!Array.isArray(actions) || typeof actions[0] !== 'string') throw damaged();
  if (isTooDeep(change))
    throw new PlanError(`A value in this plan is nested deeper than the limit of ${MAX_JSON_DEPTH} levels.`);
  return {
    address,
    action: actions.length > 1 ? 'replace' : actions[0],
    before: change.before ?? null,
    after: change.after ?? null,
    afterUnknown: change.after_unknown,
    beforeSensitive: change.before_sensitive,
    afterSensitive: change.after_sensitive,
  };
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
