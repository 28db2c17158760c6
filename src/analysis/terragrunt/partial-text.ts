// The contents of a generated file, which may be known only in part.
import type { Span } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { ANY_TEXT, outlinesOf } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';

/** It parses wherever a value, or a part of a string or of a name, would. It does not parse as a whole line. */
const STAND_IN = '730195846203';

/**
 * A file for each text that `contents` could be, with a stand-in for each unknown part. Such a part is taken to stay
 * inside the value that it is in. Undefined if one of them does not parse. `skipsLines` leaves out the lines that are
 * not known at all.
 */
export function partialSources(path: string, contents: Value, skipsLines: boolean = false): Source[] | undefined {
  const sources = outlinesOf(contents)
    .map((text) => (skipsLines ? text.replace(/^[ \t]*\uFFFF+[ \t]*$/gm, '') : text))
    .map((text) => new Source(path, text.replaceAll(ANY_TEXT, STAND_IN)));
  return sources.some(({ error }) => error) ? undefined : sources;
}

export function holdsUnknown(source: Source, { start, end }: Span): boolean {
  return source.text.slice(start, end).includes(STAND_IN);
}

/** The outline of a name or a string in such a file. */
export function outlineOf(text: string): string {
  return text.replaceAll(STAND_IN, ANY_TEXT);
}
