// Which attributes of a list's objects make their key.
import { valuesOf } from '../../flow/values.js';
import type { Block } from '../../tree/block.js';
import type { For } from '../../tree/for.js';
import { textOf } from '../../values/convert.js';
import { typeOf } from '../../values/types.js';
import type { Value } from '../../values/value.js';
import type { LoopRead } from './item-origins.js';
import { Items, Part } from './parts.js';
import {
  isPlural,
  namesAssociation,
  namesSelector,
  namesSetting,
  namesThingOfKind,
  stemOf,
  wordsOf,
} from './vocabulary.js';

/** The parts of a key. With `lacks`, they are only the best there is: items may differ in nothing but that part. */
export interface Choice {
  readonly parts: readonly Part[];
  readonly lacks?: Part | undefined;
}

const NAMES = ['name', 'key', 'id'];

/** Resource types that say nothing of what a block makes. */
const GENERIC_TYPES = /^(terraform_data|null_resource|module)$/;

/** The attributes of the items. One that is an object with a name counts as that name. */
export function candidatesOf(items: Items, names: readonly string[]): Part[] {
  return names.map((name) => {
    const part = items.at(name);
    const inner = part.shape === 'object' ? NAMES.find((each) => part.children.includes(each)) : undefined;
    return inner === undefined ? part : items.at(name, inner);
  });
}

/** Whether a key can hold it at all. */
export function isUsable(part: Part): boolean {
  if (part.flaw || part.shape === 'object' || (part.shape === 'list' && part.isNested)) return false;
  return part.shape !== 'unknown' || (isPlural(part.name) && namesSelector(part.name));
}

/** Whether every item has a string or a number of its own there. */
export function isRequiredScalar(part: Part): boolean {
  return (
    (part.shape === 'string' || part.shape === 'scalar') && !part.mayBeAbsent && !part.mayBeNull && !part.hasDefault
  );
}

/**
 * Whether two items that differ only here would be two things, rather than one thing before and after an edit. What
 * every item must state counts unless it is a setting. Lists, switches and what may be left out count only as selectors.
 */
function identifies(part: Part): boolean {
  const [name = ''] = part.path;
  if (namesSetting(name) || part.shape === 'object' || part.flaw === 'secret') return false;
  if (part.flaw === 'sensitive' || part.shape === 'list' || part.shape === 'bool') return namesSelector(name);
  return namesSelector(name) || !(part.mayBeAbsent || part.mayBeNull || part.hasDefault);
}

/**
 * The key of a list of objects: a name, or what the loops that make the items iterate over, or else all that tells one
 * item from another. `decisive` attributes are known by the caller to differ, together, between any two items.
 */
export function chooseAttributes(items: Items, decisive: readonly string[]): Choice {
  const all = candidatesOf(items, items.at().children);
  const usable = all.filter(isUsable);
  const name = nameAmong(items, all);
  const loops = loopsOf(all);
  const forLoops = loops.map((loop) => partsForLoop(loop, all, name));
  const unnamed = loops.find((_, i) => forLoops[i]?.length === 0);
  const lacks = unnamed
    ? all.find((part) => readsOf(part, unnamed).length > 0)
    : forLoops.flat().find((part) => !isUsable(part));
  const own = candidatesOf(items, decisive);

  const preferred = [
    name && loops.every((loop) => readsOf(name, loop).length > 0) ? withRecordType(name, all) : [],
    own.every(isUsable) ? own : [],
    lacks ? [] : [...new Set([...forLoops.flat(), ...(loops.length > 0 ? constantsAmong(usable, all) : [])])],
  ].find((parts) => parts.some(isRequiredScalar) && collisions(parts).length === 0);
  if (preferred) return { parts: requiredFirst(preferred) };

  const identifying = all.length === 1 ? all : all.filter(identifies);
  const parts = [...new Set([...(name ? [name] : []), ...forLoops.flat(), ...identifying])].filter(isUsable);
  // Items that agree in all of those show that something else tells them apart, even if it is only a description.
  for (const part of usable.toSorted((a, b) => Number(namesSetting(a.name)) - Number(namesSetting(b.name)))) {
    if (parts.length > 0 && collisions([...parts, part]).length < collisions(parts).length) parts.push(part);
  }
  return { parts: requiredFirst(parts), lacks: lacks ?? identifying.find((part) => !isUsable(part)) };
}

function requiredFirst(parts: readonly Part[]): Part[] {
  return [...parts.filter(isRequiredScalar), ...parts.filter((part) => !isRequiredScalar(part))];
}

/** The required attribute that names an item: `name`, `key`, `id`, or one such as the `bucket_name` of a bucket. */
function nameAmong(items: Items, all: readonly Part[]): Part | undefined {
  const fit = all.filter((part) => part.path.length === 1 && isUsable(part) && isRequiredScalar(part));
  const plain = NAMES.flatMap((name) => fit.filter((part) => part.name.toLowerCase() === name));
  if (plain.length > 0) return plain[0];
  const blocks = [...new Set(items.reads.flatMap(({ at }) => at.top ?? []))].filter(({ keyword }) =>
    /^(resource|module)$/.test(keyword),
  );
  const titles = blocks.map(titleOf).filter((title) => !namesAssociation(title));
  if (blocks.length > 0 && titles.length === 0) return undefined;
  for (const title of [...items.at().origins.names.slice(0, 1), ...titles]) {
    const words = wordsOf(title).map(stemOf);
    const kind = words.pop() ?? '';
    const name = fit.find((part) => namesThingOfKind(part.name, kind));
    // The items of `user_roles` are pairs of a user and a role.
    const isPair = all.some((part) => part !== name && words.some((word) => namesThingOfKind(part.name, word)));
    if (name && !isPair) return name;
  }
  return undefined;
}

function titleOf(block: Block): string {
  return GENERIC_TYPES.test(block.type) ? block.name : block.type;
}

/** DNS records share a name, and differ in their type. */
function withRecordType(name: Part, all: readonly Part[]): Part[] {
  const isRecord = all.some((part) => /^(ttl|records|rrdatas)$/.test(part.name));
  return [name, ...all.filter((part) => isRecord && part.name === 'type' && isUsable(part))];
}

/** A part's reads of a loop's variables, but for those of a nested collection, whose elements do not identify the outer one. */
function readsOf(part: Part, loop: For): LoopRead[] {
  return part.origins.loopReads.filter(
    (read) => read.loop === loop && read.path.every((step) => typeof step === 'string'),
  );
}

/** The loops whose iterations give different items. */
function loopsOf(all: readonly Part[]): For[] {
  const loops = new Set(all.flatMap((part) => [...part.origins.loops]));
  return [...loops].filter((loop) => all.some((part) => readsOf(part, loop).length > 0));
}

/** The fewest parts that tell the iterations of one loop apart. */
function partsForLoop(loop: For, all: readonly Part[], name: Part | undefined): Part[] {
  if (name && readsOf(name, loop).length > 0) return [name];
  const collection = loop.collection.unwrapped;
  const kinds = valuesOf(collection).map((value) => typeOf(value).kind);
  const isOverList = kinds.some((kind) => kind === 'list' || kind === 'tuple');
  const isOverMap = kinds.some((kind) => kind === 'map' || kind === 'object');
  const isOverPositions = collection.name === 'range' && collection.elements().first()?.name === 'length';
  const isPosition = ({ isKey, isExact }: LoopRead): boolean => (isOverPositions ? isExact : isKey && isOverList);
  const isIdentity = ({ isKey, path: [step, ...more], isExact }: LoopRead): boolean =>
    isExact && (isKey || (!isOverMap && more.length === 0 && (step === undefined || NAMES.includes(String(step)))));
  const reading = (test: (read: LoopRead) => boolean): Part[] =>
    all.filter((part) => readsOf(part, loop).some((read) => !isPosition(read) && test(read)));
  const one = [...reading(isIdentity), ...reading(({ isKey }) => isKey)].find(
    (part) => isUsable(part) && isRequiredScalar(part),
  );
  return one ? [one] : reading(() => true).filter(identifies);
}

/** Where several pieces of code each make some of the items, the parts in which they write different things. */
function constantsAmong(usable: readonly Part[], all: readonly Part[]): Part[] {
  const isJoined = all.some(({ origins }) => origins.loops.size > 0 && origins.makers.length > 1);
  return usable.filter(
    (part) => isJoined && identifies(part) && new Set(part.origins.makers.map(({ literal }) => literal)).size > 1,
  );
}

/** The items that would have the key of an earlier one. Those whose key we do not know are taken to differ. */
export function collisions(parts: readonly Part[]): string[] {
  return (parts[0]?.columns ?? []).flatMap((column, list) => {
    const seen = new Set<string>();
    return column.flatMap((_, item) => {
      const texts = parts.map((part) => keyText(part.columns[list]?.[item]));
      const key = texts.join('/');
      if (texts.includes(undefined)) return [];
      if (seen.has(key)) return key;
      seen.add(key);
      return [];
    });
  });
}

function keyText(value: Value | undefined): string | undefined {
  if (!value || value.kind === 'null') return '';
  if (!('elements' in value)) return textOf(value);
  const texts = value.elements.map((element) => textOf(element));
  return texts.every((text) => text !== undefined) ? texts.toSorted().join() : undefined;
}
