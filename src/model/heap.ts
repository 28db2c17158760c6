// A full heap ends the process with no message of ours, so whatever reads a large document asks for room first.

export const MORE_MEMORY = 'Give Node.js more memory, as with NODE_OPTIONS=--max-old-space-size=8192.';

const v8 = (): typeof import('node:v8') => process.getBuiltinModule('node:v8');

let size: number | undefined;
let unchecked = 0;

/** In bytes. V8's own figure also counts the space for new objects, which is most of a small heap and holds nothing for long. */
export function heapSize(): number {
  if (size !== undefined) return size;
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const [, mebibytes] = /.*--max[-_]old[-_]space[-_]size=([1-9]\d*)/s.exec(flags) ?? [];
  const whole = v8().getHeapStatistics().heap_size_limit;
  return (size = mebibytes ? Math.min(Number(mebibytes) * 2 ** 20, whole) : whole * 0.9);
}

/** Whether this many more bytes fit. The heap is measured only once many small requests have added up. */
export function hasRoomFor(bytes: number): boolean {
  unchecked += bytes;
  if (unchecked < 2 ** 21) return true;
  unchecked = 0;
  const shareWithIt = (): number => (v8().getHeapStatistics().used_heap_size + bytes) / heapSize();
  if (shareWithIt() < 0.8) return true;
  collectGarbage();
  // The gap between the two shares keeps these collections rare.
  return shareWithIt() < 0.7;
}

/** What the heap uses includes garbage, which is no reason to refuse. */
function collectGarbage(): void {
  v8().setFlagsFromString('--expose-gc');
  (process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void)();
}
