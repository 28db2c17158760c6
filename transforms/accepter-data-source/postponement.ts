import { type Block, type Change, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  addToLifecycle,
  copyOf,
  ignores,
  instanceCode,
  isFixedKey,
  isOwnKey,
  ownKeyOf,
  type PickedInstance,
  requireFeature,
} from '#analysis';
import { bodyBeside } from './lookup.js';
import { ATTACHMENT_ID, REQUESTER } from './names.js';

// The accepter's argument forces replacement, and destroying an accepter deletes the peering. Terraform postpones a
// lookup whenever a resource that it names has any change, which makes that argument unknown. So either the lookup is
// never postponed needlessly, or the accepter ignores it and is replaced by the requester's id.

const WHY_LIFECYCLE = hcl.raw('# Any edit to the requester postpones the lookup, which must not replace the accepter.');

/** Whether an accepter survives a postponed lookup, and yet follows a new requester. */
export function isGuarded(accepter: Block): boolean {
  const triggers = triggersOf(accepter);
  return ignores(accepter, ATTACHMENT_ID) && triggers.length > 0 && !triggers.some(isWholeRequester);
}

/** Whether `replace_triggered_by` can name this instance. */
export function canTrigger(requester: PickedInstance | undefined): requester is PickedInstance {
  return requester !== undefined && (isOwnKey(requester.key) || isFixedKey(requester.key));
}

export function guardWith(trigger: PickedInstance, accepter: Block, change: Change): void {
  requireFeature(change, accepter.module, { name: 'replace_triggered_by', since: '1.2' });
  const existing = triggersOf(accepter).filter((each) => each.kind === 'reference' && each.address === trigger.address);
  for (const whole of existing.filter(isWholeRequester)) whole.replaceWith(instanceCode(trigger, 'id'));
  const lists = {
    ...(!ignores(accepter, ATTACHMENT_ID) && { ignore_changes: hcl.raw(ATTACHMENT_ID) }),
    ...(existing.length === 0 && { replace_triggered_by: instanceCode(trigger, 'id') }),
  };
  addToLifecycle(accepter, lists, WHY_LIFECYCLE);
}

/** For a requester that `replace_triggered_by` cannot name: returns a resource that stands in for it. */
export function guardWithStandIn(requestId: Expression, accepter: Block, change: Change): Fragment {
  requireFeature(change, accepter.module, { name: 'terraform_data', since: '1.4' });
  const standIn = change.declare('terraform_data', [accepter.name, 'request'], accepter.module);
  guardWith({ address: standIn.address, key: ownKeyOf(accepter) }, accepter, change);
  change.expect('creates', standIn);
  return hcl.body`# Replaced only with the requester, and the accepter with it.
    resource "terraform_data" ${standIn.name} {
      ${bodyBeside(accepter, [], [hcl`triggers_replace = ${copyOf(requestId)}`])}
    }`;
}

function triggersOf(accepter: Block): Expression[] {
  return [...(accepter.blocks('lifecycle').first()?.attribute('replace_triggered_by')?.value.elements() ?? [])];
}

function isWholeRequester(trigger: Expression): boolean {
  return trigger.kind === 'reference' && trigger.address.startsWith(`${REQUESTER}.`) && trigger.attribute === undefined;
}
