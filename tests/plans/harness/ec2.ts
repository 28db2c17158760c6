// Two behaviours of EC2 that moto lacks. Both are modelled on public reports, not observed on AWS.
import { randomBytes } from 'node:crypto';

type Tags = Record<string, string>;

interface Side {
  gateway: string;
  region: string;
}

interface Peering {
  requester: Side;
  accepter: Side;
  state: string;
}

interface End extends Side {
  id: string;
  peering: Peering;
  otherGateway: string;
  accepts: boolean;
  tags: Tags;
}

const ACCOUNT = '123456789012';

const TARGET_PARAMETERS = new Map([
  ['nat', 'NatGatewayId'],
  ['igw', 'GatewayId'],
  ['pcx', 'VpcPeeringConnectionId'],
  ['tgw', 'TransitGatewayId'],
  ['eigw', 'EgressOnlyInternetGatewayId'],
]);

/** A route target sent under the wrong parameter is accepted, and read back under the right one. */
export function fileTargetByPrefix(params: URLSearchParams): void {
  if (params.get('Action') !== 'CreateRoute' && params.get('Action') !== 'ReplaceRoute') return;
  for (const sent of ['GatewayId', 'NatGatewayId']) {
    const id = params.get(sent) ?? '';
    const right = TARGET_PARAMETERS.get(id.split('-')[0] ?? '');
    if (!right) continue;
    params.delete(sent);
    params.set(right, id);
  }
}

/** A transit gateway peering within one region has two attachment ids, and only the peer's can be accepted. */
export class Peerings {
  readonly #ends: End[] = [];

  /** The content of the reply, or nothing if the request is for moto. Throws what EC2 would refuse. */
  answer(params: URLSearchParams, region: string): string | undefined {
    const endNamedBy = (name: string) => this.#ends.find((end) => end.id === params.get(name) && end.region === region);
    const id = params.get('TransitGatewayAttachmentId');
    switch (params.get('Action')) {
      case 'CreateTransitGatewayPeeringAttachment':
        return peeringReply(this.#create(params, region));
      case 'AcceptTransitGatewayPeeringAttachment': {
        const end = endNamedBy('TransitGatewayAttachmentId');
        if (!end?.accepts) throw new Error(`Cannot accept ${id} as the source of the peering request.`);
        if (end.peering.state !== 'pendingAcceptance') throw new Error(`${id} is in invalid state`);
        end.peering.state = 'available';
        return peeringReply(end);
      }
      case 'DeleteTransitGatewayPeeringAttachment': {
        const end = endNamedBy('TransitGatewayAttachmentId');
        if (!end) throw new Error(`${id} does not exist`);
        end.peering.state = 'deleted';
        return peeringReply(end);
      }
      case 'DescribeTransitGatewayPeeringAttachments': {
        const found = this.#select(params, region, () => ({ 'local-owner-id': ACCOUNT, 'remote-owner-id': ACCOUNT }));
        return element('transitGatewayPeeringAttachments', items(found.map(peeringXml)));
      }
      case 'DescribeTransitGatewayAttachments': {
        const found = this.#select(params, region, (end) => ({
          'resource-type': 'peering',
          'resource-id': end.otherGateway,
          'resource-owner-id': ACCOUNT,
          'transit-gateway-owner-id': ACCOUNT,
        }));
        return found.length > 0 ? element('transitGatewayAttachments', items(found.map(attachmentXml))) : undefined;
      }
      case 'CreateTags': {
        const end = endNamedBy('ResourceId.1');
        if (end) Object.assign(end.tags, tagsOf(params, 'Tag'));
        return end && element('return', 'true');
      }
      default:
        return undefined;
    }
  }

  #create(params: URLSearchParams, region: string): End {
    const requester = { gateway: params.get('TransitGatewayId') ?? '', region };
    const accepter = { gateway: params.get('PeerTransitGatewayId') ?? '', region: params.get('PeerRegion') ?? '' };
    const peering = { requester, accepter, state: 'pendingAcceptance' };
    const tags = { ...tagsOf(params, 'TagSpecifications.1.Tag'), ...tagsOf(params, 'TagSpecification.1.Tag') };
    const near = { ...requester, otherGateway: accepter.gateway, peering, id: newId(), tags, accepts: false };
    const id = accepter.region === region ? newId() : near.id;
    this.#ends.push(near, { ...accepter, otherGateway: requester.gateway, peering, id, tags: {}, accepts: true });
    return near;
  }

  #select(params: URLSearchParams, region: string, moreFields: (end: End) => Tags): End[] {
    const ids = listed(params, 'TransitGatewayAttachmentIds');
    const filters = listed(params, 'Filter', '.Name').map((name, i) => ({
      name,
      values: listed(params, `Filter.${i + 1}.Value`),
    }));
    return this.#ends.filter((end) => {
      const fields: Tags = {
        state: end.peering.state,
        'transit-gateway-id': end.gateway,
        'transit-gateway-attachment-id': end.id,
        ...moreFields(end),
      };
      const matches = filters.every(({ name, values }) => {
        if (!name.startsWith('tag:') && !(name in fields)) throw new Error(`The filter '${name}' is invalid`);
        const value = name.startsWith('tag:') ? end.tags[name.slice('tag:'.length)] : fields[name];
        return value !== undefined && values.includes(value);
      });
      return end.region === region && (ids.length === 0 || ids.includes(end.id)) && matches;
    });
  }
}

export function element(name: string, content: string): string {
  return `<${name}>${content}</${name}>`;
}

export function elements(fields: Record<string, string>): string {
  return Object.entries(fields)
    .map(([name, value]) => element(name, value))
    .join('');
}

function items(contents: string[]): string {
  return contents.map((content) => element('item', content)).join('');
}

function tagSet(tags: Tags): string {
  return items(Object.entries(tags).map(([key, value]) => elements({ key, value })));
}

function peeringReply(end: End): string {
  return element('transitGatewayPeeringAttachment', peeringXml(end));
}

function peeringXml({ id, peering, tags }: End): string {
  const info = ({ gateway, region }: Side) => elements({ transitGatewayId: gateway, ownerId: ACCOUNT, region });
  return elements({
    transitGatewayAttachmentId: id,
    requesterTgwInfo: info(peering.requester),
    accepterTgwInfo: info(peering.accepter),
    state: peering.state,
    tagSet: tagSet(tags),
  });
}

function attachmentXml({ id, peering, gateway, otherGateway, tags }: End): string {
  return elements({
    transitGatewayAttachmentId: id,
    transitGatewayId: gateway,
    transitGatewayOwnerId: ACCOUNT,
    resourceOwnerId: ACCOUNT,
    resourceType: 'peering',
    resourceId: otherGateway,
    state: peering.state,
    tagSet: tagSet(tags),
  });
}

function listed(params: URLSearchParams, prefix: string, suffix = ''): string[] {
  const values: string[] = [];
  for (;;) {
    const value = params.get(`${prefix}.${values.length + 1}${suffix}`);
    if (value === null) return values;
    values.push(value);
  }
}

function tagsOf(params: URLSearchParams, prefix: string): Tags {
  const keys = listed(params, prefix, '.Key');
  return Object.fromEntries(keys.map((key, i) => [key, params.get(`${prefix}.${i + 1}.Value`) ?? '']));
}

function newId(): string {
  return `tgw-attach-${randomBytes(9).toString('hex').slice(1)}`;
}
