import { posix } from 'node:path';
import { BOOL, STRING, stringList } from '../construct.js';
import { checkLength, checkSize, spend } from '../limits.js';
import { listOf } from '../types.js';
import type { Value } from '../value.js';
import { type FunctionTable, integer, list, rest, strict, text } from './signature.js';

const MAX_SEGMENTED = 10_000;

/** The characters as Terraform counts them. Undefined for scripts whose rules vary with the Unicode version. */
export function graphemes(source: string): string[] | undefined {
  spend(source.length);
  if (!/[^\t\n -\u02ff]/.test(source)) return source.split('');
  if (source.length > MAX_SEGMENTED || /[\u0900-\u1cff\ua800-\uabff\u{10a00}-\u{11fff}]/u.test(source))
    return undefined;
  return Array.from(new Intl.Segmenter('en').segment(source), ({ segment }) => segment);
}

/** Splits as Go does: on nothing, into code points. */
export function splitText(source: string, separator: string): string[] {
  if (separator === '') checkSize(source.length);
  return separator === '' ? Array.from(source) : source.split(separator);
}

export function joinText(parts: readonly string[], separator: string): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

/** Go maps each code point to one code point, where JavaScript may give several or look at the neighbours. */
function recase(source: string, change: (text: string) => string): string | undefined {
  if (/[\u1f00-\u1fff]/.test(source)) return undefined;
  return source.replace(/\p{ASCII}+|./gsu, (part) => {
    const changed = change(part === '\u0130' && change('I') === 'i' ? 'I' : part);
    return changed.length === part.length ? changed : part;
  });
}

function substr(source: string, offset: number, length: number): string | undefined {
  // Terraform reads a length of zero as "the rest" after a negative offset.
  if (length === 0 && offset >= 0) return '';
  return graphemes(source)
    ?.slice(offset)
    .slice(0, length <= 0 ? undefined : length)
    .join('');
}

function trim(source: string, isCut: (character: string) => boolean, ends: 'both' | 'end' = 'both'): string {
  const characters = splitText(source, '');
  const start = ends === 'both' ? characters.findIndex((character) => !isCut(character)) : 0;
  return characters.slice(Math.max(start, 0), characters.findLastIndex((character) => !isCut(character)) + 1).join('');
}

function indent(width: number, source: string): string | undefined {
  checkLength(width);
  return width < 0 ? undefined : joinText(source.split('\n'), `\n${' '.repeat(width)}`);
}

function split(separator: string, source: string): Value {
  const parts = splitText(source, separator);
  checkSize(parts.length);
  return stringList(parts);
}

function dirname(path: string): string {
  return posix.normalize(`${path.slice(0, path.lastIndexOf('/') + 1)}.`).replace(/(.)\/$/, '$1');
}

export const stringFunctions: FunctionTable = {
  basename: strict([text], STRING, (path) => posix.basename(path) || (path === '' ? '.' : '/')),
  chomp: strict([text], STRING, (source) => trim(source, (character) => '\r\n'.includes(character), 'end')),
  dirname: strict([text], STRING, dirname),
  endswith: strict([text, text], BOOL, (source, suffix) => source.endsWith(suffix)),
  indent: strict([integer, text], STRING, indent),
  join: strict([text, list(text), rest(list(text))], STRING, (separator, first, others) =>
    joinText([first, ...others].flat(), separator),
  ),
  lower: strict([text], STRING, (source) => recase(source, (given) => given.toLowerCase())),
  split: strict([text, text], listOf(STRING), split),
  startswith: strict([text, text], BOOL, (source, prefix) => source.startsWith(prefix)),
  strcontains: strict([text, text], BOOL, (source, part) => source.includes(part)),
  strrev: strict([text], STRING, (source) => graphemes(source)?.reverse().join('')),
  substr: strict([text, integer, integer], STRING, substr),
  title: strict([text], STRING, (source) =>
    /\P{ASCII}/u.test(source) ? undefined : source.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
  ),
  trim: strict([text, text], STRING, (source, cut) => trim(source, (character) => cut.includes(character))),
  trimprefix: strict([text, text], STRING, (source, prefix) =>
    source.startsWith(prefix) ? source.slice(prefix.length) : source,
  ),
  trimspace: strict([text], STRING, (source) => trim(source, (character) => /\p{White_Space}/u.test(character))),
  trimsuffix: strict([text, text], STRING, (source, suffix) =>
    source.endsWith(suffix) ? source.slice(0, source.length - suffix.length) : source,
  ),
  upper: strict([text], STRING, (source) => recase(source, (given) => given.toUpperCase())),
};
