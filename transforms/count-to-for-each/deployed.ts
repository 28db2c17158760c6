import type { Expression, Refusal } from 'tf-codemod';
import {
  type Agreement,
  type ast,
  type Bindings,
  comparableArguments,
  compareWithState,
  describeOrigins,
  type InstanceKey,
  isRefusal,
  joinAddress,
  keySuffix,
  listed,
  type ModuleInstance,
  noAgreement,
  textOf,
  type Value,
  type Witness,
} from '#analysis';
import { holdersOf, innerAddress, itemReads, readHolder } from './holders.js';
import type { KeyList } from './key-lists.js';
import { distinct, type Keys, keysFromCode, type Pair } from './keys.js';
import { leavesOf } from './layout.js';
import { sensitiveKey, stateMismatch } from './refusals.js';
import { isDeployed, isRebuilt, type Site } from './sites.js';

export interface Listed {
  readonly site: Site;
  readonly list: KeyList;
}

/** The keys of a site in one module instance: from the code, checked against state, or else from state. */
export function keysIn(own: Listed, family: readonly Listed[], instance: ModuleInstance): Keys | Refusal {
  const { site, list } = own;
  const fromCode = keysFromCode(site, list, instance);
  const { deployed } = instance;
  const state = instance.deployment?.state;
  if (!state || !deployed || !isDeployed(site.block)) return fromCode;
  if (isRefusal(fromCode) && fromCode.code !== 'no-value' && fromCode.code !== 'not-evaluated') return fromCode;
  // One workspace's state says nothing of the others.
  if (isRefusal(fromCode) && describeOrigins(instance.evaluate(list.keys).marks, 'workspace')) return fromCode;
  const present = deployedKeys(site, instance);
  if (present.length === 0)
    return { pairs: isRefusal(fromCode) || fromCode.isAtMost ? [] : fromCode.pairs, evidence: state.marks };

  // One instance may be the shared one or that of an only item, and what it holds does not tell which.
  const leaves = leavesOf(list.layout);
  const mayBeShared = present.length === 1 && leaves.some(({ kind }) => kind === 'shared');

  // A data source's last result is in state too, and may give the list.
  const found = isRefusal(fromCode) ? keysFromCode(site, list, deployed) : fromCode;
  const computed =
    !isRefusal(found) && found.isAtMost ? { ...found, pairs: found.pairs.slice(0, present.length) } : found;
  const difference = isRefusal(computed) ? undefined : differenceFromState(site, computed.pairs, deployed);
  if (!isRefusal(computed) && difference === undefined) {
    const isConfirmed = mayBeShared
      ? !leaves.some((leaf) => 'count' in leaf) && family.some((each) => confirms(each, deployed, 2))
      : family.some((each) => confirms(each, deployed, computed.pairs.length));
    if (isConfirmed) return { ...computed, evidence: state.marks };
    // A block that does not hold its item has only its siblings to show whether the list has changed.
    const mismatches = family.flatMap((each) => itemAgreementOf(each, deployed)).flatMap((each) => each.mismatches);
    return mismatches.length > 0 ? stateMismatch(site, instance, otherValues(mismatches)) : computed;
  }
  if (!isRefusal(fromCode)) return stateMismatch(site, instance, difference as string);
  const recovered =
    isRebuilt(site) && !mayBeShared
      ? recover([own, ...family.filter((each) => each.site !== site)], deployed, present)
      : undefined;
  if (recovered === 'sensitive') return sensitiveKey(site, instance);
  if (recovered) return distinct(site, list, instance, { pairs: recovered, evidence: state.marks });
  if (difference !== undefined) return stateMismatch(site, instance, difference);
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

/** Reads each instance's key out of an argument that holds it, in this block or in a sibling over the same list. */
function recover(
  family: readonly Listed[],
  deployed: ModuleInstance,
  present: readonly (InstanceKey | undefined)[],
): Pair[] | 'sensitive' | undefined {
  const positions = present.map(Number).sort((a, b) => a - b);
  const isString = typeof present[0] === 'string';
  if (positions.some((position, i) => position !== i)) return undefined;
  let isSensitive = false;
  for (const { site, list } of family) {
    for (const holder of holdersOf(site, list)) {
      const found = positions.map((position) =>
        readHolder(site, holder, deployed, site.positional ? String(position) : position),
      );
      if (!found.every((each) => each !== undefined)) continue;
      if (found.some(({ held }) => held.marks.sensitive)) isSensitive = true;
      else return found.map(({ key }, position) => ({ from: isString ? String(position) : position, to: key }));
    }
  }
  return isSensitive ? 'sensitive' : undefined;
}

/** For each pair, a value in its instance that shows which item that was made from. */
export function witnessesOf(
  { site, list }: Listed,
  instance: ModuleInstance,
  pairs: readonly Pair[],
): (Witness | undefined)[] {
  const { block } = site;
  const repetitions = new Map(instance.expand(block.address).instances.map((each) => [each.key, each]));
  const holders = holdersOf(site, list);
  return pairs.map(({ from, to }) => {
    const repetition = repetitions.get(from);
    const child = block.keyword === 'module' ? instance.child(block.address, from) : undefined;
    const computed = child
      ? witnessInModule(child, to)
      : repetition && witnessIn(instance, block.address, repetition.bindings, to);
    if (computed) return computed;
    for (const holder of holders) {
      const held = readHolder(site, holder, instance, from)?.held;
      const within = innerAddress(holder);
      if (held && !held.marks.sensitive)
        return { path: holder.path, value: textOf(held) as string, ...(within && { within }) };
    }
    return undefined;
  });
}

function witnessInModule(child: ModuleInstance, key: string): Witness | undefined {
  for (const { address } of child.module.blocks('resource')) {
    const [first] = child.expand(address).instances;
    const witness = first && witnessIn(child, address, first.bindings, key);
    if (witness) return { ...witness, within: address + keySuffix(first.key) };
  }
  return undefined;
}

function witnessIn(instance: ModuleInstance, address: string, bindings: Bindings, key: string): Witness | undefined {
  const search = (value: Value, path: readonly (string | number)[]): Witness[] => {
    if (value.marks.sensitive) return [];
    if ('entries' in value) return [...value.entries].flatMap(([name, entry]) => search(entry, [...path, name]));
    // A provider may hold a longer list as a set, in another order.
    if ('elements' in value) return value.elements.length === 1 ? search(value.elements[0] as Value, [...path, 0]) : [];
    const text = textOf(value);
    return text !== undefined &&
      key.split('/').some((part) => part !== '' && text.includes(part)) &&
      !/^\s*[{[]|\n/.test(text)
      ? [{ path, value: text }]
      : [];
  };
  const block = instance.module.block(address)?.syntax;
  const found = (block ? comparableArguments(block) : []).flatMap(({ name, value }) =>
    search(instance.evaluate(value, bindings), [name]),
  );
  return found.find(({ value }) => value === key) ?? found.find(({ value }) => value.includes(key)) ?? found[0];
}
