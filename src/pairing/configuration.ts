// What a plan says of the code that it was made from.
import type { Selection } from '../model/json-view.js';
import { joinAddress } from '../values/address.js';
import { type JsonObject, objectOf, objectsIn } from '../verify/json.js';
import type { Plan } from '../verify/plan.js';

export interface ConfiguredResource {
  /** The key of its provider configuration. */
  readonly provider: string;
  /** The names of the arguments and nested blocks that it sets. */
  readonly arguments: readonly string[];
}

export interface Configuration {
  /** Managed resources and module calls, by their addresses without keys. */
  readonly resources: ReadonlyMap<string, ConfiguredResource>;
  readonly calls: ReadonlySet<string>;
  /** The provider configurations, by their keys. */
  readonly providers: JsonObject;
  /** Each of the root's variables, with its `value`. */
  readonly variables: JsonObject;
  readonly sensitiveVariables: readonly string[];
}

const MODULE: Selection = {
  resources: [{ address: 'all', mode: 'all', provider_config_key: 'all', expressions: { '*': 'view' } }],
  variables: { '*': { sensitive: 'all' } },
  get module_calls(): Selection {
    return { '*': { module: MODULE } };
  },
};

/** Throws PlanError. */
export function configurationOf(plan: Plan): Configuration {
  const json = plan.read({ variables: 'all', configuration: { provider_config: 'all', root_module: MODULE } });
  const { provider_config: providers, root_module: root } = objectOf(json.configuration);
  const resources = new Map<string, ConfiguredResource>();
  const modules = [{ path: '', module: objectOf(root) }];
  for (const { path, module } of modules) {
    for (const { address, mode, provider_config_key: key, expressions } of objectsIn(module.resources)) {
      const resource = { provider: String(key), arguments: Object.keys(objectOf(expressions)) };
      if (mode === 'managed') resources.set(joinAddress(path, String(address)), resource);
    }
    for (const [name, call] of Object.entries(objectOf(module.module_calls)))
      modules.push({ path: joinAddress(path, `module.${name}`), module: objectOf(objectOf(call).module) });
  }
  const declared = Object.entries(objectOf(objectOf(root).variables));
  return {
    resources,
    calls: new Set(modules.slice(1).map(({ path }) => path)),
    providers: objectOf(providers),
    variables: objectOf(json.variables),
    sensitiveVariables: declared.flatMap(([name, each]) => (objectOf(each).sensitive === true ? name : [])),
  };
}
