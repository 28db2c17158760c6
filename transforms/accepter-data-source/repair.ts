import { type Block, type Change, type Expression, type Fragment, hcl, type Reference, type Refusal } from 'tf-codemod';
import type { ast } from '#analysis';
import { repetitionOf } from '../shared/blocks.js';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { sourcesOf } from '../shared/sources.js';
import { ANY } from '../shared/value-paths.js';
import { fileAndLine } from '../shared/wording.js';
import { failsInSomeState, filterName, isExact, requesterThrough } from './attempts.js';
import { addDependency, holderOf } from './dependencies.js';
import type { Attempt } from './faults.js';
import { gatewaysOnceRequested } from './handover.js';
import { filterBlock, filterValues, type Gateways, gatewaysOf, WHY_LOOKUP } from './lookup.js';
import { ATTACHMENT_ID, LOOKUP, REQUESTER } from './names.js';
import { codeOf, isOwnKey, ownKeyOf, type Picked, pickedBy } from './picks.js';
import { canTrigger, guardWith, isPostponed } from './wiring.js';

const KEPT_ARGUMENTS = ['count', 'for_each', 'provider', 'region', 'depends_on'];
const ACCEPTER_HAS = ['id', 'transit_gateway_id', 'peer_transit_gateway_id', 'peer_account_id'];
const LOOKUP_HAS = ['id', 'transit_gateway_id', 'arn', 'state', 'tags'];

/** Makes an earlier lookup exact, in place, and wires its accepter. Returns the requester as the accepter names it. */
export function repairLookup(attempt: Attempt, accepter: Block | undefined, change: Change): Picked | undefined {
  const { lookup, requester } = attempt;
  const name = lookup.type === LOOKUP ? lookup.name : change.freshName(`data.${LOOKUP}`, lookup.name, lookup.module);
  const address = `data.${LOOKUP}.${name}`;
  if (lookup.type !== LOOKUP) {
    lookup.replacePart(lookup.syntax.labels[0] as ast.Label, hcl`${LOOKUP}`);
    if (name !== lookup.name) lookup.rename(name);
  }
  if (accepter && accepter.module !== lookup.module) {
    unhitch(attempt, change);
    redirectReaders(lookup, address, undefined, change);
    return undefined;
  }
  setFilters(attempt, gatewaysOf(requester), true);
  addDependency(lookup, requester.address);
  const id = accepter?.attribute(ATTACHMENT_ID)?.value;
  if (!accepter || !id) {
    change.warn('No accepter reads this lookup. Run again once one does, so that a tag edit cannot replace it.');
    return undefined;
  }
  const isSpare = lookup.references().length === 0;
  const read = isSpare ? { address, key: undefined } : readBy(id, lookup);
  const trigger = requesterThrough(lookup, requester, read);
  if (!read || !canTrigger(trigger)) {
    change.refuse(
      unclear(lookup, id, 'which of its instances the accepter reads, or for which requester, is not plain'),
    );
    return undefined;
  }
  const wanted = { address, key: read.key };
  if (lookup.type !== LOOKUP || isSpare) id.unwrapped.replaceWith(codeOf(wanted, 'id'));
  if (isSpare) change.expect('creates', accepter);
  guardWith(trigger, accepter, change);
  redirectReaders(lookup, address, { accepter, id, key: read.key }, change);
  return trigger;
}

function readBy(id: Expression, lookup: Block): Picked | undefined {
  if (sourcesOf(id).length > 1) return undefined;
  return repetitionOf(lookup) ? pickedBy(id, `data.${lookup.type}`) : { address: lookup.address, key: undefined };
}

/** For an accepter in another module, which cannot name the requester: the lookup waits for the id alone. */
function unhitch(attempt: Attempt, change: Change): void {
  const { lookup, requester } = attempt;
  if (repetitionOf(lookup) || isPostponed(lookup.module, [lookup.attribute('region')])) {
    const why = 'it is repeated or made to wait by its caller, while its accepter is in another module';
    return change.refuse(unclear(lookup, lookup, why));
  }
  const local = change.declare('local', [lookup.name, 'gateways'], lookup.module);
  lookup.insertAfter(hcl.body`locals {
      # Unknown only while the requester's id is, so that no other edit postpones the lookup.
      ${hcl.raw(local.name)} = ${gatewaysOnceRequested(requester)}
    }`);
  setFilters(attempt, { accepting: local.ref('accepting'), requesting: local.ref('requesting') }, false);
  lookup.attribute('depends_on')?.remove({ keepComments: true });
}

/** `keepsGateways`: a filter that already names the right gateway stays as it is written. */
function setFilters({ lookup, requester }: Attempt, gateways: Gateways, keepsGateways: boolean): void {
  if (keepsGateways && isExact(lookup) && !failsInSomeState(lookup)) return;
  const missing = filterValues(gateways);
  const kept: Block[] = [];
  for (const item of lookup.children) {
    const block = item.syntax.kind === 'block' ? (item as Block) : undefined;
    const name = block?.keyword === 'filter' ? (filterName(block) ?? '') : '';
    const [values, wanted] = [block?.attribute('values')?.value, missing.get(name)];
    if (block && values && wanted) {
      const isRight = keepsGateways && name === 'transit-gateway-id' && isPeerOf(requester, values);
      if (!isRight) values.replaceWith(wanted);
      missing.delete(name);
      kept.push(block);
    } else if (!isKept(item.syntax as ast.Item, keepsGateways)) item.remove({ keepComments: true });
  }
  const added = [...missing].map(([name, values]): Fragment => filterBlock(name, values));
  const anchor = kept.findLast((filter) => filterName(filter) === 'transit-gateway-id') ?? kept.at(-1);
  for (const filter of added) {
    if (anchor) anchor.insertAfter(filter);
    else lookup.append(filter, { apart: true });
  }
  if (!anchor) lookup.insertBefore(WHY_LOOKUP);
}

function isKept(item: ast.Item, keepsConditions: boolean): boolean {
  if (item.kind === 'attribute') return KEPT_ARGUMENTS.includes(item.name);
  return item.type === 'timeouts' || (item.type === 'lifecycle' && keepsConditions);
}

function isPeerOf(requester: Picked, values: Expression): boolean {
  const [only, another] = values.elements();
  const [source] = sourcesOf(values, [ANY]);
  const written = values.module.block(requester.address)?.attribute('peer_transit_gateway_id')?.value.unwrapped.source;
  const isAttribute =
    source?.kind === 'resource' && source.type === REQUESTER && source.attribute === 'peer_transit_gateway_id';
  return only !== undefined && !another && (isAttribute || only.unwrapped.source === written);
}

interface Acceptance {
  readonly accepter: Block;
  readonly id: Expression;
  /** The key of the lookup's instance that the accepter reads. */
  readonly key: string | undefined;
}

/** A reader of the lookup is replaced whenever that is postponed, so readers take the accepter's attributes if they can. */
function redirectReaders(lookup: Block, address: string, acceptance: Acceptance | undefined, change: Change): void {
  const { accepter, id, key } = acceptance ?? {};
  const others = accepter?.children.filter((item) => item !== id?.parent) ?? [];
  const upstream = new Set(others.flatMap(({ module, syntax }) => [...dependenciesOf(module, syntax)]));
  const isParallel =
    accepter !== undefined &&
    (repetitionOf(lookup) ? isOwnKey(key) && hasSameKeys(accepter, lookup) : !repetitionOf(accepter));
  for (const reader of lookup.references()) {
    if (id && reader.closest('attribute') === id.parent) continue;
    const attribute = attributeOf(reader, lookup);
    const argument = reader.closest('attribute')?.value;
    const isUpstream =
      reader.top === accepter || upstream.has(holderOf(reader) ?? '') || (lookup.type === LOOKUP && feeds(reader, id));
    if (accepter && isParallel && !isUpstream && ACCEPTER_HAS.includes(attribute ?? ''))
      reader.retarget(accepter.ref());
    else if (accepter && isParallel && !isUpstream && key === undefined && argument?.source === id?.source)
      argument?.replaceWith(accepter.ref('id'));
    else if (lookup.type === LOOKUP) continue;
    else if (attribute === undefined || LOOKUP_HAS.includes(attribute)) reader.retarget(hcl.raw(address));
    else change.refuse(isRead(lookup, reader));
  }
}

/** Whether a reader is in a local that the accepter's argument still reads. */
function feeds(reader: Reference, id: Expression | undefined): boolean {
  return id !== undefined && dependenciesOf(id.module, id.syntax).has(holderOf(reader) ?? '');
}

function hasSameKeys(accepter: Block, lookup: Block): boolean {
  const [own, theirs] = [accepter, lookup].map((block) => repetitionOf(block)?.value.unwrapped.source);
  return (
    ownKeyOf(accepter) === ownKeyOf(lookup) &&
    (own === theirs || own === lookup.address || own === `length(${lookup.address})`)
  );
}

/** The attribute that a reader takes; undefined where it takes none, and "" where that is not plain. */
function attributeOf(reader: Reference, lookup: Block): string | undefined {
  if (reader.attribute !== undefined) return reader.attribute;
  const holder = reader.closest('attribute');
  const onlyCounts = holder?.name === 'depends_on' || (reader.parent as Expression).name === 'length';
  if (onlyCounts) return undefined;
  // As in `lookup(data.x, key).id`, or `each.value.id` under `for_each = data.x`.
  const scope = holder?.name === 'for_each' ? reader.top : holder;
  const read = new Set<string>();
  for (const node of scope?.find('expression') ?? []) {
    if (node === reader || (isReference(node) && node.address === 'each.key')) continue;
    for (const source of node.syntax.kind === 'traversal' ? sourcesOf(node) : [])
      if (source.kind === 'resource' && source.at.address === lookup.address) read.add(source.attribute);
  }
  return read.size === 1 ? [...read][0] : '';
}

function unclear(lookup: Block, at: Expression | Block, why: string): Refusal {
  return {
    code: 'unclear-requester',
    reason: `${lookup.address} needs repair, but ${why}.`,
    hint: "Give the accepter the requester's id in place of this lookup, and run again.",
    at,
  };
}

function isRead(lookup: Block, reader: Reference): Refusal {
  return {
    code: 'lookup-is-read',
    reason: `${lookup.address} must become an ${LOOKUP}, which does not have all that ${fileAndLine(reader)} reads of it.`,
    hint: 'Read that from the requester or the accepter, and run again.',
    at: reader,
  };
}
