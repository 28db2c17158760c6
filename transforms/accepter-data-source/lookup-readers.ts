import { type Block, type Change, type Expression, hcl, type Reference, type Refusal } from 'tf-codemod';
import { expectUpdateAt, repetitionOf, sourcesOf, fileAndLine } from '#analysis';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { feeds, isHeldBy } from './dependencies.js';
import { LOOKUP } from './names.js';
import { isOwnKey, ownKeyOf, repetitionCode, switchCode } from './picks.js';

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
export function redirectReaders(
  lookup: Block,
  address: string,
  accepterRead: AccepterRead | undefined,
  change: Change,
): void {
  const { accepter, id, key } = accepterRead ?? {};
  const others = accepter?.children.filter((item) => item !== id?.parent) ?? [];
  const upstream = new Set(others.flatMap(({ module, syntax }) => [...dependenciesOf(module, syntax)]));
  const isParallel =
    accepter !== undefined &&
    (repetitionOf(lookup)
      ? isOwnKey(key) && hasSameKeys(accepter, lookup)
      : !repetitionOf(accepter) && switchCode(accepter) === switchCode(lookup));
  for (const reader of lookup.references()) {
    if (id && reader.closest('attribute') === id.parent) continue;
    const attribute = attributeTaken(reader, lookup);
    if (attribute !== undefined) expectUpdateAt(reader, change);
    const argument = reader.closest('attribute')?.value;
    const isUpstream =
      reader.top === accepter || isHeldBy(reader, upstream) || (lookup.type === LOOKUP && id && feeds(reader, id));
    if (accepter && isParallel && !isUpstream && ACCEPTER_HAS.includes(attribute ?? ''))
      reader.retarget(accepter.ref());
    else if (accepter && isParallel && !isUpstream && key === undefined && argument?.source === id?.source)
      argument?.replaceWith(accepter.ref('id'));
    else if (lookup.type === LOOKUP) continue;
    else if (attribute === undefined || LOOKUP_HAS.includes(attribute)) reader.retarget(hcl.raw(address));
    else change.refuse(lookupIsRead(lookup, reader));
  }
}

function hasSameKeys(accepter: Block, lookup: Block): boolean {
  const [own, theirs] = [repetitionCode(accepter), repetitionCode(lookup)];
  return (
    ownKeyOf(accepter) === ownKeyOf(lookup) &&
    (own === theirs || own === lookup.address || own === `length(${lookup.address})`)
  );
}

/** The attribute that a reader takes; undefined where it takes none, and "" where that is not plain. */
function attributeTaken(reader: Reference, lookup: Block): string | undefined {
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

function lookupIsRead(lookup: Block, reader: Reference): Refusal {
  return {
    code: 'lookup-is-read',
    reason: `${lookup.address} must become an ${LOOKUP}, which does not have all that ${fileAndLine(reader)} reads of it.`,
    hint: 'Read that from the requester or the accepter, and run again.',
    at: reader,
  };
}
