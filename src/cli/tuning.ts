/** V8 optimises earlier and more lightly, since little code stays hot for long. */
const COMPILER_FLAGS = [
  '--ticks-before-optimization=1',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-inline-array-builtins',
];

/** Fewer garbage collections, since nearly all that `check` allocates stays in use. */
const HEAP_FLAGS_OF_CHECK = ['--semi-space-growth-factor=16', '--heap-growing-percent=400'];

/**
 * Suits V8 to one short pass over a large tree. Its flags differ between releases, and these were measured on Node 20's.
 * Any of Node's own modules that is loaded later must be compiled anew.
 */
export function tuneFor(command: string | undefined): void {
  if (!process.versions.v8.startsWith('11.') || (command !== 'check' && command !== 'apply')) return;
  const v8 = process.getBuiltinModule('node:v8');
  for (const flag of [...COMPILER_FLAGS, ...(command === 'check' ? HEAP_FLAGS_OF_CHECK : [])])
    v8.setFlagsFromString(flag);
}
