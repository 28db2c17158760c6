export const TAB = 0x09;
export const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const DOLLAR = 0x24;
export const PERCENT = 0x25;
export const HYPHEN = 0x2d;
export const DOT = 0x2e;
export const BACKSLASH = 0x5c;
export const OPEN_BRACE = 0x7b;
export const TILDE = 0x7e;
export const BYTE_ORDER_MARK = 0xfeff;

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

const NAME_CHARACTERS = Uint8Array.from({ length: 0x80 }, (_, code) => Number(/[\w-]/.test(String.fromCharCode(code))));

/** The end of a run of ASCII letters, digits, `_` and `-`. */
export function asciiNameEnd(text: string, start: number): number {
  let end = start;
  while (NAME_CHARACTERS[text.charCodeAt(end)] === 1) end++;
  return end;
}

/** Go's `unicode.IsSpace`, which unlike JavaScript's takes U+0085 and leaves U+FEFF. */
function isSpace(code: number): boolean {
  if (code < 0x80) return code === SPACE || (code >= TAB && code <= CARRIAGE_RETURN);
  return /\p{White_Space}/u.test(String.fromCharCode(code));
}

/** In code points, as columns are counted. */
export function characterCount(text: string): number {
  return /[\ud800-\udbff]/.test(text) ? Array.from(text).length : text.length;
}

export function leadingSpace(text: string): number {
  let count = 0;
  while (count < text.length && isSpace(text.charCodeAt(count))) count++;
  return count;
}

export function trimStart(text: string): string {
  return text.slice(leadingSpace(text));
}

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && isSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(0, end);
}
