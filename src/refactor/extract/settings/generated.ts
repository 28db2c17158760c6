// An argument that the provider made up for a nested block may be required of the new one, and only state has its value.
import { instancesOf } from '../../../flow/iterations.js';
import { whereIs } from '../../../migrate/evidence.js';
import { newBlocksIn } from '../../../model/formula.js';
import type { Block } from '../../../tree/block.js';
import { contentOf } from '../../../tree/blocks.js';
import { isBlankLiteral } from '../../../tree/expressions.js';
import { isRefusal, PULL_STATE, type Refusal } from '../../../tree/refusal.js';
import { textOf } from '../../../values/convert.js';
import { attributeOf } from '../../../values/unknowns.js';
import { isBlank } from '../blanks.js';
import type { Setting } from '../extraction.js';
import { blocksInParents, blocksInState } from '../iterations.js';
import { readableBlocksOf } from '../nested-blocks.js';
import type { Split } from '../split.js';

/** For each of the parent's blocks that lacks such an argument, the value that it is deployed with. */
export function generatedValues(split: Split<Setting>): Map<Block, string> | Refusal {
  const { parent, nested, extraction } = split;
  const name = newBlocksIn(extraction.body).find(([, { from }]) => from === nested)?.[1].generated;
  const values = new Map<Block, string>();
  const blocks = name === undefined ? [] : readableBlocksOf(parent, nested);
  for (const [position, written] of blocks.entries()) {
    const block = written.node as Block;
    const given = contentOf(block)?.attribute(name as string)?.value;
    const iterations = blocksInParents(written, parent, parent.module.instances).flatMap((each) => each.iterations);
    if (given && !iterations.some((each) => isBlank(each.valueOf(given))) && !isBlankLiteral(given)) continue;
    const hasFixedPosition = blocks.slice(0, position + 1).every(({ loop }) => !loop);
    const value = !given && hasFixedPosition ? deployedValue(split, block, position, name as string) : undefined;
    if (value === undefined) return needsOwnValue(split, block, name as string, 'no one value can be written for it');
    if (isRefusal(value)) return value;
    values.set(block, value);
  }
  return values;
}

function deployedValue(split: Split, block: Block, position: number, name: string): string | Refusal {
  const { parent, nested, extraction } = split;
  const texts = new Set<string | undefined>();
  for (const iteration of parent.module.isDeployed ? instancesOf(parent) : []) {
    const { instance } = iteration;
    const { state, deployment } = instance;
    if (!deployment) return needsOwnValue(split, block, name, 'each caller has its own');
    if (!state) {
      return {
        code: 'no-value',
        reason: `A ${nested} has no ${name}, which ${extraction.type} requires. The provider made one up${whereIs(instance)}, and only state has it.`,
        hint: `Pass --pull-state or --state. Or give the block its own ${name}, apply, and run again.`,
        flag: PULL_STATE,
        at: block,
        needsPlanOf: deployment.name,
      };
    }
    const element = blocksInState(state, parent, iteration, nested)?.[position];
    const value = element && attributeOf(element, name);
    texts.add((value && !value.marks.sensitive && textOf(value)) || undefined);
  }
  const [text = `${nested.replaceAll('_', '-')}-${position + 1}`] = texts;
  if (texts.has(undefined)) return needsOwnValue(split, block, name, 'state lacks the one that the provider made up');
  return texts.size > 1
    ? needsOwnValue(split, block, name, 'the provider made up another for each deployed instance')
    : text;
}

function needsOwnValue({ nested, extraction }: Split, at: Block, name: string, why: string): Refusal {
  return {
    code: `generated-${name.replaceAll('_', '-')}`,
    reason: `A ${nested} has no ${name}, which ${extraction.type} requires, and ${why}.`,
    hint: `Give each such block its own ${name}, apply, and run again.`,
    at,
  };
}
