import type { Comment } from '../syntax/ast.js';
import type { Container } from './container.js';
import { type Lines, linesOf, trimmed } from './lines.js';
import { indentAt } from './spans.js';
import { styleOf } from './style.js';
import { bracketChange, tokensOf } from './tokens.js';

/** `inside` is the text between the container's braces, which starts with the `header` comments. */
export function bodyLines({ source, node, start }: Container, inside: string, header: readonly Comment[]): Lines {
  let text = inside;
  for (const comment of header) {
    const words = source.text.slice(comment.start, comment.end);
    if (text.trimStart().startsWith(words)) text = text.trimStart().slice(words.length);
  }
  const lead = /^\s*/.exec(text)?.[0] ?? '';
  const margin = lead.includes('\n') ? lead.slice(lead.lastIndexOf('\n') + 1) : indentAt(source.text, start - 1);
  const { unit, eol } = styleOf(source);
  const code = node.kind === 'object' ? withoutCommas(text, eol + margin) : text;
  return trimmed(linesOf(code.trim(), { margin, unit }));
}

/** A line break parts properties as a comma does, and fits in a block as well. */
function withoutCommas(text: string, lineBreak: string): string {
  const tokens = tokensOf(text);
  let result = '';
  let at = 0;
  let depth = 0;
  tokens.forEach((token, index) => {
    depth += bracketChange(token);
    if (depth > 0 || token.kind !== 'symbol' || token.text !== ',') return;
    const next = tokens[index + 1];
    const endsLine = !next || next.kind === 'newline' || (next.kind === 'comment' && !next.text.startsWith('/*'));
    result += text.slice(at, token.start) + (endsLine ? '' : lineBreak);
    at = endsLine ? token.end : next.start;
  });
  return result + text.slice(at);
}
