import { type Change, type For, hcl, type Node } from 'tf-codemod';
import { addressPrefixOf, excerptWith, type Move, type Removals, removeCopies } from '#analysis';
import { type Copy, type Group, wordsOf } from './groups.js';
import { reduceReaders, retargetInCallers, retargetReader, suitsSingle } from './readers.js';
import { droppedWith, isBareTest, type Switch } from './switches.js';
import type { Mergeable } from './verdicts.js';

/** The words that the copies' names share, without one that only leads up to the provider, as in `route_in_ops`. */
export function sharedWords({ copies }: Group): string[] {
  const [first = [], ...rest] = copies.map(({ block }) => wordsOf(block.name));
  const shared = first.filter((word) => rest.every((words) => words.includes(word)));
  return shared.filter(
    (word, index) => index === 0 || index < shared.length - 1 || !/^(in|on|at|to|for|via)$/.test(word),
  );
}

/** Notes all of a group that will not stay, so that the references in it no longer count. */
export function markCopiesGone({ copies: [survivor, ...others] }: Group, removals: Removals): void {
  const { argument, value, guard, kept } = survivor.switch;
  const provider = survivor.block.attribute('provider');
  for (const node of [...others.map(({ block }) => block), provider, ...droppedWith(survivor.switch)])
    if (node) removals.markGone(node);
  if (argument.value.unwrapped === value) return;
  removals.markGone(argument.value);
  if (!isBareTest(survivor.switch)) removals.markCarried(guard === value && kept ? kept : value);
}

function dropSwitch({ argument, value, guard, kept }: Switch, conversion: string | undefined): void {
  const { part, code } = kept
    ? { part: guard, code: conversion ? hcl`${hcl.raw(conversion)}(${kept})` : kept }
    : (guard as For).withoutCondition;
  if (argument.value.unwrapped === value) part.replaceWith(code);
  // The local value may have other readers, so it is left as it is and the argument gets its code.
  else argument.value.replaceWith(excerptWith(value, part, code));
}

/** Whether the switch is all that `count` says. */
function countsOne({ block, switch: { argument, value, guard, kept } }: Copy): boolean {
  const isOne = argument.name === 'count' && guard === value && String(kept?.literal) === '1';
  return isOne && block.find('reference', { address: 'count.index' }).length === 0;
}

/** Makes one block of a group's copies. Gives the move for each copy, and whether a reader still tests the input. */
export function merge(
  change: Change,
  { group, choices, conversion }: Mergeable,
  alias: string,
  removals: Removals,
): { moveOf: (copy: Copy) => Move; testsInput: boolean } {
  const [survivor, ...others] = group.copies;
  const { block } = survivor;
  const kind = addressPrefixOf(block);
  const words = sharedWords(group);
  const wanted = words.length > 0 ? words.join(/^[^_]*-[^_]*$/.test(block.name) ? '-' : '_') : 'this';
  const name = group.copies.some((copy) => copy.block.name === wanted) ? wanted : change.freshName(kind, wanted);
  const address = `${kind}.${name}`;

  const { argument } = survivor.switch;
  const isAlwaysOn = countsOne(survivor) || isBareTest(survivor.switch);
  const isOn = argument.name === 'enabled' ? hcl`${hcl.raw(address)} != null` : hcl`length(${hcl.raw(address)}) > 0`;
  const readers = reduceReaders(group, isAlwaysOn ? undefined : isOn, removals);
  const isSingle = countsOne(survivor) && readers.every(suitsSingle);
  for (const reader of readers) retargetReader(reader, address, isSingle);
  for (const copy of group.copies) retargetInCallers(copy, choices, address, isSingle);

  if (name !== block.name) block.rename(name);
  const lifecycle = argument.parent === block ? undefined : (argument.parent as Node);
  const holder = lifecycle?.children.length === 1 ? lifecycle : argument;
  const removed = isSingle || isBareTest(survivor.switch) ? holder : undefined;
  if (removed) removals.remove(removed);
  else dropSwitch(survivor.switch, conversion);
  if (block.has('provider')) block.set('provider', alias);
  else (lifecycle ? (block.children[0] as Node) : argument).insertBefore(hcl`provider = ${hcl.raw(alias)}`);
  removeCopies(
    block,
    others.map((copy) => copy.block),
    (item) => item !== removed,
  );
  return {
    moveOf: (copy) => ({ from: copy.block.address + (isSingle ? '[0]' : ''), to: address }),
    testsInput: readers.some(({ onlyFor }) => onlyFor),
  };
}
