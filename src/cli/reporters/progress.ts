import type { Progress as Listener } from '../../workspace/workspace.js';
import type { Progress } from '../terminal.js';

export function searchProgress(progress: Progress): Listener {
  return {
    onProgress(done: number, total: number): void {
      if (done + 1 < total) progress.update(`Searching modules: ${Math.floor((100 * done) / total)}%`);
      else progress.update('Working out the changes');
    },
  };
}
