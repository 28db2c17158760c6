// tf-codemod apply ./eip-domain.ts infra
import type { FileTransform } from 'tf-codemod';

/** Version 5 of the AWS provider spells `vpc = true` as `domain = "vpc"`. */
const eipDomain: FileTransform = (file, { tf }) =>
  tf(file.source)
    .find('resource', { type: 'aws_eip' })
    .find('attribute', { name: 'vpc' })
    .filter((vpc) => vpc.value.literal === true)
    .replaceWith('domain = "vpc"')
    .toSource();

export default eipDomain;
