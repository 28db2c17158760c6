import type { Node, Refusal } from 'tf-codemod';
import { evaluateIn, listed, type ModuleInstance, type NoKey, notKnown, optionsOf, quote, whereIs } from '#analysis';
import type { List } from './lists.js';
import type { Site } from './sites.js';

export function notAList({ node }: List): Refusal {
  return {
    code: 'not-a-list',
    reason: 'The count is the length of something that is no collection, so there are no items to be keys.',
    hint: 'Count a list, or write the count as a plain number.',
    at: node,
  };
}

export function noKey({ block }: Site, { node, expression }: List, { cause, reason, nearest }: NoKey): Refusal {
  // Where the list has no value in reach, that value is what would show its items.
  const { undeployed, publish } = optionsOf(block.module);
  // The callers of a published module never come into reach, so only a type or --key can help it.
  for (const instance of cause === 'untyped' && !undeployed ? block.module.instances : []) {
    if (publish && !instance.deployment) continue;
    const value = evaluateIn(instance.deployed ?? instance, expression);
    if (value.kind === 'unknown')
      return { ...notKnown(block.module, instance, 'the list', value.timing, value.marks), at: node };
  }
  const flag = `--key ${block.address}=`;
  const hints: Partial<Record<NoKey['cause'], string>> = {
    untyped: `Declare the type of the items, or name the attribute that tells them apart with ${flag}ATTRIBUTE.`,
    nullable: 'Take null items out of the list, as compact() does, and run again.',
    unnamed: `Give each item a name, or choose the attributes with ${flag}${nearest?.kind === 'object' && !nearest.parts ? nearest.attributes.join(',') : 'FIRST,SECOND'} if they will always differ.`,
  };
  const hint =
    hints[cause] ?? `Make each item an object with a \`name\`, or with another attribute that ${flag}ATTRIBUTE names.`;
  return { code: 'no-key', reason, hint, at: node };
}

export function unusableKey({ block, repeat }: Site, instance: ModuleInstance, position: number): Refusal {
  return {
    code: 'no-key',
    reason: `The item at position ${position}${whereIs(instance)} has a key that is null, or neither a string nor a number.`,
    hint: `Take null items out of the list, or name another attribute with --key ${block.address}=ATTRIBUTE.`,
    at: repeat,
  };
}

export function duplicateKey(
  { block, repeat }: Site,
  instance: ModuleInstance,
  key: string | undefined,
  isObject: boolean,
): Refusal {
  return {
    code: 'duplicate-keys',
    reason: `The list${whereIs(instance)} has ${key === undefined ? 'an item' : quote(key)} more than once. As a key it would merge those instances, and destroy all but one.`,
    hint: isObject
      ? `Give each item a unique name, or combine attributes with --key ${block.address}=FIRST,SECOND.`
      : 'Give each item a name of its own, as in a list of objects with a `name`, and run again.',
    at: repeat,
  };
}

/** `why` says what makes the value a secret. */
export function sensitiveKey({ repeat }: Site, instance: ModuleInstance, why: string): Refusal {
  return {
    code: 'sensitive-keys',
    reason: `The keys${whereIs(instance)} would come from a secret: it ${why}. A key is shown in every plan, and the moves would write it into the code.`,
    hint: 'Make each item an object with a `name` that is no secret. If only the code marks it, and it is no secret, wrap it in nonsensitive().',
    at: repeat,
  };
}

export function countDiffers(
  { repeat }: Site,
  instance: ModuleInstance,
  list: string,
  count: number,
  length: number,
): Refusal {
  return {
    code: 'count-differs',
    reason: `The count${whereIs(instance)} is ${count}, and the length of ${list} is ${length}, so the items and the instances are not one to one.`,
    hint: 'Make a list that holds just the items in use, write the count as its length(), and run again.',
    at: repeat,
  };
}

export function stateMismatch({ repeat }: Site, instance: ModuleInstance, difference: string): Refusal {
  return {
    code: 'state-mismatch',
    reason: `The code does not describe what is deployed${whereIs(instance)}: ${difference}. Moves made from the code would pair the wrong instances.`,
    hint: 'Apply or revert the pending changes first, or give the values that are deployed with --var-file or --env.',
    at: repeat,
  };
}

export function destroyProvisioner(index: Node): Refusal {
  return {
    code: 'destroy-provisioner',
    reason:
      'A destroy-time provisioner reads the position. Under for_each it may read only each.key and self, and neither holds that.',
    hint: 'Keep the position in one of the arguments, read it through self, apply, and run again.',
    at: index,
  };
}

export function tied(at: Node, others: readonly string[], why: string): Refusal {
  return {
    code: 'tied-instances',
    reason: `Its instances are tied by position to those of ${listed(others)}, which ${why}.`,
    hint: 'replace_triggered_by, action_trigger and a chained for_each take no computed key. Convert the blocks in one run and from one list, or untie them.',
    at,
  };
}
