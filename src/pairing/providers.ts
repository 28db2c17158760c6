// A plan does not say which provider configuration a destroyed object has. A move to another one would lose the object.
import { isDeepStrictEqual } from 'node:util';
import type { StateInstance } from '../analysis/state-instance.js';
import { blockAddress } from '../migrate/one-time-files.js';
import { cached } from '../model/groups.js';
import { joinAddress } from '../values/address.js';
import { isCollection, type JsonObject, objectOf } from '../verify/json.js';
import type { Configuration } from './configuration.js';
import type { Address, Candidate } from './objects.js';

interface ProviderConfiguration {
  /** As a state has it. */
  readonly address: string;
  readonly region: string | undefined;
  /** Its other arguments, if all are constants. */
  readonly settings: JsonObject | undefined;
}

export class Providers {
  readonly #byKey = new Map<string, ProviderConfiguration>();
  readonly #bySource = new Map<string, ProviderConfiguration[]>();

  constructor(
    private readonly configuration: Configuration,
    private readonly storedAt: (address: Address) => readonly StateInstance[],
    /** Whether a call on the way to an address may have a `providers` argument. */
    private readonly mayBePassed: (address: Address) => boolean,
  ) {
    for (const [key, json] of Object.entries(configuration.providers)) {
      const { full_name: source, alias, module_address: module, expressions } = objectOf(json);
      // Terraform also lists a module that only inherits its configuration, if its caller does not use that provider.
      if (module !== undefined && expressions === undefined) continue;
      const { region, default_tags: _, ...settings } = objectOf(expressions);
      const constant = isCollection(region) ? region.constant_value : undefined;
      const each = {
        address: [module, `provider["${String(source)}"]`, alias].filter(Boolean).join('.'),
        region: typeof constant === 'string' ? constant : undefined,
        settings: Object.values(settings).every(isConstant) ? settings : undefined,
      };
      this.#byKey.set(key, each);
      cached(this.#bySource, String(source), () => []).push(each);
    }
  }

  /** The key of the configuration that a new object gets. */
  keyOf({ address }: Candidate): string {
    return this.configuration.resources.get(blockAddress(address))?.provider ?? '';
  }

  /** Whether the configuration of the new object reaches the old one; undefined if nothing shows it. */
  reaches(old: Candidate, fresh: Candidate): boolean | undefined {
    const all = this.#bySource.get(old.change.provider) ?? [];
    // A default configuration that has no block is not listed.
    const ofRoot = `provider["${old.change.provider}"]`;
    if (all.every(({ address }) => address === ofRoot)) return true;
    const listed = this.#byKey.get(this.keyOf(fresh));
    if (!listed && this.mayBePassed(fresh.address)) return undefined;
    const target = listed ?? inherited(all, fresh.address, ofRoot);
    if (target && all.length === 1) return true;

    const stored = new Set(this.storedAt(old.address).flatMap(({ resource }) => resource.provider ?? []));
    if (stored.size === 1 && stored.has(target?.address ?? ofRoot)) return true;
    const region = regionOf(old.values);
    // An object may name a region of its own, whatever its provider has.
    const isAnywhere = region === '' || (region !== undefined && fresh.values.region === region);
    const mayReach = (each: ProviderConfiguration): boolean => !region || !each.region || each.region === region;
    if (target && !isAnywhere && !mayReach(target)) return false;
    const possible = all.filter((each) => (stored.size > 0 ? stored.has(each.address) : isAnywhere || mayReach(each)));
    const isLikeTarget = (each: ProviderConfiguration): boolean =>
      each === target ||
      (each.settings !== undefined &&
        isDeepStrictEqual(each.settings, target?.settings) &&
        (isAnywhere || (each.region !== undefined && each.region === target?.region)));
    if (possible.length > 0 && possible.every(isLikeTarget)) return true;
    return stored.size === 1 ? false : undefined;
  }
}

/** The default configuration of the nearest module around an address that has one. */
function inherited(
  all: readonly ProviderConfiguration[],
  address: Address,
  ofRoot: string,
): ProviderConfiguration | undefined {
  const defaults = address.map((_, depth) => joinAddress(blockAddress(address.slice(0, depth)), ofRoot));
  return defaults.flatMap((wanted) => all.filter((each) => each.address === wanted)).at(-1);
}

/** Empty for an object that belongs to no region. */
function regionOf({ arn, region }: JsonObject): string | undefined {
  if (typeof region === 'string' && region !== '') return region;
  return typeof arn === 'string' && arn.startsWith('arn:') ? arn.split(':')[3] : undefined;
}

/** For an argument as a plan shows it, or a list of nested blocks. */
function isConstant(expression: unknown): boolean {
  if (Array.isArray(expression)) return expression.every((block) => Object.values(objectOf(block)).every(isConstant));
  return isCollection(expression) && 'constant_value' in expression;
}
