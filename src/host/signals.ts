import { setImmediate as nextTurn } from 'node:timers/promises';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lets `work` finish or clean up before a signal ends the process. It is told of the signal, and should hurry. */
export async function holdingSignals<T>(work: (interruption: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
    interruption.abort();
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    return await work(interruption.signal);
  } finally {
    // A signal that came during synchronous work is delivered only after a whole turn of the event loop.
    await nextTurn();
    await nextTurn();
    for (const signal of SIGNALS) process.off(signal, hold);
    // A program with a listener of its own has heard the signal already, and decides for itself.
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}
