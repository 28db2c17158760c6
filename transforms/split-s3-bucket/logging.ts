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
