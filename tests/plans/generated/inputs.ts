// The changes that a module's inputs undergo after the rewrite.
import fc from 'fast-check';
import type { Input, Sample } from './sample.js';

/** New values for some inputs. */
export type Change = Readonly<Record<string, unknown>>;

export interface ChangingSample extends Sample {
  readonly changes: readonly Change[];
}

/** For each module, since each takes a run of Terraform for the old code and one for the new. */
const MOST_CHANGES = 8;

export function withChanges(sample: Sample): fc.Arbitrary<ChangingSample> {
  const inputs = Object.entries(sample.inputs);
  const single = inputs.flatMap(([name, input]) => nearby(input).map((value) => ({ [name]: value })));
  // What is behind a switch may be null or empty once that is off.
  const behindSwitch = inputs.flatMap(([name, { value }]) => {
    const off = typeof value === 'boolean' ? !value : typeof value === 'number' ? 0 : undefined;
    const collections = off === undefined ? [] : inputs.filter(([, other]) => other.spare);
    return collections.flatMap(([other, input]) =>
      [null, emptied(input)].map((each) => ({ [name]: off, [other]: each })),
    );
  });
  const nulled = inputs.flatMap(([name, { spare }]) => (spare ? [{ [name]: null }] : []));
  const all = [...single, ...behindSwitch, ...nulled];
  const size = Math.min(MOST_CHANGES, all.length);
  return fc.shuffledSubarray(all, { minLength: size, maxLength: size }).map((changes) => ({ ...sample, changes }));
}

const emptied = ({ value }: Input): unknown => (Array.isArray(value) ? [] : {});

function nearby(input: Input): unknown[] {
  const { value, spare } = input;
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number') return [value + 1, value + 2, ...(value > 0 ? [value - 1] : [])];
  if (Array.isArray(value)) {
    const [first, second] = spare as unknown[];
    const fewer = value.length > 0 ? [value.slice(1), value.toReversed(), emptied(input)] : [[first, second]];
    return [[first, ...value], [...value, second], ...fewer];
  }
  const entries = Object.entries(value as object);
  const more = Object.entries(spare as object).map((entry) => Object.fromEntries([...entries, entry]));
  return [
    ...more,
    { ...Object.fromEntries(entries.slice(1)), ...Object.fromEntries(Object.entries(spare as object).slice(-1)) },
    Object.fromEntries(entries.slice(1)),
    emptied(input),
  ];
}
