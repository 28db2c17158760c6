// A conditional converts its two results to one type, and so does `coalesce`. Code that takes their place must convert too.
import { type Block, type Code, type Expression, type Fragment, hcl, type Reference, type Refusal } from 'tf-codemod';
import {
  absencesAround,
  behindLocals,
  behindPrivateLocal,
  branchesOf,
  convertsTo,
  factsOf,
  failsWithoutInstance,
  hasOneElementType,
  Iteration,
  isAlwaysText,
  typeOf,
  withOpenInputs,
} from '#analysis';
import type { Copy } from './groups.js';

/** The function that does what a copy's switch did to the collection that it lets through, if it did anything. */
export function conversionBySwitch({ block, switch: { value, guard, kept } }: Copy): string | Refusal | undefined {
  const nothing = branchesOf(guard)?.find((branch) => branch !== kept)?.unwrapped;
  if (!kept || !nothing || nothing.literal !== undefined) return undefined;
  const around = guard === value ? undefined : guard.wrapped.parent;
  const isConvertedAnyway =
    around?.kind === 'conditional' || convertsTo(around) === 'set' || convertsTo(around) === 'map';
  if (isConvertedAnyway || factsOf(around).readsNoElement) return undefined;
  const collection = new Iteration(withOpenInputs(block.module)).valueOf(kept);
  const kind = convertsTo(behindLocals(kept)) ?? typeOf(collection).kind;
  const other = convertsTo(nothing);

  if (nothing.kind === 'object' || other === 'map') {
    const readsValues = around !== undefined || block.find('reference', { address: 'each.value' }).length > 0;
    return kind === 'map' || !readsValues || hasOneElementType(collection) ? undefined : 'tomap';
  }
  if (!around) return other === 'set' && kind !== 'set' ? 'toset' : undefined;
  if (kind === 'list' || (kind === 'set' && other !== 'list')) return undefined;
  const isTuple = kind === 'tuple' || behindLocals(kept).kind === 'for';
  if (other === 'list') return 'tolist';
  if (other === 'set') return isTuple ? 'toset' : unknownConversion(guard);
  if (hasOneElementType(collection)) return undefined;
  // A set stays a set, whose keys are its elements and no positions.
  const readsKeys = around.kind === 'for' && around.usesOf('key').length > 0;
  return isTuple || !readsKeys ? 'tolist' : unknownConversion(guard);
}

function unknownConversion(at: Expression): Refusal {
  return {
    code: 'switch-converts',
    reason:
      'This conditional also converts the collection, and nothing shows whether that makes a list or a set of it.',
    hint: 'Give its variable a type, or wrap it in tolist() or toset(), and run again.',
    at,
  };
}

/**
 * An operand that reads the copy that is on, as it is once converted to one type with the same code for a copy that is
 * off. Beside "" a number becomes a string, beside an empty tuple a tuple becomes a list, and an object a map.
 * Undefined if the type of the other operand is not known.
 */
export function asConverted(operand: Expression, reference: Reference, hasInstances?: Fragment): Code | undefined {
  const absence = absencesAround(reference).get(operand);
  const written = behindPrivateLocal(operand);
  const node = written.unwrapped;
  const { gives, takes } = factsOf(node);
  if (isAlwaysText(operand) || gives === 'number') return operand;
  if (absence === 'blank') return [...node.elements()].at(-1)?.literal === '' ? hcl`tostring(${operand})` : operand;
  if (absence !== 'empty') return failsWithoutInstance(reference, written) ? operand : undefined;
  if (convertsTo(node) || takes === 'strings' || node.name === 'distinct') return operand;
  const isWhole = node === reference && reference.steps.length === 0;
  const isObject = node.kind === 'for' ? node.key : isWhole && (reference.declaration as Block).has('for_each');
  // Two empty tuples have one type already, and stay tuples.
  if (hasInstances) return hcl`${hasInstances} ? ${operand} : ${hcl.raw(isObject ? '{}' : '[]')}`;
  return isObject ? hcl`tomap(${operand})` : hcl`tolist(${operand})`;
}
