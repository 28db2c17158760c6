import type { Context, Refusal } from 'tf-codemod';
import { argumentAround, cached, isRefusal, siteRefusal } from '#analysis';
import { type Choices, type Chooser, chooserOf } from './choices.js';
import { conversionBySwitch } from './conversions.js';
import type { Group } from './groups.js';
import { harmfulDependency } from './new-dependencies.js';

export interface Mergeable {
  readonly group: Group;
  readonly chooser: Chooser;
  readonly choices: Choices;
  /** The function that must stand in for the switch, such as `tomap`. */
  readonly conversion: string | undefined;
}

/** Copies go together: `--only` for one takes in the rest, and an ignore comment on one leaves them all. */
export function isWanted({ copies }: Group, context: Context<object>): boolean {
  const named = copies.filter(({ block }) => context.isNamed(block));
  return (named.length > 0 ? named : copies).every(({ block }) => context.isAllowed(block));
}

function differing({ copies, difference }: Group): Refusal | undefined {
  if (!difference) return undefined;
  const name = argumentAround(difference);
  const part = difference.kind === 'block' ? `the ${name} block` : name;
  return {
    code: 'copies-differ',
    reason: `${copies.map(({ block }) => block.address).join(' and ')} differ in ${part}, and not only in their provider and switch.`,
    hint: 'Make them the same, with an input for what differs, and run again.',
    at: difference,
  };
}

const verdicts = new WeakMap<Group, Mergeable | Refusal>();

function examine(group: Group): Mergeable | Refusal {
  const found =
    group.copies.map(({ block }) => siteRefusal(block)).find(isRefusal) ?? differing(group) ?? chooserOf(group);
  if (isRefusal(found)) return found;
  const conversion = conversionBySwitch(group.copies[0]);
  if (isRefusal(conversion)) return conversion;
  return harmfulDependency(group, found.chooser, found.choices) ?? { group, conversion, ...found };
}

/** A group, or why it or one that it reads cannot be merged. */
export function verdictOn(group: Group, context: Context<object>): Mergeable | Refusal {
  const verdictOf = (each: Group): Mergeable | Refusal => cached(verdicts, each, () => examine(each));
  const own = verdictOf(group);
  if (isRefusal(own)) return own;
  const needed = new Set(group.reads);
  for (const other of needed) {
    for (const next of other.reads) needed.add(next);
    if (isWanted(other, context) && !isRefusal(verdictOf(other))) continue;
    const { block } = other.copies[0];
    return {
      code: 'reads-other-copies',
      reason: `Each copy reads its own counterpart of ${block.address}, and those are not being merged.`,
      hint: `Merge ${block.address} first, or in the same run.`,
      at: block,
    };
  }
  return own;
}
