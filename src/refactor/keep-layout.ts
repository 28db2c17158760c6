// New code that is made from old code, and keeps its lines and its comments.
import { type Code, excerptSpan, type Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { render } from '../edit/resolve.js';
import { commentsIn } from '../edit/spans.js';
import type { Span } from '../syntax/ast.js';
import { copyOf, type Substitute } from '../tree/copy.js';
import type { Expression } from '../tree/expression.js';
import type { For } from '../tree/for.js';
import type { Node } from '../tree/node.js';

/** Longer code is spread over several lines. */
const WIDTH = 100;

export function fitsOneLine(items: readonly Code[]): boolean {
  const texts = items.map((item) => render(item));
  return texts.join(', ').length <= WIDTH && !texts.some((text) => text.includes('\n'));
}

export function holdsComments({ file, syntax }: Node): boolean {
  return commentsIn(file.model.source, syntax.start, syntax.end).length > 0;
}

function onOneLine({ file: { model } }: Node, one: number, other: number): boolean {
  return model.source.positionOf(one).line === model.source.positionOf(other).line;
}

/** What a copy of a loop has in place of the original's. */
export interface LoopChanges {
  /** The name of its key variable, which it need not have yet. */
  readonly keyName?: string | undefined;
  /** For a loop that makes a list: the key with which it makes a map. */
  readonly key?: Fragment | undefined;
}

export function copyOfLoop(loop: For, { keyName, key }: LoopChanges, substitutes: readonly Substitute[]): Fragment {
  const { start, end, keyVariable, valueVariable, value, condition } = loop.syntax;
  const edits: Substitute[] = [];
  const put = (from: number, to: number, code: Code): void => {
    edits.push({ node: loop, span: { start: from, end: to }, code });
  };
  const first = (keyVariable ?? valueVariable).start;
  const last = (condition ?? value).end;
  if (key) {
    if (onOneLine(loop, start, first)) put(start, first, '{ for ');
    else put(start, start + 1, '{');
    if (onOneLine(loop, last, end)) put(last, end, ' }');
    else put(end - 1, end, '}');
    put(value.start, value.start, hcl`${key} => `);
  }
  if (keyName !== undefined && keyName !== keyVariable?.name)
    put(first, keyVariable?.end ?? first, keyVariable ? keyName : `${keyName}, `);
  return copyOf(loop, [...edits, ...substitutes]);
}

/** An object with a property in the place of each of these items of a list or an object. */
export function objectInPlaceOf(
  container: Expression,
  items: readonly Node[],
  properties: readonly Fragment[],
): Fragment {
  const { source } = container.file.model;
  const { start, end } = container.syntax;
  const comments = commentsIn(source, start, end);
  if (comments.length === 0 && onOneLine(container, start, end) && fitsOneLine(properties))
    return properties.length > 0 ? hcl`{ ${properties} }` : hcl`{}`;
  const lines: Fragment[] = [];
  let next = 0;
  const takeComments = (limit: number, after: Span | undefined): void => {
    for (let comment = comments[next]; comment && comment.start < limit; comment = comments[++next]) {
      if (after && comment.start < after.end) continue;
      const code = hcl.raw(render(excerptSpan(source, comment)));
      lines.push(after && onOneLine(container, comment.start, after.end) ? hcl`${lines.pop()} ${code}` : code);
    }
  };
  for (const [i, item] of items.entries()) {
    takeComments(item.syntax.start, items[i - 1]?.syntax);
    lines.push(properties[i] as Fragment);
  }
  takeComments(end, items.at(-1)?.syntax);
  return hcl.body`{
      ${lines}
    }`;
}

/** Puts code in the place of an expression. A string that lands in another string becomes part of it. */
export function replaceMergingStrings(expression: Expression, code: Fragment): void {
  const { parent } = expression;
  const text = render(code);
  const outer = parent?.kind === 'template' && !parent.isHeredoc ? parent.syntax.parts : [];
  const hole = outer.find((part) => part.kind === 'interpolation' && part.expression === expression.syntax);
  const isPlain = hole?.start === expression.syntax.start - 2 && hole.end === expression.syntax.end + 1;
  if (isPlain && /^"[^"\n]*[}.]"$/.test(text)) parent?.replacePart(hole, text.slice(1, -1));
  else expression.replaceWith(code);
}
