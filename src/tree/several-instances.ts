import { isSwitch } from '../analysis/expansion.js';
import type { Block } from './block.js';
import { repetitionOf } from './blocks.js';

/** Whether it has `for_each`, or a `count` that is more than a switch between 0 and 1. */
export function mayHaveSeveral(block: Block): boolean {
  const repetition = repetitionOf(block);
  return repetition !== undefined && !(repetition.name === 'count' && isSwitch(repetition.value.syntax));
}
