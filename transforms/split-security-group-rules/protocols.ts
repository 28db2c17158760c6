/** The name that AWS reports for each other spelling of a protocol. */
const REPORTED: ReadonlyMap<string, string> = new Map([
  ['all', '-1'],
  ['1', 'icmp'],
  ['6', 'tcp'],
  ['17', 'udp'],
  ['58', 'icmpv6'],
]);

export const ALL = '-1';
export const ICMP = ['icmp', 'icmpv6'];

/** Those for which it is known what an import reads back as their ports. */
export const USUAL_PROTOCOLS = [...REPORTED.values()];

/** A protocol as AWS reports it; undefined for a value that is not known. */
export function reportedProtocol(value: unknown): string | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const name = String(value).toLowerCase();
  return REPORTED.get(name) ?? name;
}

const TABLE = Array.from(REPORTED, ([spelling, name]) => `"${spelling}" = "${name}"`).join(', ');

/** The same, as a formula. */
export const REPORTED_PROTOCOL = `lookup({ ${TABLE} }, lower(protocol), lower(protocol))`;
