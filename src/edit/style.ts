import type { Source } from '../syntax/source.js';
import { indentAt } from './spans.js';
import { bracketChange, tokensOf } from './tokens.js';

export interface Style {
  /** One level of indentation. */
  readonly unit: string;
  readonly eol: string;
}

export const PLAIN: Style = { unit: '  ', eol: '\n' };

/** In characters. More than this of a huge file would only cost memory. */
const SAMPLE = 250_000;

const styles = new WeakMap<Source, Style>();

/** What most of the file does. That takes a scan of all of it, which waits until code of several lines needs it. */
export function styleOf(source: Source): Style {
  const measured = (): Style => {
    const style = styles.get(source) ?? measure(source.text.slice(0, SAMPLE));
    styles.set(source, style);
    return style;
  };
  return {
    get unit(): string {
      return measured().unit;
    },
    get eol(): string {
      return measured().eol;
    },
  };
}

function measure(text: string): Style {
  const votes = new Map<string, number>();
  let carriageReturns = 0;
  let depth = 0;
  let opened = false;
  let first = true;
  for (const token of tokensOf(text)) {
    if (token.kind === 'newline') {
      carriageReturns += token.text === '\n' ? -1 : 1;
      first = true;
      continue;
    }
    // Only the first line inside each top-level bracket is sure to be one level deep.
    if (first && opened) {
      const indent = bracketChange(token) < 0 ? '' : indentAt(text, token.start);
      if (indent !== '') votes.set(indent, (votes.get(indent) ?? 0) + 1);
      opened = false;
    }
    first = false;
    if (depth === 0) opened = true;
    depth += bracketChange(token);
    if (depth === 0) opened = false;
  }
  const [unit = PLAIN.unit] = [...votes].sort((one, other) => other[1] - one[1])[0] ?? [];
  return { unit, eol: carriageReturns > 0 ? '\r\n' : '\n' };
}
