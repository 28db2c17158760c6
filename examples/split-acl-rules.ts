// tf-codemod apply ./split-acl-rules.ts infra
import { defineTransform, type Extraction, extractBlocks, hcl } from 'tf-codemod';

/** What the AWS provider calls the parts of a rule, inline and as a resource. */
const rules = (egress: boolean): Extraction => ({
  type: 'aws_network_acl_rule',
  parent: { network_acl_id: 'id' },
  constants: { egress },
  key: 'rule_no',
  oneOf: { range: ['cidr_block', 'ipv6_cidr_block'] },
  arguments: ['protocol', 'from_port', 'to_port', 'icmp_type', 'icmp_code'],
  rename: { rule_no: 'rule_number', action: 'rule_action' },
  inherit: ['region'],

  importId(rule) {
    const id = hcl.string`${rule.parent('id')}:${rule.value('rule_no')}:${rule.value('protocol')}:${String(egress)}`;
    const region = rule.value('region');
    // The region may be null, which compact() drops.
    return region ? hcl`join("@", compact([${id}, ${region}]))` : id;
  },
});

export default defineTransform({
  name: 'split-acl-rules',
  summary: 'Give each inline rule of a network ACL its own resource',
  keepsPlan: true,
  afterwards: 'A split ACL no longer deletes the rules that others add to it.',
  select: (module) =>
    module.find('resource', { type: 'aws_network_acl' }).filter((acl) => acl.has('ingress') || acl.has('egress')),

  rewrite(acl, change) {
    const otherProtocols = acl
      .find('attribute', { name: 'protocol' })
      .filter((protocol) => protocol.value.evaluate().some(({ value }) => !/^(tcp|udp|6|17)$/i.test(String(value))));
    // The objects of a list must set every argument, and may be made elsewhere.
    const at = otherProtocols.first() ?? acl.attribute('ingress') ?? acl.attribute('egress');
    if (at) {
      return change.refuse({
        code: 'unused-arguments',
        reason: 'A rule may set ports or ICMP codes that AWS does not keep, so its import could plan a replacement.',
        hint: 'Split this ACL by hand, and leave out the arguments that each protocol does not use.',
        at,
      });
    }
    extractBlocks(change, acl, { ingress: rules(false), egress: rules(true) });
  },
});
