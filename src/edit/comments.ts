import type { Source } from '../syntax/source.js';
import { attachedComments, containerOf, indexIn } from './container.js';
import { type Edit, type Path, targetOf } from './edits.js';
import { fragmentOf } from './fragment.js';
import { startsLine } from './spans.js';

/** Replaces the comments right above an item. Each line of the text becomes a comment, so the text can never be code. */
export function setComment(source: Source, path: Path, text: string): Edit {
  const item = targetOf({ source, path });
  const container = containerOf(source, path.at(-2));
  const [first = item] = attachedComments(container, indexIn(container, item)).leading;
  const lines = text === '' ? [] : text.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => `${`# ${line}`.trimEnd()}\n`);
  if (lines.length > 0 && !startsLine(source.text, first.start))
    throw new TypeError('setComment() needs a node that starts its line.');
  const span = { start: first.start, end: item.start };
  const code = fragmentOf(lines.join(''));
  return { kind: 'replace-span', source, path: path.slice(0, -1), span, code, replacesComments: true };
}
