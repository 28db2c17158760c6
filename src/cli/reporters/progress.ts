import type { Progress } from '../../workspace/workspace.js';
import type { ProgressLine } from '../terminal.js';

export function searchProgress(line: ProgressLine): Progress {
  return {
    onProgress(done: number, total: number): void {
      if (done + 1 < total) line.update(`Searching modules: ${Math.floor((100 * done) / total)}%`);
      else line.update('Working out the changes');
    },
  };
}
