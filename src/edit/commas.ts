import { type Container, hasCommaAfter } from './container.js';
import type { Atom, Gap } from './gap.js';
import { styleOf } from './style.js';
import { tokensOf } from './tokens.js';

/** Leaves one comma after each entry of the gap that needs one, in the list's own style, and no others. */
export function placeCommas(container: Container, gap: Gap, atoms: Atom[], afterHeredoc: boolean): void {
  const count = container.items.length;
  const isObject = container.node.kind === 'object';
  const { eol } = styleOf(container.source);
  const ends = atoms.flatMap((atom, index) => (atom.arrival?.holds === 'code' ? [index] : []));
  let leftComma = '';
  let previous = -1;
  for (const end of [...ends, atoms.length]) {
    const entry = atoms[previous];
    const between = atoms.slice(previous + 1, end);
    const broken = between.some((atom) => atom.kind === 'break');
    const isLast = end === atoms.length && gap.right === count;
    previous = end;

    let needed =
      !isLast || (count > 0 ? hasCommaAfter(container, count - 1) : broken && container.node.kind === 'tuple');
    if (!entry && gap.left < 0) needed = false;
    // A line break is enough to part an object's properties.
    else if (isObject && broken)
      needed &&= hasCommaAfter(container, entry || gap.left === count - 1 ? Math.min(0, count - 1) : gap.left);

    const kept = needed ? reusableComma(between, !entry) : undefined;
    for (const atom of between) if (atom.kind === 'comma' && atom !== kept) atom.kind = 'gone';
    if (!needed || kept) continue;
    // Nothing may follow a heredoc's closing marker on its line.
    const belowHeredoc = isObject || isLast ? '' : `${eol}${entry?.arrival?.indent ?? ''},`;
    if (entry) entry.text = withComma(entry.text, belowHeredoc);
    else leftComma = afterHeredoc ? belowHeredoc : ',';
  }
  if (leftComma !== '') atoms.unshift({ kind: 'comma', text: leftComma });
}

/** The comma that the item on the left already has, or one that leads the next item's line. */
function reusableComma(atoms: readonly Atom[], afterOldItem: boolean): Atom | undefined {
  const marks = atoms.filter((atom) => atom.kind !== 'space' && atom.kind !== 'comment');
  if (afterOldItem && marks[0]?.kind === 'comma') return marks[0];
  return marks.findLast(
    (atom, index) => atom.kind === 'comma' && marks[index - 1]?.kind === 'break' && marks[index + 1]?.kind !== 'gone',
  );
}

function withComma(code: string, belowHeredoc: string): string {
  const last = tokensOf(code).findLast((token) => token.kind !== 'comment' && token.kind !== 'newline');
  if (last?.text === ',') return code;
  const end = last?.end ?? code.length;
  return code.slice(0, end) + (last?.kind === 'close-heredoc' ? belowHeredoc : ',') + code.slice(end);
}
