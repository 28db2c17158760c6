import { type Expression, type For, type Fragment, hcl } from 'tf-codemod';
import { addDependencies, binderAt, keyOf, loopName, unshadow } from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import { asNumber, type IndexUse, repetitionReferences } from './count-index-uses.js';
import { lostDependencies, suitDependsOn } from './dependencies.js';
import type { Replacements } from './index-replacements.js';
import { loopsOverItems, positionOfKey } from './old-key-lookup.js';
import { pinnedAt, wrapSubscripts } from './pinned-uses.js';
import { positionName, positionUses } from './positional.js';
import { valueId } from './shape.js';
import { blocksWithSameLoop, getsNewForEach } from './sites.js';

/** `isCountCarried` says that the key list of some block holds this one's `count`, and must find it unedited. */
export function rewriteBlock(
  own: Conversion,
  replacements: Replacements,
  isCountCarried: boolean,
  writer: Writer,
  positions: Fragment | undefined,
): void {
  const { site, list } = own;
  const isString = list.itemRule.kind === 'string';
  const values = site.positional?.value === 'item' ? repetitionReferences(site.block, 'each.value') : [];
  const holdsPosition = replacements.position.length > 0;
  const position = (): Fragment => (getsNewForEach(site) ? hcl`each.value` : positionOfKey(own, writer));

  if (getsNewForEach(site)) replaceRepeat(own, replacements, isCountCarried, writer);
  else if (site.positional?.chainedTo) writer.drop(site.repeat);
  else if (blocksWithSameLoop(site)[0] === site.block) replaceKey(own, replacements.pinned, writer);
  for (const { index } of replacements.key) asNumber(index).replaceWith('each.key');
  replaceItems(own, replacements.item, isString ? 'each.key' : 'each.value', writer);
  replacements.paired?.edit(writer);
  const replacePosition = ({ kind, index }: IndexUse, code: Fragment): void => {
    const wasText = site.positional && index.kind === 'reference';
    const isText = wasText && kind === 'position' && asNumber(index) === index && !isConverted(index);
    asNumber(index).replaceWith(isText ? hcl`tostring(${code})` : code);
  };
  for (const use of replacements.position) replacePosition(use, position());
  for (const use of replacements.pinned) {
    const key = use.index.kind === 'name' ? keyInLoop(own, use.index, writer) : hcl`each.key`;
    replacePosition(use, pinnedAt(use, hcl`${positions}[${key}]`));
  }
  wrapSubscripts(replacements.pinned);
  const items = list.source?.keysFor;
  for (const value of holdsPosition ? values : []) {
    if (items) value.retarget(hcl`${writer.carry(items.node)}[each.value]`);
    else value.retarget(isString ? 'each.key' : hcl`${writer.list(own, value)}[each.value]`);
  }
  unshadow(
    'each',
    site.uses.map(({ index }) => index),
  );
}

function replaceRepeat(own: Conversion, replacements: Replacements, isCountCarried: boolean, writer: Writer): void {
  const { block, repeat, positional } = own.site;
  writer.drop(repeat);
  const paired = replacements.paired?.forEach;
  const lost = replacements.follows ? [] : lostDependencies(own, paired?.holds);
  const keepsCount = lost.length > 0 && !suitDependsOn(block, lost);
  if (lost.length > 0 && !keepsCount) addDependencies(block, lost);
  const oldCount = (): Fragment => {
    if (!positional) return writer.carry(repeat.value).unwrapped.toFragment();
    return positional.isRange ? hcl`${writer.carry(positional.over)}` : hcl`length(${writer.carry(positional.over)})`;
  };
  // The slice is the whole list. It is there so that the block still waits for what its count read.
  const items = (): Fragment => (keepsCount ? hcl`slice(${writer.list(own)}, 0, ${oldCount()})` : writer.list(own));
  const { layout } = own.list;
  const set = layout.kind === 'all' && !keepsCount ? layout.list.set : undefined;
  const isSet = own.list.rule.kind === 'string' && replacements.position.length === 0;
  const loopsOverSet = set !== undefined && replacements.position.length === 0;
  if (loopsOverSet) for (const node of set.carried ?? [set.node]) writer.carry(node);
  const overKeyList = (): Fragment => {
    const collection = loopsOverSet ? set.code : items();
    return isSet ? hcl`toset(${collection})` : mapOf(own, replacements, collection);
  };
  const forEach = replacements.follows?.ref() ?? paired?.code(writer, keepsCount ? items : undefined) ?? overKeyList();

  if (isCountCarried || keepsCount) return repeat.replaceWith(hcl`for_each = ${forEach}`);
  if (repeat.name === 'count') repeat.rename('for_each');
  repeat.value.replaceWith(forEach);
}

function mapOf({ list, site }: Conversion, replacements: Replacements, items: Fragment): Fragment {
  const item = hcl.raw(loopName(list.itemName, site.repeat));
  const key = keyOf(list.rule, item);
  return replacements.position.length > 0
    ? hcl`{ for i, ${item} in ${items} : ${key} => i }`
    : hcl`{ for ${item} in ${items} : ${key} => ${item} }`;
}

function hasItemAt(own: Conversion, at: Expression): boolean {
  const loop = own.site.positional?.loop as For;
  return loopsOverItems(own) && binderAt(at, loop.valueName) === loop;
}

/** The key of the current item, at a place in the loop of a `for_each` that stays. */
function keyInLoop(own: Conversion, at: Expression, writer: Writer): Fragment {
  const loop = own.site.positional?.loop as For;
  return hasItemAt(own, at)
    ? keyOf(own.list.itemRule, loop.valueName)
    : keyOf(own.list.rule, hcl`${writer.list(own, at)}[${hcl.raw(positionName(loop) as string)}]`);
}

/** Gives a `for_each` that stays another key. */
function replaceKey(own: Conversion, pinned: readonly IndexUse[], writer: Writer): void {
  const { key, loop, interpolations = [] } = own.site.positional ?? {};
  if (!key || !loop) return;
  const itemKey = keyInLoop(own, key, writer);
  if (key.parent !== loop) for (const position of interpolations) position.replaceWith(itemKey);
  else {
    writer.drop(key);
    key.replaceWith(itemKey);
  }
  const goes = (use: Expression): boolean =>
    key.contains(use) || (hasItemAt(own, use) && pinned.some(({ index }) => index === use));
  if (hasItemAt(own, key) && positionUses(loop).every(goes)) loop.variables.replaceWith(loop.valueName);
}

/** Whether the code around a position converts it, so that a number does as well as the text that `each.key` was. */
function isConverted(index: Expression): boolean {
  const { parent } = index.wrapped;
  if (parent?.kind === 'binary') return /^([-+*/%]|[<>]=?)$/.test(parent.operator);
  if (parent?.kind === 'call') return /^(tostring|cidrsubnet|cidrhost)$/.test(parent.name ?? '');
  return parent?.kind === 'template';
}

function replaceItems({ list: { layout } }: Conversion, uses: readonly IndexUse[], code: string, writer: Writer): void {
  const reads = uses.filter((use) => use.kind === 'item');
  const items = new Set(reads.map(({ item }) => item));
  for (const { list, node, item } of reads) {
    writer.dropList(list);
    // In `on ? a[count.index] : b[count.index]`, the key list has made the same choice.
    const choice = node.wrapped.parent;
    const isSameChoice =
      choice?.kind === 'conditional' &&
      layout.kind === 'choice' &&
      items.has(choice.whenTrue.unwrapped) &&
      items.has(choice.whenFalse.unwrapped) &&
      valueId(choice.condition) === valueId(layout.condition);
    if (isSameChoice) {
      writer.drop(choice);
      if (node === choice.whenTrue.unwrapped) choice.replaceWith(code);
    } else item.replaceWith(code);
  }
}
