import {
  type Block,
  type Change,
  type Context,
  defineTransform,
  type Expression,
  type Fragment,
  hcl,
} from 'tf-codemod';
import {
  draftOf,
  EXPRESSION_SYNTAX,
  forEachOf,
  isKnownAfterApply,
  isSameCode,
  Iteration,
  resourcesNamedIn,
  whereIs,
} from '#analysis';
import { requireUsableKeys } from './key-checks.js';
import { keyGroupOf } from './key-group.js';
import { moveInstances } from './moves.js';
import { Readers } from './readers.js';
import { Refused, refused, requireEditable, untraceable } from './refusals.js';
import { sitesIn } from './sites.js';
import { Tracer } from './tracer.js';

export const stableForEachKeys = defineTransform({
  name: 'stable-for-each-keys',
  summary: 'Key a for_each by what makes its ids, so that a new environment applies in one go',
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },
  select: sitesIn,

  rewrite(site, change, context) {
    try {
      rekey(site, change, context);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      change.refuse(error.refusal);
    }
  },
});

/** A data source waits for the resources that it names itself, so those that it did not name stay behind a local value. */
function replaceForEach(forEach: Expression, map: Fragment, change: Change): void {
  const block = forEach.top as Block;
  const { module } = block;
  const named = block.keyword === 'data' ? resourcesNamedIn(block) : undefined;
  if (!named || resourcesNamedIn(draftOf(map, module)).every((address) => named.includes(address)))
    return forEach.replaceWith(map);
  const name = hcl.raw(change.freshName('local', [block.name, 'instances'], module));
  block.insertBefore(hcl.body`locals {
      ${name} = ${map}
    }`);
  forEach.replaceWith(hcl`local.${name}`);
}

function rekey(site: Block, change: Change, context: Context<object>): void {
  const group = keyGroupOf(site);
  const forEach = forEachOf(group.origin) as Expression;
  const copies = group.copies.map((copy) => forEachOf(copy) as Expression);
  const tracer = new Tracer(change, new Set(copies));
  for (const member of group.members) change.cover(member);
  for (const member of group.members) {
    requireEditable(member);
    if (context.isAllowed(member)) continue;
    throw refused(
      'shares-keys',
      member,
      `${member.address} has the same keys and must get the new ones too, but it is left out of this run.`,
      `Run again with ${member.address} included.`,
    );
  }

  const keyed = tracer.traceNamed(forEach, [], { isCopy: false, flattens: false, isSet: false });
  if (keyed.kind === 'list')
    throw untraceable(forEach, 'the for_each is a list, which Terraform rejects; wrap it in toset()');
  const iterations = site.module.instances.map((instance) => new Iteration(instance));
  for (const each of iterations) requireUsableKeys(forEach, keyed.entries(each), whereIs(each.instance));
  const map = keyed.map();
  if (!isSameCode(map, forEach)) for (const each of [forEach, ...copies]) replaceForEach(each, map, change);
  for (const member of [group.origin, ...group.copies]) tracer.lostDependencies.restore(member);
  for (const warning of tracer.warnings) change.warn(warning);

  const hadIds = iterations.flatMap(keyed.entries).some(({ oldKey }) => isKnownAfterApply(oldKey));
  if (keyed.kind === 'map' || (keyed.isRepair && !hadIds)) return;
  new Readers(group, keyed, change).rewrite();
  // Code that Terraform rejects was never applied.
  if (keyed.isRepair) return;
  for (const member of group.members) if (member.keyword !== 'data') moveInstances(member, keyed, change);
}
