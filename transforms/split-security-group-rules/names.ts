import type { Words } from 'tf-codemod';
import { asName, joined } from '../aws/words.js';
import { ALL, ICMP, reportedProtocol } from './protocols.js';

const SERVICES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    22: 'ssh',
    25: 'smtp',
    53: 'dns',
    80: 'http',
    123: 'ntp',
    443: 'https',
    1433: 'mssql',
    2049: 'nfs',
    3306: 'mysql',
    3389: 'rdp',
    5432: 'postgres',
    6379: 'redis',
    11211: 'memcached',
    27017: 'mongodb',
  }),
);

/** A word for each list but the usual one. */
const KINDS: Readonly<Record<string, string>> = {
  ipv6_cidr_blocks: 'ipv6',
  prefix_list_ids: 'prefix_list',
  security_groups: 'group',
  self: 'self',
};

/** A rule is named after what it lets through, and then after whom, as far as it takes to tell it from the others. */
export function namesForRule(words: Words): (string | undefined)[] {
  const list = words.list as string;
  const what = serviceOf(words) ?? words.ofCollection;
  const kind = what === 'icmpv6' && list === 'ipv6_cidr_blocks' ? undefined : KINDS[list];
  const whom = list === 'self' ? undefined : words.ofValue(list);
  const after = (word: string | undefined): string | undefined => joined(what, word) ?? word;
  const details = [
    whom,
    kind,
    asName(words.text('description')),
    reportedProtocol(words.literal('protocol')),
    words.ofLiteral(list),
  ];
  // The plain word is kept for the IPv4 ranges, if the block has those too.
  const plain = kind ? undefined : (what ?? whom ?? 'ipv4');
  return [plain, ...details.map((word) => word && after(word === ALL ? undefined : word))];
}

function serviceOf(words: Words): string | undefined {
  const protocol = reportedProtocol(words.literal('protocol'));
  if (protocol === ALL) return 'all';
  if (protocol !== undefined && ICMP.includes(protocol)) return protocol;
  const [from, to] = [words.ofLiteral('from_port'), words.ofLiteral('to_port')];
  if (from === undefined) return words.isLoop ? undefined : words.ofValue('from_port');
  if (from === '0' && to === '0') return shortDescription(words) ?? joined('protocol', protocol);
  if (from === to) return SERVICES.get(from) ?? shortDescription(words) ?? from;
  return from === '0' && to === '65535' ? joined('all', protocol) : (joined(from, to) ?? from);
}

/** A description of a word or two names the service better than its port does. */
function shortDescription(words: Words): string | undefined {
  const name = asName(words.text('description'));
  return name !== undefined && name.split('_').length <= 2 ? name : undefined;
}
