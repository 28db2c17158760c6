// tf-codemod apply ./rename-resource.ts infra --from aws_s3_bucket.b --to logs
import { type Block, defineTransform } from 'tf-codemod';

export default defineTransform<Block, { from: string; to: string }>({
  name: 'rename-resource',
  summary: 'Rename a resource, with its references and its move',
  options: {
    from: { type: 'string', description: 'The address of the resource', required: true },
    to: { type: 'string', description: 'Its new name', required: true },
  },
  select: (module, { options }) => module.find('resource', { address: options.from }),

  rewrite(resource, change, { options }) {
    const address = `${resource.type}.${options.to}`;
    const rival = resource.module.declaration(address);
    if (rival) {
      return change.refuse({ code: 'name-taken', reason: `${address} exists.`, hint: 'Pick another name.', at: rival });
    }
    resource.rename(options.to);
    // An earlier move keeps its destination, and the new one carries on from there.
    resource
      .references()
      .filter((reference) => !reference.closest('moved'))
      .forEach((reference) => reference.retarget(address));
    change.move(resource, address);
  },
});
