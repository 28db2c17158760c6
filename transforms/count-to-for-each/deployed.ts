import type { Refusal } from 'tf-codemod';
import {
  agreementWithState,
  cached,
  deepMarks,
  describeOrigins,
  evaluateNewCode,
  isRefusal,
  keysInState,
  keySuffix,
  listed,
  type ModuleInstance,
  originsOf,
} from '#analysis';
import { repetitionReferences } from './count-index-uses.js';
import type { KeyList } from './key-lists.js';
import { checkKeysInState, itemReads, keysFromState } from './keys-from-state.js';
import { type Keys, keysFromCode, type Pair } from './keys.js';
import { leavesOf } from './layout.js';
import { stateMismatch } from './refusals.js';
import { getsNewForEach, isDeployed, type Site } from './sites.js';

export interface KeyedSite {
  readonly site: Site;
  readonly list: KeyList;
}

/** What state shows of all the sites over one list. */
interface ListInState {
  /** The most instances that one of the sites has, if each of them holds what the code makes of its item. */
  readonly confirmed: number;
  /** The arguments that read an item, and have another value in state. */
  readonly mismatches: readonly string[];
}

const listsInState = new WeakMap<readonly KeyedSite[], Map<ModuleInstance, ListInState>>();

/** Thousands of sites may share a list, so this is worked out once for all of them. */
function listInState(siblings: readonly KeyedSite[], deployed: ModuleInstance): ListInState {
  const byInstance = cached(listsInState, siblings, () => new Map<ModuleInstance, ListInState>());
  return cached(byInstance, deployed, () => {
    const all = siblings.map(({ site, list }) => {
      const reads =
        site.positional?.value === 'other'
          ? repetitionReferences(site.block, 'each.value')
          : itemReads(site, list).map(({ node }) => node);
      const agreements = reads.length > 0 ? agreementWithState(site.block, deployed, reads) : [];
      const mismatches = agreements.flatMap((each) => each.mismatches);
      const agrees = agreements.length > 0 && mismatches.length === 0 && agreements.every(({ matches }) => matches > 0);
      return { confirmed: agrees ? keysInState(site.block, deployed).length : 0, mismatches };
    });
    return {
      confirmed: Math.max(0, ...all.map((each) => each.confirmed)),
      mismatches: all.flatMap((each) => each.mismatches),
    };
  });
}

/** The keys of a site in one module instance: from the code, checked against state, or else from state. */
export function keysIn(own: KeyedSite, siblings: readonly KeyedSite[], instance: ModuleInstance): Keys | Refusal {
  const { site, list } = own;
  const fromCode = keysFromCode(site, list, instance);
  const { deployed, state } = instance;
  if (!state || !deployed || !isDeployed(site.block)) return fromCode;
  if (isRefusal(fromCode) && fromCode.code !== 'no-value' && fromCode.code !== 'not-evaluated') return fromCode;
  // One workspace's state says nothing of the others.
  if (isRefusal(fromCode) && describeOrigins(evaluateNewCode(instance, list.keys).marks, 'workspace')) return fromCode;
  const present = keysInState(site.block, instance);
  if (present.some((key) => state.mayBeGarbled(String(key)))) return fromCode;
  if (present.length === 0)
    return { pairs: isRefusal(fromCode) || fromCode.isAtMost ? [] : fromCode.pairs, evidence: state.marks };

  // One instance may be the shared one or that of an only item, and what it holds does not tell which.
  const leaves = leavesOf(list.layout);
  const mayBeShared = present.length === 1 && leaves.some(({ kind }) => kind === 'shared');

  // A data source's last result is in state too, and may give the list.
  const found = isRefusal(fromCode) ? keysFromCode(site, list, deployed) : fromCode;
  if (isRefusal(found) && found.code === 'sensitive-keys') return found;
  const computed =
    !isRefusal(found) && found.isAtMost ? { ...found, pairs: found.pairs.slice(0, present.length) } : found;
  const difference = isRefusal(computed) ? undefined : differenceFromState(site, computed.pairs, deployed);
  if (!isRefusal(computed) && difference === undefined) {
    const { confirmed, mismatches } = listInState(siblings, deployed);
    const isConfirmed = mayBeShared
      ? confirmed >= 2 && !leaves.some((leaf) => 'count' in leaf)
      : confirmed >= computed.pairs.length;
    if (isConfirmed) return { ...computed, evidence: state.marks };
    // A block that does not hold its item has only its siblings to show whether the list has changed.
    if (mismatches.length > 0) return stateMismatch(site, instance, otherValues(mismatches));
    const checked = checkKeysInState(own, siblings, deployed, mayBeShared ? [] : computed.pairs);
    if (checked.mismatch) return stateMismatch(site, instance, otherValues([checked.mismatch]));
    return checked.isConfirmed ? { ...computed, evidence: state.marks } : computed;
  }
  if (!isRefusal(fromCode)) return stateMismatch(site, instance, difference as string);
  const recovered = getsNewForEach(site) && !mayBeShared ? keysFromState(own, siblings, deployed, present) : undefined;
  if (recovered) return recovered;
  if (difference !== undefined) return stateMismatch(site, instance, difference);
  if (isRefusal(found) && originsOf([deepMarks(evaluateNewCode(deployed, list.keys))]).some(({ hint }) => hint))
    return found;
  return {
    ...fromCode,
    reason: `${fromCode.reason} No argument holds the item itself, so ${state.source.name} does not show the keys.`,
    hint: 'Give the deployed values with --var-file or --env.',
  };
}

/** Only arguments that differ from one instance to the next can show a wrong pairing. */
function differenceFromState(site: Site, pairs: readonly Pair[], deployed: ModuleInstance): string | undefined {
  const present = new Set(keysInState(site.block, deployed));
  if (present.size !== pairs.length) return `the code has ${pairs.length} instances, and the state has ${present.size}`;
  const missing = pairs.find(({ from }) => !present.has(from));
  if (missing) return `the state has no ${site.block.address}${keySuffix(missing.from)}`;
  const reads = repetitionReferences(site.block, 'count.index', 'each.key', 'each.value');
  const mismatches = agreementWithState(site.block, deployed, reads).flatMap((agreement) => agreement.mismatches);
  return mismatches.length > 0 ? otherValues(mismatches) : undefined;
}

function otherValues(mismatches: readonly string[]): string {
  return `the state has another value for ${listed(mismatches)}`;
}
