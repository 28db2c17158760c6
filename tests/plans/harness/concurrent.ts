import type { Test } from 'uvu';
import { type Sandbox, withSandbox } from './sandbox.js';

const AT_ONCE = 2;

/** Adds the cases to a suite. uvu reports them one by one, while two at a time run ahead of it. */
export function testConcurrently(test: Test, cases: readonly { name: string; run: () => Promise<void> }[]): void {
  const started: Promise<void>[] = [];
  const startNext = (): void => {
    if (started.length === cases.length) return;
    const outcome = cases[started.length].run();
    started.push(outcome);
    outcome.then(startNext, startNext);
  };
  for (const [index, { name }] of cases.entries()) {
    test(name, () => {
      if (index === 0) for (let lane = 0; lane < AT_ONCE; lane++) startNext();
      return started[index];
    });
  }
}

/** Gathers cases that each get a sandbox, for `testConcurrently`. */
export function sandboxCases() {
  const cases: { name: string; run: () => Promise<void> }[] = [];
  const check = (name: string, work: (sandbox: Sandbox) => Promise<void>): void => {
    cases.push({ name, run: () => withSandbox(work) });
  };
  return { cases, check };
}
