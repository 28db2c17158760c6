// Names for the new keys, loop variables and declarations.
import type { Block, Node } from 'tf-codemod';
import { shortestNames } from '#analysis';
import type { Keyed } from './keyed.js';
import { keysCollide } from './refusals.js';

/** A loop variable for one instance of a block: `route` for an `aws_route`. */
export function instanceWord({ keyword, type, name }: Block): string {
  if (keyword === 'module') return 'instance';
  return /^(terraform_data|null_resource)$/.test(type) ? name : (type.split('_').at(-1) as string);
}

/** `ids_by_zone` for `ids`, and `table_by_zone` for `table_by_id`. */
export function keyedName(words: readonly string[], { noun }: Keyed): string {
  return `${words.join('_').replace(/_by_\w+$/, '')}_by_${noun}`;
}

/** For each producer, its shortest name that no other has. */
export function distinctNames(at: Node, candidates: readonly (readonly string[])[]): string[] {
  const { names, shared } = shortestNames(candidates);
  if (shared !== undefined) throw keysCollide(at, `two of the producers have the same name, ${shared}`);
  return names;
}
