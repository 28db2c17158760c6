import { Buffer } from 'node:buffer';
import { endianness } from 'node:os';

const shared = new Uint16Array(1 << 17);
const sharedBytes = Buffer.from(shared.buffer);
const BIG_ENDIAN = endianness() === 'BE';

/**
 * The text's code units and then a zero, good until the next call. V8 reads a typed array several times faster than a
 * string, whose representation it tests again for each character.
 */
export function codeUnitsOf(text: string): Uint16Array {
  const codes = text.length < shared.length ? shared : new Uint16Array(text.length + 1);
  const bytes = codes === shared ? sharedBytes : Buffer.from(codes.buffer);
  const length = bytes.write(text, 'utf16le');
  if (BIG_ENDIAN) bytes.subarray(0, length).swap16();
  codes[text.length] = 0;
  return codes;
}

const SLOTS = 4096;
const LONGEST_NAME = 32;
const names = Array.from({ length: SLOTS }, () => '');
const nameLengths = new Uint8Array(SLOTS);
const nameCodes = new Uint16Array(SLOTS * LONGEST_NAME);

/** `text.slice(start, end)`, but a name seen lately is shared: a few hundred of them make up most of any tree. */
export function sharedName(text: string, codes: Uint16Array, start: number, end: number): string {
  const length = end - start;
  if (length > LONGEST_NAME) return text.slice(start, end);
  const first = codes[start] as number;
  const middle = codes[start + (length >> 1)] as number;
  const last = codes[end - 1] as number;
  const slot = Math.imul((first << 24) ^ (middle << 16) ^ (last << 8) ^ length, 0x2c9277b5) >>> 20;
  const base = slot * LONGEST_NAME;
  let same = 0;
  if (nameLengths[slot] === length) while (same < length && nameCodes[base + same] === codes[start + same]) same++;
  if (same === length) return names[slot] as string;
  for (; same < length; same++) nameCodes[base + same] = codes[start + same] as number;
  nameLengths[slot] = length;
  names[slot] = text.slice(start, end);
  return names[slot];
}
