import type { Code, Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isIdentifier } from '../../syntax/quote.js';

/** One part of a key that is made of several. */
export interface KeyPart {
  /** The attributes or positions that lead to it. */
  readonly path: readonly string[];
  /** `either` serves a list and a single value alike. */
  readonly form: 'scalar' | 'list' | 'either';
  /** `absent` may be null too. */
  readonly presence: 'required' | 'nullable' | 'absent';
}

/** How an item gives its key: a string is one, a number or a bool becomes one, a pair is joined, an object has attributes. */
export type KeyRule =
  | { readonly kind: 'string' | 'primitive' | 'pair' }
  | {
      readonly kind: 'object';
      readonly attributes: readonly string[];
      /** One for each of the attributes. Absent if each is a required string or number of the item itself. */
      readonly parts?: readonly KeyPart[];
    };

/** The code for an item's key. */
export function keyOf(rule: KeyRule, item: Code): Fragment {
  const code = typeof item === 'string' ? hcl.raw(item) : item.toFragment();
  if (rule.kind === 'pair') return hcl`join("/", ${code})`;
  if (rule.kind !== 'object') return code;
  const parts =
    rule.parts ?? rule.attributes.map((name): KeyPart => ({ path: [name], form: 'scalar', presence: 'required' }));
  const texts = parts.map((part) => partCode(part, code));
  // A template rejects null, and compact() drops it.
  if (parts.some(({ presence }) => presence !== 'required')) return hcl`join("/", compact([${texts}]))`;
  return texts.reduce((key, text) => hcl.string`${key}/${text}`);
}

function partCode({ path, form, presence }: KeyPart, item: Fragment): Fragment {
  const value = path.reduce(stepInto, item);
  if (form === 'scalar') return presence === 'absent' ? hcl`try(${value}, null)` : value;
  const text = hcl`join(",", sort(${form === 'list' ? value : hcl`flatten([${value}])`}))`;
  return presence === 'required' ? text : hcl`try(${text}, null)`;
}

function stepInto(value: Fragment, name: string): Fragment {
  if (/^(0|[1-9]\d*)$/.test(name)) return hcl`${value}[${hcl.raw(name)}]`;
  return isIdentifier(name) ? hcl`${value}.${hcl.raw(name)}` : hcl`${value}[${name}]`;
}
