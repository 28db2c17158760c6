import { type Attribute, type Block, type Context, defineTransform, type Refusal } from 'tf-codemod';
import { cached, isRefusal, planMoves, siteRefusal, UNMARKED } from '#analysis';
import { type Choices, type Chooser, chooserOf } from './choices.js';
import { type Copy, type Group, groupOf, groupsOf } from './groups.js';
import { Leftovers } from './leftovers.js';
import { conversionIn, forgetCopies, merge, sharedWords } from './merge.js';
import { describeInput } from './switches.js';
import { Wiring } from './wiring.js';

interface Mergeable {
  readonly group: Group;
  readonly chooser: Chooser;
  readonly choices: Choices;
}

/** Copies go together: `--only` for one takes in the rest, and an ignore comment on one leaves them all. */
function isWanted({ copies }: Group, context: Context<object>): boolean {
  const named = copies.filter(({ block }) => context.isNamed(block));
  return (named.length > 0 ? named : copies).every(({ block }) => context.isAllowed(block));
}

function differing({ copies, difference }: Group): Refusal | undefined {
  if (!difference) return undefined;
  const part =
    difference.syntax.kind === 'block' ? `the ${(difference as Block).type} block` : (difference as Attribute).name;
  return {
    code: 'copies-differ',
    reason: `${copies.map(({ block }) => block.address).join(' and ')} differ in ${part}, and not only in their provider and switch.`,
    hint: 'Make them the same, with an input for what differs, and run again.',
    at: difference,
  };
}

function movesOf(
  { group, choices }: Pick<Mergeable, 'group' | 'choices'>,
  moveOf: (copy: Copy) => { from: string; to: string },
): ReturnType<typeof planMoves> {
  const { block } = group.copies[0];
  return planMoves(block.module, (instance) => {
    if (block.keyword === 'data') return { moves: [], evidence: UNMARKED };
    const copy = choices.get(instance);
    if (copy) return { moves: [moveOf(copy)], evidence: UNMARKED };
    return {
      code: 'unseen-callers',
      reason: 'Each caller makes its own choice.',
      hint: 'Name the deployed folder with --root.',
    };
  });
}

const verdicts = new WeakMap<Group, Mergeable | Refusal>();

function examine(group: Group): Mergeable | Refusal {
  const found =
    group.copies.map(({ block }) => siteRefusal(block)).find(isRefusal) ?? differing(group) ?? chooserOf(group);
  if (isRefusal(found)) return found;
  return conversionIn(found.choices) ?? { group, ...found };
}

/** A group, or why it or one that it reads cannot be merged. */
function verdictOn(group: Group, context: Context<object>): Mergeable | Refusal {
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

export const mergeProviderCopies = defineTransform<Block>({
  name: 'merge-provider-copies',
  summary: 'Merge the copies of a resource that a module holds for each provider alias',

  select: (module, context) =>
    groupsOf(module)
      .filter((group) => isWanted(group, context))
      .flatMap(({ copies }) => copies.map(({ block }) => block)),

  rewrite(site, change, context) {
    const own = groupOf(site);
    for (const { block } of own.copies) change.cover(block);
    const first = verdictOn(own, context);
    if (isRefusal(first)) return change.refuse(first);

    // One change does the module, since an input or an alias can go only with the last of its users.
    const others = groupsOf(site.module)
      .filter((group) => group !== own && isWanted(group, context))
      .map((group) => verdictOn(group, context));
    const all = [first, ...others.filter((each): each is Mergeable => !isRefusal(each))];
    const leftovers = new Leftovers();
    const wiring = new Wiring(change, leftovers);
    const tested = new Set<string>();
    for (const { group } of all) forgetCopies(group, leftovers);
    for (const mergeable of all) {
      const { group, chooser } = mergeable;
      const [{ block }] = group.copies;
      for (const copy of group.copies) change.cover(copy.block);
      const texts = group.copies.map(({ switch: { text, equal } }) => [text, equal]);
      const alias = wiring.aliasFor(chooser, texts, sharedWords(group), block.file.children[0] ?? block);
      const { moveOf, testsInput } = merge(change, group, alias, leftovers);
      if (testsInput) tested.add(describeInput(group.input));
      change.addMoves(movesOf(mergeable, moveOf), block);
    }
    wiring.finish(tested);
    leftovers.finish();
  },
});
