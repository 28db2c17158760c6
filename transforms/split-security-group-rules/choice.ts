// The provider advises `aws_vpc_security_group_*_rule`. Where its import would not be clean, the classic rule's is.
import { admitsProvider, type Block, type BlockValues, inlineBlocks, providerBlocksOf, whyNoLookup } from 'tf-codemod';
import { AWS } from '../aws/provider.js';
import { ICMP, reportedProtocol, USUAL_PROTOCOLS } from './protocols.js';
import { DIRECTIONS, PORTS } from './rules.js';

/** Why a group's rules become `aws_security_group_rule`, as the end of a sentence; undefined if they need not. */
export function whyClassic(group: Block): string | undefined {
  if (!admitsProvider(group.module, AWS, '4.56'))
    return 'the provider is held below 4.56, which brought the newer resources';
  if (!group.module.isDeployed) return undefined;
  const providers = providerBlocksOf(group);
  if (!providers) return 'a provider configuration is out of sight, and its default_tags would update every newer rule';
  if (providers.some((provider) => provider.has('default_tags'))) return 'default_tags would update every newer rule';
  const rules = DIRECTIONS.flatMap((direction) => inlineBlocks(group, direction));
  return whyNoLookup(group) ?? rules.map(whyPortsDiffer).find((why) => why !== undefined);
}

/** What the newer resources read back as a rule's ports depends on its protocol. */
function whyPortsDiffer(rule: BlockValues): string | undefined {
  const isWrittenOut = (name: string): boolean => rule.argument(name)?.literal !== undefined;
  for (const values of rule.values('protocol', ...PORTS)) {
    const protocol = reportedProtocol(values.protocol);
    if (protocol === undefined) return 'the protocol of a rule is not known for certain';
    if (!USUAL_PROTOCOLS.includes(protocol)) return 'a rule has a protocol without ports';
    // Only the ports of a rule that is written out can be ignored without hiding a change of an input.
    const mayBeAny = (port: (typeof PORTS)[number]): boolean =>
      (values[port] === undefined || Number(values[port]) === -1) && !(isWrittenOut(port) && isWrittenOut('protocol'));
    if (ICMP.includes(protocol) && PORTS.some(mayBeAny)) return 'an ICMP rule may get a port of -1 from an input';
  }
  return undefined;
}
