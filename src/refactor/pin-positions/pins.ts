import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isIdentifier } from '../../syntax/quote.js';
import { isMapping } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';

/** The position of each deployed item, by its key. For a repeated module call, such a map for each of its instances. */
export type Pins = ReadonlyMap<string, number | Pins>;

/** Where nothing is deployed, any pins will do. */
export const NO_PINS: Pins = new Map();

const ONE_LINE = 40;
const KEYWORDS = /^(for|true|false|null)$/;

export function areSamePins(a: Pins, b: Pins): boolean {
  const isInOther = ([key, pin]: readonly [string, number | Pins]): boolean => {
    const other = b.get(key);
    return typeof pin === 'object' && typeof other === 'object' ? areSamePins(pin, other) : pin === other;
  };
  return a.size === b.size && [...a].every(isInOther);
}

/** The pins that suit all of these; undefined if two of them differ. */
export function commonPins(all: Iterable<Pins>): Pins | undefined {
  const [first = NO_PINS, ...others] = [...all].filter(({ size }) => size > 0);
  return others.every((other) => areSamePins(first, other)) ? first : undefined;
}

/** Whether a value is exactly these pins. */
export function holdsPins(value: Value | undefined, pins: number | Pins): boolean {
  if (!value) return false;
  if (typeof pins === 'number') return textOf(value) === String(pins);
  if (!isMapping(value) || value.entries.size !== pins.size) return false;
  return [...pins].every(([key, pin]) => holdsPins(value.entries.get(key), pin));
}

export function pinsCode(pins: Pins): Fragment {
  if (pins.size === 0) return hcl`{}`;
  const areNames = [...pins.keys()].every((key) => isIdentifier(key) && !KEYWORDS.test(key));
  const entries = Array.from(
    pins,
    ([key, pin]) => hcl`${areNames ? hcl.raw(key) : key} = ${typeof pin === 'number' ? pin : pinsCode(pin)}`,
  );
  const isFlat = [...pins.values()].every((pin) => typeof pin === 'number');
  if (isFlat && [...pins.keys()].join(' = 0, ').length <= ONE_LINE) return hcl`{ ${entries} }`;
  return hcl.body`{
      ${entries}
    }`;
}
