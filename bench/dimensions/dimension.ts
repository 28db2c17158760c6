import type { Job } from '../processes.js';
import type { Tree } from '../trees.js';

/** One way in which an input grows. Unless it says otherwise, `apply` must rewrite every site. */
export interface Dimension extends Partial<Pick<Job, 'statuses' | 'mustPrint'>> {
  /** Follows "Ten times the". */
  readonly name: string;
  /** The smaller size; the larger is ten times that. */
  readonly size: number;
  readonly command: readonly string[];
  readonly treeOf: (size: number) => Tree;
}

/** By the word that `--only` takes. */
export type Dimensions = Readonly<Record<string, Dimension>>;

export const dryRunOf = (transform: string): string[] => ['apply', transform, '--dry-run'];

export const DRY_RUN = dryRunOf('count-to-for-each');
