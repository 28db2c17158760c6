// `signal FOLDER SIGNAL STEP` signals itself at that step of a write.
// `count FOLDER COUNTERS TIMES` counts up in two files of the folder COUNTERS.
import { readFileSync } from 'node:fs';
import { WriteError, writeFiles } from '../../src/host/writer.js';
import { beforeEachStep, writesIn } from './write-steps.js';

const [task, folder, ...rest] = process.argv.slice(2);

if (task === 'signal') {
  let stepsLeft = Number(rest[1]);
  await beforeEachStep(
    ({ tear }) => {
      if (stepsLeft-- !== 0) return;
      if (rest[0] === 'SIGKILL') tear();
      process.kill(process.pid, rest[0]);
    },
    () => writeFiles(folder, writesIn(folder)),
  );
} else {
  const [counters, times] = rest;
  for (let done = 0; done < Number(times); ) {
    const files = ['a.tf', 'b.tf'].map((name) => {
      const before = readFileSync(`${counters}/${name}`, 'utf8');
      return { path: `${counters}/${name}`, before, after: `${Number(before) + 1}` };
    });
    try {
      await writeFiles(folder, files);
      done++;
    } catch (error) {
      if (!(error instanceof WriteError && error.tree === 'old' && error.message.includes('has changed'))) throw error;
    }
  }
}
