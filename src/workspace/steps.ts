import type { FileTransform } from '../engine/file-transform.js';
import type { Step, Transform } from '../engine/transform.js';

/** What `migrate` can run: a step, a transform that needs no options, or a function of one file. */
export type Runnable = Step | Transform<never> | FileTransform<never>;

/** @internal `options` are for a transform that has not been given any yet. */
export function stepOf(runnable: Runnable, options: object = {}): Step {
  if (typeof runnable === 'function') {
    if ('definition' in runnable) return runnable(options as never);
    return { name: runnable.name || 'transform', run: runnable as FileTransform, options };
  }
  if (runnable?.run) return runnable;
  throw new TypeError(
    'A step must be what defineTransform() made, the result of calling that, or a function of one file.',
  );
}
