import type { NodePair } from './impact.js';

/** Something that is not the same in the old and the new code, or could not be shown to be. */
export interface Finding {
  readonly verdict: 'differs' | 'undecided';
  readonly pair: NodePair;
  /** A clause with no capital and no full stop, such as "aws_vpc.main would be destroyed". It holds no value. */
  readonly text: string;
  /** For a value that differs: the object and the argument, by which the same finding is known in another trial. */
  readonly argument?: string;
  /** Other nodes whose edits may be the cause. */
  readonly involved?: readonly NodePair[];
  /** The words for the nearby input that shows it. */
  readonly input?: string;
  /** It says only that no trial gave the block an instance. */
  readonly lacksInstances?: boolean;
}

export function differs(pair: NodePair, text: string): Finding {
  return { verdict: 'differs', pair, text };
}

export function undecided(pair: NodePair, text: string): Finding {
  return { verdict: 'undecided', pair, text };
}

export function isRefutation({ verdict }: Finding): boolean {
  return verdict === 'differs';
}
