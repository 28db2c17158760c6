import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { ignoredPath } from '../model/body.js';
import { appendTo } from './lists.js';

/** A resource's `ignore_changes`. */
function ignoreChanges(resource: Block): Attribute | undefined {
  return resource.blocks('lifecycle').first()?.attribute('ignore_changes');
}

/** The names and indexes in each entry of a resource's `ignore_changes`. The last override file that has one decides. */
function ignoredPaths({ module, address }: Block): string[][] {
  const lists = module.model.declarations(address).flatMap((each) => ignoreChanges(module.nodeOf<Block>(each)) ?? []);
  const list = lists.at(-1)?.value.unwrapped;
  const entries = list?.kind === 'tuple' ? [...list.elements()] : list ? [list] : [];
  return entries.map(pathOf);
}

function pathOf(entry: Expression): string[] {
  return ignoredPath(entry.unwrapped.syntax);
}

/** Whether a resource ignores changes to an argument, or to a part of it. */
export function ignores(resource: Block, name: string): boolean {
  return ignoredPaths(resource).some(([first]) => first === name || first === 'all');
}

/**
 * Whether a resource ignores all of what a path leads to, such as `root_block_device`, `0` and `kms_key_id`. An entry
 * covers what it names and everything in that.
 */
export function ignoresWhole(resource: Block, path: readonly string[]): boolean {
  return ignoredPaths(resource).some(
    (steps) => steps[0] === 'all' || steps.every((step, index) => step === path[index]),
  );
}

/** The entries of `ignore_changes` that name an argument or a part of it, bare or quoted. */
function ignoredEntries(resource: Block, name: string): Expression[] {
  return [...(ignoreChanges(resource)?.value.elements() ?? [])].filter((entry) => pathOf(entry)[0] === name);
}

/**
 * Takes arguments out of `ignore_changes`, and says whether any was there. With the last entry go the list and a
 * `lifecycle` that is then empty. `all` stays.
 */
export function stopIgnoring(resource: Block, ...names: readonly string[]): boolean {
  const entries = names.flatMap((name) => ignoredEntries(resource, name));
  const list = ignoreChanges(resource);
  if (!list || entries.length === 0) return false;
  const lifecycle = list.parent as Block;
  const emptied = lifecycle.children.length === 1 ? lifecycle : list;
  for (const node of entries.length < list.value.elements().length ? entries : [emptied])
    node.remove({ keepComments: true });
  return true;
}

/** Has `ignore_changes` name `to` if it names `from`, beside that or in its place. */
export function carryIgnoring(resource: Block, from: string, to: string, how: 'beside' | 'instead'): void {
  const [first, ...others] = ignoredEntries(resource, from);
  if (!first) return;
  const isIgnored = ignores(resource, to);
  const entry = typeof first.literal === 'string' ? hcl`${to}` : hcl.raw(to);
  if (!isIgnored && how === 'beside') first.insertAfter(entry);
  if (!isIgnored && how === 'instead') first.replaceWith(entry);
  if (how === 'instead')
    for (const each of isIgnored ? [first, ...others] : others) each.remove({ keepComments: true });
}

/** Adds entries to lists of a resource's `lifecycle`, such as `ignore_changes`. `why` is a comment for new lists. */
export function addToLifecycle(resource: Block, lists: Readonly<Record<string, Fragment>>, why?: Fragment): void {
  const lifecycle = resource.blocks('lifecycle').first();
  const lines: Fragment[] = [];
  for (const [name, entry] of Object.entries(lists)) {
    const list = lifecycle?.attribute(name)?.value;
    if (list) appendTo(list, [entry]);
    else lines.push(hcl`${hcl.raw(name)} = [${entry}]`);
  }
  if (lines.length === 0) return;
  const body = hcl.body`${why}
    ${lines}`;
  if (lifecycle) return lifecycle.append(body, { apart: lifecycle.children.length > 0 });
  const block = hcl.body`lifecycle {
      ${body}
    }`;
  resource.append(block, { apart: true });
}
