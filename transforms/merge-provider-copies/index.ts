import { type Block, defineTransform, type Refusal } from 'tf-codemod';
import { EXPRESSION_SYNTAX, isRefusal, type Move, type MovePlan, planMoves, UNMARKED } from '#analysis';
import { type Copy, groupOf, groupsOf } from './groups.js';
import { Leftovers } from './leftovers.js';
import { forgetCopies, merge, sharedWords } from './merge.js';
import { describeInput } from './switches.js';
import { isWanted, type Mergeable, verdictOn } from './verdicts.js';
import { Wiring } from './wiring.js';

function movesOf({ group, choices }: Mergeable, moveOf: (copy: Copy) => Move): MovePlan | Refusal {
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

export const mergeProviderCopies = defineTransform<Block>({
  name: 'merge-provider-copies',
  summary: 'Merge the copies of a resource that a module holds for each provider alias',
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },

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
      change.expect('is-fixed', { module: block.module, address: `var.${group.input.variable}` });
      const texts = group.copies.map(({ switch: { text, equal } }) => [text, equal]);
      const alias = wiring.aliasFor(
        chooser,
        texts,
        sharedWords(group),
        block.file.descend(block.file.syntax.items[0] ?? block.syntax),
      );
      const { moveOf, testsInput } = merge(change, mergeable, alias, leftovers);
      if (testsInput) tested.add(describeInput(group.input));
      change.addMoves(movesOf(mergeable, moveOf), block);
    }
    wiring.finish(tested);
    leftovers.finish();
  },
});
