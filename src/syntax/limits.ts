import { ParseError } from './diagnostics.js';

/** Levels of blocks, brackets, templates, directives, unary operators and conditionals, counted together. */
export const MAX_NESTING = 256;

/** Each operator of `a || b || c` deepens the tree by one, and whatever reads the tree recurses. */
export const MAX_OPERATOR_CHAIN = 600;

/** In characters. */
export const MAX_FILE_SIZE = 16 * 1024 * 1024;

/** A tree's memory follows its tokens, and a dense file has one for each character. */
export const MAX_TOKENS = 2_000_000;

export function checkFileSize(text: string): void {
  if (text.length <= MAX_FILE_SIZE) return;
  throw new ParseError(`The file is larger than the limit of ${MAX_FILE_SIZE / 1024 / 1024} MiB. Split it.`, 0);
}

export function tooManyTokens(offset: number): ParseError {
  return new ParseError(`The file holds more than the limit of ${MAX_TOKENS} tokens. Split it.`, offset);
}

export function nestedTooDeeply(offset: number): ParseError {
  return new ParseError(
    `The code is nested more deeply than the limit of ${MAX_NESTING} levels. Move a part of it to a local value.`,
    offset,
  );
}

export function chainTooLong(offset: number): ParseError {
  return new ParseError(
    `The expression chains more than the limit of ${MAX_OPERATOR_CHAIN} operators. Move a part of it to a local value.`,
    offset,
  );
}
