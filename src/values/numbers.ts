import { Decimal } from 'decimal.js';
import { checkExponent } from './limits.js';

/** Terraform's 512-bit floats hold about 150 digits; up to this many, they and decimals surely agree. */
export const RELIABLE_DIGITS = 100;

const Wide = Decimal.clone({ precision: 2.5 * RELIABLE_DIGITS, rounding: Decimal.ROUND_HALF_EVEN });

/** Nearly every number is a count or a position, and making a Decimal is slow. */
const small = new Map<number | string, Decimal>();

export function decimalOf(number: number | string | Decimal): Decimal {
  if (typeof number === 'object') return checked(number.constructor === Wide ? number : new Wide(number));
  const known = Object.is(number, -0) ? undefined : small.get(number);
  if (known) return known;
  // The library would turn a vast exponent into zero or infinity.
  if (typeof number === 'string') checkExponent(Number(/e([+-]?\d+)$/i.exec(number)?.[1] ?? 0));
  const decimal = checked(new Wide(number));
  if (/^\d{1,3}$/.test(String(number)) && !decimal.isNegative()) small.set(number, decimal);
  return decimal;
}

function checked(decimal: Decimal): Decimal {
  checkExponent(decimal.e);
  return decimal;
}

/** Whether a binary float holds this number without rounding, so that decimal arithmetic gives Terraform's answer. */
export function isExact(number: Decimal): boolean {
  if (number.precision(true) > RELIABLE_DIGITS) return false;
  return number.isInteger() || number.times(Wide.pow(2, number.decimalPlaces())).isInteger();
}

export function numberText(number: Decimal): string {
  return number.isZero() && number.isNegative() ? '-0' : number.toFixed();
}

/** As Go's `%g`, which turns to an exponent below 1e-4 and from `10 ** threshold`. */
export function compactText(number: Decimal, threshold: number): string {
  if (number.e >= -4 && number.e < threshold) return numberText(number);
  return number.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
}
