// Blocks that set nothing, always or with some inputs, where the provider takes that to say that there are to be no others.
import { hcl } from '../../edit/hcl.js';
import { copyOf } from '../../tree/copy.js';
import { branchesOf } from '../../tree/expressions.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import { isBlank } from './blanks.js';
import { allOf, conditionOf, type ExistenceCondition, whereHolds } from './existence.js';

export function isAlwaysEmpty(block: AnalyzedBlock): boolean {
  const setsNothing = block.arguments.every(({ attribute }) => attribute?.value.literal === '');
  return block.split.extraction.mayBeEmpty === true && block.written.body !== undefined && setsNothing;
}

/** For a block outside a loop whose key is blank with some inputs: the condition on which it has one. */
export function whereFilled(block: AnalyzedBlock): ExistenceCondition | undefined {
  const { extraction, key } = block.split;
  const node = extraction.mayBeEmpty && !block.isMany && block.onlyArgumentIn(key)?.attribute?.value.unwrapped;
  if (!node) return undefined;
  const blankBranch = branchesOf(node)?.findIndex(({ literal }) => literal === null || literal === '') ?? -1;
  if (node.kind === 'conditional' && blankBranch >= 0) return whereHolds(node.condition, blankBranch === 0);

  const variable = node.kind === 'reference' && node.steps.length === 0 ? node.module.block(node.address) : undefined;
  const blanks = [
    variable?.keyword === 'variable' ? variable.attribute('default')?.value.literal : undefined,
    ...block
      .iterations()
      .map((iteration) => block.keyIn(iteration))
      .flatMap((value) => (isBlank(value) ? [value.kind === 'null' ? null : ''] : [])),
  ];
  return allOf(
    [null, '']
      .filter((blank) => blanks.includes(blank))
      .map((blank) => conditionOf([node], (outer) => hcl`${copyOf(node, outer)} != ${blank}`)),
  );
}
