import type { Block, Change, Expression, Reference, Refusal } from 'tf-codemod';
import {
  areWrittenAlike,
  attributeReads,
  dependenciesOf,
  expectUpdateAt,
  feeds,
  fileAndLine,
  haveSameInstances,
  isHeldBy,
  isOwnKey,
  repetitionOf,
} from '#analysis';
import { LOOKUP } from './names.js';

const ACCEPTER_HAS = ['id', 'transit_gateway_id', 'peer_transit_gateway_id', 'peer_account_id'];
const LOOKUP_HAS = ['id', 'transit_gateway_id', 'arn', 'state', 'tags'];

/** The accepter's own use of the lookup. */
interface AccepterRead {
  readonly accepter: Block;
  readonly id: Expression;
  /** The key of the lookup's instance that the accepter reads. */
  readonly key: string | undefined;
}

/** A reader of the lookup is replaced whenever that is postponed, so readers take the accepter's attributes if they can. */
export function redirectReaders(lookup: Block, address: string, own: AccepterRead | undefined, change: Change): void {
  const { accepter, id, key } = own ?? {};
  const others = accepter?.children.filter((item) => item !== id?.parent) ?? [];
  const upstream = dependenciesOf(others);
  const isParallel = accepter && haveSameInstances(accepter, lookup) && (!repetitionOf(lookup) || isOwnKey(key));
  for (const reader of lookup.references()) {
    if (id?.contains(reader)) continue;
    const { names, isWhole } = attributeReads(reader);
    const readsOnly = (known: string[]): boolean => !isWhole && [...names.keys()].every((name) => known.includes(name));
    if (isWhole || names.size > 0) expectUpdateAt(reader, change);
    const argument = reader.closest('attribute')?.value;
    const isUpstream =
      reader.top === accepter || isHeldBy(reader, upstream) || (lookup.type === LOOKUP && id && feeds(reader, id));
    const mayReadAccepter = isParallel && !isUpstream;
    if (mayReadAccepter && names.size > 0 && readsOnly(ACCEPTER_HAS)) reader.retarget(accepter.ref());
    else if (mayReadAccepter && key === undefined && areWrittenAlike(argument, id))
      argument?.replaceWith(accepter.ref('id'));
    else if (lookup.type === LOOKUP) continue;
    else if (readsOnly(LOOKUP_HAS)) reader.retarget(address);
    else change.refuse(lookupIsRead(lookup, reader));
  }
}

function lookupIsRead(lookup: Block, reader: Reference): Refusal {
  return {
    code: 'lookup-is-read',
    reason: `${lookup.address} must become an ${LOOKUP}, which does not have all that ${fileAndLine(reader)} reads of it.`,
    hint: 'Read that from the requester or the accepter, and run again.',
    at: reader,
  };
}
