import type { Block, Context, Module, Node, Refusal } from 'tf-codemod';
import {
  addTo,
  behindLocals,
  cached,
  fileRefusal,
  type InstanceMoves,
  isRefusal,
  keySuffix,
  listed,
  localValue,
  type ModuleInstance,
  originsOf,
  planMoves,
  siteRefusal,
  UNMARKED,
  unseenCallers,
  withOpenInputs,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { type Conversion, type Verdict } from './conversion.js';
import { Family, keysIn, type Listed } from './deployed.js';
import { resourcesNamedIn } from './dependencies.js';
import { keyListOf } from './key-lists.js';
import { type Keys, lateKeys, listName } from './keys.js';
import { chosenAttributes, type Options } from './options.js';
import { referenceEdits } from './references.js';
import { destroyProvisioner, uneditable } from './refusals.js';
import { isDeployed, isRebuilt, type Site, sitesOf } from './sites.js';
import { servesImports } from './static-references.js';
import { settleTies } from './ties.js';
import { repetitionReferences } from './uses.js';
import { witnessesOf } from './witnesses.js';

const plans = new WeakMap<Context<Options>, Map<Module, ReadonlyMap<Block, Verdict>>>();

/** What becomes of each site of a module that may be rewritten. Siblings depend on one another, so all are settled at once. */
export function planOf(module: Module, context: Context<Options>): ReadonlyMap<Block, Verdict> {
  return cached(
    cached(plans, context, () => new Map()),
    module,
    () => {
      const sites = [...sitesOf(module).values()];
      const attributes = chosenAttributes(sites, context.options);
      const lists = new Map(sites.map((site) => [site, keyListOf(site, attributes.get(site))]));
      const members = new Map<string, Listed[]>();
      for (const [site, list] of lists)
        if (!isRefusal(list) && site.block.keyword !== 'action') addTo(members, list.family, { site, list });
      const families = new Map<string, Family>();
      const familyOf = (name: string): Family => cached(families, name, () => new Family(members.get(name) ?? []));

      const verdicts = new Map<Block, Verdict>();
      for (const [site, list] of lists) {
        // Through a local value a data source would not wait for the resource, and by naming it, it would begin to.
        const namesResource =
          site.block.keyword === 'data' && !isRefusal(list) && resourcesNamedIn(module, list.syntax).length > 0;
        if (!context.isAllowed(site.block) || namesResource) continue;
        const refusal = siteRefusal(site.block) ?? fileRefusal(site.block.file) ?? bodyRefusal(site);
        verdicts.set(
          site.block,
          refusal ?? (isRefusal(list) ? list : verdictOf({ site, list }, familyOf(list.family))),
        );
      }
      settleTies(verdicts);
      return verdicts;
    },
  );
}

function bodyRefusal(site: Site): Refusal | undefined {
  const { block, uses, positional } = site;
  const isAtDestroy = (provisioner: Block | undefined): boolean =>
    /destroy/.test(provisioner?.attribute('when')?.value.source ?? '');
  const runsAtDestroy = (node: Node): boolean =>
    isAtDestroy(node.closest('block', { keyword: 'provisioner' })) ||
    (node.closest('block', { keyword: 'connection' })?.parent === block &&
      block.blocks('provisioner').some(isAtDestroy));
  const atDestroy = block.has('provisioner') ? uses.find(({ index }) => runsAtDestroy(index)) : undefined;
  if (atDestroy) return destroyProvisioner(atDestroy.index);
  const whole = repetitionReferences(block, positional ? 'each' : 'count')[0];
  if (whole) return uneditable(whole, `reads \`${whole.address}\` in another way than by its attribute`);
  if (positional?.slots.length && uses[0]) return uneditable(uses[0].index, 'reads a key that holds the position');
  if (isRebuilt(site) || !positional?.key || behindLocals(site.repeat.value) === site.repeat.value.unwrapped)
    return undefined;

  // The key is edited where the local value has it, so its other readers would get the new keys too.
  const named = site.repeat.value.unwrapped;
  const isImport = (reader: Node): boolean => positional.slots.length > 0 && servesImports(reader);
  const readers = isReference(named) ? block.module.references(named.address) : [];
  const isTwin = (reader: Node): boolean =>
    reader.top !== undefined && sitesOf(block.module).get(reader.top)?.repeat.value.unwrapped === reader;
  const other = [...readers].find((reader) => !isTwin(reader) && !isImport(reader));
  if (other) return uneditable(other, 'also reads the local value that gives the keys');
  return localValue(named) === behindLocals(named)
    ? undefined
    : uneditable(named, 'takes its keys through several local values');
}

function verdictOf(own: Listed, family: Family): Verdict {
  const { site, list } = own;
  const { block } = site;
  const { module } = block;
  // An action converts only with the blocks that trigger it, whose keys are checked.
  if (block.keyword === 'action')
    return { site, list, pairs: new Map(), moves: undefined, notes: [], warnings: [], references: [] };
  const known = new Map<ModuleInstance, Keys | Refusal>();
  const keysOf = (instance: ModuleInstance): Keys | Refusal =>
    cached(known, instance, () => keysIn(own, family, instance));
  const movesOf = (instance: ModuleInstance): InstanceMoves | Refusal => {
    const keys = keysOf(instance);
    if (isRefusal(keys)) return keys;
    const witnesses = module.analysis.options.stateCommands ? witnessesOf(own, instance, keys.pairs) : [];
    const moves = keys.pairs.map(({ from, to }, i) => ({
      from: block.address + keySuffix(from),
      to: block.address + keySuffix(to),
      witness: witnesses[i],
    }));
    return { moves, evidence: keys.evidence };
  };
  const moves = isDeployed(block) ? planMoves(module, movesOf) : dataRefusal(module, module.instances.map(keysOf));
  if (isRefusal(moves)) return moves;
  const late = lateKeys(site, list, withOpenInputs(module));
  if (late?.code === 'unknown-until-apply') return late;

  const found = module.instances.map((instance) => ({ instance, keys: keysOf(instance) }));
  const origins = originsOf(found.map(({ keys }) => (isRefusal(keys) ? UNMARKED : keys.evidence)));
  const from = (...kinds: readonly string[]): string[] =>
    origins.filter(({ kind }) => kinds.includes(kind)).map(({ description }) => description);
  const calls = isRefusal(keysOf(withOpenInputs(module)))
    ? module.instances.flatMap(({ link }) => link?.call ?? [])
    : [];
  const given = from('given', 'default', 'state');
  const sources =
    given.length > 0
      ? given
      : calls.map(({ address, file }) => `${address} in ${module.analysis.snapshot.display(file.path)}`);
  const needsMoves = moves !== undefined && !module.analysis.options.undeployed;
  const conversion: Conversion = {
    site,
    list,
    pairs: new Map(found.map(({ instance, keys }) => [instance, isRefusal(keys) ? undefined : keys.pairs])),
    moves,
    notes: needsMoves
      ? [`The keys are those of ${listName(list)}, from ${listed(sources, 6) || "the module's own code"}.`]
      : [],
    warnings:
      needsMoves && from('default').length > 0
        ? [
            `The moves rest on ${listed(from('default'))}. If a deployment sets that out of sight, give its values with --var-file, or its state.`,
          ]
        : [],
  };
  const references = referenceEdits(conversion);
  return isRefusal(references) ? references : Object.assign(conversion, { references });
}

/** A data source needs no moves, and so no values. But a caller out of sight may pass ids, which cannot be keys. */
function dataRefusal(module: Module, found: readonly (Keys | Refusal)[]): Refusal | undefined {
  const refusals = found.filter(isRefusal);
  const fault = refusals.find(({ code }) => !/^(no-value|not-evaluated|unseen-callers)$/.test(code));
  const unseen =
    !module.analysis.options.undeployed && refusals.some(({ code }) => code === 'unseen-callers')
      ? unseenCallers(module, 'moves')
      : undefined;
  return (
    fault ??
    (unseen && {
      ...unseen,
      reason: unseen.reason.replace(
        /Callers that.*/,
        'They may pass items that are known only after apply, which cannot be keys.',
      ),
    })
  );
}
