import { quote } from '../syntax/quote.js';
import { fit, type Slot } from './fit.js';
import type { Fragment } from './fragment.js';
import { HOLE, type Setting, scanTemplate } from './holes.js';
import { enclose, extend, type Line, type Lines, linesOf, textOf } from './lines.js';
import { expressionIn } from './trial-parse.js';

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

  const { skeleton, settings } = scanTemplate(strings.join(HOLE));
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
