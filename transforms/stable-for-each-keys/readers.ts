import { type Block, type Change, type Expression, type Fragment, hcl, type Node, type Reference } from 'tf-codemod';
import { cached } from '#analysis';
import { ignoredArguments } from '../../src/model/body.js';
import { clauseOverMap, comprehension, isReference, isSameCode, namesIn } from './code.js';
import type { Family } from './family.js';
import type { Keyed, OldKey } from './keyed.js';
import { oldKeyOf } from './literals.js';
import { ignoresKeys } from './order.js';
import { refused } from './refusals.js';

/** These take only addresses, with a literal or `each.key` as the key. */
const ADDRESSES_ONLY = ['depends_on', 'replace_triggered_by'];

function isAddressOnly(node: Node): boolean {
  return (
    node.closest('attribute', { name: ADDRESSES_ONLY }) !== undefined ||
    (node.top?.keyword === 'import' && node.closest('attribute', { name: 'to' }) !== undefined)
  );
}

/** A destroy provisioner, and the connection that it uses, can read only `self` and `each.key`. */
function runsAtDestroy(node: Node): boolean {
  const atDestroy = (block: Block): boolean => /destroy/.test(block.attribute('when')?.value.source ?? '');
  const provisioner = node.closest('block', { keyword: 'provisioner' });
  if (provisioner) return atDestroy(provisioner);
  return (
    node.closest('block', { keyword: 'connection' }) !== undefined &&
    node.top?.blocks('provisioner').some(atDestroy) === true
  );
}

/** Keeps the value of everything that sees the old keys of a family: `each.key`, and the readers of its members. */
export class Readers {
  readonly #oldKey: OldKey;
  /** The uses of `each.key` that pick the same instance of another member, and so follow the keys. */
  readonly #picks = new Set<Node>();
  readonly #byId = new Map<Block, Fragment>();
  #oldKeys: Fragment | undefined;

  constructor(
    private readonly family: Family,
    private readonly keyed: Keyed,
    private readonly change: Change,
  ) {
    this.#oldKey = oldKeyOf(keyed, new Set());
  }

  rewrite(): void {
    const { members } = this.family;
    for (const member of members) for (const reader of member.references()) this.#keepValue(reader, member);
    for (const member of members) {
      for (const use of member.find('reference', { address: ['each', 'each.key'] })) {
        if (!this.#picks.has(use)) use.replaceWith(this.#oldKeyAt(use, member));
      }
    }
  }

  #oldKeyAt(use: Reference, member: Block): Fragment {
    const stored = runsAtDestroy(use) ? this.#storedKey(member) : undefined;
    if (stored) return stored(hcl`self`);
    if (use.address === 'each' || runsAtDestroy(use) || isAddressOnly(use)) {
      throw refused(
        'key-still-needed',
        use,
        'This needs the id as the key of the instance, and Terraform allows no other expression in its place.',
        'Keep the id in an argument and read it through self, or take this use out, and run again.',
      );
    }
    const value = this.family.chained.includes(member) ? undefined : hcl`each.value`;
    const viaParent = value ? undefined : this.#storedKey(this.#parentOf(member));
    return viaParent?.(hcl`each.value`) ?? this.#oldKeyFrom(hcl`each.key`, value, use);
  }

  #parentOf(member: Block): Block {
    const forEach = member.attribute('for_each')?.value.unwrapped as Reference;
    return member.module.block(forEach.address) as Block;
  }

  #oldKeyFrom(key: Fragment, value: Fragment | undefined, at: Node): Fragment {
    const { fromValue, fromKey, map } = this.#oldKey;
    const { keyed } = this;
    if (fromValue && (value || keyed.isReference)) return fromValue(value ?? hcl`${keyed.map()}[${key}]`);
    if (fromKey) return fromKey(key);
    if (!map && !fromValue) {
      throw refused(
        'key-still-needed',
        at,
        'This reads the old key, and the values of the new map do not hold the id that it was made from.',
        'Put the id into each value of the map, read it from there, and run again.',
      );
    }
    if (!this.#oldKeys) {
      const clause = clauseOverMap(keyed.map(), keyed.noun, 'value', new Set());
      this.#oldKeys = this.#addLocal(
        this.family.lead,
        'ids',
        map?.() ?? comprehension(clause, undefined, fromValue?.(clause.element)),
      );
    }
    return hcl`${this.#oldKeys}[${key}]`;
  }

  /** The old key of an instance, from an argument that holds it. */
  #storedKey(block: Block): ((instance: Fragment) => Fragment) | undefined {
    const ignored = ignoredArguments(block.syntax);
    if (block.keyword === 'module' || ignored.includes('all')) return undefined;
    const holding = (address: string): string | undefined =>
      [...block.attributes()].find(({ name, value: { unwrapped } }) => {
        return (
          isReference(unwrapped) &&
          unwrapped.address === address &&
          unwrapped.steps.length === 0 &&
          !ignored.includes(name)
        );
      })?.name;
    const key = holding('each.key');
    if (key !== undefined) return (instance) => hcl`${instance}.${hcl.raw(key)}`;
    const { fromValue } = this.#oldKey;
    const value = this.family.chained.includes(block) ? undefined : holding('each.value');
    return fromValue && value !== undefined ? (instance) => fromValue(hcl`${instance}.${hcl.raw(value)}`) : undefined;
  }

  #keepValue(reader: Reference, member: Block): void {
    const { top, steps } = reader;
    const [step] = steps;
    if (top?.keyword === 'moved' || top?.keyword === 'removed') return;
    const isInFamily = top !== undefined && this.family.members.has(top);
    if (!step) {
      const isChain = isInFamily && reader.wrapped === top.attribute('for_each')?.value;
      if (isChain || isAddressOnly(reader) || ignoresKeys(reader)) return;
    }
    const index = step?.kind === 'index-step' ? reader.child(step.key) : undefined;
    if (index && isInFamily && this.#isOwnKey(index.unwrapped, top)) {
      this.#picks.add(index.unwrapped);
      for (const inner of index.find('reference')) this.#picks.add(inner);
      if (index.unwrapped.source !== 'each.key') index.replaceWith('each.key');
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
    const key = index && this.keyed.kind === 'set' ? this.keyed.keyOf?.(index.unwrapped) : undefined;
    if (index && key && !isInFamily) index.replaceWith(key);
    // The block that this feeds is a site too, and its own rewrite takes the loop apart again.
    else if (reader.closest('attribute', { name: 'for_each' })?.parent === top && !step)
      reader.replaceWith(this.#byOldKey(member, reader));
    else
      reader.retarget(
        cached(this.#byId, member, () => this.#addLocal(member, 'by_id', this.#byOldKey(member, reader))),
      );
  }

  #isOwnKey(index: Expression, block: Block): boolean {
    if (isReference(index) && index.address === 'each.key') return true;
    const oldKey = this.family.chained.includes(block) ? undefined : this.#oldKey.fromValue?.(hcl`each.value`);
    return oldKey !== undefined && isSameCode(oldKey, index);
  }

  /** The instances of a member under their old keys. */
  #byOldKey(member: Block, at: Reference): Fragment {
    const word = member.keyword === 'module' ? 'instance' : (member.type.split('_').at(-1) as string);
    const clause = clauseOverMap(member.ref(), this.keyed.noun, word, namesIn(at.closest('attribute') ?? at));
    const stored = this.#storedKey(member);
    if (stored) return comprehension({ ...clause, variables: clause.variables.slice(1), key: stored(clause.element) });
    return comprehension({ ...clause, key: this.#oldKeyFrom(clause.key, undefined, at) });
  }

  #addLocal(after: Block, suffix: string, code: Fragment): Fragment {
    const name = hcl.raw(this.change.freshName('local', [after.name, suffix], after.module));
    after.insertAfter(hcl.body`locals {
        ${name} = ${code}
      }`);
    return hcl`local.${name}`;
  }
}
