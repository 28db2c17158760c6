// The record that ships with a published module. docs/publishing.md states its format.
import { attributeIn, blocksIn, stringIn } from '../../model/body.js';
import { RECORD_FILE } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import { Module, type Unreadable } from '../../model/module.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Block, Expression } from '../../syntax/ast.js';
import { isIdentifier } from '../../syntax/quote.js';
import type { Source } from '../../syntax/source.js';
import { Damage, type FileKind, labelOf, readBlocks } from './versioned-file.js';

export const RECORD: FileKind = {
  name: RECORD_FILE,
  format: 1,
  comment: [
    'What the callers of this module must do to their state, oldest first. They run `tf-codemod upgrade`, which reads',
    'this file. Terraform does not. Ship it with the module, and keep every entry as it is, for callers that skip releases.',
  ],
  repair: "Restore it from the module's history.",
};

/** A block whose instances got other keys. */
export interface Rekey {
  readonly address: string;
  /** `keys` gives the new key at each old position, and `old_keys` gives the old key by the new one. */
  readonly form: 'keys' | 'old_keys';
  readonly keys: Expression;
}

/** A new resource whose objects exist already. */
export interface Adoption {
  readonly address: string;
  readonly id: Expression;
  readonly forEach: Expression | undefined;
  readonly count: Expression | undefined;
  readonly enabled: Expression | undefined;
  /** The name of the output that gives the ids. */
  readonly output: string;
}

/** A new variable in which a caller can keep each item at its position. */
export interface PinsInput {
  readonly variable: string;
  readonly keys: Expression;
  /** The variable that the items come through. */
  readonly beside: string | undefined;
}

/** What one rewrite asks of callers. */
export interface Entry {
  readonly id: string;
  readonly source: Source;
  readonly rekeys: readonly Rekey[];
  readonly adoptions: readonly Adoption[];
  readonly pins: readonly PinsInput[];
  /** The declarations that its expressions read, as they were then. */
  readonly code: Module;
}

const records = new WeakMap<Module, readonly Entry[] | Unreadable>();

/** The entries of a module's record, oldest first; none if it has no record. */
export function recordOf(snapshot: Snapshot, module: Module): readonly Entry[] | Unreadable {
  return cached(records, module, () => {
    const ids = new Set<string>();
    return readBlocks(snapshot, module.dir, RECORD, (block, source) => {
      const entry = entryIn(block, source, snapshot, module.dir);
      if (ids.has(entry.id)) throw new Damage(block, 'two entries have one label');
      ids.add(entry.id);
      return entry;
    });
  });
}

function entryIn(block: Block, source: Source, snapshot: Snapshot, dir: string): Entry {
  const [label, another] = block.labels;
  if (block.type !== 'upgrade' || !label || another)
    throw new Damage(block, 'each block must be an upgrade with one label');
  const other = block.items.find((item) => item.kind !== 'block' || !/^(rekey|adopt|pins|code)$/.test(item.type));
  if (other) throw new Damage(other, 'an upgrade holds only rekey, adopt, pins and code blocks');
  const items = blocksIn(block, 'code').flatMap((each) => each.items);
  const code = new Module(snapshot, dir, undefined, { source, items });
  const rekeys = blocksIn(block, 'rekey').map((each) => rekeyIn(each, code));
  const adoptions = blocksIn(block, 'adopt').map(adoptionIn);
  if (rekeys.length + adoptions.length === 0) throw new Damage(block, 'an upgrade needs a rekey or an adopt block');
  return { id: label.value, source, code, rekeys, adoptions, pins: blocksIn(block, 'pins').map(pinsIn) };
}

function rekeyIn(block: Block, code: Module): Rekey {
  const address = addressIn(block, ['keys', 'old_keys']);
  const form = attributeIn(block, 'old_keys') ? 'old_keys' : 'keys';
  if (form === 'keys' && !code.repetition(address))
    throw new Damage(block, `the code of its entry lacks the count or for_each of ${address}`);
  return { address, form, keys: required(block, form) };
}

function adoptionIn(block: Block): Adoption {
  const address = addressIn(block, ['id', 'for_each', 'count', 'enabled', 'output']);
  const [forEach, count, enabled] = ['for_each', 'count', 'enabled'].map((name) => attributeIn(block, name)?.value);
  if (forEach && count) throw new Damage(block, 'an adopt block takes for_each or count, not both');
  const output = requireName(block, stringIn(block, 'output'));
  return { address, id: required(block, 'id'), forEach, count, enabled, output };
}

function pinsIn(block: Block): PinsInput {
  const variable = requireName(block, labelOf(block, ['keys', 'beside']));
  return { variable, keys: required(block, 'keys'), beside: stringIn(block, 'beside') };
}

/** Names are written into a caller's code, so nothing else may pass for one. */
function requireName(block: Block, name: string | undefined): string {
  if (name === undefined || !isIdentifier(name)) throw new Damage(block, `this ${block.type} block lacks a valid name`);
  return name;
}

function addressIn(block: Block, argumentNames: readonly string[]): string {
  const address = labelOf(block, argumentNames);
  const names = address.split('.');
  if (names.length !== 2 || !names.every(isIdentifier))
    throw new Damage(block, `the label of a ${block.type} block must be the address of a block`);
  return address;
}

function required(block: Block, name: string): Expression {
  const attribute = attributeIn(block, name);
  if (!attribute) throw new Damage(block, `this ${block.type} block lacks its ${name}`);
  return attribute.value;
}
