import type { Expression, Refusal } from 'tf-codemod';
import {
  type Agreement,
  type ast,
  cached,
  compareWithState,
  deepMarks,
  describeOrigins,
  type InstanceKey,
  isRefusal,
  joinAddress,
  keySuffix,
  listed,
  type ModuleInstance,
  noAgreement,
  originsOf,
} from '#analysis';
import { itemReads } from './holders.js';
import type { KeyList } from './key-lists.js';
import { type Keys, keysFromCode, type Pair } from './keys.js';
import { type HeldItems, keysFromState, tellingHolders } from './keys-from-state.js';
import { leavesOf } from './layout.js';
import { stateMismatch } from './refusals.js';
import { isDeployed, isRebuilt, type Site } from './sites.js';

export interface Listed {
  readonly site: Site;
  readonly list: KeyList;
}

/** The sites over one list. What state shows of them together is worked out once, and not once for each of them. */
export class Family {
  readonly #confirmed = new Map<ModuleInstance, Map<number, boolean>>();
  readonly #differences = new Map<ModuleInstance, string | undefined>();
  readonly #holders = new Map<ModuleInstance, Map<number, readonly HeldItems[]>>();

  constructor(private readonly members: readonly Listed[]) {}

  /** Whether one of the sites has that many instances in state, each of which holds its item. */
  confirms(deployed: ModuleInstance, length: number): boolean {
    const byLength = cached(this.#confirmed, deployed, () => new Map<number, boolean>());
    return cached(byLength, length, () => this.members.some((each) => confirms(each, deployed, length)));
  }

  /** Where an argument that reads an item has another value in state; undefined if none has. */
  differenceFromState(deployed: ModuleInstance): string | undefined {
    return cached(this.#differences, deployed, () => {
      const agreements = this.members.flatMap((each) => itemAgreementOf(each, deployed));
      const mismatches = agreements.flatMap((each) => each.mismatches);
      return mismatches.length > 0 ? otherValues(mismatches) : undefined;
    });
  }

  holders(deployed: ModuleInstance, length: number): readonly HeldItems[] {
    const byLength = cached(this.#holders, deployed, () => new Map<number, readonly HeldItems[]>());
    return cached(byLength, length, () => tellingHolders(this.members, deployed, length));
  }
}

/** The keys of a site in one module instance: from the code, checked against state, or else from state. */
export function keysIn(own: Listed, family: Family, instance: ModuleInstance): Keys | Refusal {
  const { site, list } = own;
  const fromCode = keysFromCode(site, list, instance);
  const { deployed } = instance;
  const { state } = instance;
  if (!state || !deployed || !isDeployed(site.block)) return fromCode;
  if (isRefusal(fromCode) && fromCode.code !== 'no-value' && fromCode.code !== 'not-evaluated') return fromCode;
  // One workspace's state says nothing of the others.
  if (isRefusal(fromCode) && describeOrigins(instance.evaluate(list.keys).marks, 'workspace')) return fromCode;
  const present = deployedKeys(site, instance);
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
    const isConfirmed = mayBeShared
      ? !leaves.some((leaf) => 'count' in leaf) && family.confirms(deployed, 2)
      : family.confirms(deployed, computed.pairs.length);
    if (isConfirmed) return { ...computed, evidence: state.marks };
    // A block that does not hold its item has only its siblings to show whether the list has changed.
    const inSiblings = family.differenceFromState(deployed);
    return inSiblings === undefined ? computed : stateMismatch(site, instance, inSiblings);
  }
  if (!isRefusal(fromCode)) return stateMismatch(site, instance, difference as string);
  const recovered = isRebuilt(site) && !mayBeShared ? keysFromState(own, family, deployed, present) : undefined;
  if (recovered) return recovered;
  if (difference !== undefined) return stateMismatch(site, instance, difference);
  if (isRefusal(found) && originsOf([deepMarks(deployed.evaluate(list.keys))]).some(({ hint }) => hint)) return found;
  return {
    ...fromCode,
    reason: `${fromCode.reason} No argument holds the item itself, so ${state.source.name} does not show the keys.`,
    hint: 'Give the deployed values with --var-file or --env.',
  };
}

function deployedKeys({ block }: Site, instance: ModuleInstance): (InstanceKey | undefined)[] {
  return instance.deployment?.state?.keys(joinAddress(instance.address ?? '', block.address)) ?? [];
}

function agreementOf({ block }: Site, deployed: ModuleInstance, reads: readonly Expression[]): Agreement[] {
  const declaration = block.module.model.block(block.address);
  return deployed.expand(block.address).instances.map((repetition) => {
    const agreement = noAgreement();
    const counts = ({ start, end }: ast.Span): boolean =>
      reads.some(({ syntax }) => start <= syntax.start && syntax.start < end);
    if (declaration) compareWithState(deployed, declaration, repetition, agreement, counts);
    return agreement;
  });
}

/** Only arguments that differ from one instance to the next can show a wrong pairing. */
function differenceFromState(site: Site, pairs: readonly Pair[], deployed: ModuleInstance): string | undefined {
  const present = new Set(deployedKeys(site, deployed));
  if (present.size !== pairs.length) return `the code has ${pairs.length} instances, and the state has ${present.size}`;
  const missing = pairs.find(({ from }) => !present.has(from));
  if (missing) return `the state has no ${site.block.address}${keySuffix(missing.from)}`;
  const reads = [...site.block.find('reference', { address: /^(count|each)\./ })];
  const mismatches = agreementOf(site, deployed, reads).flatMap((agreement) => agreement.mismatches);
  return mismatches.length > 0 ? otherValues(mismatches) : undefined;
}

function otherValues(mismatches: readonly string[]): string {
  return `the state has another value for ${listed(mismatches)}`;
}

/** For each instance, how the arguments that read its item compare with state. Empty if none reads it. */
function itemAgreementOf({ site, list }: Listed, deployed: ModuleInstance): Agreement[] {
  const reads =
    site.positional?.value === 'other'
      ? [...site.block.find('reference', { address: 'each.value' })]
      : itemReads(site, list).map(({ node }) => node);
  return reads.length > 0 ? agreementOf(site, deployed, reads) : [];
}

/** Whether a block has as many instances in state, and each holds what the code makes of its item. */
function confirms(sibling: Listed, deployed: ModuleInstance, length: number): boolean {
  if (deployedKeys(sibling.site, deployed).length < length) return false;
  const agreements = itemAgreementOf(sibling, deployed);
  return agreements.length > 0 && agreements.every(({ matches, mismatches }) => matches > 0 && mismatches.length === 0);
}
