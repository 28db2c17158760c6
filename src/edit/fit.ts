import type { Expression, Node, Span } from '../syntax/ast.js';
import { precedenceNeeded, precedenceOf } from '../syntax/precedence.js';
import type { Path } from './edits.js';
import type { Fragment } from './fragment.js';
import { enclose, type Line, type Lines, textOf } from './lines.js';
import { type Token, tokensOf } from './tokens.js';
import { expressionIn, itemsIn } from './trial-parse.js';

/** What a place asks of the code that is put in it. */
export interface Slot {
  /** An expression that binds less tightly needs parentheses. */
  readonly precedence: number;
  readonly isKey: boolean;
  /** A line break here would end the attribute or the property. */
  readonly newlinesCount: boolean;
  /** What comes next on the line, without spaces before it. Its first characters are enough. */
  readonly next: string;
}

/** The code with the parentheses and the line break that it needs in the slot. */
export function fit(lines: Lines, fragment: Fragment, slot: Slot): Lines {
  const text = textOf(lines);
  const last = openEnd(text);
  const followed = slot.next !== '' && !/^(?:#|\/\/|\})/.test(slot.next);
  const mayNeed = slot.precedence > 0 || slot.isKey || (slot.newlinesCount && (lines.length > 1 || last));
  const expression = mayNeed ? expressionIn(text) : undefined;
  const parenthesize =
    expression !== undefined &&
    (precedenceOf(expression) < slot.precedence ||
      (slot.isKey && !standsAsKey(expression, fragment)) ||
      (slot.newlinesCount && ((last && followed) || (lines.length > 1 && !itemsIn(`a = ${text}`)))));
  const breaks = last && (parenthesize || slot.next !== '');
  const ended = breaks ? [...lines, CONTINUED] : lines;
  if (parenthesize) return enclose('(', ended, ')');
  // Code that ends with a line break pushes what follows onto a new line, which needs its indentation.
  const tail = ended.at(-1);
  const pushes = ended.length > 1 && slot.next !== '' && tail?.text === '' && tail.verbatim === undefined;
  return pushes ? [...ended.slice(0, -1), { ...CONTINUED, depth: tail.depth }] : ended;
}

const CONTINUED: Line = { depth: 0, text: '', continued: true };

/** The new code for a node, with a space on each side where it would join a keyword, as in `in(x)` and `(x)if`. */
export function parted(code: string, text: string, { start, end }: Span, scope: Span): string {
  const word = /[\p{ID_Continue}-]/u;
  const joinsLeft = start > scope.start && /[a-z]/.test(text.charAt(start - 1)) && word.test(code.charAt(0));
  const joinsRight = end < scope.end && /[a-z]/.test(text.charAt(end)) && word.test(code.slice(-1));
  return `${joinsLeft ? ' ' : ''}${code}${joinsRight ? ' ' : ''}`;
}

/** The heredoc marker or line comment that ends the code, after which nothing fits on the line. */
export function openEnd(text: string): Token | undefined {
  const last = /<<|#|\/\//.test(text) ? tokensOf(text).at(-1) : undefined;
  return last?.kind === 'close-heredoc' || (last?.kind === 'comment' && !last.text.startsWith('/*')) ? last : undefined;
}

/** A bare name is text as a key. That is what new code means by it, but not what a carried variable meant. */
function standsAsKey(expression: Expression, { shape }: Fragment): boolean {
  if (expression.kind === 'variable') return shape.kind !== 'excerpt' || shape.node?.kind !== 'variable';
  return ['template', 'number', 'keyword', 'parentheses', 'call'].includes(expression.kind);
}

const BRACKETED = new Set<Node['kind']>(['tuple', 'call', 'parentheses', 'for', 'index-step', 'template']);

/** The slot of the node at `path`. */
export function slotAt(path: Path, next: string): Slot {
  const [parent, node] = [path.at(-2), path.at(-1) as Node];
  if (!parent || !isExpression(node)) return { precedence: 0, isKey: false, newlinesCount: false, next };
  const around = path.slice(0, -1).findLast(({ kind }) => kind === 'property' || BRACKETED.has(kind));
  return {
    precedence: precedenceNeeded(parent, node),
    isKey: parent.kind === 'property' && parent.key === node,
    newlinesCount: !around || around.kind === 'property',
    next,
  };
}

function isExpression(node: Node): node is Expression {
  return !/^(?:file|block|attribute|property|text|interpolation)$|-(?:step|directive)$/.test(node.kind);
}
