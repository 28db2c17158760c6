// Where the code does not give the items, an argument in state may: in this block, or in a sibling over the same list.
import type { Refusal } from 'tf-codemod';
import {
  deepMarks,
  gateOf,
  type InstanceKey,
  isRefusal,
  joinMarks,
  type ModuleInstance,
  normalisationOf,
  notKnown,
  stringValue,
  textOf,
  whereIs,
} from '#analysis';
import type { Family, Listed } from './deployed.js';
import { type Held, type Holder, holdersOf, readHolder, typeOfHolder } from './holders.js';
import { distinct, type Keys, listName } from './keys.js';
import { sensitiveKey } from './refusals.js';
import type { Site } from './sites.js';

/** An argument of a site, with what state holds there for each instance. */
export interface HeldItems extends Listed {
  readonly holder: Holder;
  readonly held: readonly Held[];
}

/**
 * The keys of a site, from the first argument that holds each exactly, in the site or else in its family. If those
 * that hold them will not do, it gives the reason; if none holds them, undefined.
 */
export function keysFromState(
  own: Listed,
  family: Family,
  deployed: ModuleInstance,
  present: readonly (InstanceKey | undefined)[],
): Keys | Refusal | undefined {
  const { state } = deployed;
  const positions = present.map(Number).sort((a, b) => a - b);
  if (!state || positions.some((position, i) => position !== i)) return undefined;
  const found = [...heldItemsOf(own, deployed, present.length), ...family.holders(deployed, present.length)];

  // An item that one argument keeps secret is secret, whatever the others show.
  const gate = gateOf(own.site.block.module);
  const items = deepMarks(deployed.evaluate(own.list.keys));
  const secret = found.find(holdsSecretItem);
  if (secret)
    return sensitiveKey(own.site, deployed, `goes into ${nameOf(secret.site, secret.holder)}, which is sensitive`);

  let obstacle: Refusal | undefined;
  for (const { site, holder, held } of found) {
    const keys = keysIn(own, site, holder, held, deployed);
    if (!keys || isRefusal(keys)) {
      obstacle ??= keys;
      continue;
    }
    const why = keys.map((key) => gate.whySecret(stringValue(key, joinMarks(items, state.marks)))).find(Boolean);
    if (why) return sensitiveKey(own.site, deployed, why);
    const pairs = keys.map((to, position) => ({
      from: typeof present[0] === 'string' ? String(position) : position,
      to,
    }));
    return distinct(own.site, own.list, deployed, { pairs, evidence: state.marks });
  }
  return obstacle;
}

/** Of the arguments of a family, those that can decide: the first that is secret, that will not do, and that gives keys. */
export function tellingHolders(members: readonly Listed[], deployed: ModuleInstance, length: number): HeldItems[] {
  const all = members.flatMap((member) => heldItemsOf(member, deployed, length));
  const outcomes = all.map((each) => keysIn(each, each.site, each.holder, each.held, deployed));
  const firsts = [
    all.findIndex(holdsSecretItem),
    outcomes.findIndex((keys) => keys !== undefined && isRefusal(keys)),
    outcomes.findIndex((keys) => Array.isArray(keys)),
  ];
  return all.filter((_, index) => firsts.includes(index));
}

function heldItemsOf({ site, list }: Listed, deployed: ModuleInstance, length: number): HeldItems[] {
  return holdersOf(site, list).flatMap((holder) => {
    const held = Array.from({ length }, (_, position) =>
      readHolder(site, holder, deployed, site.positional ? String(position) : position),
    );
    return held.every((each) => each !== undefined) ? { site, list, holder, held } : [];
  });
}

function holdsSecretItem({ holder, held }: HeldItems): boolean {
  return isWhole(holder) && held.some(({ value }) => value.marks.sensitive);
}

function isWhole({ before, after }: Holder): boolean {
  return before.length + after.length === 0;
}

function nameOf({ block }: Site, { within, path }: Holder): string {
  return `the ${path[0]} of ${(within.at(-1) ?? block).address}`;
}

function keysIn(
  own: Listed,
  site: Site,
  holder: Holder,
  held: readonly Held[],
  deployed: ModuleInstance,
): string[] | Refusal | undefined {
  const at = own.site.repeat;
  const name = nameOf(site, holder);
  const garbled = held.find(({ value }) => value.kind === 'unknown')?.value;
  if (garbled) return { ...notKnown(site.block.module, deployed, 'a key', 'plan', garbled.marks), at };
  const normalisation = held
    .map(({ value }) => normalisationOf(typeOfHolder(site, holder), String(holder.path[0]), textOf(value) ?? ''))
    .find(Boolean);
  if (normalisation) {
    return {
      code: 'no-value',
      reason: `No value of ${listName(own.list)} is in reach${whereIs(deployed)}. State holds each item in ${name}, but the provider ${normalisation.effect}, so that does not show how the keys are spelt.`,
      hint: 'Give the deployed values with --var-file, --var or --env.',
      at,
    };
  }
  const keys = held.map(({ key }) => key);
  if (!keys.every((key) => key !== undefined)) return undefined;
  const isSecret = held.some(({ value }) => value.marks.sensitive);
  return isSecret ? sensitiveKey(own.site, deployed, `is shown only by ${name}, which is sensitive`) : keys;
}
