// tf-codemod apply ./narrow-ignored-tags.ts infra --tag Owner --tag CostCenter
import { defineTransform, type Expression, hcl } from 'tf-codemod';

export default defineTransform<Expression, { tag: string[] }>({
  name: 'narrow-ignored-tags',
  summary: 'Ignore only the tags that something else sets',
  options: { tag: { type: 'array', description: 'A tag to go on ignoring', required: true } },
  afterwards: 'The next plan shows any other tag that has drifted while all were ignored.',

  select: (module) =>
    module
      .find('resource')
      .map((resource) => resource.blocks('lifecycle'))
      .map((lifecycle) => lifecycle.attribute('ignore_changes')?.value.elements())
      .filter((entry) => entry.source === 'tags' || entry.literal === 'tags'),

  rewrite(entry, _change, { options }) {
    const [first, ...others] = options.tag.map((key) => hcl`tags[${key}]`);
    if (first) entry.replaceWith(first);
    else entry.remove();
    for (const other of others) entry.insertAfter(other);
  },
});
