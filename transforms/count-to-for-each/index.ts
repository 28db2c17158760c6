import { type Block, defineTransform } from 'tf-codemod';
import { isRefusal } from '#analysis';
import { chosenAttributes, keyFlags, type Options } from './options.js';
import { planOf } from './plan.js';
import { groupOf, rewriteGroup } from './rewrite-group.js';
import { isDeployed, sitesOf } from './sites.js';

/** Keys the instances of a list-driven `count` by their items, rewrites every reference, and writes the moves. */
export const countToForEach = defineTransform<Block, Options>({
  name: 'count-to-for-each',
  summary: 'Key instances by their list items, not by position, and move each one',
  keepsPlan: true,
  keepsToVersions: { always: { name: 'for_each', since: '0.12.6' } },
  options: {
    key: { type: 'array', description: '[DIR:]ADDR=ATTR: the attribute that keys a list of objects' },
    pin: {
      type: 'boolean',
      default: true,
      description: 'Keep each deployed item at its position; --no-pin lets positions shift',
    },
  },

  curesAll: true,
  reportsStability: true,

  select(module, context) {
    // A mistyped --key is an error even where there is no site.
    keyFlags(module, context.options);
    // A shift in the positions of a data source or an action rebuilds nothing, so one is a site only if it converts with another.
    const convertsAlong = (block: Block): boolean => {
      const verdict = planOf(module, context).get(block);
      return verdict !== undefined && !isRefusal(verdict);
    };
    const blocks = [...sitesOf(module).keys()];
    return blocks.some(isDeployed) ? blocks.filter((block) => isDeployed(block) || convertsAlong(block)) : [];
  },

  rewrite(block, change, context) {
    const plan = planOf(block.module, context);
    const verdict = plan.get(block);
    if (isRefusal(verdict)) return change.refuse(verdict);
    const group = groupOf(block, plan);
    const chosen = chosenAttributes(
      group.map(({ site }) => site),
      context.options,
    );
    for (const [site, attributes] of chosen) if (attributes) change.expect('has-chosen-keys', site.block);
    rewriteGroup(group, change, context.options.pin !== false);
  },
});
