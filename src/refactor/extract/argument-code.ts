// The code for a nested block's arguments in another place, where its iterator has another name.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isIdentifier } from '../../syntax/quote.js';
import { copyOf, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { AnalyzedBlock, Argument } from './analyzed-block.js';
import { mayBeEmptyText, nullsForBlanks, orNull, resultsFromData, withoutBlanks } from './blanks.js';
import type { Operands } from './formulas.js';
import { constant, type Term, termOf } from './terms.js';

/** How a nested block's code is spelt in one place. */
export interface Scope {
  readonly substitutes: readonly Substitute[];
  /** The element of its loop. */
  readonly element?: Fragment;
  /** The item of a list that it spreads, if that is looped over. */
  readonly item?: Fragment;
}

/** The scope of the old code, in which only what is written out can be asked for. */
export const UNCHANGED: Scope = { substitutes: [] };

/** What the names in a formula stand for in one scope. */
export function operandsOf(block: AnalyzedBlock, scope: Scope): Operands {
  const { item, split } = block;
  return (name) => {
    if (split.membersOf(name).length === 0)
      throw new TypeError(
        `A formula reads a group, an argument outside any, or an inherited one, and ${name} is none.`,
      );
    if (item && name === item.argument.name) {
      if (item.kind === 'element') return termOf(item.node as Expression, scope.substitutes);
      return item.kind === 'switch' ? constant(true) : { code: hcl`${scope.item}` };
    }
    const value = split.isAlternative(name) ? undefined : block.onlyArgumentIn(name)?.attribute?.value;
    if (value && block.onlyArgumentIn(name)?.name === name)
      return (
        (item && split.keys.includes(name) && withoutNullDefault(value, scope)) || termOf(value, scope.substitutes)
      );
    const code = groupCode(block, name, scope);
    return code && { code };
  };
}

/** A required argument fails for null too, so `lookup(rule, "port", null)` says no more than `rule.port`. A formula may repeat it. */
function withoutNullDefault({ unwrapped: node }: Expression, { substitutes }: Scope): Term | undefined {
  const [object, key, fallback] = node.kind === 'call' && node.name === 'lookup' ? node.args : [];
  const name = key?.literal;
  const isPlain =
    object?.kind === 'name' && typeof name === 'string' && isIdentifier(name) && fallback?.literal === null;
  return isPlain ? { code: hcl`${copyOf(object, substitutes)}.${hcl.raw(name)}` } : undefined;
}

/** The value of a group: that of whichever of its arguments is set. Undefined if the block has none of them. */
export function groupCode(block: AnalyzedBlock, group: string, scope: Scope): Fragment | undefined {
  const codes = block.argumentsIn(group).map((each) => codeOf(block, each, scope, each.attribute?.value.unwrapped));
  return codes.length > 1 ? hcl`coalesce(${codes})` : codes[0];
}

/** The value for the new resource; undefined if that is the code as it is written. */
export function newValueOf(block: AnalyzedBlock, argument: Argument, scope: Scope): Fragment | undefined {
  const value = argument.attribute?.value;
  const needsGuard = mayLeaveBlank(block, block.split.groupOf(argument.name) as string);
  const guarded = (part: Expression | undefined): Fragment => orNull(codeOf(block, argument, scope, part?.unwrapped));
  if (!value) return needsGuard ? guarded(undefined) : codeOf(block, argument, scope, undefined);

  const parts = needsGuard ? resultsFromData(value) : [];
  if (parts[0] === value) return guarded(value);
  const substitutes = [
    ...substitutesIn(block, argument, scope, value).filter(({ node }) => !parts.some((part) => part.contains(node))),
    ...parts.map((node) => ({ node, code: hcl`(${guarded(node)})` })),
  ];
  return substitutes.length === 0 ? undefined : copyOf(value, substitutes);
}

function codeOf(block: AnalyzedBlock, argument: Argument, scope: Scope, part: Expression | undefined): Fragment {
  if (!part) return hcl`${scope.element}.${hcl.raw(argument.name)}`;
  return copyOf(part, substitutesIn(block, argument, scope, part));
}

function substitutesIn({ split }: AnalyzedBlock, { name }: Argument, scope: Scope, part: Expression): Substitute[] {
  const nulls = split.isAlternative(name) ? nullsForBlanks(part) : [];
  return [...scope.substitutes.filter(({ node }) => part.contains(node)), ...nulls];
}

/** Data that is an input, or that leaves one argument of a group blank, may leave any so. One that is alone is always set. */
function mayLeaveBlank(block: AnalyzedBlock, group: string): boolean {
  const alternatives = block.argumentsIn(group);
  if (alternatives.length < 2) return false;
  const iterations = block.forAnyInput.flatMap((each) => each.iterations);
  return alternatives.some((argument) => {
    const codes = argument.attribute && resultsFromData(argument.attribute.value).map(withoutBlanks);
    return iterations
      .flatMap((iteration) => codes?.map((code) => iteration.valueOf(code)) ?? block.valueOf(argument, iteration))
      .some(mayBeEmptyText);
  });
}
