import { type Block, type Change, type Expression, hcl, type Node, type Reference } from 'tf-codemod';
import {
  type ast,
  attributeReads,
  forEachOf,
  isDependency,
  isLate,
  textOf,
  traversalsIn,
  valuesOf,
  fileAndLine,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf, usesOfName } from '../shared/traversals.js';
import { resourcesNamedBy, substitute, withSteps } from './code.js';
import { Fingerprints } from './distinct.js';
import { type Family, keySourceOf } from './family.js';
import { type Keyed, oldKeyIn } from './keyed.js';
import { OldKeys } from './old-keys.js';
import { ignoresKeys } from './order.js';
import { refused } from './refusals.js';
import { repeatsIn } from './repeats.js';
import { turnOf } from './turns.js';
import { isSetValue } from './values.js';

/** These places take only addresses, with a literal or `each.key` as the key. */
function isAddressOnly(node: Node): boolean {
  return (
    isDependency(node) || (node.top?.keyword === 'import' && node.closest('attribute', { name: 'to' }) !== undefined)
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

/** Whether a reader takes one instance, and not all of them. */
function picksOne(reader: Reference): boolean {
  const call = reader.wrapped.parent?.syntax;
  const isLookedUp = call?.kind === 'call' && call.name === 'lookup' && call.args[0] === reader.wrapped.syntax;
  return isLookedUp || reader.steps.length > 0;
}

/** A block that gets the value of an expression, through local values and outputs, and that has objects to lose. */
function consumerOf(node: Node, seen: Set<Node> = new Set()): Block | undefined {
  const { top, module } = node;
  if (top && /^(resource|data|module)$/.test(top.keyword)) return top;
  const source = node.closest('local') ?? (top?.keyword === 'output' ? top : undefined);
  if (!source || seen.has(source)) return undefined;
  seen.add(source);
  const readers =
    source === top
      ? [...module.callers()].flatMap((call) =>
          [...call.references()].filter((each) => {
            const { isWhole, names } = attributeReads(each);
            return isWhole || names.has(top.name);
          }),
        )
      : [...module.references(`local.${source.name}`)];
  for (const reader of readers) {
    const consumer = consumerOf(reader, seen);
    if (consumer) return consumer;
  }
  return undefined;
}

/** Keeps the value of everything that sees the old keys of a family: `each.key`, and the readers of its members. */
export class Readers {
  readonly #oldKeys: OldKeys;
  /** The uses of `each.key` that pick the same instance of another member, and so follow the keys. */
  readonly #picks = new Set<Node>();

  constructor(
    private readonly family: Family,
    private readonly keyed: Keyed,
    private readonly change: Change,
  ) {
    this.#oldKeys = new OldKeys(family, keyed, change);
  }

  rewrite(): void {
    const { members, chained } = this.family;
    for (const member of members) for (const reader of member.references()) this.#keepValue(reader, member);
    for (const member of members) {
      for (const use of member.find('reference', { address: ['each', 'each.key'] }))
        if (!this.#picks.has(use)) this.#keepKey(use, member);
      // toset() made strings of the values too.
      const values =
        this.keyed.kind === 'set' && this.#oldKeys.wereConverted && !chained.includes(member)
          ? member.find('reference', { address: 'each.value' })
          : [];
      for (const use of values) if (!this.#picks.has(use)) substitute(use, hcl`tostring(each.value)`);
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
    substitute(use, stored?.(hcl`self`) ?? this.#oldKeys.inMember(member, use));
  }

  /** In `{ for k, v in R : k => ... }`, the value still gets the old `k`. */
  #keepLoopKey(loop: Expression): void {
    const { syntax } = loop;
    if (syntax.kind !== 'for' || !syntax.keyVariable) return;
    const { name } = syntax.keyVariable;
    for (const use of usesOfName(loop.child(syntax.value), name, syntax))
      substitute(use, withSteps(this.#oldKeys.of(hcl.raw(name), use), use, stepsOf(use)));
  }

  #keepValue(reader: Reference, member: Block): void {
    const { top } = reader;
    const [step]: readonly (ast.Step | undefined)[] = reader.rawSteps;
    const isInFamily = top !== undefined && this.family.members.has(top);
    if (!step && ((isInFamily && reader === keySourceOf(top)) || isAddressOnly(reader) || ignoresKeys(reader))) return;

    const index = step?.kind === 'index-step' ? reader.child(step.key) : undefined;
    // If the reader gets new keys of its own first, they may be the very keys that it needs here.
    const ownKeys = index && top && !isInFamily ? forEachOf(top) : undefined;
    if (ownKeys) this.change.reliesOn(ownKeys);
    // A data source is read after the resources that it names itself, so it must go on naming them.
    const isData = top?.keyword === 'data';
    const mayDropIndex = index !== undefined && !(isData && resourcesNamedBy(index.syntax, reader.module).length > 0);
    const key =
      mayDropIndex && !isInFamily && this.keyed.kind === 'set' ? this.keyed.keyOf?.(index.unwrapped) : undefined;
    const picksOwn =
      index &&
      top &&
      (isInFamily ? this.#isOwnKey(index.unwrapped, top) : mayDropIndex && ownKeys && this.#picksByKey(index, top));
    if (index && picksOwn && (!key || isAddressOnly(reader))) {
      for (const inner of traversalsIn(index)) this.#picks.add(inner);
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
    return index.source === 'each.key' || this.#oldKeys.isSpeltBy(index, member);
  }

  /** Whether an index in another block is always the id that the family has under that block's own key. */
  #picksByKey(index: Expression, block: Block): boolean {
    const { keyed } = this;
    if (traversalsIn(index).some(({ rawBinder: binder }) => binder)) return false;
    // That a value which an input gives equals its key is true of today's input alone.
    const forEach = forEachOf(block) as Expression;
    const readsValue = traversalsIn(index).filter((part) => isReference(part) && part.address === 'each.value');
    const isOverSet = valuesOf(forEach).every(isSetValue);
    if (!isOverSet && readsValue.some((part) => !valuesOf(part).every(isLate))) return false;
    if (readsValue.length > 0 && repeatsIn({ node: forEach }).length > 0) return false;
    const verdicts = block.module.instances.flatMap((instance) => {
      const prints = new Fingerprints();
      const entries = keyed.entries(turnOf(instance));
      const ids = new Map(entries.map((each) => [textOf(each.key), oldKeyIn(keyed, each)]));
      return instance.expand(block.address).instances.map(({ key, bindings }) => {
        const id = typeof key === 'string' ? ids.get(key) : undefined;
        return id !== undefined && prints.of(id) === prints.of(instance.evaluate(index.syntax, bindings));
      });
    });
    return verdicts.length > 0 && verdicts.every(Boolean);
  }
}
