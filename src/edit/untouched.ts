import type { Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { type Shift, tidy } from './tidy.js';
import { itemsIn } from './trial-parse.js';

/** Of the touched blocks in one file. Tidying more could fill a heap of 512 MB, and the code is right without it. */
const MAX_TIDIED_LINES = 150_000;

/**
 * Tidies `after`, if it parses. Tidying takes many times a text's size in memory, so each stretch of untouched blocks is
 * set aside meanwhile, with a blank line in its place. `shifts` are in order.
 */
export function tidyTouched(source: Source, after: string, shifts: readonly Shift[], unit: string): string {
  const stretches = untouchedStretches(source, shifts);
  const moved: Shift[] = [];
  const byLine = new Map<number, string>();
  let [shortBefore, shortAfter] = ['', ''];
  let [at, growth, next, line] = [0, 0, 0, 0];
  const keepUpTo = (end: number): void => {
    const [from, cut] = [at + growth, at - shortBefore.length];
    for (let shift = shifts[next]; shift && shift.end <= end; shift = shifts[++next]) {
      moved.push({ start: shift.start - cut, end: shift.end - cut, text: shift.text, owner: shift.owner });
      growth += shift.text.length - (shift.end - shift.start);
    }
    const piece = after.slice(from, end + growth);
    shortBefore += source.text.slice(at, end);
    shortAfter += piece;
    line += piece.split('\n').length - 1;
  };
  for (const { start, end } of stretches) {
    keepUpTo(start);
    byLine.set(line, source.text.slice(start, end));
    at = end;
  }
  keepUpTo(source.text.length);
  const lineCount = Math.max(line, shortBefore.split('\n').length);
  if (lineCount > MAX_TIDIED_LINES || !itemsIn(shortAfter)) return after;
  return tidy(shortBefore, shortAfter, moved, unit)
    .split('\n')
    .map((text, index) => (byLine.get(index) ?? '') + text)
    .join('\n');
}

/** Each starts a line and ends before a line break, and no shift lies in it or meets it. */
function untouchedStretches({ file, text }: Source, shifts: readonly Shift[]): Span[] {
  const stretches: Span[] = [];
  let next = 0;
  let continues = false;
  for (const { kind, start, end } of file.items) {
    for (; (shifts[next]?.end ?? Infinity) < start; next++) continues = false;
    const hasOwnLines = text[start - 1] === '\n' && /^\r?\n/.test(text.slice(end, end + 2));
    const isUntouched = kind === 'block' && hasOwnLines && (shifts[next]?.start ?? Infinity) > end + 2;
    if (isUntouched) stretches.push({ start: continues ? (stretches.pop() as Span).start : start, end });
    continues = isUntouched;
  }
  return stretches;
}
