import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

/** What hcl2json made of one text. */
export type Reading = { readonly json: unknown } | { readonly error: string };

// hcl2json defines globals, so it gets a thread of its own. As text, the thread's code survives bundling.
const WORKER = `
import('node:worker_threads').then(async ({ parentPort, workerData }) => {
  const { createRequire } = await import('node:module');
  const { parse } = createRequire(workerData)(workerData);
  parentPort.on('message', async (texts) => {
    const readings = [];
    for (const text of texts)
      readings.push(await parse('file', text).then((json) => ({ json }), (error) => ({ error: error.message })));
    parentPort.postMessage(readings);
  });
});`;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** The thread is slow to start, so it stays for later calls, without keeping the process alive. */
export function reread(texts: readonly string[]): Promise<Reading[]> {
  const reading = queue.then(async () => {
    const thread = (worker ??= startWorker());
    thread.ref();
    try {
      thread.postMessage(texts);
      return (await once(thread, 'message'))[0] as Reading[];
    } finally {
      thread.unref();
    }
  });
  queue = reading.catch(() => {
    worker = undefined;
  });
  return reading;
}

function startWorker(): Worker {
  const workerData = createRequire(import.meta.url).resolve('@cdktf/hcl2json');
  return new Worker(WORKER, { eval: true, workerData, execArgv: [] });
}
