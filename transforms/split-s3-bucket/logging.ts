// AWS accepts a bucket's logging only once the target admits the logs, by its ACL or its policy.
import { type Block, inlineBlocks } from 'tf-codemod';

export function logsToItself(bucket: Block): boolean {
  const name = bucket.attribute('bucket')?.value.unwrapped;
  const names = name?.evaluate().flatMap(({ value }) => (typeof value === 'string' ? value : [])) ?? [];
  return inlineBlocks(bucket, 'logging').some((block) => {
    const target = block.argument('target_bucket')?.unwrapped;
    if (target?.kind === 'reference' && name?.kind === 'reference' && target.address === name.address) return true;
    return block.values('target_bucket').some((each) => names.includes(each.target_bucket as string));
  });
}

/** A bucket that logs is split before its target, so that only its logging waits for the target's settings. */
export function beforeTheirTargets(buckets: readonly Block[]): Block[] {
  const targetsOf = (bucket: Block): Block[] => {
    const read = [...bucket.blocks('logging')].flatMap((block) => [...block.find('reference')]);
    return buckets.filter((other) => read.some(({ address }) => address === other.address));
  };
  const chainFrom = (bucket: Block): number => {
    const reached = new Set([bucket]);
    for (const each of reached) for (const target of targetsOf(each)) reached.add(target);
    return reached.size + Number(bucket.has('logging'));
  };
  const lengths = new Map(buckets.map((bucket) => [bucket, chainFrom(bucket)]));
  return buckets.toSorted((one, other) => (lengths.get(other) ?? 0) - (lengths.get(one) ?? 0));
}
