// The code by which readers still find an instance by its old position, and all instances in their old order.
import {
  type Change,
  type Declared,
  type Expression,
  type For,
  type Fragment,
  hcl,
  type Node,
  type Reference,
  type Refusal,
} from 'tf-codemod';
import {
  addressesNamedIn,
  forEachOf,
  hasTypedOutputs,
  keyOf,
  loopName,
  mentions,
  type OldKeyLookup,
  type ReaderEdit,
  readerEdits,
  uneditable,
} from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import type { KeyList } from './key-lists.js';
import { positionName, variablesOf } from './positional.js';
import type { Site } from './sites.js';

/** The edits of the code that reads a site, or why one cannot be made. */
export function readersOf(
  { block, positional }: Site,
  list: KeyList,
  pairs: Conversion['pairs'],
): ReaderEdit[] | Refusal {
  const rekeying = { block, pairs, newKeys: list.keys };
  return readerEdits(
    positional?.interpolations.length ? { ...rekeying, editOf: (at) => editKeyWithText(at, pairs) } : rekeying,
  );
}

/** An old key such as `"disk-1"` or `"1/ro"` goes on meaning the item at that position. */
function editKeyWithText(at: Reference, pairs: Conversion['pairs']): ReaderEdit[] | Refusal {
  if (at.role === 'import') {
    const forEach = forEachOf(at.top);
    const followsKeys = forEach && addressesNamedIn(forEach).some((address) => /^(local|module)\./.test(address));
    return followsKeys ? [] : uneditable(at, 'imports instances under keys that it computes itself');
  }
  const [step] = at.steps;
  if (step?.kind !== 'index' || step.literal === undefined)
    return uneditable(at, 'reads the instances by their old keys, or in the order of those');
  const [found, ...others] = [...pairs.values()].flatMap(
    (each) => each?.find(({ from }) => from === step.literal)?.inText ?? [],
  );
  if (!found || others.some((other) => JSON.stringify(other) !== JSON.stringify(found)))
    return uneditable(at, 'names an instance by a key whose position no deployment shows');
  const apply = (lookup: OldKeyLookup): void => {
    const itemKey = lookup.keyFor(found.position, at);
    const [first, ...rest] = found.texts;
    const key = rest.reduce((start, text) => hcl.string`${start}${itemKey}${text}`, hcl`${first}`);
    step.replaceWith(hcl`[${found.texts.join('') === '' && rest.length === 1 ? itemKey : key}]`);
  };
  return [{ at, needsLookup: true, apply }];
}

/** `newKeys` are the indexes that become the very key of the sibling that they pick from. */
export function lookupOf(own: Conversion, writer: Writer, newKeys: ReadonlySet<Node>, change: Change): OldKeyLookup {
  const { block, positional } = own.site;
  const instances = (at?: Node, steps?: Fragment): Fragment =>
    positional ? byPosition(own, writer, at) : inOrder(own, writer, steps, at);
  let local: Declared | undefined;
  return {
    instances,
    isNewKey: (index) => newKeys.has(index),
    keyFor(oldKey, at, wraps) {
      const list = writer.list(own, at);
      const text = typeof oldKey === 'number' ? undefined : oldKey.literal;
      const index = typeof text === 'string' && /^\d+$/.test(text) ? Number(text) : oldKey;
      return keyOf(own.list.rule, wraps ? hcl`element(${list}, ${oldKey})` : hcl`${list}[${index}]`);
    },
    namedInstances() {
      if (local) return local.ref();
      local = change.declare('local', positional ? [block.name, 'by_position'] : ['ordered', block.name]);
      block.insertAfter(hcl`locals {
        ${hcl.raw(local.name)} = ${instances()}
      }`);
      return local.ref();
    },
  };
}

/** The instances in the order of the list, as `count` had them, or what `steps` read of each. */
function inOrder(conversion: Conversion, writer: Writer, steps?: Fragment, at?: Node): Fragment {
  const { list, site, pairs } = conversion;
  const { block } = site;
  const item = hcl.raw(loopName(list.itemName, block, ...(at ? [at] : [])));
  const tuple = hcl`[for ${item} in ${writer.list(conversion, at)} : ${block.ref()}[${keyOf(list.rule, item)}]${steps}]`;
  if (!hasTypedOutputs(block)) return tuple;
  // tolist() cannot tell the type of the elements that an empty tuple lacks, and values() can.
  return [...pairs.values()].some((each) => each?.length === 0)
    ? hcl`length(${block.ref()}) > 0 ? ${tuple} : values(${block.ref()})${steps && hcl`[*]${steps}`}`
    : hcl`tolist(${tuple})`;
}

/** The instances under their positions, as a `for_each` keyed by position had them. */
function byPosition(own: Conversion, writer: Writer, at?: Node): Fragment {
  const { block, positional } = own.site;
  const items = writer.list(own, at);
  const filter = at ? undefined : itemFilterOf(own);
  let object: Fragment;
  if (filter) {
    const { loop, key, condition } = filter;
    const position = hcl.raw(positionName(loop) as string);
    object = hcl`{ for ${variablesOf(loop)} in ${items} : ${position} => ${block.ref()}[${key}] if ${writer.carry(condition)} }`;
  } else {
    const variable = (name: string): Fragment => hcl.raw(loopName(name, block, at ?? block));
    const [position, item] = [variable('i'), variable(own.list.itemName)];
    const key = keyOf(own.list.rule, item);
    const mayLack = positional?.chainedTo !== undefined || positional?.isFiltered;
    const test = mayLack ? hcl` if contains(keys(${block.ref()}), tostring(${key}))` : undefined;
    object = hcl`{ for ${position}, ${item} in ${items} : ${position} => ${block.ref()}[${key}]${test} }`;
  }
  return hasTypedOutputs(block) ? hcl`tomap(${object})` : object;
}

/** The position of the current instance, in a block whose `each.value` does not hold it. */
export function positionOfKey(own: Conversion, writer: Writer): Fragment {
  const { list, site } = own;
  const filter = itemFilterOf(own);
  if (filter) {
    const key = hcl`${writer.carry(filter.condition)} ? tostring(${filter.key}) : null`;
    return hcl`index([for ${variablesOf(filter.loop)} in ${writer.list(own)} : ${key}], each.key)`;
  }
  if (list.rule.kind === 'string') return hcl`index(${writer.list(own)}, each.key)`;
  const item = hcl.raw(loopName(list.itemName, site.block));
  return hcl`index([for ${item} in ${writer.list(own)} : tostring(${keyOf(list.rule, item)})], each.key)`;
}

/** Whether the loop of a `for_each` goes over the very list that gives the keys, so that its variable holds the item. */
export function loopsOverItems({ site: { positional }, list }: Conversion): boolean {
  const { holdsItems, source } = list;
  return positional?.isRange === false && holdsItems && source?.node === positional.over.unwrapped && !source.keysFor;
}

/**
 * The `if` of a `for_each`, if it tests the item. The items that it drops may have no key, or that of another, so a loop
 * over the list must repeat it. `key` is that of the item in the loop's variable.
 */
function itemFilterOf(own: Conversion): { loop: For; condition: Expression; key: Fragment } | undefined {
  const loop = own.site.positional?.loop;
  if (!loop?.condition || !loopsOverItems(own) || !mentions(loop.condition, [loop.keyName, loop.valueName]))
    return undefined;
  return { loop, condition: loop.condition, key: keyOf(own.list.itemRule, loop.valueName) };
}
