/** Fewer collections, since nearly all that is allocated stays; and earlier but lighter compiling, since little code stays hot. */
const FLAGS = [
  '--semi-space-growth-factor=16',
  '--heap-growing-percent=400',
  '--ticks-before-optimization=1',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-inline-array-builtins',
];

/** Set only in a process that is being tuned. */
let v8: typeof import('node:v8') | undefined;

/** Suits V8 to one short pass over a large tree. Its flags differ between releases, and these were measured on Node 20's. */
export function tuneForOnePass(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  v8 = process.getBuiltinModule('node:v8');
  for (const flag of FLAGS) v8.setFlagsFromString(flag);
}

/** Learning which objects live long pays while the files are parsed, and from then on only costs. It ends the tuning. */
export function tuneForAnalysis(): void {
  v8?.setFlagsFromString('--no-allocation-site-pretenuring');
  v8 = undefined;
}
