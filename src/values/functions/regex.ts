import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { ANY, listValue, nullValue, objectValue, STRING, stringValue, tupleValue } from '../construct.js';
import { checkLength, checkSize, spend } from '../limits.js';
import { listOf, typeOf } from '../types.js';
import type { Value } from '../value.js';
import { fail, type FunctionTable, strict, text } from './signature.js';
import { joinText, splitText } from './strings.js';

const require = createRequire(import.meta.url);
const MAX_COMPILED = 500;
const compiled = new Map<string, RE2JS>();

interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match first; null for a group that took no part. */
  readonly groups: readonly (string | null)[];
}

function compile(pattern: string): RE2JS {
  const known = compiled.get(pattern);
  if (known) return known;
  const library = require('re2js') as typeof import('re2js');
  try {
    const regex = library.RE2JS.compile(pattern);
    if (compiled.size >= MAX_COMPILED) compiled.clear();
    compiled.set(pattern, regex);
    return regex;
  } catch (error) {
    if (error instanceof library.RE2JSSyntaxException) fail('the pattern is not valid');
    throw error;
  }
}

/** As in Go, an empty match right after another match does not count. */
function* matchesOf(regex: RE2JS, source: string): Generator<Match, undefined> {
  const matcher = regex.matcher(source);
  let previousEnd = -1;
  for (let position = 0, count = 0; position <= source.length && matcher.find(position); checkSize(++count)) {
    spend(10 + regex.groupCount());
    const [start, end] = [matcher.start(), matcher.end()];
    if (end !== previousEnd)
      yield { start, end, groups: Array.from({ length: regex.groupCount() + 1 }, (_, group) => matcher.group(group)) };
    previousEnd = end;
    position = end > start ? end : end + ((source.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

function namesOf(regex: RE2JS): Map<string, number> {
  return new Map(Object.entries(regex.namedGroups()));
}

/** How a match becomes a value: the text, a tuple of its groups, or an object of its named groups. */
function shapeOf(regex: RE2JS): (groups: Match['groups']) => Value {
  const names = namesOf(regex);
  if (names.size > 0 && names.size < regex.groupCount()) fail('the pattern mixes named and unnamed groups');
  const captured = (group: string | null | undefined): Value =>
    typeof group === 'string' ? stringValue(group) : nullValue(STRING);
  if (names.size > 0)
    return (groups) => objectValue([...names].map(([name, index]) => [name, captured(groups[index])]));
  return (groups) => (regex.groupCount() > 0 ? tupleValue(groups.slice(1).map(captured)) : captured(groups[0]));
}

function regexOnce(pattern: string, source: string): Value {
  const regex = compile(pattern);
  return shapeOf(regex)((matchesOf(regex, source).next().value ?? fail('the pattern does not match')).groups);
}

function regexAll(pattern: string, source: string): Value {
  const regex = compile(pattern);
  const shape = shapeOf(regex);
  const blank = shape(Array.from({ length: regex.groupCount() + 1 }, () => ''));
  return listValue(
    Array.from(matchesOf(regex, source), ({ groups }) => shape(groups)),
    typeOf(blank),
  );
}

function replace(source: string, search: string, replacement: string): string {
  if (search.length < 2 || !search.startsWith('/') || !search.endsWith('/')) {
    const parts = splitText(source, search);
    return joinText(search === '' ? ['', ...parts, ''] : parts, replacement);
  }
  const regex = compile(search.slice(1, -1));
  const names = namesOf(regex);
  let result = '';
  let position = 0;
  for (const { start, end, groups } of matchesOf(regex, source)) {
    const expanded = replacement.replace(
      /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
      (_, bare?: string, braced?: string) => {
        const name = bare ?? braced;
        if (name === undefined) return '$';
        return groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (names.get(name) ?? -1)] ?? '';
      },
    );
    result += source.slice(position, start) + expanded;
    checkLength(result.length);
    position = end;
  }
  return result + source.slice(position);
}

export const regexFunctions: FunctionTable = {
  regex: strict([text, text], ANY, regexOnce),
  regexall: strict([text, text], listOf(ANY), regexAll),
  replace: strict([text, text, text], STRING, replace),
};
