import type { Attribute, Block, Expression, Item } from '../syntax/ast.js';
import { literalKey } from '../values/address.js';

interface Body {
  readonly items: readonly Item[];
}

export function attributeIn(body: Body, name: string): Attribute | undefined {
  for (const item of body.items) if (item.kind === 'attribute' && item.name === name) return item;
  return undefined;
}

export function blocksIn(body: Body, type: string): Block[] {
  return body.items.filter((item): item is Block => item.kind === 'block' && item.type === type);
}

/** The text of an argument that is a string with no interpolation. */
export function stringIn(body: Body, name: string): string | undefined {
  const value = attributeIn(body, name)?.value;
  const literal = value && literalKey(value);
  return typeof literal === 'string' ? literal : undefined;
}

/** An expression without the parentheses and the `"${...}"` around it, which change nothing. */
export function unwrap(expression: Expression): Expression {
  for (let inner = expression; ; ) {
    const only = inner.kind === 'template' && inner.parts.length === 1 ? inner.parts[0] : undefined;
    if (inner.kind === 'parentheses') inner = inner.expression;
    else if (only?.kind === 'interpolation') inner = only.expression;
    else return inner;
  }
}

/** The name by which a `dynamic` block's content reads the current element. */
export function iteratorOf(dynamic: Block): string | undefined {
  const iterator = attributeIn(dynamic, 'iterator')?.value;
  if (!iterator) return dynamic.labels[0]?.value;
  return iterator.kind === 'variable' ? iterator.name : stringIn(dynamic, 'iterator');
}

/** OpenTofu's `enabled` in the `lifecycle` of a top-level block. */
export function enabledIn(block: Block): Attribute | undefined {
  for (const item of block.items)
    if (item.kind === 'block' && item.type === 'lifecycle') return attributeIn(item, 'enabled');
  return undefined;
}

/** The arguments that `ignore_changes` names at the top level, or `all`. */
export function ignoredArguments(block: Block): string[] {
  const lifecycle = blocksIn(block, 'lifecycle')[0];
  const value = lifecycle && attributeIn(lifecycle, 'ignore_changes')?.value;
  if (!value) return [];
  return (value.kind === 'tuple' ? value.elements : [value]).map((entry) => ignoredPath(entry)[0] as string);
}

/** The names and indexes in an entry of `ignore_changes`, bare or quoted. The old `"*"` gives `all`. */
export function ignoredPath(entry: Expression): string[] {
  if (entry.kind === 'variable') return [entry.name];
  if (entry.kind === 'traversal') {
    const steps = entry.steps.map((step) => {
      if (step.kind === 'attribute-step') return step.name;
      return step.kind === 'index-step' ? String(literalKey(step.key)) : '*';
    });
    return [...ignoredPath(entry.source), ...steps];
  }
  const text = String(literalKey(entry));
  return text === '*' ? ['all'] : (text.match(/[^.[\]"]+/g) ?? ['']);
}
