import { hcl } from '../edit/hcl.js';
import { commentsIn } from '../edit/spans.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import type { Expression } from '../tree/expression.js';
import { isMultiline } from '../tree/expressions.js';
import { appendTo, multilineList } from './lists.js';

/** The characters of a new `depends_on` that still read well on one line. */
const SHORT_LIST = 80;
/** A list that its author put on one line stays there for longer, as does one that is only there to be waited for. */
export const LONG_LINE = 160;

/**
 * Adds to a block's `depends_on` those of these addresses that it lacks. Call it once for a block in one change. Pass the
 * change if others of its round may add to the same list, since that decides whether the list still fits on one line.
 */
export function addDependencies(block: Block, addresses: readonly string[], change?: Change): void {
  const old = block.attribute('depends_on')?.value;
  const entries = [...(old?.elements() ?? [])];
  const listed = entries.map(({ source }) => source);
  const whole = Array.from(old?.find('reference') ?? [], ({ address }) => address);
  const missing = [...new Set(addresses)].filter((address) => !listed.includes(address) && !whole.includes(address));
  if (missing.length === 0) return;
  const added = missing.map(hcl.raw);
  if (old && entries.length > 0 && (isMultiline(old) || hasComments(old))) return appendTo(old, added);

  if (old) change?.reliesOn(old);
  const codes = [...listed, ...missing];
  const isLong = codes.length > 1 && codes.join(', ').length > (entries.length > 0 ? LONG_LINE : SHORT_LIST);
  if (old && !isLong) return appendTo(old, added);
  const list = isLong ? multilineList([...entries, ...added]) : hcl`[${added}]`;
  if (old) old.replaceWith(list);
  else block.append(hcl`depends_on = ${list}`, { apart: true });
}

function hasComments({ file, syntax }: Expression): boolean {
  return commentsIn(file.model.source, syntax.start, syntax.end).length > 0;
}
