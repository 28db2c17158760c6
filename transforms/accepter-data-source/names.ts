import type { ResourceSource, Source } from '#analysis';

export const REQUESTER = 'aws_ec2_transit_gateway_peering_attachment';
export const ACCEPTER = `${REQUESTER}_accepter`;
/** The data source that can name the far gateway, and so finds exactly one attachment. */
export const LOOKUP = 'aws_ec2_transit_gateway_attachment';
export const ATTACHMENT_ID = 'transit_gateway_attachment_id';

export function isIdOf(type: string, source: Source): source is ResourceSource {
  return source.kind === 'resource' && source.type === type && ['id', ATTACHMENT_ID].includes(source.attribute);
}
