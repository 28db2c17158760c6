// What is known of a text that is not known in full, such as "../modules/${var.kind}".
import type { Value } from './value.js';

/** In an outline, this stands for any text. It is a noncharacter, so no text that people write holds it. */
export const ANY_TEXT = '\uFFFF';

const MAX_OUTLINES = 32;

/** The value fits one of these: each is a text, with `ANY_TEXT` wherever a part of it is not known. */
export function outlinesOf(value: Value): readonly string[] {
  if (value.kind === 'string') return [value.value];
  return (value.kind === 'unknown' && value.outlines) || [ANY_TEXT];
}

/** The outlines of a value that is one of these. */
export function outlinesOfEither(values: readonly Value[]): string[] | undefined {
  if (values.length > MAX_OUTLINES) return undefined;
  const outlines = [...new Set(values.flatMap(outlinesOf))];
  return outlines.length <= MAX_OUTLINES && outlines.some((outline) => outline !== ANY_TEXT) ? outlines : undefined;
}

/** The outlines of these parts, joined. */
export function outlinesOfJoined(parts: readonly (string | Value)[]): string[] {
  let joined = [''];
  for (const part of parts) {
    const choices = typeof part === 'string' ? [part] : outlinesOf(part);
    const tails = joined.length * choices.length > MAX_OUTLINES ? [ANY_TEXT] : choices;
    joined =
      tails.length === 1
        ? joined.map((head) => head + tails[0])
        : joined.flatMap((head) => tails.map((tail) => head + tail));
  }
  return joined;
}

export function isExactOutline(outline: string): boolean {
  return !outline.includes(ANY_TEXT);
}

/** Whether a text is one of those that an outline stands for. */
export function fitsOutline(text: string, outline: string): boolean {
  const [first = '', ...rest] = outline.split(ANY_TEXT);
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - position >= last.length && text.endsWith(last);
}

/** Whether one text could fit both outlines. Of two with unknown parts, only the ends are compared. */
export function mayBeSameText(one: string, other: string): boolean {
  if (isExactOutline(one) || isExactOutline(other)) return fitsOutline(one, other) || fitsOutline(other, one);
  const [ours, theirs] = [one.split(ANY_TEXT), other.split(ANY_TEXT)];
  const [start = '', end = '', otherStart = '', otherEnd = ''] = [ours[0], ours.at(-1), theirs[0], theirs.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
