import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, binderOf, branchesOf, callOn, isInside, loopName, rootOf } from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import { lostDependencies, suitDependsOn } from './dependencies.js';
import { itemFilterOf, walksSource } from './item-filter.js';
import { keyOf } from './key-rules.js';
import { positionName } from './positional.js';
import type { Roles } from './roles.js';
import { valueId } from './shape.js';
import { isRebuilt, twinsOf } from './sites.js';
import type { Use } from './uses.js';

/** `isCountCarried` says that the key list of some block holds this one's `count`, and must find it unedited. */
export function rewriteBlock(own: Conversion, roles: Roles, isCountCarried: boolean, writer: Writer): void {
  const { site, list } = own;
  const isString = list.itemRule.kind === 'string';
  const values = site.positional?.value === 'item' ? [...site.block.find('reference', { address: 'each.value' })] : [];
  const holdsPosition = roles.position.length > 0;
  const position = (): Fragment => (isRebuilt(site) ? hcl`each.value` : positionOfKey(own, writer));

  if (isRebuilt(site)) replaceRepeat(own, roles, isCountCarried, writer);
  else if (site.positional?.leader) writer.drop(site.repeat);
  else if (twinsOf(site)[0] === site.block) rekey(own, writer);
  for (const { index } of roles.key) replaceIndex(index, hcl`each.key`);
  replaceItems(own, roles.item, isString ? 'each.key' : 'each.value', writer);
  for (const use of roles.position) {
    const isText = site.positional && use.kind === 'position' && !callOn(use.index, 'tonumber') && !isInText(use.index);
    replaceIndex(use.index, isText ? hcl`tostring(${position()})` : position());
  }
  for (const value of holdsPosition ? values : [])
    value.retarget(isString ? 'each.key' : hcl`${writer.list(own, value)}[each.value]`);
  freeEach(site.uses.map(({ index }) => index));
}

function replaceRepeat(own: Conversion, roles: Roles, isCountCarried: boolean, writer: Writer): void {
  const { block, repeat, positional } = own.site;
  writer.drop(repeat);
  const lost = roles.follows ? [] : lostDependencies(own);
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
  const isSet = own.list.rule.kind === 'string' && roles.position.length === 0;
  if (set && isSet) writer.carry(set.node);
  const forEach = roles.follows?.ref() ?? (isSet ? hcl`toset(${set?.code ?? items()})` : mapOf(own, roles, items()));

  if (isCountCarried || keepsCount) return repeat.replaceWith(hcl`for_each = ${forEach}`);
  if (repeat.name === 'count') repeat.rename('for_each');
  repeat.value.replaceWith(forEach);
}

function addDependencies(block: Block, addresses: readonly string[]): void {
  const names = addresses.map(hcl.raw);
  const written = block.attribute('depends_on')?.value;
  const first = written?.elements().first();
  if (first) for (const name of names) first.insertBefore(name);
  else if (written) written.replaceWith(hcl`[${names}]`);
  else block.append(hcl`depends_on = [${names}]`, { apart: true });
}

function mapOf({ list, site }: Conversion, roles: Roles, items: Fragment): Fragment {
  const item = hcl.raw(loopName(list.itemName, site.repeat));
  const key = keyOf(list.rule, item);
  return roles.position.length > 0
    ? hcl`{ for i, ${item} in ${items} : ${key} => i }`
    : hcl`{ for ${item} in ${items} : ${key} => ${item} }`;
}

/** Gives a `for_each` that stays another key. */
function rekey(own: Conversion, writer: Writer): void {
  const { key, loop, slots } = own.site.positional ?? {};
  if (!key || !loop || !slots) return;
  const { list } = own;
  const { keyVariable, valueVariable } = loop.syntax as ast.For;
  const walksList = walksSource(own) && binderOf(valueVariable.name, key.syntaxPath) === loop.syntax;
  const name = positionName(loop) as string;
  const itemKey = walksList
    ? keyOf(list.itemRule, valueVariable.name)
    : keyOf(list.rule, hcl`${writer.list(own, key)}[${hcl.raw(name)}]`);
  if (key.parent !== loop) for (const slot of slots) slot.replaceWith(itemKey);
  else {
    writer.drop(key);
    key.replaceWith(itemKey);
  }
  const isStillRead = loop
    .find('expression', (node) => rootOf(node.syntax) === name && node.rawBinder === loop.syntax)
    .some((node) => !isInside(node, key));
  if (walksList && keyVariable && !isStillRead)
    loop.replacePart({ start: keyVariable.start, end: valueVariable.start }, '');
}

function positionOfKey(own: Conversion, writer: Writer): Fragment {
  const { list, site } = own;
  const filter = itemFilterOf(own);
  if (filter?.testsItem) {
    const key = hcl`${writer.carry(filter.condition)} ? tostring(${filter.key}) : null`;
    return hcl`index([for ${filter.variables} in ${writer.list(own)} : ${key}], each.key)`;
  }
  if (list.rule.kind === 'string') return hcl`index(${writer.list(own)}, each.key)`;
  const item = hcl.raw(loopName(list.itemName, site.block));
  return hcl`index([for ${item} in ${writer.list(own)} : tostring(${keyOf(list.rule, item)})], each.key)`;
}

function isInText(index: Expression): boolean {
  return index.wrapped.parent?.syntax.kind === 'template' || callOn(index, 'tostring') !== undefined;
}

function replaceIndex(index: Expression, code: Fragment): void {
  (callOn(index, 'tonumber') ?? index).replaceWith(code);
}

function replaceItems({ list: { layout } }: Conversion, uses: readonly Use[], code: string, writer: Writer): void {
  const reads = uses.filter((use) => use.kind === 'item');
  const isWhole = ({ node, span }: (typeof reads)[number]): boolean => span.end === node.syntax.end;
  const wholeReads = new Set(reads.filter(isWhole).map(({ node }) => node));
  for (const read of reads) {
    writer.dropList(read.list);
    // In `on ? a[count.index] : b[count.index]`, the key list has made the same choice.
    const choice = read.node.wrapped.parent as Expression;
    const branches = branchesOf(choice)?.map(({ unwrapped }) => unwrapped);
    const isSameChoice =
      branches?.every((branch) => wholeReads.has(branch)) &&
      layout.kind === 'choice' &&
      valueId(choice.child((choice.syntax as ast.Conditional).condition)) === valueId(layout.condition);
    if (isSameChoice) {
      writer.drop(choice);
      if (read.node === branches?.[0]) choice.replaceWith(code);
    } else if (isWhole(read)) read.node.replaceWith(code);
    else read.node.replacePart(read.span, code);
  }
}

/** Renames the loop variables called `each` around these nodes, which would capture the new references. */
function freeEach(nodes: readonly Expression[]): void {
  const done = new Set<ast.Node>();
  for (const node of nodes) {
    const top = node.top as Block;
    for (let path = node.syntaxPath, binder = binderOf('each', path); binder; binder = binderOf('each', path)) {
      path = path.slice(0, path.indexOf(binder) + 1);
      if (done.has(binder)) continue;
      done.add(binder);
      const reads = [...top.find('expression', (read) => rootOf(read.syntax) === 'each' && read.rawBinder === binder)];
      const holder = top.descend(path.findLast(({ kind }) => kind === 'attribute' || kind === 'block') as ast.Node);
      const name = loopName(`item${done.size > 1 ? done.size : ''}`, holder, ...holder.find('expression'));
      for (const read of reads)
        read.replacePart({ start: read.syntax.start, end: read.syntax.start + 'each'.length }, name);
      if (binder.kind === 'block') (holder as Block).set('iterator', name);
      else
        for (const variable of [binder.keyVariable, binder.valueVariable])
          if (variable?.name === 'each') holder.replacePart(variable, name);
    }
  }
}
