// A parent was complete only once its nested blocks were, so whatever depended on it now depends on the new resources too.
import { hcl } from '../../edit/hcl.js';
import { attributeReads } from '../../flow/attribute-reads.js';
import { servesOnlyImports } from '../../model/file-names.js';
import { addTo } from '../../model/groups.js';
import type { Block } from '../../tree/block.js';
import { addressPrefixOf, isDependency } from '../../tree/blocks.js';
import type { Declared } from '../../tree/change.js';
import { fileRefusal } from '../../tree/guards.js';
import { whyLibrary } from '../../tree/modules.js';
import type { Reference } from '../../tree/reference.js';
import { addDependencies, LONG_LINE } from '../depends-on.js';
import { multilineList } from '../lists.js';
import type { Split } from './split.js';

/** The resources that one type of nested block became. */
export interface NewResources {
  readonly split: Split;
  readonly resources: readonly Declared[];
  /** The types of resource and data source that need not wait for them. */
  readonly needOnlyParent: readonly string[];
  /** The references to the parent that now lead to one of them. */
  readonly repointed?: readonly Reference[];
}

/**
 * Most dependents get a `depends_on`. That would put off the reads of a module call or a data source, so one that had no
 * such wait reads the parent through a local value that depends on the new resources.
 */
export function keepDependentsWaiting(groups: readonly NewResources[]): void {
  const all = groups.flatMap(({ resources }) => resources);
  if (!groups[0] || all.length === 0) return;
  const { change, parent, parentNoun, nouns } = groups[0].split;
  const { dependents, localSources } = dependentsOf(parent);
  const throughLocal = new Set<Reference>();
  for (const [dependent, references] of dependents) {
    const isExplicit = references.some(({ role }) => role === 'dependency');
    const awaited = isExplicit ? all : groups.flatMap((group) => (needs(dependent, group) ? group.resources : []));
    if (awaited.length === 0) continue;
    // If a sibling's split takes the reference away, what it becomes is the dependent.
    if (dependent.type === parent.type) for (const reference of references) change.reliesOn(reference);
    const addresses = awaited.map(({ address }) => address);
    if (isExplicit || takesDependsOn(dependent, references, parent)) addDependencies(dependent, addresses, change);
    else for (const reference of references) throughLocal.add(reference);
  }

  for (const { address } of throughLocal)
    for (const source of localSources.get(address) ?? []) throughLocal.add(source);
  for (const reference of groups.flatMap(({ repointed = [] }) => repointed)) throughLocal.delete(reference);
  const readers = [...throughLocal].filter((each) => each.address === parent.address && !isDependency(each));
  if (readers.length === 0) return;
  const local = change.declare('local', [parent.name, parentNoun, 'with', nouns], parent.module);
  const waiting = [parent, ...all];
  const entries = waiting.map((each) => each.ref());
  const isLong = waiting.map(({ address }) => address).join(', ').length > LONG_LINE;
  parent.insertAfter(hcl.body`locals {
      ${hcl.raw(`# What reads the ${parentNoun} from here waits for its ${nouns} too.`)}
      ${hcl.raw(local.name)} = ${isLong ? multilineList(entries) : hcl`[${entries}]`}[0]
    }`);
  for (const reader of readers) reader.retarget(local.ref());
}

/**
 * The blocks that refer to the parent or to a local value that is made from it, each with those references. The same is
 * given for each of those local values, by its address.
 */
function dependentsOf(parent: Block): { dependents: Map<Block, Reference[]>; localSources: Map<string, Reference[]> } {
  const dependents = new Map<Block, Reference[]>();
  const localSources = new Map<string, Reference[]>([[parent.address, []]]);
  for (const address of localSources.keys()) {
    for (const reference of parent.module.references(address)) {
      const { top, file } = reference;
      if (servesOnlyImports(file.model.path)) continue;
      if (top?.keyword === 'locals') addTo(localSources, `local.${reference.closest('local')?.name}`, reference);
      else if (top && top !== parent && /^(resource|data|module|output)$/.test(top.keyword))
        addTo(dependents, top, reference);
    }
  }
  return { dependents, localSources };
}

function needs(dependent: Block, { needOnlyParent }: NewResources): boolean {
  if (dependent.keyword !== 'output') return !needOnlyParent.includes(addressPrefixOf(dependent));
  // Nothing waits for a root's output, or for one that no caller reads.
  const { module, name } = dependent;
  const readsIt = (reference: Reference): boolean => {
    const { names, isWhole } = attributeReads(reference);
    return isWhole || names.has(name);
  };
  return whyLibrary(module) !== undefined || module.callers().some((call) => call.references().some(readsIt));
}

function takesDependsOn(dependent: Block, references: readonly Reference[], parent: Block): boolean {
  if (fileRefusal(dependent.file) || dependent.module.model.declarations(dependent.address).length > 1) return false;
  // For a data source, a direct reference to a resource already counts as a `depends_on`.
  if (dependent.keyword === 'data') return references.some(({ address }) => address === parent.address);
  return dependent.keyword !== 'module';
}
