import type { Expression } from '../syntax/ast.js';
import { quote } from '../syntax/quote.js';

/** A position under `count`, or a key under `for_each`. */
export type InstanceKey = number | string;

/** One `module.name`, `type.name` or `data.type.name` of an address, with its instance key. */
export interface Segment {
  readonly name: string;
  readonly key?: InstanceKey | undefined;
}

export function keySuffix(key: InstanceKey | undefined): string {
  if (key === undefined) return '';
  return `[${typeof key === 'number' ? key : quote(key)}]`;
}

export function formatAddress(segments: readonly Segment[]): string {
  return segments.map(({ name, key }) => name + keySuffix(key)).join('.');
}

/** An address inside a module instance, as the root sees it. The root's own address is empty. */
export function joinAddress(module: string, address: string): string {
  return module === '' ? address : `${module}.${address}`;
}

export function literalKey(expression: Expression): InstanceKey | undefined {
  if (expression.kind === 'number') return Number(expression.text);
  if (expression.kind !== 'template') return undefined;
  let text = '';
  for (const part of expression.parts) {
    if (part.kind !== 'text') return undefined;
    text += part.value;
  }
  return text;
}

/** The segments of a static address, as `moved` takes; undefined for any other expression. `keyOf` may admit computed keys. */
export function segmentsOf(
  expression: Expression,
  keyOf: (key: Expression) => InstanceKey | undefined = literalKey,
): Segment[] | undefined {
  if (expression.kind !== 'traversal' || expression.source.kind !== 'variable') return undefined;
  const segments: Segment[] = [];
  let words = [expression.source.name];
  for (const step of expression.steps) {
    if (step.kind === 'attribute-step') {
      words.push(step.name);
      if (words.length < (words[0] === 'data' ? 3 : 2)) continue;
      segments.push({ name: words.join('.') });
      words = [];
      continue;
    }
    const key = step.kind === 'index-step' ? keyOf(step.key) : undefined;
    const last = segments.pop();
    if (key === undefined || !last || words.length > 0) return undefined;
    segments.push({ name: last.name, key });
  }
  return words.length === 0 ? segments : undefined;
}
