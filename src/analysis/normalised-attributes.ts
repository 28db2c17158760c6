// The arguments that providers store in another spelling than the configuration has. What state holds for one of them
// can confirm an item, but cannot tell how that item is written, and so gives no key.
import { isIPv6 } from 'node:net';

export interface Normalisation {
  /** What the provider does, as the end of the sentence "The provider ...". */
  readonly effect: string;
  /** The stored form of a text. Absent where only the provider can tell. */
  readonly apply?: (text: string) => string;
  /** Without `apply`: whether one text may be the stored form of the other, if they differ by more than case. */
  readonly mayEqual?: (written: string, stored: string) => boolean;
}

function oneHoldsTheOther(written: string, stored: string): boolean {
  return written.includes(stored) || stored.includes(written);
}

/** The last part of a link or a path is the name. */
function haveOneName(written: string, stored: string): boolean {
  return written.split('/').at(-1) === stored.split('/').at(-1);
}

const LOWER_CASE: Normalisation = { effect: 'stores it in lower case', apply: (text) => text.toLowerCase() };
const UPPER_CASE: Normalisation = { effect: 'stores it in upper case', apply: (text) => text.toUpperCase() };
const ANY_CASE: Normalisation = { effect: 'may store it in another case' };
const DOMAIN: Normalisation = {
  effect: 'stores it in lower case and without a final dot',
  apply: (text) => text.toLowerCase().replace(/(?<=.)\.$/, ''),
};
const DOTTED_DOMAIN: Normalisation = {
  effect: 'may add or drop a final dot, or the name of the zone',
  mayEqual: oneHoldsTheOther,
};
const AZURE_LOCATION: Normalisation = {
  effect: 'stores it in lower case and without spaces',
  apply: (text) => text.toLowerCase().replaceAll(' ', ''),
};
const NAME_OR_ARN: Normalisation = {
  effect: 'may store an ARN for a name, or a name for an ARN',
  mayEqual: oneHoldsTheOther,
};
const NAME_OR_LINK: Normalisation = {
  effect: 'may store a self link for a name, or a name for a self link',
  mayEqual: haveOneName,
};
const PROTOCOL: Normalisation = {
  effect: 'may store a name for a number, or a number for a name',
  mayEqual: (written, stored) => /\d/.test(written) !== /\d/.test(stored),
};
const PREFIXED: Normalisation = { effect: 'may add or drop a prefix or a slash', mayEqual: oneHoldsTheOther };
const HASHED: Normalisation = { effect: 'may store only its hash' };
const TRIMMED: Normalisation = { effect: 'stores it without the white space around it', apply: (text) => text.trim() };
const VERSION: Normalisation = { effect: 'may store a more exact version', mayEqual: oneHoldsTheOther };
const JSON_TEXT: Normalisation = { effect: 'may lay JSON out anew' };
const IPV6: Normalisation = { effect: 'stores an IPv6 address in its shortest form', apply: shortestIpv6 };

const RDS_LIKE = '(db|rds|docdb|neptune|redshift|elasticache|memorydb|dax|dms)';

/** An attribute is an argument of the resource, or of a block in it. The first row that fits counts. */
const TABLE: readonly (readonly [type: RegExp, attribute: RegExp, Normalisation])[] = [
  [/^aws_route53_(zone|record)$/, /^name$/, DOMAIN],
  [/^aws_route53_resolver_rule$/, /^domain_name$/, DOMAIN],
  [/^aws_route53_resolver_firewall_domain_list$/, /^domains$/, DOTTED_DOMAIN],
  [/^aws_route53_/, /^(zone_id|delegation_set_id)$/, PREFIXED],
  [/^aws_acm_certificate$/, /^(domain_name|subject_alternative_names)$/, DOMAIN],
  [/^aws_ses_(domain_identity|domain_identity_verification|email_identity)$/, /^(domain|email)$/, DOTTED_DOMAIN],
  [/^aws_ses_receipt_rule$/, /^recipients$/, ANY_CASE],
  [new RegExp(`^aws_${RDS_LIKE}_\\w*(subnet|parameter|option)_group$`), /^name(_prefix)?$/, LOWER_CASE],
  [
    new RegExp(`^aws_${RDS_LIKE}_`),
    /^((\w+_)?identifier(_prefix)?|cluster_(id|name)|replication_(group|instance|subnet_group)_id|(preferred_)?maintenance_window)$/,
    LOWER_CASE,
  ],
  [new RegExp(`^aws_${RDS_LIKE}_`), /^engine$/, ANY_CASE],
  [new RegExp(`^aws_${RDS_LIKE}_`), /^engine_version$/, VERSION],
  [/^aws_db_instance$/, /^replicate_source_db$/, NAME_OR_ARN],
  [/^aws_a?lb_(listener|target_group)$/, /^protocol(_version)?$/, UPPER_CASE],
  [
    /^aws_((default_)?(security_group|network_acl)(_rule)?|vpc_security_group_(in|e)gress_rule)$/,
    /^(ip_)?protocol$/,
    PROTOCOL,
  ],
  [/^aws_network_acl_rule$/, /^rule_action$/, ANY_CASE],
  [/^aws_lambda_(?!function$)/, /^function_name$/, NAME_OR_ARN],
  [
    /^aws_ecs_(service|task_set|cluster_capacity_providers)$/,
    /^(cluster|service|task_definition|iam_role)$/,
    NAME_OR_ARN,
  ],
  [/^aws_cloudwatch_event_(rule|target)$/, /^event_bus_name$/, NAME_OR_ARN],
  [/^aws_instance$/, /^iam_instance_profile$/, NAME_OR_ARN],
  [/^aws_/, /^(kms_key_id|target_key_id)$/, NAME_OR_ARN],
  [/^aws_(instance|launch_configuration|spot_instance_request)$/, /^user_data$/, HASHED],
  [/^aws_(key_pair|iam_user_ssh_key)$/, /^public_key$/, TRIMMED],
  [/^aws_iam_openid_connect_provider$/, /^url$/, PREFIXED],
  [/^(azurerm|azapi)_/, /^(\w+_)?locations?$/, AZURE_LOCATION],
  [/^azurerm_(?!resource_group$)/, /^(resource_group_name|scope|role_definition_name)$/, ANY_CASE],
  [/^azuread_/, /^(user_principal_name|mail|mail_nickname)$/, ANY_CASE],
  [/^google_(storage_bucket|bigquery_dataset)$/, /^location$/, ANY_CASE],
  [/^google_\w+_iam_(member|binding)$/, /^members?$/, ANY_CASE],
  [/^google_\w+_iam_(member|binding|policy)$/, /^(?!role$)/, NAME_OR_LINK],
  [/^google_dns_record_set$/, /^rrdatas$/, ANY_CASE],
  [/^google_/, /^(ip_)?protocol$/, ANY_CASE],
  [/^google_project_service$/, /^project$/, NAME_OR_LINK],
  [
    /^google_(?!project_service$)/,
    /^(project|region|zone|network|subnetwork|(backend_|default_)?service|instance|router|cluster|image|url_map|parent|disk|source_disk|snapshot|topic|target|machine_type|ssl_(policy|certificates)|(firewall|security)_policy|health_checks?|instance_(template|group_manager)|managed_zone|vpn_(gateway|tunnel)|\w+_self_link)$/,
    NAME_OR_LINK,
  ],
  [/^cloudflare_(dns_)?record$/, /^name$/, DOTTED_DOMAIN],
  [/^cloudflare_zone$/, /^(zone|name)$/, DOMAIN],
  [/^github_(membership|team_membership|repository_collaborator)$/, /^username$/, ANY_CASE],
];

/** Resources that are nothing but a store, and so keep each text as it is. */
const KEEPS_TEXT = /^(terraform_data|null_resource|(random|local|time)_\w+)$/;

/** How a provider respells a text in an argument; undefined if it is not known to. `text` is in either spelling. */
export function normalisationOf(type: string, attribute: string, text: string): Normalisation | undefined {
  if (KEEPS_TEXT.test(type) || /^(tags|labels|description)$/.test(attribute)) return undefined;
  const row = TABLE.find(([types, attributes]) => attributes.test(attribute) && types.test(type));
  if (row) return row[2];
  if (/^\s*(\{\s*["}]|\[\s*["{\]])/.test(text)) return JSON_TEXT;
  return text.includes(':') && isIPv6(text.replace(/\/\d+$/, '')) ? IPV6 : undefined;
}

/** A state script compares each text as it is, and in this form. */
export function foldedForScripts(text: string): string {
  return text.toLowerCase().replace(/\.$/, '');
}

/** Whether a state script can tell that an argument in state was set to this text. */
export function isRecognisable(type: string, attribute: string, text: string): boolean {
  const normalisation = normalisationOf(type, attribute, text);
  const stored = normalisation ? normalisation.apply?.(text) : text;
  return stored === text || stored === foldedForScripts(text);
}

function shortestIpv6(text: string): string {
  return text.replace(/^[^/%]+/, (address) => new URL(`http://[${address}]`).hostname.slice(1, -1));
}
