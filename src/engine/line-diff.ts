import { diffArrays } from 'diff';

/** The search for a shortest diff takes time in the square of the lines that differ, so it stops at this many. */
const MAX_EDITS = 400;

type Pair = readonly [before: number, after: number];

/** Every line of both texts with its line break, after a space, `-` or `+`. */
export function diffLines(before: string, after: string): string[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const whole = shortestDiff(old, fresh);
  if (whole) return whole;
  const pieces: string[][] = [];
  let [from, to] = [0, 0];
  for (const [oldEnd, freshEnd] of [...anchorsOf(old, fresh), [old.length, fresh.length] as const]) {
    const [left, right] = [old.slice(from, oldEnd), fresh.slice(to, freshEnd)];
    pieces.push(shortestDiff(left, right) ?? replacement(left, right), marked(' ', old.slice(oldEnd, oldEnd + 1)));
    [from, to] = [oldEnd + 1, freshEnd + 1];
  }
  return pieces.flat();
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function marked(sign: string, lines: readonly string[]): string[] {
  return lines.map((line) => sign + line);
}

function shortestDiff(old: string[], fresh: string[]): string[] | undefined {
  if (old.length === 0 || fresh.length === 0) return replacement(old, fresh);
  return diffArrays(old, fresh, { maxEditLength: MAX_EDITS })?.flatMap(({ added, removed, value }) =>
    marked(added ? '+' : removed ? '-' : ' ', value),
  );
}

/** Keeps only what both start and end with. */
function replacement(old: readonly string[], fresh: readonly string[]): string[] {
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return [
    ...marked(' ', old.slice(0, head)),
    ...marked('-', old.slice(head, old.length - tail)),
    ...marked('+', fresh.slice(head, fresh.length - tail)),
    ...marked(' ', old.slice(old.length - tail)),
  ];
}

/** The most lines that each text has exactly once and both have in the same order, as in a patience diff. */
function anchorsOf(old: readonly string[], fresh: readonly string[]): Pair[] {
  interface Chain {
    readonly pair: Pair;
    readonly previous: Chain | undefined;
  }
  const places = uniquePlaces(fresh);
  // For each length, the chain that ends earliest in the new text.
  const chains: Chain[] = [];
  for (const [line, from] of uniquePlaces(old)) {
    const to = places.get(line) ?? -1;
    if (from < 0 || to < 0) continue;
    let low = 0;
    for (let high = chains.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((chains[middle] as Chain).pair[1] < to) low = middle + 1;
      else high = middle;
    }
    chains[low] = { pair: [from, to], previous: chains[low - 1] };
  }
  const anchors: Pair[] = [];
  for (let chain = chains.at(-1); chain; chain = chain.previous) anchors.push(chain.pair);
  return anchors.reverse();
}

/** Where each line is, or -1 if it is there more than once. */
function uniquePlaces(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return places;
}
