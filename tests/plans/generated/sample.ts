import fc from 'fast-check';

/** A variable of a generated module, with its deployed value. */
export interface Input {
  readonly value: unknown;
  /** Absent for `any`. */
  readonly type?: string;
  /** For a list, items to add; for a map, entries. None is a duplicate, which `for_each` is declared not to keep. */
  readonly spare?: readonly unknown[] | Readonly<Record<string, unknown>>;
}

/**
 * One generated module. Its resources are `terraform_data`, and are told apart by their name up to any `_`. Its
 * `main.tf` gets the variables and two outputs.
 */
export interface Sample {
  readonly inputs: Readonly<Record<string, Input>>;
  readonly files: Readonly<Record<string, string>> & { readonly 'main.tf': string };
  /** Expressions whose value and type must stay. */
  readonly outputs: readonly string[];
  /** Lists that the transform is declared to put in another order once the inputs change. */
  readonly reorderedOutputs?: readonly string[];
  /** The resource whose `input` is such a list. */
  readonly reorderedResource?: string;
  /** Inputs whose change is declared to give objects other keys, and so to replace them. */
  readonly rekeyedBy?: readonly string[];
  /** The old code plans only once these have been applied with `-target`. */
  readonly targets?: readonly string[];
}

export interface Generator {
  readonly transform: string;
  readonly flags?: readonly string[];
  /** Whether the transform gets the deployed state. */
  readonly needsState?: boolean;
  /** Code for the root, and for each of its calls. */
  readonly root?: { readonly settings: string; readonly arguments: string };
  /** The least share of the sites that must be rewritten. */
  readonly floor: number;
  readonly samples: fc.Arbitrary<Sample>;
}

export const oneOf = <Choice>(choices: readonly Choice[]): fc.Arbitrary<Choice> => fc.constantFrom(...choices);

export const someOf = <Choice>(choices: readonly Choice[], least = 1, most = 3): fc.Arbitrary<Choice[]> =>
  fc.shuffledSubarray([...choices], { minLength: least, maxLength: most });

/** Five words: three to deploy and two to add. Their sorted order is seldom their own, and some need escaping. */
export const words = someOf(['oak', 'Elm', '10', '9', 'a.b', 'say "hi"', '${x}', 'żółw', 'fir'], 5, 5);

export const SWITCH: Input = { type: 'bool', value: true };

/** A block with a line for each argument that is given. */
export function block(header: string, ...lines: readonly (string | false | undefined)[]): string {
  return `${header} {\n${lines.flatMap((line) => (line ? `  ${line}\n` : [])).join('')}}\n`;
}

export const resource = (name: string, ...lines: readonly (string | false | undefined)[]): string =>
  block(`resource "terraform_data" "${name}"`, ...lines);

/** Only the inputs that some code reads. */
export function inputsReadBy(code: readonly string[], inputs: Sample['inputs']): Sample['inputs'] {
  const read = new Set(code.flatMap((text) => Array.from(text.matchAll(/\bvar\.(\w+)/g), ([, name]) => name)));
  return Object.fromEntries(Object.entries(inputs).filter(([name]) => read.has(name)));
}
