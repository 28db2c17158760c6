// What the name of an attribute, an argument or a list says of its value. Without the provider's schema, the name is
// often the only evidence.
import { cached } from '../../model/groups.js';
import { singular } from '../loop-names.js';

/** The words of a name, in lower case: `fromPort` and `from-port` are both `from`, `port`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter((word) => word !== '');
}

/** A word in the singular. */
export function stemOf(word: string): string {
  return word.endsWith('ss') ? word : (singular(word) ?? word);
}

export function isPlural(name: string): boolean {
  const last = wordsOf(name).at(-1) ?? '';
  return stemOf(last) !== last || last === 'list';
}

/** A test of whether a name, in the singular or the plural, ends with one of these. */
function endsWith(...alternatives: readonly string[]): (name: string) => boolean {
  const pattern = new RegExp(`(^|_)(${alternatives.join('|')})(_list)?$`);
  const answers = new Map<string, boolean>();
  return (name) =>
    cached(answers, name, () => {
      const words = wordsOf(name);
      return pattern.test(words.join('_')) || pattern.test(words.map(stemOf).join('_'));
    });
}

export const namesDocument = endsWith(
  'policy|json|yaml|document|user_data|script|content|body|template|definition|manifest|pem|certificate',
);

/** Whether it holds the name of something, which is no secret and no document. */
export const namesName = endsWith('name|key|id|arn');

/** Settings and prose. They get edited, and an edit to a part of the key would replace the object. */
export const namesSetting = endsWith(
  'desc(ription)?|comment|note|reason|title|summary|display_name|tag|label|annotation',
  'size|sku|(instance|machine|node|volume|disk|storage|target)_(type|class)|cpu|memory|iops|throughput|capacity|gb|mb',
  'count|replica|min|max|(min|max|desired)_\\w+|limit|quota|weight|threshold',
  'ttl|timeout|interval|period|delay|retention|duration|schedule|day|hour|minute|second',
  'version|image|ami|enabled|disabled|(enable|disable|create)(_\\w+)?',
);

const ADDRESS = 'cidr(_block|_range|_ipv[46])?|ip|address|prefix|range';

/** What a rule matches, or what an item belongs to: items that differ in nothing else are still different things. */
export const namesSelector = endsWith(
  ADDRESS,
  'name|id|arn|protocol|port|source|destination|direction|type|action|egress|ingress|self',
  'security_group|sg|principal|host|domain|path|pattern|method|zone|az|region',
);

/** A value that only a string can be. */
export const namesText = endsWith(ADDRESS, 'arn|zone|az|region|email|url|domain|host|hostname|path|protocol');

/** A value that is a string or a number, unless the name is a plural. */
export const namesScalar = endsWith(
  'name|id|key|port|number|no|priority|type|action|direction|user|username|login|role|group|team|bucket|principal',
  'source|destination|method|env|environment|account|location',
);

/** A block that ties two things together, so that neither one's name is its own. */
export const namesAssociation = endsWith(
  'attachment|association|membership|member|binding|grant|assignment|permission',
);

/** Attributes that no two things of a kind share, by the word for that kind. */
const OWN_ATTRIBUTES: readonly (readonly [kind: RegExp, attribute: RegExp])[] = [
  [/^(user|person|people|account|admin)$/, /^(login|username|email)$/],
  [/^(server|host|instance|node|vm|machine)$/, /^(host|hostname|fqdn)$/],
  [/^subnet$/, /^(cidr|cidr_block|ip_cidr_range|address_prefix)$/],
  [/^route$/, /^(destination|(destination_)?cidr(_block)?|dest_range|address_prefix)$/],
  [/^(rule|acl|nacl)$/, /^rule_(number|no)$/],
];

/** A list of ports or roles has one more than once, with other protocols or members. */
const REPEATED_KINDS = /^(port|protocol|cidr|range|source|role|policy|permission|action|type|zone|region|rule|value)$/;

/** Whether an attribute names a thing of this kind, as `bucket_name` does a bucket and `cidr` a subnet. */
export function namesThingOfKind(attribute: string, kind: string): boolean {
  const name = wordsOf(attribute).join('_');
  if (name === `${kind}_name` || name === `${kind}_id` || name === `${kind}_key`) return true;
  if (name === kind) return !REPEATED_KINDS.test(kind);
  return OWN_ATTRIBUTES.some(([kinds, attributes]) => kinds.test(kind) && attributes.test(name));
}
