import { type Carrier, Fragment, fragmentOf } from './fragment.js';

/**
 * What `${...}` may hold in an `hcl` template. A string, number, boolean or `null` becomes an HCL literal, so text stays
 * text. An array is joined with commas, and `undefined` is nothing.
 */
export type Hole = Fragment | Carrier | string | number | boolean | null | undefined | readonly Hole[];

const NOTHING = fragmentOf('');

/**
 * An expression, or any other code. Indent it by two spaces: it takes the style of the file that it goes into. A hole
 * gets parentheses where it needs them.
 *
 * @example hcl`{ for subnet in ${list} : subnet.name => subnet }`
 */
export function hcl(strings: TemplateStringsArray, ...holes: readonly Hole[]): Fragment {
  return template(dedented(strings), holes, () => ', ');
}

/**
 * Lines of a body. An array that is alone on its line gives a line for each item, and a line that holds only empty holes
 * is left out.
 *
 * @example hcl.body`route_table_id = ${id}
 *   ${otherArguments}`
 */
hcl.body = (strings: TemplateStringsArray, ...holes: readonly Hole[]): Fragment => {
  const parts = dedented(strings);
  return template(parts, holes, (index) => {
    const indent = (index === 0 ? /(?:^|\n)([ \t]*)$/ : /\n([ \t]*)$/).exec(parts[index] ?? '')?.[1];
    const endsLine = (index === holes.length - 1 ? /^[ \t]*(?:\n|$)/ : /^[ \t]*\n/).test(parts[index + 1] ?? '');
    return indent !== undefined && endsLine ? `\n${indent}` : ', ';
  });
};

/**
 * A quoted string. Text is escaped, a quoted string in a hole is merged in, and any other expression is interpolated.
 *
 * @example hcl.string`${tableId}_${destination}`
 */
hcl.string = (strings: TemplateStringsArray, ...holes: readonly Hole[]): Fragment => {
  const parts = strings.flatMap((text, index): Hole[] => [text, holes[index]]);
  const joined = parts.flatMap((part) => itemsOf(part).flatMap((item, index) => (index ? [', ', item] : [item])));
  return template(['"', ...joined.slice(1).map(() => ''), '"'], joined, () => '');
};

/** Code as it stands, such as a name. Nothing in it is escaped. */
hcl.raw = (text: string): Fragment => fragmentOf(text);

/**
 * The items with `separator`, which is code, between them.
 *
 * @example hcl.join(conditions, ' && ')
 */
hcl.join = (items: readonly Hole[], separator: string): Fragment => template(['', ''], [items], () => separator);

function template(parts: readonly string[], values: readonly Hole[], separatorAt: (index: number) => string): Fragment {
  const strings = [parts[0] ?? ''];
  const holes: Fragment[] = [];
  values.forEach((value, index) => {
    const [first = NOTHING, ...rest] = itemsOf(value).map(fragmentOfItem);
    holes.push(first);
    const separator = rest.length > 0 ? separatorAt(index) : '';
    for (const item of rest) {
      strings.push(separator);
      holes.push(item);
    }
    strings.push(parts[index + 1] ?? '');
  });
  return new Fragment({ kind: 'template', strings, holes });
}

type Item = Exclude<Hole, undefined | readonly Hole[]>;

function itemsOf(hole: Hole): Item[] {
  if (hole === undefined) return [];
  return Array.isArray(hole) ? hole.flatMap(itemsOf) : [hole as Item];
}

function fragmentOfItem(item: Item): Fragment {
  if (typeof item === 'string') return new Fragment({ kind: 'text', text: item });
  if (typeof item === 'number' && !Number.isFinite(item)) throw new RangeError(`HCL has no number ${item}.`);
  return fragmentOf(item === null || typeof item !== 'object' ? String(item) : item);
}

/** A template in the source gives the same array each time that it runs. */
const dedentedTemplates = new WeakMap<TemplateStringsArray, readonly string[]>();

function dedented(strings: TemplateStringsArray): readonly string[] {
  const parts = dedentedTemplates.get(strings) ?? dedent(strings);
  dedentedTemplates.set(strings, parts);
  return parts;
}

/** The first line follows the backtick, so only the later ones tell the margin. */
function dedent(strings: readonly string[]): readonly string[] {
  if (!strings.some((part) => part.includes('\n'))) return strings;
  const last = strings.length - 1;
  const parts = strings.map((part, index) => (index === last ? part.replace(/\n[ \t]*$/, '') : part));
  let margin = Number.POSITIVE_INFINITY;
  for (const [, indent = ''] of parts.join('x').matchAll(/\n([ \t]*)\S/g)) margin = Math.min(margin, indent.length);
  return parts.map((part, index) => {
    const flush = part.replace(/\n([ \t]*)/g, (_, indent: string) => `\n${indent.slice(margin)}`);
    return index === 0 ? flush.replace(/^[ \t]*\n/, '') : flush;
  });
}
