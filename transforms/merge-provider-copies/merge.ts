import { type Change, hcl, type Node } from 'tf-codemod';
import { addressPrefixOf, type ast, excerptSpan, type Move } from '#analysis';
import { retargetAddresses } from './addresses.js';
import { removeCopies } from './comments.js';
import { type Copy, type Group, wordsOf } from './groups.js';
import type { Leftovers } from './leftovers.js';
import { filtered, reduceReads, suitsSingle } from './readers.js';
import { filterSpan, isBareTest, type Switch } from './switches.js';
import type { Mergeable } from './verdicts.js';

/** The words that the copies' names share, without one that only leads up to the provider, as in `route_in_ops`. */
export function sharedWords({ copies }: Group): string[] {
  const [first = [], ...rest] = copies.map(({ block }) => wordsOf(block.name));
  const shared = first.filter((word) => rest.every((words) => words.includes(word)));
  return shared.filter(
    (word, index) => index === 0 || index < shared.length - 1 || !/^(in|on|at|to|for|via)$/.test(word),
  );
}

/** Takes out all that will not stay of a group, so that references in it are known to be gone. */
export function forgetCopies({ copies: [survivor, ...others] }: Group, leftovers: Leftovers): void {
  for (const { block } of others) leftovers.forget(block);
  const provider = survivor.block.attribute('provider');
  if (provider) leftovers.forget(provider);
  const { argument, value, gate, kept } = survivor.switch;
  const isInline = argument.value.unwrapped === value;
  const filter = gate.syntax.kind === 'for' ? gate.child(gate.syntax.condition as ast.Expression) : gate;
  const dropped = kept ? gate.children.filter((child) => child !== kept) : [filter];
  for (const node of dropped) leftovers.forget(node);
  if (isInline) return;
  leftovers.forget(argument.value);
  if (isBareTest(survivor.switch)) return;
  if (gate !== value || !kept) leftovers.carry(value);
  else leftovers.carry(kept);
}

function dropSwitch({ argument, value, gate, kept }: Switch, conversion: string | undefined): void {
  const ellipsis = gate.syntax.kind === 'for' && gate.syntax.groups ? '...' : '';
  const span = kept ? gate.syntax : filterSpan(gate);
  const code = kept && conversion ? hcl`${hcl.raw(conversion)}(${kept})` : (kept ?? hcl.raw(ellipsis));
  if (argument.value.unwrapped === value) return kept ? gate.replaceWith(code) : gate.replacePart(span, code);
  // The local value may have other readers, so it is left as it is and the argument gets its code.
  const { source } = value.file.model;
  const before = excerptSpan(source, { start: value.syntax.start, end: span.start });
  const after = excerptSpan(source, { start: span.end, end: value.syntax.end });
  argument.value.replaceWith(kept && gate === value ? code : hcl`${before}${code}${after}`);
}

/** Whether the switch is all that `count` says. */
function countsOne({ block, switch: { argument, value, gate, kept } }: Copy): boolean {
  const isOne = argument.name === 'count' && gate === value && String(kept?.literal) === '1';
  return isOne && block.find('reference', { address: 'count.index' }).length === 0;
}

/** Makes one block of a group's copies. Gives the move for each copy, and whether a reader still tests the input. */
export function merge(
  change: Change,
  { group, choices, conversion }: Mergeable,
  alias: string,
  leftovers: Leftovers,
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
  const reads = reduceReads(group, isAlwaysOn ? undefined : isOn, leftovers);
  const isSingle =
    countsOne(survivor) && [...reads].every(([{ reference }, needsTest]) => !needsTest && suitsSingle(reference));
  for (const [read, needsTest] of reads) {
    const { reference } = read;
    const [step] = reference.rawSteps;
    if (needsTest) reference.retarget(filtered(read, address));
    else if (isSingle && step?.kind === 'index-step')
      reference.replacePart({ start: reference.syntax.start, end: step.end }, address);
    else reference.retarget(address);
  }

  retargetAddresses(group, choices, name, isSingle);

  if (name !== block.name) block.rename(name);
  const lifecycle = argument.parent === block ? undefined : (argument.parent as Node);
  const holder = lifecycle?.children.length === 1 ? lifecycle : argument;
  const removed = isSingle || isBareTest(survivor.switch) ? holder : undefined;
  if (removed) leftovers.remove(removed);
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
    testsInput: [...reads.values()].includes(true),
  };
}
