import { parseExpression } from '../syntax/parser.js';
import { operatorPrecedence, precedenceOf } from '../syntax/precedence.js';
import type { Slot } from './fit.js';
import { type Lines, linesOf } from './lines.js';
import { bracketChange, type Token, tokensOf } from './tokens.js';

/** Stands for a hole while the template is scanned. It is a name, so it fits wherever code or text does. */
export const HOLE = 'ǂholeǂ';

/** The least precedence that may stand before `?`, after `!` or `-`, and before a step. */
const CONDITION = operatorPrecedence('||');
const OPERAND = precedenceOf(parseExpression('!a'));
const TERM = precedenceOf(parseExpression('a'));

/** What a hole stands in: code, or a kind of text. */
export type Setting = Slot | 'quoted' | 'heredoc' | 'comment';

interface Scanned {
  readonly skeleton: Lines;
  readonly settings: readonly Setting[];
}

/** A transform renders the same few templates for every site. A long one is a list, and seldom comes again. */
const scanned = new Map<string, Scanned>();
const MAX_REMEMBERED = 1000;
const MAX_REMEMBERED_LENGTH = 1000;

/** `text` is a template with HOLE in place of each hole. */
export function scanTemplate(text: string): Scanned {
  const result = scanned.get(text) ?? { skeleton: linesOf(text), settings: settingsOf(tokensOf(text)) };
  if (scanned.size < MAX_REMEMBERED && text.length <= MAX_REMEMBERED_LENGTH) scanned.set(text, result);
  return result;
}

/** Where each hole stands, told from the tokens around it, since a template need not parse by itself. */
function settingsOf(all: readonly Token[]): Setting[] {
  const settings: Setting[] = [];
  // The brackets and strings that are open, in which 'for' is the braces of a for expression.
  const open: string[] = [];
  const code: Token[] = [];
  let assigned = false;
  all.forEach((token, index) => {
    const inside = open.at(-1);
    const spacing = inside !== undefined && inside !== '{';
    const skips = (each: Token | undefined): boolean =>
      each?.kind === 'comment' || (spacing && each?.kind === 'newline');
    for (const _ of token.text.split(HOLE).slice(1)) {
      if (token.kind === 'comment') settings.push('comment');
      else if (token.kind === 'text') settings.push(inside === '"' ? 'quoted' : 'heredoc');
      else {
        let ahead = index + 1;
        while (skips(all[ahead])) ahead++;
        const whole = token.text === HOLE;
        const [before, after] = [code.at(-1), all[ahead]];
        const startsProperty =
          inside === '{' && (before?.kind === 'newline' || before?.text === '{' || before?.text === ',');
        settings.push({
          precedence: whole ? precedenceBetween(code.at(-2), before, after) : 0,
          isKey: whole && startsProperty && (after?.text === '=' || after?.text === ':'),
          newlinesCount: inside === '{' ? !startsProperty : inside === undefined && assigned,
          next: all[index + 1]?.kind === 'newline' ? '' : (all[index + 1]?.text ?? ''),
        });
      }
    }
    if (token.kind === 'name' && token.text === 'for' && inside === '{' && all[index + 1]?.kind === 'name') {
      open[open.length - 1] = 'for';
    } else if (bracketChange(token) > 0 || token.kind.startsWith('open-')) open.push(token.text);
    else if (bracketChange(token) < 0 || token.kind.startsWith('close-')) open.pop();
    if (inside === undefined) assigned = token.kind !== 'newline' && (assigned || token.text === '=');
    if (!skips(token)) code.push(token);
  });
  return settings;
}

function precedenceBetween(earlier: Token | undefined, before: Token | undefined, after: Token | undefined): number {
  const [left, right] = [before?.text ?? '', after?.text ?? ''];
  if (left === '.') return 0;
  if (right === '.' || right === '[') return TERM;
  if (left === '!' || (left === '-' && !endsOperand(earlier))) return OPERAND;
  // Operators group to the left, so what stands on the right of one must bind more tightly.
  const fromLeft = operatorPrecedence(left) > 0 ? operatorPrecedence(left) + 1 : 0;
  return Math.max(fromLeft, right === '?' ? CONDITION : operatorPrecedence(right));
}

function endsOperand(token: Token | undefined): boolean {
  if (token?.kind === 'name') return token.text !== 'if' && token.text !== 'in';
  return token !== undefined && (token.kind === 'number' || token.kind === 'close-quote' || bracketChange(token) < 0);
}
