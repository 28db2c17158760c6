import type { Fragment } from 'tf-codemod';
import { type ast, mentions } from '#analysis';
import type { Conversion } from './conversion.js';
import { keyOf } from './key-rules.js';
import { type Filter, filterOf } from './positional.js';

/** The `if` of a `for_each`, in a form that a loop over the block's key list can use too. */
export interface ItemFilter extends Filter {
  /** The key of the item that the loop's variables hold. */
  readonly key: Fragment;
  /** Whether it tells one item from another. Those that it drops may then have no key, or that of another. */
  readonly testsItem: boolean;
}

/** Whether the loop of a `for_each` goes over the very list that gives the keys, so that its variable holds the item. */
export function walksSource({ site: { positional }, list }: Conversion): boolean {
  return positional?.isRange === false && list.holdsItems && list.source?.node === positional.over.unwrapped;
}

export function itemFilterOf(own: Conversion): ItemFilter | undefined {
  const filter = own.site.positional && walksSource(own) ? filterOf(own.site.positional) : undefined;
  if (!filter) return undefined;
  const { keyVariable, valueVariable } = filter.loop.syntax as ast.For;
  const testsItem = mentions(filter.condition, [keyVariable?.name, valueVariable.name]);
  return { ...filter, key: keyOf(own.list.itemRule, valueVariable.name), testsItem };
}
