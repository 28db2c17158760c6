import { type Block, type Change, type Expression, hcl, type Node, type Reference } from 'tf-codemod';
import {
  callOn,
  consumerOf,
  fileAndLine,
  Fingerprints,
  forEachOf,
  ignoresKeys,
  instancesOf,
  isKnownAfterApply,
  isSameCode,
  isSetValue,
  Iteration,
  repeatsIn,
  replaceMergingStrings,
  resourcesNamedIn,
  runsAtDestroy,
  textOf,
  traversalsIn,
  valuesOf,
  withSteps,
} from '#analysis';
import { type KeyGroup, keySourceOf } from './key-group.js';
import { type Keyed, oldKeyIn } from './keyed.js';
import { OldKeys } from './old-keys.js';
import { refused } from './refusals.js';

/** Whether a reference is an address, or the key in one. There only a literal or `each.key` may pick an instance. */
function isAddressOnly(reference: Reference): boolean {
  return reference.role !== 'value' || reference.closest('reference', ({ role }) => role !== 'value') !== undefined;
}

/** Whether a reader takes one instance, and not all of them. */
function picksOne(reader: Reference): boolean {
  return callOn(reader, 'lookup') !== undefined || reader.steps.length > 0;
}

/** Keeps the value of everything that sees the old keys of a group: `each.key`, and the readers of its members. */
export class Readers {
  readonly #oldKeys: OldKeys;
  /** The uses of `each.key` that pick the same instance of another member, and so follow the keys. */
  readonly #picks = new Set<Node>();

  constructor(
    private readonly group: KeyGroup,
    private readonly keyed: Keyed,
    private readonly change: Change,
  ) {
    this.#oldKeys = new OldKeys(group, keyed, change);
  }

  rewrite(): void {
    const { members, chained } = this.group;
    for (const member of members) for (const reader of member.references()) this.#keepValue(reader, member);
    for (const member of members) {
      for (const use of member.find('reference', { address: ['each', 'each.key'] }))
        if (!this.#picks.has(use)) this.#keepKey(use, member);
      // toset() made strings of the values too.
      const values =
        this.keyed.kind === 'set' && this.#oldKeys.wereConverted && !chained.includes(member)
          ? member.find('reference', { address: 'each.value' })
          : [];
      for (const use of values) if (!this.#picks.has(use)) replaceMergingStrings(use, hcl`tostring(each.value)`);
    }
    for (const member of chained) this.#keepLoopKey(forEachOf(member)?.unwrapped as Expression);
    this.#oldKeys.writeLocals();
  }

  #keepKey(use: Reference, member: Block): void {
    const stored = runsAtDestroy(use) ? this.#oldKeys.stored(member) : undefined;
    if (use.address === 'each' || (runsAtDestroy(use) && !stored) || isAddressOnly(use)) {
      throw refused(
        'key-still-needed',
        use,
        'This needs the id as the key of the instance, and Terraform allows no other expression in its place.',
        'Keep the id in an argument and read it through self, or take this use out, and run again.',
      );
    }
    replaceMergingStrings(use, stored?.(hcl`self`) ?? this.#oldKeys.inMember(member, use));
  }

  /** In `{ for k, v in R : k => ... }`, the value still gets the old `k`. */
  #keepLoopKey(loop: Expression): void {
    if (loop.kind !== 'for') return;
    for (const use of loop.usesOf('key').filter((each) => loop.value.contains(each)))
      replaceMergingStrings(use, withSteps(this.#oldKeys.of(hcl.raw(use.root), use), use.steps));
  }

  #keepValue(reader: Reference, member: Block): void {
    const { top } = reader;
    const step = reader.steps.at(0);
    const isMember = top !== undefined && this.group.members.has(top);
    if (!step && ((isMember && reader === keySourceOf(top)) || isAddressOnly(reader) || ignoresKeys(reader))) return;

    const index = step?.kind === 'index' ? step.key : undefined;
    // If the reader gets new keys of its own first, they may be the very keys that it needs here.
    const ownKeys = index && top && !isMember ? forEachOf(top) : undefined;
    if (ownKeys) this.change.reliesOn(ownKeys);
    // A data source is read after the resources that it names itself, so it must go on naming them.
    const isData = top?.keyword === 'data';
    const mayDropIndex = index !== undefined && !(isData && resourcesNamedIn(index).length > 0);
    const key =
      mayDropIndex && !isMember && this.keyed.kind === 'set' ? this.keyed.keyOf?.(index.unwrapped) : undefined;
    const picksOwn =
      index &&
      top &&
      (isMember ? this.#isOwnKey(index.unwrapped, top) : mayDropIndex && ownKeys && this.#picksByKey(index, top));
    if (index && picksOwn && (!key || isAddressOnly(reader))) {
      for (const inner of traversalsIn(index)) this.#picks.add(inner);
      if (!isSameCode(index, 'each.key')) index.replaceWith('each.key');
      return;
    }
    if (isAddressOnly(reader)) {
      throw refused(
        'key-still-needed',
        reader,
        `This names an instance of ${member.address} by its old key, where Terraform allows no lookup.`,
        'Name the whole block instead, or delete this once it has been applied, and run again.',
      );
    }
    if (key) return index?.replaceWith(key);
    // The block that this feeds is a site too, and its own rewrite takes the loop apart again.
    if (!step && top && reader.closest('attribute', { name: 'for_each' })?.parent === top)
      return reader.replaceWith(this.#oldKeys.instances(member, reader));
    // A data source that names the block is put off by a new instance of it in any case.
    const consumer = picksOne(reader) && !isData ? consumerOf(reader) : undefined;
    if (consumer) {
      throw refused(
        'key-still-needed',
        reader,
        `This picks an instance of ${member.address} by its id. Each new id would leave that unknown until apply, and the plan could replace ${consumer.address} or what depends on it.`,
        'Pick it by the id of the block that makes it, or take this use out, and run again. Then read it by its new key.',
      );
    }
    reader.retarget(isData ? this.#oldKeys.instances(member, reader) : this.#oldKeys.local(member, reader));
    if (top?.keyword === 'output') return;
    this.change.warn(
      `${fileAndLine(reader)} reads ${member.address} by id or in the order of the ids, so its value is known only after apply whenever an id is new. Read it by the new keys to avoid that.`,
      member,
    );
  }

  #isOwnKey(index: Expression, member: Block): boolean {
    return isSameCode(index, 'each.key') || this.#oldKeys.isSpeltBy(index, member);
  }

  /** Whether an index in another block is always the id that the group has under that block's own key. */
  #picksByKey(index: Expression, block: Block): boolean {
    const { keyed } = this;
    if (traversalsIn(index).some(({ kind }) => kind === 'name')) return false;
    // That a value which an input gives equals its key is true of today's input alone.
    const forEach = forEachOf(block) as Expression;
    const readsValue = traversalsIn(index).filter((part) => part.kind === 'reference' && part.address === 'each.value');
    const isOverSet = valuesOf(forEach).every(isSetValue);
    if (!isOverSet && readsValue.some((part) => !valuesOf(part).every(isKnownAfterApply))) return false;
    if (readsValue.length > 0 && repeatsIn({ node: forEach }).length > 0) return false;
    const verdicts = block.module.instances.flatMap((instance) => {
      const prints = new Fingerprints();
      const ids = new Map(
        keyed.entries(new Iteration(instance)).map((each) => [textOf(each.key), oldKeyIn(keyed, each)]),
      );
      return instancesOf(block, [instance]).map((iteration) => {
        const id = typeof iteration.key === 'string' ? ids.get(iteration.key) : undefined;
        return id !== undefined && prints.of(id) === prints.of(iteration.valueOf(index));
      });
    });
    return verdicts.length > 0 && verdicts.every(Boolean);
  }
}
