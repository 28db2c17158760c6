// What holds for every resource of the AWS provider.
import { type Block, type ExtractedBlock, type Fragment, hcl } from 'tf-codemod';

export const AWS = 'hashicorp/aws';

/** An import id, with the suffix that a resource needs if its parent has a `region` of its own. */
export function withRegion(parent: Block, block: ExtractedBlock, id: Fragment): Fragment {
  const [written, region] = [parent.attribute('region')?.value, block.value('region')];
  if (!written || !region) return id;
  const values = written.evaluate();
  const isSet =
    written.literal !== undefined || (values.length > 0 && values.every(({ value }) => typeof value === 'string'));
  // A null region is the provider's own, and a template that holds null fails.
  const suffix = hcl.string`@${region}`;
  return hcl.string`${id}${isSet ? suffix : hcl`${region} == null ? "" : ${suffix}`}`;
}
