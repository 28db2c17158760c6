import type { Span } from '../syntax/ast.js';
import {
  align,
  COLUMNS,
  type Column,
  formatted,
  type LayoutLine,
  layoutOf,
  netBrackets,
  printLine,
  runsOf,
  widthBefore,
} from './format.js';

/** A splice, as tidying sees it. */
export interface Shift extends Span {
  readonly text: string;
  /** Set when it adds or removes items, so that none of its text continues an old line. */
  readonly owner?: unknown;
}

/**
 * Restores the layout that splicing upset. A top-level block that was formatted, or is new, is formatted as a whole. In
 * any other, only the columns that lined up before are lined up again.
 */
export function tidy(before: string, after: string, shifts: readonly Shift[], unit: string): string {
  const oldLines = layoutOf(before);
  const lines = layoutOf(after);
  if (lines.length === 0) return after;
  const origins = originsOf(lines, oldLines, shifts);
  const untidy = untidyBlocksOf(oldLines, unit);
  const untidyLines = new Set<LayoutLine | undefined>(untidy.flat());
  const untidyBlocks = new Set(untidy.map(wordsOf));

  const neat = formatted(lines, unit);
  const columns = COLUMNS.map((column) => ({ column, aligned: alignedColumns(oldLines, column) }));
  const pieces = blocksOf(lines).map(({ start, end }) => {
    const block = lines.slice(start, end);
    // A block that was only moved, or rewritten to what it was, is not ours to format.
    const same = untidyBlocks.size > 0 && block.length > 1 && untidyBlocks.has(wordsOf(block));
    if (!same && !block.some((line) => untidyLines.has(origins.get(line)))) return neat.slice(start, end);
    for (const { column, aligned } of same ? [] : columns) {
      for (const run of runsOf(block, column)) realign(run, column, origins, aligned);
    }
    return block;
  });
  return after.slice(0, lines[0]?.start) + pieces.flat().map(printLine).join('');
}

/** The lines of each block that `terraform fmt` would change. */
function untidyBlocksOf(lines: readonly LayoutLine[], unit: string): LayoutLine[][] {
  const ideal = formatted(lines, unit);
  return blocksOf(lines).flatMap(({ start, end }) => {
    const block = lines.slice(start, end);
    const isTidy = block.every((line, index) => line.gaps.every((gap, at) => gap === ideal[start + index]?.gaps[at]));
    return isTidy ? [] : [block];
  });
}

/** Ranges of lines: each top-level block, comment and blank line, and each run of top-level attributes. */
function blocksOf(lines: readonly LayoutLine[]): Span[] {
  const blocks: Span[] = [];
  let start = 0;
  let depth = 0;
  lines.forEach((line, index) => {
    depth += netBrackets(line.tokens);
    const next = lines[index + 1];
    if (next && (depth > 0 || (line.equals >= 0 && next.equals >= 0))) return;
    blocks.push({ start, end: index + 1 });
    start = index + 1;
  });
  return blocks;
}

function wordsOf(block: readonly LayoutLine[]): string {
  return block.flatMap((line) => line.tokens.map((token) => token.text)).join(' ');
}

/** The old line that each line continues. One that is wholly new has none. */
function originsOf(
  lines: readonly LayoutLine[],
  oldLines: readonly LayoutLine[],
  shifts: readonly Shift[],
): Map<LayoutLine, LayoutLine> {
  const origins = new Map<LayoutLine, LayoutLine>();
  let next = 0;
  let growth = 0;
  let old = 0;
  for (const line of lines) {
    const first = line.tokens[0]?.start ?? line.start;
    let shift = shifts[next];
    for (; shift && shift.start + growth + shift.text.length <= first; shift = shifts[++next]) {
      growth += shift.text.length - (shift.end - shift.start);
    }
    const offset = first - growth;
    if (shift && offset >= shift.start && (offset > shift.start || shift.owner)) continue;
    while ((oldLines[old + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset) old++;
    const origin = oldLines[old];
    if (origin) origins.set(line, origin);
  }
  return origins;
}

/** For each line whose column lined up: 0 if it was as far left as it could be, or else where its author put it. */
function alignedColumns(lines: readonly LayoutLine[], column: Column): Map<LayoutLine, number> {
  const aligned = new Map<LayoutLine, number>();
  for (const run of runsOf(lines, column)) {
    const gaps = run.map((line) => line.gaps[line[column]] ?? '');
    const places = new Set(run.map((line, index) => widthBefore(line, column) + (gaps[index]?.length ?? 0)));
    if (places.size > 1 || !gaps.every((gap) => /^ +$/.test(gap))) continue;
    const [place = 0] = gaps.includes(' ') ? [] : places;
    for (const line of run) aligned.set(line, place);
  }
  return aligned;
}

function realign(
  run: readonly LayoutLine[],
  column: Column,
  origins: ReadonlyMap<LayoutLine, LayoutLine>,
  aligned: ReadonlyMap<LayoutLine, number>,
): void {
  let least = 0;
  for (const line of run) {
    const origin = origins.get(line);
    if (!origin || origin[column] < 0) continue;
    const place = aligned.get(origin);
    if (place === undefined) return;
    least = Math.max(least, place);
  }
  align(run, column, least);
}
