// What a nested block may do and a resource may not, whatever the provider.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { notKnown } from '../../migrate/evidence.js';
import { cached } from '../../model/groups.js';
import { listed, type Refusal } from '../../tree/refusal.js';
import { textOf } from '../../values/convert.js';
import { deepMarks } from '../../values/marks.js';
import { typeOf } from '../../values/types.js';
import { keysTimingOf, timingOf } from '../../values/unknowns.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { BlocksInParent } from './iterations.js';
import { sensitiveValue } from './obstacles.js';
import { plural } from './split.js';
import { repeatAmong } from './spread/identities.js';

/** An argument that is not known, or a required one that is missing. */
export function wrongArguments(block: AnalyzedBlock): Refusal | undefined {
  const { split, written } = block;
  const unknown = block.arguments.find(({ name }) => split.groupOf(name) === undefined);
  if (unknown) return split.unknownArgument(unknown.attribute ?? written.node, unknown.name);
  const inner = written.body?.kind === 'block' ? written.body.blocks().first() : undefined;
  if (inner) {
    const reason = `${split.aNoun} has a nested ${inner.type} block, which ${split.extraction.type} is not known to take.`;
    return split.malformed(inner, reason);
  }
  if (!written.body && block.arguments.length === 0) {
    return {
      code: 'unknown-arguments',
      reason: `Nothing shows which arguments the ${split.nouns} in this list have.`,
      hint: `Give its variable an object type, or a value with --var-file, or write it as a dynamic "${split.nested}" block.`,
      at: written.node,
    };
  }
  const missing = split.requiredGroups.find((group) => block.argumentsIn(group).length === 0);
  if (missing === undefined) return undefined;
  const members = split.membersOf(missing);
  const choices = members.length > 1 ? ` (one of ${listed(members)})` : '';
  return split.malformed(written.node, `${split.aNoun} sets no ${missing}${choices}.`);
}

/** A nested block that sets two arguments of one group is accepted, and only one of them has an effect. */
export function twoOfOneGroup(block: AnalyzedBlock): Refusal | undefined {
  const { aNoun, noun, extraction, key, requiredGroups } = block.split;
  for (const iteration of block.iterations()) {
    for (const group of requiredGroups) {
      const names = block.surelySet(group, iteration).map(({ newName }) => newName);
      if (names.length < 2) continue;
      return {
        code: `two-${plural(group)}`.replaceAll('_', '-'),
        reason: `${aNoun} has several ${plural(group)}, which would be ${listed(names)}, and ${extraction.type} takes just one. The live ${noun} has only one of them.`,
        hint:
          group === key
            ? `Give each ${group} its own ${noun}, apply, and run again.`
            : `Keep the ${group} that the live ${noun} has, and run again.`,
        at: block.written.node,
      };
    }
  }
  return undefined;
}

/** A dynamic block may wait for the apply to learn which blocks there are, and a resource may not. */
export function unplannable({ split, written, atMostOnce, deployed, forAnyInput }: AnalyzedBlock): Refusal | undefined {
  const { loop, node } = written;
  const condition = atMostOnce?.condition?.nodes[0];
  // Where one element is written out, only the condition decides, also if that element makes a set unknown.
  const hasWrittenElement = loop && atMostOnce && condition !== loop.collection.unwrapped;
  for (const { parent, collection, conditions } of [...deployed, ...forAnyInput]) {
    const deciding = hasWrittenElement ? condition && parent.valueOf(condition) : collection;
    for (const value of deciding ? [deciding, ...conditions] : conditions) {
      const timing = value === collection ? keysTimingOf(value) : timingOf(value);
      const marks = typeOf(value).kind === 'set' || value.kind === 'unknown' ? deepMarks(value) : value.marks;
      if (timing && timing !== 'plan')
        return { ...notKnown(node.module, parent.instance, `the set of ${split.nouns}`, timing, marks), at: node };
    }
  }
  return undefined;
}

/** Whether a sensitive value decides which blocks there are. */
export function isDecidedBySecret({ collection, conditions }: BlocksInParent): boolean {
  return [collection, ...conditions].some((value) => value?.marks.sensitive);
}

export function holdsSensitiveValue(block: AnalyzedBlock): Refusal | undefined {
  const isSensitive =
    block.deployed.some(isDecidedBySecret) ||
    block
      .iterations()
      .some((iteration) => block.arguments.some((each) => deepMarks(block.valueOf(each, iteration)).sensitive));
  return isSensitive ? sensitiveValue(block.split, block.written.node) : undefined;
}

/** Only blocks that surely exist count: those behind conditions that we cannot read may exclude each other. */
export function duplicateAmong(blocks: readonly AnalyzedBlock[]): Refusal | undefined {
  if (blocks.some(({ item }) => item)) {
    const repeat = repeatAmong(blocks);
    return repeat && duplicateKey(repeat);
  }
  const owners = new Map<ModuleInstance, Map<string, AnalyzedBlock>>();
  for (const block of blocks) {
    for (const [position, { parent, collection, conditions, iterations }] of block.inParents.entries()) {
      if ([collection, ...conditions].some((value) => value?.kind === 'unknown')) continue;
      const seen = cached(owners, parent.instance, () => new Map<string, AnalyzedBlock>());
      for (const key of iterations.flatMap((iteration) => textOf(block.keyIn(iteration)) ?? [])) {
        if (cached(seen, `${position} ${key}`, () => block) !== block) return duplicateKey(block);
      }
    }
  }
  return undefined;
}

/** Two blocks that agree on the key would import one object twice. */
export function duplicateKey({ split, written }: AnalyzedBlock): Refusal {
  const [{ key }, { type }] = [split, split.extraction];
  return {
    code: `duplicate-${key.replaceAll('_', '-')}`,
    reason: `The ${split.parentNoun} has two ${split.nouns} ${key === split.noun ? 'that are the same' : `with one ${key}`}, and only one ${type} can own it.`,
    hint: 'Remove one of them, and run again.',
    at: written.node,
  };
}
