// The account's default EBS key is reported as it was set, which at first is `alias/aws/ebs`. A lookup gives its ARN.
import { type Block, type Change, hcl, type Reference } from 'tf-codemod';
import { cached, enabledOf, instanceCode, isSameCode, lifecycleWith, ownKeyOf, repetitionOf } from '#analysis';

export const DEFAULT_KEY = 'data.aws_ebs_default_kms_key';

const added = new WeakMap<Change, Map<Block, string>>();

/** The address of a lookup with the instances of the default key that a reference reads. It is added if there is none. */
export function lookupOfDefaultKey({ module, address }: Reference, change: Change): string {
  const source = module.block(address) as Block;
  return cached(
    cached(added, change, () => new Map<Block, string>()),
    source,
    () => existingLookup(source)?.address ?? addLookup(source, change),
  );
}

function existingLookup(source: Block): Block | undefined {
  const key = ownKeyOf(source);
  const wanted = `${source.address}${key === undefined ? '' : `[${key}]`}.key_arn`;
  const isAlike = (lookup: Block): boolean =>
    ['count', 'for_each', 'provider', 'region'].every((name) =>
      isSameCode(source.attribute(name)?.value, lookup.attribute(name)?.value),
    );
  return source.module
    .find('data', { type: 'aws_kms_key' })
    .filter((lookup: Block) => isSameCode(lookup.attribute('key_id')?.value, wanted) && isAlike(lookup))
    .first();
}

function addLookup(source: Block, change: Change): string {
  const { address, name } = change.declare('data.aws_kms_key', source.name, source.module);
  const copies = [repetitionOf(source), source.attribute('provider'), source.attribute('region')].flatMap((argument) =>
    argument ? hcl`${hcl.raw(argument.name)} = ${argument.value}` : [],
  );
  const enabled = enabledOf(source);
  const paragraphs = [
    copies.length > 0 ? hcl.body`${copies}` : undefined,
    hcl`key_id = ${instanceCode({ address: source.address, key: ownKeyOf(source) }, 'key_arn')}`,
    lifecycleWith(enabled && hcl`enabled = ${enabled.value}`),
  ];
  // Replacing the source makes the changes of its other readers wait a round, after which they find this lookup.
  source.replaceWith(hcl.body`${source}

    # The default key may be an alias, and AWS reports the ARN of the key behind it.
    data "aws_kms_key" ${name} {
      ${hcl.join(paragraphs, '\n\n')}
    }`);
  change.note(`${address} needs the permission kms:DescribeKey.`);
  return address;
}
