import type { Expression } from 'tf-codemod';
import { type Value, valuesOf } from '#analysis';

type Kind = 'map' | 'object' | 'set' | 'list' | 'tuple';

const KINDS: ReadonlySet<string> = new Set(['map', 'object', 'set', 'list', 'tuple']);

function kindOf(value: Value): Kind | undefined {
  const { kind } = value.kind === 'unknown' ? value.type : value;
  if (KINDS.has(kind)) return kind as Kind;
  const key = value.kind === 'unknown' ? value.key : undefined;
  return key && (key.kind === 'unknown' ? key.type : key).kind === 'string' ? 'object' : undefined;
}

/** The kinds of collection that an expression gives, in all deployments. */
export function kindsOf(node: Expression): Set<Kind> {
  return new Set(valuesOf(node).flatMap((value) => kindOf(value) ?? []));
}

/** Whether Terraform sorts it when it is walked. */
export function isSorted(node: Expression): boolean {
  const kinds = kindsOf(node);
  return kinds.has('map') || kinds.has('object') || kinds.has('set');
}

/** Whether it only switches one block on or off, as `on ? { enabled = true } : {}` does. */
export function isToggle(node: Expression, mayHoldOne: boolean = false): boolean {
  const inner = node.unwrapped;
  const { syntax } = inner;
  switch (syntax.kind) {
    case 'conditional':
      return [syntax.whenTrue, syntax.whenFalse].every((branch) => isToggle(inner.child(branch), true));
    case 'for':
      return isToggle(inner.child(syntax.collection), true);
    case 'tuple':
    case 'object':
      return inner.children.length <= (mayHoldOne ? 1 : 0);
    case 'call': {
      const only = inner.elements().first();
      return /^(toset|tomap|compact)$/.test(syntax.name) && only !== undefined && isToggle(only, true);
    }
    default:
      return false;
  }
}
