import type { Block, Context, Module, Node, Refusal } from 'tf-codemod';
import {
  addTo,
  behindLocals,
  cached,
  callOf,
  fileRefusal,
  forEachOf,
  isRefusal,
  listed,
  localValue,
  type ModuleInstance,
  optionsOf,
  originsOf,
  planKeyMoves,
  resourcesNamedIn,
  runsAtDestroy,
  servesImports,
  siteRefusal,
  uneditable,
  unseenCallers,
  withOpenInputs,
} from '#analysis';
import type { Verdict } from './conversion.js';
import { repetitionReferences } from './count-index-uses.js';
import { type KeyedSite, keysIn } from './deployed.js';
import { type KeyList, keyListOf } from './key-lists.js';
import { locationsOf } from './keys-from-state.js';
import { type Keys, keysCode, lateKeys } from './keys.js';
import { describe } from './lists.js';
import { readersOf } from './old-key-lookup.js';
import { chosenAttributes, type Options } from './options.js';
import { destroyProvisioner } from './refusals.js';
import { blocksWithSameLoop, getsNewForEach, isDeployed, type Site, sitesOf } from './sites.js';
import { settleTies } from './ties.js';

const plans = new WeakMap<Context<Options>, Map<Module, ReadonlyMap<Block, Verdict>>>();

/** What becomes of each site of a module that may be rewritten. Siblings depend on one another, so all are settled at once. */
export function planOf(module: Module, context: Context<Options>): ReadonlyMap<Block, Verdict> {
  return cached(
    cached(plans, context, () => new Map()),
    module,
    () => {
      const sites = [...sitesOf(module).values()];
      const attributes = chosenAttributes(sites, context.options);
      const lists = new Map<Site, KeyList | Refusal>();
      for (const site of sites) {
        const list = keyListOf(site, attributes.get(site));
        if (list) lists.set(site, list);
      }
      const siblings = new Map<string, KeyedSite[]>();
      for (const [site, list] of lists)
        if (!isRefusal(list) && site.block.keyword !== 'action') addTo(siblings, list.sourceId, { site, list });

      const verdicts = new Map<Block, Verdict>();
      for (const [site, list] of lists) {
        // A data source waits only for the resources that it names itself, so moving such a list changes when it is read.
        const namesResource =
          site.block.keyword === 'data' && !isRefusal(list) && resourcesNamedIn(list.expression).length > 0;
        if (!context.isAllowed(site.block) || namesResource) continue;
        const refusal = siteRefusal(site.block) ?? fileRefusal(site.block.file) ?? bodyRefusal(site);
        verdicts.set(
          site.block,
          refusal ?? (isRefusal(list) ? list : verdictOf({ site, list }, siblings.get(list.sourceId) ?? [])),
        );
      }
      settleTies(verdicts);
      return verdicts;
    },
  );
}

function bodyRefusal(site: Site): Refusal | undefined {
  const { block, uses, positional } = site;
  const atDestroy = uses.find(({ index }) => runsAtDestroy(index));
  if (atDestroy) return destroyProvisioner(atDestroy.index);
  const whole = repetitionReferences(block, positional ? 'each' : 'count')[0];
  if (whole) return uneditable(whole, `reads \`${whole.address}\` in another way than by its attribute`);
  if (positional?.interpolations.length && uses[0])
    return uneditable(uses[0].index, 'reads a key that holds the position');
  if (getsNewForEach(site) || !positional?.key || behindLocals(site.repeat.value) === site.repeat.value.unwrapped)
    return undefined;

  // The key is edited where the local value has it, so its other readers would get the new keys too.
  const named = site.repeat.value.unwrapped;
  const isImport = (reader: Node): boolean => positional.interpolations.length > 0 && servesImports(reader);
  const shared = new Set(blocksWithSameLoop(site).map((each) => forEachOf(each)?.unwrapped));
  const readers = named.kind === 'reference' ? block.module.references(named.address) : [];
  const other = [...readers].find((reader) => !shared.has(reader) && !isImport(reader));
  if (other) return uneditable(other, 'also reads the local value that gives the keys');
  return localValue(named) === behindLocals(named)
    ? undefined
    : uneditable(named, 'takes its keys through several local values');
}

function verdictOf(own: KeyedSite, siblings: readonly KeyedSite[]): Verdict {
  const { site, list } = own;
  const { block } = site;
  const { module } = block;
  // An action converts only with the blocks that trigger it, whose keys are checked.
  if (block.keyword === 'action')
    return { site, list, pairs: new Map(), moves: undefined, notes: [], warnings: [], readers: [] };
  const known = new Map<ModuleInstance, Keys | Refusal>();
  const keysOf = (instance: ModuleInstance): Keys | Refusal =>
    cached(known, instance, () => keysIn(own, siblings, instance));
  const moves = isDeployed(block)
    ? planKeyMoves(block, keysOf, { locations: () => locationsOf(own), code: keysCode(site, list) })
    : dataRefusal(module, module.instances.map(keysOf));
  if (isRefusal(moves)) return moves;
  const late = lateKeys(site, list, withOpenInputs(module));
  if (late?.code === 'unknown-until-apply') return late;

  const found = module.instances.map((instance) => ({ instance, keys: keysOf(instance) }));
  const pairs = new Map(found.map(({ instance, keys }) => [instance, isRefusal(keys) ? undefined : keys.pairs]));
  const readers = readersOf(site, list, pairs);
  if (isRefusal(readers)) return readers;
  const conversion = { site, list, pairs, moves, readers, notes: [], warnings: [] };
  if (!moves || optionsOf(module).undeployed) return conversion;

  const origins = originsOf(found.flatMap(({ keys }) => (isRefusal(keys) ? [] : keys.evidence)));
  const from = (...kinds: readonly string[]): string[] =>
    origins.filter(({ kind }) => kinds.includes(kind)).map(({ description }) => description);
  const given = listed(from('given', 'default', 'state'), 6);
  const isInput = isRefusal(keysOf(withOpenInputs(module)));
  const calls = isInput && !given ? module.instances.flatMap((instance) => callOf(instance, module) ?? []) : [];
  const source =
    given ||
    listed(
      calls.map(({ address, file }) => `${address} in ${file.path}`),
      6,
    );
  const defaults = listed(from('default'));
  return {
    ...conversion,
    notes: [`The keys are those of ${describe(list.source)}, from ${source || "the module's own code"}.`],
    warnings: defaults
      ? [
          `The moves rest on ${defaults}. If a deployment sets that out of sight, give its values with --var-file, or its state.`,
        ]
      : [],
  };
}

/** A data source needs no moves, and so no values. But a caller out of sight may pass ids, which cannot be keys. */
function dataRefusal(module: Module, found: readonly (Keys | Refusal)[]): Refusal | undefined {
  const refusals = found.filter(isRefusal);
  const fault = refusals.find(({ code }) => !/^(no-value|not-evaluated|unseen-callers)$/.test(code));
  if (fault || !refusals.some(({ code }) => code === 'unseen-callers')) return fault;
  const harm = 'A caller may pass items that are known only after apply, which cannot be keys.';
  return optionsOf(module).undeployed ? undefined : unseenCallers(module, 'moves', undefined, harm);
}
