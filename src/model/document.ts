import { MAX_FILE_SIZE } from '../syntax/limits.js';
import { heapSize } from './heap.js';

/** A state, a plan or a schema. It stays bytes, which lie outside the heap, since it can be larger than that. */
export interface Document {
  /** As UTF-8, without a byte order mark. */
  readonly bytes: Uint8Array;
  /** Whether it was saved as UTF-16, as PowerShell does after it has decoded a program's output. */
  readonly isUtf16: boolean;
}

export function documentOfText(text: string): Document {
  return { bytes: new TextEncoder().encode(text.replace(/^\uFEFF/, '')), isUtf16: false };
}

/** With U+FFFD for any bytes that are not UTF-8. Of a document that could fill the heap, only the first part. */
export function textOfDocument({ bytes }: Document): string {
  const limit = bytes.length <= MAX_FILE_SIZE ? bytes.length : Math.min(heapSize() / 5, 2 ** 28);
  return new TextDecoder().decode(bytes.subarray(0, limit));
}

/** The first of its text that is not white space, which tells what it is; empty if there is none. */
export function beginningOf(bytes: Uint8Array): string {
  const start = bytes.findIndex((byte) => byte > 0x20 || !/\s/.test(String.fromCharCode(byte)));
  return start < 0 ? '' : new TextDecoder().decode(bytes.subarray(start, start + 256));
}

/** @internal The lines that start with a text, each without its line break. They share the bytes of the whole. */
export function* linesStartingWith(whole: Uint8Array, prefix: string): Generator<Buffer> {
  const bytes = Buffer.from(whole.buffer, whole.byteOffset, whole.length);
  const nextAfter = (position: number): number => {
    const lineBreak = bytes.indexOf(`\n${prefix}`, position);
    return lineBreak < 0 ? -1 : lineBreak + 1;
  };
  const isAtFirst = bytes.toString('utf8', 0, Buffer.byteLength(prefix)) === prefix;
  for (let start = isAtFirst ? 0 : nextAfter(0); start >= 0; start = nextAfter(start)) {
    const lineBreak = bytes.indexOf('\n', start);
    const line = bytes.subarray(start, lineBreak < 0 ? bytes.length : lineBreak);
    yield line.at(-1) === '\r'.charCodeAt(0) ? line.subarray(0, -1) : line;
  }
}

/** @internal Wrappers and Terragrunt's hooks print lines of their own around the one line of a plan's `show -json`. */
export function withoutChatter(bytes: Uint8Array): Uint8Array {
  const [document, another] = linesStartingWith(bytes, '{"format_version"');
  const isWhole = document?.includes('"configuration"') && document.subarray(-64).toString().trimEnd().endsWith('}');
  return document && isWhole && another === undefined ? document : bytes;
}
