import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, binderOf, isInside, rootOf } from '#analysis';
import { callOn } from '../shared/expressions.js';
import { loopName } from '../shared/loop-names.js';
import type { Conversion, Writer } from './conversion.js';
import { keyOf } from './key-rules.js';
import { positionName } from './positional.js';
import type { Roles } from './roles.js';
import { isRebuilt, twinsOf } from './sites.js';
import { type Use } from './uses.js';

export function rewriteBlock(own: Conversion, roles: Roles, writer: Writer): void {
  const { site, list } = own;
  const isString = list.source?.rule.kind === 'string';
  const values = site.positional?.value === 'item' ? [...site.block.find('reference', { address: 'each.value' })] : [];
  const holdsPosition = roles.position.length > 0 || (values.length > 0 && !list.holdsItems);
  const position = (): Fragment => (isRebuilt(site) ? hcl`each.value` : positionOfKey(own, writer));

  if (isRebuilt(site)) replaceRepeat(own, forEachOf(own, roles, holdsPosition, writer));
  else if (twinsOf(site)[0] === site.block) rekey(own, writer);
  for (const { index } of roles.key) replaceIndex(index, hcl`each.key`);
  for (const use of roles.item) if (use.kind === 'item') replaceItem(use, isString ? 'each.key' : 'each.value');
  for (const use of roles.position) {
    const isText = site.positional && use.kind === 'position' && !callOn(use.index, 'tonumber') && !isInText(use.index);
    replaceIndex(use.index, isText ? hcl`tostring(${position()})` : position());
  }
  for (const value of holdsPosition ? values : [])
    value.retarget(isString ? 'each.key' : hcl`${list.source?.list.code}[each.value]`);
  freeEach(site.uses.map(({ index }) => index));
}

function replaceRepeat({ site: { repeat }, list }: Conversion, forEach: Fragment): void {
  // A list that carries the old count must find it unedited.
  if (list.carried.includes(repeat.value)) return repeat.replaceWith(hcl`for_each = ${forEach}`);
  if (repeat.name === 'count') repeat.rename('for_each');
  repeat.value.replaceWith(forEach);
}

function forEachOf(own: Conversion, roles: Roles, holdsPosition: boolean, writer: Writer): Fragment {
  const { list, site } = own;
  if (roles.follows) return roles.follows.ref();
  if (list.rule.kind === 'string' && !holdsPosition)
    return hcl`toset(${(site.shape.kind === 'list' && list.source?.list.set) || writer.list(own)})`;
  const item = hcl.raw(loopName(list.itemName, site.repeat));
  const key = keyOf(list.rule, item);
  return holdsPosition
    ? hcl`{ for i, ${item} in ${writer.list(own)} : ${key} => i }`
    : hcl`{ for ${item} in ${writer.list(own)} : ${key} => ${item} }`;
}

/** Gives a `for_each` that stays another key. */
function rekey(own: Conversion, writer: Writer): void {
  const { key, loop, slots, isRange } = own.site.positional ?? {};
  if (!key || !loop || !slots) return;
  const { list } = own;
  const { keyVariable, valueVariable, collection } = loop.syntax as ast.For;
  const walksList = !isRange && list.holdsItems && list.source?.list.node === loop.child(collection).unwrapped;
  const name = positionName(loop) as string;
  const itemKey = keyOf(list.rule, walksList ? valueVariable.name : hcl`${writer.list(own)}[${hcl.raw(name)}]`);
  if (key.parent !== loop) for (const slot of slots) slot.replaceWith(itemKey);
  else key.replaceWith(itemKey);
  const isStillRead = loop
    .find('expression', (node) => rootOf(node.syntax) === name && node.binder === loop.syntax)
    .some((node) => !isInside(node, key));
  if (walksList && keyVariable && !isStillRead)
    loop.replacePart({ start: keyVariable.start, end: valueVariable.start }, '');
}

function positionOfKey(own: Conversion, writer: Writer): Fragment {
  const { list, site } = own;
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

function replaceItem({ node, span }: Extract<Use, { kind: 'item' }>, code: string): void {
  if (span.end === node.syntax.end) node.replaceWith(code);
  else node.replacePart(span, code);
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
      const reads = [...top.find('expression', (read) => rootOf(read.syntax) === 'each' && read.binder === binder)];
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
