// AWS gives each rule an id that no code can compute, and has no filter for a port or a source. So all of a group's are read.
import { type Block, type Change, type Fragment, hcl } from 'tf-codemod';

/** Gives code for a map from "GROUP DIRECTION PROTOCOL FROM TO SOURCE" to a rule's id. The ports are as an inline rule has them. */
export function addRuleLookup(group: Block, change: Change): Fragment {
  const nameOf = (kind: string, ...words: string[]): string => change.freshName(kind, ['import', group.name, ...words]);
  const [groups, ids] = [nameOf('local', 'groups'), nameOf('local', 'rule_ids')].map(hcl.raw);
  const [all, each] = [nameOf('data.aws_vpc_security_group_rules'), nameOf('data.aws_vpc_security_group_rule')];
  const found = hcl`data.aws_vpc_security_group_rules.${hcl.raw(all)}`;
  const instances = group.has('for_each') ? hcl`values(${group.ref()})` : group.ref();
  const named = group.attribute('provider');
  const provider = named && hcl`provider = ${hcl.raw(named.value.source)}`;
  const hasRegion = group.has('region');
  const region = hasRegion ? hcl`region = each.value` : undefined;

  // A data source that names the group itself is not read while the group has any change pending. Through a local value it is.
  change.addLookup(hcl.body`locals {
      ${groups} = ${hasRegion ? hcl`zipmap(${instances}[*].id, ${instances}[*].region)` : hcl`toset(${instances}[*].id)`}
    }

    data "aws_vpc_security_group_rules" ${all} {
      for_each = local.${groups}
      ${provider}
      ${region}

      filter {
        name = "group-id"
        values = [each.key]
      }
    }

    data "aws_vpc_security_group_rule" ${each} {
      for_each = ${
        hasRegion
          ? hcl`merge([for rules in ${found} : { for id in rules.ids : id => rules.region }]...)`
          : hcl`toset(flatten(values(${found})[*].ids))`
      }
      ${provider}
      ${region}

      security_group_rule_id = each.key
    }

    locals {
      ${ids} = {
        for id, rule in data.aws_vpc_security_group_rule.${hcl.raw(each)} : join(" ", [
          rule.security_group_id,
          rule.is_egress ? "egress" : "ingress",
          rule.ip_protocol,
          rule.ip_protocol == "-1" ? 0 : coalesce(rule.from_port, -1),
          rule.ip_protocol == "-1" ? 0 : coalesce(rule.to_port, -1),
          coalesce(rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id, rule.referenced_security_group_id),
        ]) => id
      }
    }`);
  return hcl`local.${ids}`;
}
