import { type Block, type Change, type Expression, type Fragment, hcl, type Module, type Node } from 'tf-codemod';
import { addressesIn, addToLifecycle, checkVersions, copyOf, ignores, isRefusal, repetitionOf } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { ATTACHMENT_ID, REQUESTER } from './names.js';
import { codeOf, isFixedKey, isOwnKey, ownKeyOf, type Picked, switchedWith } from './picks.js';

// The accepter's argument forces replacement, and destroying an accepter deletes the peering. Terraform postpones a
// lookup whenever a resource that it names has any change, which makes that argument unknown. So either the lookup is
// never postponed needlessly, or the accepter ignores it and is replaced by the requester's id.

const WHY_LIFECYCLE = hcl.raw('# Any edit to the requester postpones the lookup, which must not replace the accepter.');
const NOT_RESOURCES = /^(var|local|module|data|each|count|path|terraform|tofu)\./;

/** Whether a data source that holds these nodes is postponed by changes that leave the peering as it is. */
export function isPostponed(module: Module, nodes: readonly (Node | undefined)[]): boolean {
  const namesResource = nodes.some(
    (node) => node && [...addressesIn(node.syntax)].some((address) => !NOT_RESOURCES.test(address)),
  );
  return (
    namesResource ||
    [...module.analysis.project.withCallers(module.model)].some((each) =>
      module.session
        .moduleOf(each)
        .callers()
        .some((call) => call.has('depends_on')),
    )
  );
}

/** Whether an accepter survives a postponed lookup, and yet follows a new requester. */
export function isGuarded(accepter: Block): boolean {
  const triggers = triggersOf(accepter);
  return ignores(accepter, ATTACHMENT_ID) && triggers.length > 0 && !triggers.some(isWholeRequester);
}

/** Whether `replace_triggered_by` can name this instance. */
export function canTrigger(requester: Picked | undefined): requester is Picked {
  return requester !== undefined && (isOwnKey(requester.key) || isFixedKey(requester.key));
}

export function guardWith(trigger: Picked, accepter: Block, change: Change): void {
  requireRelease(accepter, change, 'replace_triggered_by', '1.2');
  const existing = triggersOf(accepter).filter((each) => isReference(each) && each.address === trigger.address);
  for (const whole of existing.filter(isWholeRequester)) whole.replaceWith(codeOf(trigger, 'id'));
  const lists = {
    ...(!ignores(accepter, ATTACHMENT_ID) && { ignore_changes: hcl.raw(ATTACHMENT_ID) }),
    ...(existing.length === 0 && { replace_triggered_by: codeOf(trigger, 'id') }),
  };
  addToLifecycle(accepter, lists, WHY_LIFECYCLE);
}

/** For a requester that `replace_triggered_by` cannot name: returns a resource that stands in for it. */
export function guardWithBridge(requestId: Expression, accepter: Block, change: Change): Fragment {
  requireRelease(accepter, change, 'terraform_data', '1.4');
  const bridge = change.declare('terraform_data', [accepter.name, 'request'], accepter.module);
  const repetition = repetitionOf(accepter);
  guardWith({ address: bridge.address, key: ownKeyOf(accepter) }, accepter, change);
  change.expect('creates', bridge);
  const paragraphs = [
    repetition && hcl`${hcl.raw(repetition.name)} = ${repetition.value}`,
    hcl`triggers_replace = ${copyOf(requestId)}`,
    switchedWith(accepter),
  ];
  return hcl.body`# Replaced only with the requester, and the accepter with it.
    resource "terraform_data" ${bridge.name} {
      ${hcl.join(paragraphs, '\n\n')}
    }`;
}

function requireRelease({ module }: Block, change: Change, name: string, since: string): void {
  const support = checkVersions(module, module.analysis.reachOf(module.model).roots, { name, since });
  if (isRefusal(support)) change.refuse(support);
  else for (const warning of support) change.warn(warning);
}

function triggersOf(accepter: Block): Expression[] {
  return [...(accepter.blocks('lifecycle').first()?.attribute('replace_triggered_by')?.value.elements() ?? [])];
}

function isWholeRequester(trigger: Expression): boolean {
  return isReference(trigger) && trigger.address.startsWith(`${REQUESTER}.`) && trigger.attribute === undefined;
}
