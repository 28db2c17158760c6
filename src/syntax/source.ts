import type { File, Span } from './ast.js';
import { characterCount } from './characters.js';
import { ParseError } from './diagnostics.js';
import { sopsError, withRealCause } from './foreign-text.js';
import { parseJsonFile } from './json.js';
import { parseFile } from './parser.js';

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A span of a file, for messages. */
export interface Place {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

/** What a text has in place of bytes that are not UTF-8. */
export const REPLACEMENT = '\uFFFD';

/** The text of one file, parsed on first use. */
export class Source {
  #parsed: File | ParseError | undefined;
  #lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
    /** The file holds bytes that are not UTF-8, so its text must never be written back. */
    readonly isLossy: boolean = false,
  ) {}

  get isJson(): boolean {
    return this.path.endsWith('.json');
  }

  get error(): ParseError | undefined {
    const parsed = this.#parse();
    return parsed instanceof ParseError ? parsed : undefined;
  }

  /** Throws the ParseError of a file that does not parse. */
  get file(): File {
    const parsed = this.#parse();
    if (parsed instanceof ParseError) throw parsed;
    return parsed;
  }

  positionOf(offset: number): Position {
    const starts = (this.#lineStarts ??= lineStartsOf(this.text));
    let low = 0;
    for (let high = starts.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    const before = this.text.slice(starts[low], offset).replace(/^\uFEFF/, '');
    return { line: low + 1, column: characterCount(before) + 1 };
  }

  /** A line, counted from 1, with its line break. */
  spanOfLine(line: number): Span {
    const starts = (this.#lineStarts ??= lineStartsOf(this.text));
    return { start: starts[line - 1] ?? this.text.length, end: starts[line] ?? this.text.length };
  }

  #parse(): File | ParseError {
    if (this.#parsed) return this.#parsed;
    try {
      const file = this.isJson ? parseJsonFile(this.text, this.path) : parseFile(this.text);
      if (this.isLossy) checkLossesAreInComments(this.text, file);
      this.#parsed = (this.path.endsWith('.tfvars.json') && sopsError(this.text)) || file;
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      this.#parsed = withRealCause(error, this.text);
    }
    return this.#parsed;
  }
}

/** Terraform takes any byte in a comment. Elsewhere it rejects the file or, in JSON, loses the character. */
function checkLossesAreInComments(text: string, { comments }: File): void {
  let at = text.indexOf(REPLACEMENT);
  for (const { start, end } of comments) if (start <= at && at < end) at = text.indexOf(REPLACEMENT, end);
  if (at >= 0) throw new ParseError('A character outside the comments is not UTF-8. Save the file as UTF-8.', at);
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}
