// What the `show -json` of a saved plan says besides its prior state.
import { isDeepStrictEqual } from 'node:util';
import { JsonError, JsonView, type Selection } from '../model/json-view.js';
import { canonical } from '../values/address-text.js';
import { formatAddress } from '../values/address.js';
import { parsedValue, type StateInstance } from './state-instance.js';

/** The members at the top of a plan that are read here. */
export interface PlanMembers {
  readonly variables?: JsonView | null;
  readonly configuration?: JsonView | null;
  readonly resource_changes?: JsonView | null;
}

type Members<Member> = Readonly<Record<string, Member | null>>;

interface ConfiguredRoot {
  readonly variables?: Members<{ readonly sensitive?: unknown }>;
  readonly resources?: Members<{ readonly address?: unknown }>;
  readonly module_calls?: Members<unknown>;
}

const CONFIGURATION: Selection = {
  root_module: { variables: { '*': { sensitive: 'all' } }, resources: [{ address: 'all' }], module_calls: { '*': {} } },
};

interface Change {
  readonly before?: Members<JsonView> | null;
  readonly after?: Members<JsonView> | null;
  readonly after_unknown?: Members<JsonView> | null;
}

export class SavedPlan {
  /** The value of each of the root's variables, by name: what it was given, or else its default. A null is `null`. */
  readonly variables = new Map<string, JsonView | null>();
  /** The names of the variables that were sensitive when it was made. */
  readonly sensitiveVariables: readonly string[];
  /** The addresses of the variables, resources, data sources and module calls of the root that it was made for. */
  readonly declared: readonly string[];
  /** The changes of the instances that it updates or replaces, by address. */
  readonly #changes = new Map<string, JsonView>();

  /** Throws JsonError and ParseError. */
  constructor({ variables, configuration, resource_changes: changes }: PlanMembers) {
    const given = (variables?.read({ '*': { value: 'view' } }) ?? {}) as Members<{ value?: JsonView | null }>;
    for (const [name, entry] of Object.entries(given)) {
      if (entry?.value?.isTooDeep) throw new JsonError('depth');
      if (entry?.value !== undefined) this.variables.set(name, entry.value);
    }

    const root = (configuration?.read(CONFIGURATION) as { root_module?: ConfiguredRoot } | undefined)?.root_module;
    const declarations = Object.entries(root?.variables ?? {});
    this.sensitiveVariables = declarations.flatMap(([name, each]) => (each?.sensitive === true ? name : []));
    this.declared = [
      ...declarations.map(([name]) => `var.${name}`),
      ...Object.values(root?.resources ?? {}).map((each) => String(each?.address)),
      ...Object.keys(root?.module_calls ?? {}).map((name) => `module.${name}`),
    ];

    for (const { part } of changes?.elements({ address: 'all', change: 'view' }) ?? []) {
      const { address, change } = (part ?? {}) as { address?: unknown; change?: unknown };
      if (typeof address !== 'string' || !(change instanceof JsonView)) throw new JsonError('layout');
      const { actions } = change.read({ actions: 'all' }) as { actions?: unknown };
      if (!Array.isArray(actions) || !(actions.length > 1 || actions[0] === 'update')) continue;
      if (change.isTooDeep) throw new JsonError('depth');
      this.#changes.set(canonical(address), change);
    }
  }

  /** Whether it gives an argument or nested block of a deployed instance another value, and knows all of that value. */
  changes({ segments }: StateInstance, name: string): boolean {
    const part = { [name]: 'view' } as const;
    const change = this.#changes.get(canonical(formatAddress(segments)));
    const found = (change?.read({ before: part, after: part, after_unknown: part }) ?? {}) as Change;
    const [before, after, unknown] = [found.before, found.after, found.after_unknown].map((members) => {
      const view = members?.[name];
      return view instanceof JsonView ? parsedValue(view) : undefined;
    });
    return after !== undefined && !holdsTrue(unknown) && !isDeepStrictEqual(before, after);
  }
}

function holdsTrue(mask: unknown): boolean {
  return mask === true || (typeof mask === 'object' && mask !== null && Object.values(mask).some(holdsTrue));
}
