import { createRequire } from 'node:module';

/** Fewer collections, since nearly all that is allocated stays; and less compiling, since little code stays hot. */
const FLAGS = [
  '--semi-space-growth-factor=16',
  '--heap-growing-percent=400',
  '--no-allocation-site-pretenuring',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-inline-array-builtins',
];

/** Suits V8 to one short pass over a large tree. Its flags differ between releases, and these were measured on Node 20's. */
export function tuneForOnePass(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  const v8 = createRequire(import.meta.url)('node:v8') as typeof import('node:v8');
  for (const flag of FLAGS) v8.setFlagsFromString(flag);
}
