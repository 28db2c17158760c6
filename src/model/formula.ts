// A provider's facts say how a new resource is made from a nested block. The rewrite applies them to code, and the
// rehearsal applies them to values.
import type { Expression } from '../syntax/ast.js';
import { parseExpression } from '../syntax/parser.js';
import { cached } from './groups.js';
import { forEachReference } from './references.js';

/**
 * An HCL expression in which a bare name stands for the old block's argument or nested block of that name, and is null
 * where that is not set. `parent` stands for the parent's instance.
 */
export type Formula = string;

/** The arguments of a new block, each with its formula, and its nested blocks. An argument that is null is left out. */
export type Body = Readonly<Record<string, Formula | NewBlock | readonly NewBlock[]>>;

/** How one block of a new resource is made. */
export interface NewBlock {
  /** The type of the old nested blocks that it is made from, one for each. Without it, there is one, made from the same block as its holder. */
  readonly from?: string;
  /** For one without `from`: the condition on which it exists. It is also left out if its body reads only what is not written. */
  readonly when?: Formula;
  /** Its arguments and nested blocks. */
  readonly body: Body;
  /** An argument that the provider made up where the old block lacked it. It is taken from state. */
  readonly generated?: string;
}

/** The name by which a formula reads the parent. */
export const PARENT = 'parent';

export interface ParsedFormula {
  readonly syntax: Expression;
  /** The names that it reads, in order. */
  readonly names: readonly string[];
}

const parsed = new Map<Formula, ParsedFormula>();

export function parseFormula(formula: Formula): ParsedFormula {
  return cached(parsed, formula, () => {
    const syntax = parseExpression(`${formula}\n`);
    const names = new Set<string>();
    forEachReference(syntax, (_, root) => names.add(root));
    return { syntax, names: [...names] };
  });
}

/** The nested blocks of a body, each with its type. */
export function newBlocksIn(body: Body): [type: string, block: NewBlock][] {
  return Object.entries(body).flatMap(([type, entry]) =>
    typeof entry === 'string' ? [] : [entry].flat().map((block): [string, NewBlock] => [type, block]),
  );
}

/** The arguments of a body, each with its formula. */
export function formulasIn(body: Body): [name: string, formula: Formula][] {
  return Object.entries(body).filter((entry): entry is [string, Formula] => typeof entry[1] === 'string');
}

/** The items of the old block that a new one is made from. Those inside the old block's nested blocks do not count. */
export function namesReadBy({ when, body }: Pick<NewBlock, 'when' | 'body'>): string[] {
  return [
    ...formulasIn(body).flatMap(([, formula]) => parseFormula(formula).names),
    ...newBlocksIn(body).flatMap(([, block]) => block.from ?? namesReadBy(block)),
    ...(when === undefined ? [] : parseFormula(when).names),
  ];
}
