/**
 * The first two make for fewer garbage collections, since nearly all that is allocated stays in use. The others make V8
 * optimise earlier and more lightly, since little code stays hot for long.
 */
const FLAGS = [
  '--semi-space-growth-factor=16',
  '--heap-growing-percent=400',
  '--ticks-before-optimization=1',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-inline-array-builtins',
];

/** Suits V8 to one short pass over a large tree. Its flags differ between releases, and these were measured on Node 20's. */
export function tuneForOnePass(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  const v8 = process.getBuiltinModule('node:v8');
  for (const flag of FLAGS) v8.setFlagsFromString(flag);
}
