// A conditional converts its two results to one type, and so does `coalesce`. Code that takes their place must convert too.
import type { Expression, Reference, Refusal } from 'tf-codemod';
import { behindLocals, branchesOf, type Type, typeOf, type Value, withOpenInputs } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { nameOfStep, usesOfName } from '../shared/traversals.js';
import type { Copy } from './groups.js';

/** The function that does what a copy's switch did to the collection that it lets through, if it did anything. */
export function conversionBySwitch({ block, switch: own }: Copy): string | Refusal | undefined {
  const { gate, kept } = own;
  const nothing = branchesOf(gate)?.find((branch) => branch !== kept)?.unwrapped;
  if (!kept || !nothing || nothing.literal !== undefined) return undefined;
  const around = gate === own.value ? undefined : (gate.wrapped.parent as Expression);
  if (around?.syntax.kind === 'conditional' || /^(length|toset|tomap)$/.test(around?.name ?? '')) return undefined;
  const value = withOpenInputs(block.module).evaluate(kept.syntax);
  const kind = /^to(set|list|map)$/.exec(behindLocals(kept).name ?? '')?.[1] ?? typeOf(value).kind;

  if (nothing.syntax.kind === 'object' || nothing.name === 'tomap') {
    const readsValues = around !== undefined || block.find('reference', { address: 'each.value' }).length > 0;
    return kind === 'map' || !readsValues || hasOneElementType(value) ? undefined : 'tomap';
  }
  if (!around) return nothing.name === 'toset' && kind !== 'set' ? 'toset' : undefined;
  if (kind === 'list' || (kind === 'set' && nothing.name !== 'tolist')) return undefined;
  const isTuple = kind === 'tuple' || behindLocals(kept).syntax.kind === 'for';
  if (nothing.name === 'tolist') return 'tolist';
  if (nothing.name === 'toset') return isTuple ? 'toset' : unknownConversion(gate);
  if (hasOneElementType(value)) return undefined;
  // A set stays a set, whose keys are its elements and no positions.
  const keyVariable = around.syntax.kind === 'for' ? around.syntax.keyVariable : undefined;
  const readsKeys = keyVariable && usesOfName(around, keyVariable.name, around.syntax).length > 0;
  return isTuple || !readsKeys ? 'tolist' : unknownConversion(gate);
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

function hasOneElementType(value: Value): boolean {
  const summary = value.kind === 'unknown' ? value.element : undefined;
  const elements = 'entries' in value ? [...value.entries.values()] : 'elements' in value ? value.elements : [summary];
  const types = elements.map((element) => element && spelling(typeOf(element)));
  return !types.includes(undefined) && new Set(types).size <= 1;
}

/** Undefined for a type that leaves anything open. */
function spelling(type: Type): string | undefined {
  if (type.kind === 'any') return undefined;
  const parts: [unknown, Type][] =
    type.kind === 'object'
      ? [...type.attributes]
      : type.kind === 'tuple'
        ? [...type.elements.entries()]
        : 'element' in type
          ? [['', type.element]]
          : [];
  const inner = parts.map(([name, part]) => [name, spelling(part)]);
  return inner.some(([, text]) => text === undefined) ? undefined : type.kind + JSON.stringify(inner);
}

/** Whether it gives a string or null, whichever resource it reads. */
export function givesText(expression: Expression): boolean {
  const node = behindLocals(expression);
  const operands = [...node.elements()];
  if (isReference(node)) return readsText(node) && node.rawSteps.every(({ kind }) => kind !== 'splat-step');
  if (node.name === 'try' || node.name === 'coalesce') return operands.every(givesText);
  if (node.name === 'one' || node.name === 'element') return operands.slice(0, 1).every(holdsText);
  return node.syntax.kind === 'template' || node.literal === null || /^(join|format|tostring)$/.test(node.name ?? '');
}

function holdsText(list: Expression): boolean {
  const node = behindLocals(list);
  if (isReference(node)) return readsText(node);
  if (node.syntax.kind === 'tuple') return [...node.elements()].every(givesText);
  return (
    node.name === 'compact' ||
    (/^(concat|coalescelist)$/.test(node.name ?? '') && [...node.elements()].every(holdsText))
  );
}

/** Without a provider's schema, only these attributes are known to be strings. */
function readsText({ rawSteps: steps, address }: Reference): boolean {
  const names = steps.flatMap((step) => (step.kind === 'attribute-step' ? (nameOfStep(step) ?? []) : []));
  return !/^(var|local|module|each)\./.test(address) && names.length === 1 && /^(id|arn|name)$/.test(names[0] ?? '');
}
