import type { Decimal } from 'decimal.js';
import { BOOL, listValue, NUMBER, STRING, stringValue } from '../construct.js';
import { isSequence } from '../contents.js';
import { convertPresent, textOf } from '../convert.js';
import { jsonText } from '../json.js';
import { checkLength, checkSize, sizeOf } from '../limits.js';
import { deepMarks, joinAll, sensitivityOnly, joinMarks } from '../marks.js';
import { compactText, isExact } from '../numbers.js';
import { outlinesOfJoined } from '../outlines.js';
import { isMappingType, isPrimitiveType } from '../types.js';
import { outerTiming, unknownFrom, unknownList } from '../unknowns.js';
import type { Value } from '../value.js';
import { anyOrNull, fail, type FunctionTable, rest, strict, structural, text, typed } from './signature.js';
import { graphemes } from './strings.js';

const VERB = /%%|%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-z]?)/gi;
const RADIX = new Map([
  ['d', 10],
  ['x', 16],
  ['X', 16],
  ['o', 8],
  ['b', 2],
]);

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

function formatText(template: string, args: Value[]): string | undefined {
  let result = '';
  let position = 0;
  let next = 0;
  let highest = 0;
  for (const match of template.matchAll(VERB)) {
    const [whole, flags = '', width, precision, index, letter = ''] = match;
    let piece: string | undefined = '%';
    if (whole !== '%%') {
      next = index ? Number(index) : next + 1;
      highest = Math.max(highest, next);
      const verb = {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        letter,
      };
      checkLength(verb.width + (verb.precision ?? 0));
      piece = formatValue(args[next - 1] ?? fail('too few arguments for the format'), verb);
    }
    if (piece === undefined) return undefined;
    result += template.slice(position, match.index) + piece;
    checkLength(result.length);
    position = match.index + whole.length;
  }
  if (highest < args.length) fail('too many arguments for the format');
  return result + template.slice(position);
}

function formatValue(value: Value, verb: Verb): string | undefined {
  const { letter, flags, precision } = verb;
  if (letter === 'v') {
    if (flags.includes('#') || (value.kind !== 'string' && value.kind !== 'number'))
      return padded(jsonText(value), verb);
    return padded(value.kind === 'string' ? value.value : compactText(value.value, 6), verb);
  }
  if (letter === 't') return verb.width > 0 ? undefined : textOf(convertPresent(value, BOOL, 'an argument'));
  if (letter === 's' || letter === 'q') {
    const whole = text.read(convertPresent(value, STRING, 'an argument'));
    const cut = precision ? graphemes(whole)?.slice(0, precision).join('') : whole;
    return cut === undefined ? undefined : padded(letter === 'q' ? jsonText(stringValue(cut)) : cut, verb);
  }
  if (!/^[dxXobeEfgG]$/.test(letter)) fail('the format has an unknown verb');
  const number = convertPresent(value, NUMBER, 'an argument');
  return number.kind === 'number' ? formatNumber(number.value, verb) : undefined;
}

function padded(piece: string, { flags, width }: Verb): string | undefined {
  if (width === 0) return piece;
  const characters = graphemes(piece);
  if (!characters) return undefined;
  const padding = (flags.includes('0') ? '0' : ' ').repeat(Math.max(0, width - characters.length));
  return flags.includes('-') ? piece + padding : padding + piece;
}

function formatNumber(number: Decimal, { letter, flags, width, precision }: Verb): string | undefined {
  const radix = RADIX.get(letter);
  if (radix && !number.isInteger()) fail('a whole number is required');
  if (!isExact(number) || (flags.includes('#') && letter !== 'x') || (!radix && letter !== 'f')) return undefined;
  if (number.isZero() && (precision === 0 || number.isNegative())) return undefined;
  const digits = radix
    ? BigInt(number.abs().toFixed())
        .toString(radix)
        .padStart(precision ?? 0, '0')
    : number.abs().toFixed(precision ?? 6);
  const plus = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const sign = (number.isNegative() ? '-' : plus) + (flags.includes('#') ? '0x' : '');
  const body = letter === 'X' ? digits.toUpperCase() : digits;
  if (flags.includes('-')) return flags.includes('0') ? undefined : (sign + body).padEnd(width);
  const fillsWithZeros = flags.includes('0') && !(radix && precision !== undefined);
  return fillsWithZeros ? sign + body.padStart(width - sign.length, '0') : (sign + body).padStart(width);
}

const formatKnown = strict([text, rest(anyOrNull)], STRING, formatText);

/** With no verb but a plain `%s`, the rest of the format is known whatever the arguments are. */
function format(given: readonly Value[], name: string): Value | undefined {
  const result = formatKnown(given, name);
  const [template, ...args] = given;
  if (result?.kind !== 'unknown' || template?.kind !== 'string' || /%(?!s)/.test(template.value)) return result;
  const parts = template.value.split('%s').flatMap((piece, index) => [piece, args[index] ?? '']);
  return { ...result, outlines: outlinesOfJoined(parts) };
}

function formatlist(template: Value, args: Value[]): Value | undefined {
  const mayBeList = (arg: Value): boolean =>
    arg.kind === 'unknown' ? !isPrimitiveType(arg.type) && !isMappingType(arg.type) : isSequence(arg);
  const lists = args.filter(mayBeList);
  const sensitivity = sensitivityOnly(joinAll([template, ...args].map(deepMarks)));
  const marks = joinMarks(joinAll([template, ...lists].map((list) => list.marks)), sensitivity);
  const timing = outerTiming([template, ...lists]);
  if (timing) return unknownList(timing, marks, unknownFrom([template, ...args], STRING));

  const [count = 1, ...others] = lists.filter(isSequence).map((list) => list.elements.length);
  if (others.some((other) => other !== count)) fail('the lists differ in length');
  let size = 0;
  const lines = Array.from({ length: count }, (_, index) => {
    const row = args.map((arg) => (isSequence(arg) ? arg.elements[index] : undefined) ?? arg);
    const line = format([template, ...row], 'formatlist') ?? unknownFrom(row, STRING);
    size += sizeOf(line);
    checkSize(size);
    return line;
  });
  return listValue(lines, STRING, marks);
}

export const formatFunctions: FunctionTable = {
  format,
  formatlist: structural([typed(STRING), rest(anyOrNull)], formatlist),
};
