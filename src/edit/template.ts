import { operatorPrecedence, precedenceOf } from '../syntax/precedence.js';
import { parseExpression } from '../syntax/parser.js';
import { quote } from '../syntax/quote.js';
import { fit, type Slot } from './fit.js';
import type { Fragment } from './fragment.js';
import { enclose, extend, type Line, type Lines, linesOf, textOf } from './lines.js';
import { bracketChange, expressionIn, type Token, tokensOf } from './tokens.js';

/** Stands for a hole while the template is scanned. It is a name, so it fits wherever code or text does. */
const HOLE = 'ǂholeǂ';

/** The least precedence that may stand before `?`, after `!` or `-`, and before a step. */
const CONDITION = operatorPrecedence('||');
const OPERAND = precedenceOf(parseExpression('!a'));
const TERM = precedenceOf(parseExpression('a'));

type Setting = Slot | 'quoted' | 'heredoc' | 'comment';

interface Scanned {
  readonly skeleton: Lines;
  readonly settings: readonly Setting[];
}

/** A transform renders the same few templates for every site. A long one is a list, and seldom comes again. */
const scanned = new Map<string, Scanned>();
const MAX_REMEMBERED = 1000;
const MAX_REMEMBERED_LENGTH = 1000;

function scan(text: string): Scanned {
  const result = scanned.get(text) ?? { skeleton: linesOf(text), settings: settingsOf(tokensOf(text)) };
  if (scanned.size < MAX_REMEMBERED && text.length <= MAX_REMEMBERED_LENGTH) scanned.set(text, result);
  return result;
}

export function renderTemplate(
  strings: readonly string[],
  holes: readonly Fragment[],
  render: (hole: Fragment) => Lines,
): Lines {
  const filled = holes.filter(({ shape }) => !('text' in shape) || shape.text !== '');
  // Terraform reads "${x}" as x, and its formatter writes it so.
  if (filled.length === 1 && filled[0] && filled[0].shape.kind !== 'text' && strings.join('') === '""') {
    const lines = render(filled[0]);
    const text = quotedText(lines);
    return text === undefined ? lines : linesOf(`"${text}"`);
  }

  const { skeleton, settings } = scan(strings.join(HOLE));
  const lines: Line[] = [];
  let index = 0;
  for (const line of skeleton) {
    const [head = '', ...tails] = line.text.split(HOLE);
    const built: Line[] = [{ ...line, text: head }];
    for (const tail of tails) {
      const [hole, setting] = [holes[index] as Fragment, settings[index++] as Setting];
      if (typeof setting !== 'string') {
        extend(built, fit(render(hole), hole, setting), line.depth);
        extend(built, [{ depth: 0, text: built.at(-1)?.text === '' && built.length > 1 ? tail.trimStart() : tail }]);
      } else
        for (const more of [asText(hole, setting, render), linesOf(tail)]) extendText(built, more, setting, line.depth);
    }
    const vanishes = tails.length > 0 && line.verbatim === undefined && built.every(({ text }) => text.trim() === '');
    if (!vanishes) for (const each of built) lines.push(each);
  }
  return lines;
}

function asText(hole: Fragment, setting: Exclude<Setting, Slot>, render: (hole: Fragment) => Lines): Lines {
  const { shape } = hole;
  if (setting === 'comment') {
    const text = shape.kind === 'text' ? shape.text : textOf(render(hole));
    return linesOf(text.replace(/\s*[\r\n]\s*/g, ' ').replaceAll('*/', '* /'));
  }
  if (shape.kind === 'text' && setting === 'quoted') return linesOf(quote(shape.text).slice(1, -1));
  // Text with a line break could end the heredoc, so that is interpolated instead.
  if (shape.kind === 'text' && !/[\r\n]/.test(shape.text)) return linesOf(shape.text.replace(/([$%])\{/g, '$1$1{'));
  const lines = render(hole);
  if (lines.length === 0) return lines;
  const text = setting === 'quoted' ? quotedText(lines) : undefined;
  if (text !== undefined) return linesOf(text);
  return enclose('${', fit(lines, hole, { precedence: 0, isKey: false, newlinesCount: false, next: '}' }), '}');
}

/** What the code is inside quotes, if it needs no interpolation there. A strip marker would eat its new neighbours' spaces. */
function quotedText(lines: Lines): string | undefined {
  const text = textOf(lines);
  if (/^(?:true|false|0|-?[1-9]\d*)$/.test(text)) return text;
  if (!/^"[^\n]*"$/.test(text) || /\{~|~\}/.test(text)) return undefined;
  return expressionIn(text)?.kind === 'template' ? text.slice(1, -1) : undefined;
}

/** A `$` or `%` at the end of one piece must not make a sequence, or an escape, with the start of the next. */
function extendText(built: Line[], more: Lines, setting: Exclude<Setting, Slot>, depth: number): void {
  const last = built.at(-1) as Line;
  const mark = last.text.at(-1) ?? '';
  const next = more[0]?.text ?? '';
  if (setting !== 'comment' && /^[$%]$/.test(mark) && (next.startsWith('{') || next.startsWith(`${mark}{`))) {
    built[built.length - 1] = { ...last, text: last.text.replace(/[$%]+$/, (run) => `\${"${run}"}`) };
  }
  extend(built, more, depth);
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
