import { type Block, defineTransform, type Node, type Refusal } from 'tf-codemod';
import {
  damagedState,
  dependenciesOf,
  describeInput,
  EXPRESSION_SYNTAX,
  isRefusal,
  type Move,
  type MovePlan,
  planMoves,
  Removals,
  UNMARKED,
} from '#analysis';
import { type Copy, groupOf, groupsOf } from './groups.js';
import { inputsOf } from './input-tests.js';
import { markCopiesGone, merge, sharedWords } from './merge.js';
import { Rewiring } from './rewiring.js';
import { droppedWith } from './switches.js';
import { isWanted, type Mergeable, verdictOn } from './verdicts.js';

function movesOf({ group, choices }: Mergeable, moveOf: (copy: Copy) => Move): MovePlan | Refusal {
  const { block } = group.copies[0];
  const unconfirmed = block.keyword === 'resource' && block.module.isDeployed && damagedState(block.module);
  if (unconfirmed) return unconfirmed;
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
    const removals = new Removals();
    const rewiring = new Rewiring(change, removals);
    const tested = new Set<string>();
    for (const { group } of all) markCopiesGone(group, removals);
    for (const mergeable of all) {
      const { group, chooser } = mergeable;
      const [{ block }] = group.copies;
      for (const copy of group.copies) change.cover(copy.block);
      for (const address of dependenciesOf(group.copies.flatMap((copy) => droppedWith(copy.switch))))
        if (/^(var|local)\./.test(address)) change.expect('is-fixed', { module: block.module, address });
      const texts = group.copies.map(({ switch: { constants, equal } }) => [constants, equal]);
      const alias = rewiring.aliasFor(chooser, texts, sharedWords(group), block.file.children[0] as Node);
      const { moveOf, testsInput } = merge(change, mergeable, alias, removals);
      if (testsInput) for (const input of inputsOf(group.input)) tested.add(describeInput(input));
      change.addMoves(movesOf(mergeable, moveOf), block);
    }
    rewiring.finish(tested);
    removals.finish();
  },
});
