import type { Attribute, Expression, Module, Node } from 'tf-codemod';
import { addressesIn, cached } from '#analysis';
import { repetitionOf } from '../shared/blocks.js';
import { isSorted } from './collections.js';
import { turnsOf } from './deployed-keys.js';
import { pinAt } from './pinned-form.js';
import type { Walk } from './walks.js';

const IGNORES_ORDER = /^(length|contains|toset|set[a-z]+|sort|alltrue|anytrue|sum|min|max)$/;

const signatures = new WeakMap<Node, string | undefined>();

/** Equal for two walks that meet the same keys in every deployment; undefined if some are not known. */
function signatureOf(walk: Walk): string | undefined {
  return cached(signatures, walk.node, () => {
    const { known, refusal } = turnsOf(walk);
    return refusal ? undefined : JSON.stringify([...new Set(known.map(({ keys }) => JSON.stringify(keys)))]);
  });
}

/** The local value or the top-level block that holds a node. */
export function holderOf(node: Node): Node {
  return node.closest('local') ?? node.top ?? node;
}

/** The code within which positions may be compared. In a single resource, that is one argument or nested block. */
function scopeOf(node: Node): Node {
  const holder = holderOf(node);
  const { top } = node;
  const isSingle = holder === top && /^(resource|data)$/.test(top.keyword) && !repetitionOf(top);
  return isSingle ? top.descend(node.syntaxPath[2] ?? top.syntax) : holder;
}

/**
 * The other walks over the same keys that could be paired with these by position, as in `zipmap(local.names,
 * values(var.map))`. If only one of the two were pinned, a new key would pair each name with another's value.
 */
export function companionsOf(module: Module, walks: readonly Walk[]): Walk[] {
  const wanted = new Set(walks.flatMap((walk) => signatureOf(walk) ?? []));
  const taken = new Set(walks.map(({ node }) => node));
  const companions: Walk[] = [];
  const readers = new Set(walks.map(({ node }) => scopeOf(node)));
  const searched = new Set<Node>();
  let hasOutputs = false;
  for (const reader of readers) {
    const sources = new Set([reader]);
    // A caller may pair any two outputs.
    if (reader.top?.keyword === 'output' && !hasOutputs) {
      hasOutputs = true;
      for (const output of module.find('output')) sources.add(output);
    }
    for (const source of sources) {
      if (searched.size === searched.add(source).size) continue;
      for (const address of addressesIn(source.syntax)) {
        const local = address.startsWith('local.') ? module.declaration(address) : undefined;
        if (local) sources.add(local);
      }
      for (const walk of walksIn(source)) {
        if (taken.has(walk.node) || !wanted.has(signatureOf(walk) ?? '')) continue;
        companions.push(walk);
        taken.add(walk.node);
        readers.add(source);
      }
    }
    if (reader.syntax.kind !== 'attribute' || reader.top?.keyword !== 'locals') continue;
    for (const reference of module.references(`local.${(reader as Attribute).name}`)) {
      if (reference.file.model.role === 'primary' && showsOrder(reference)) readers.add(scopeOf(reference));
    }
  }
  return companions;
}

function showsOrder(node: Expression): boolean {
  const { parent, syntax } = node.wrapped;
  const outer = parent?.syntax;
  if (outer?.kind === 'call') return !IGNORES_ORDER.test(outer.name);
  return !(outer?.kind === 'for' && outer.collection === syntax && outer.key && !outer.keyVariable && !outer.groups);
}

function walksIn(holder: Node): Walk[] {
  return [...holder.find('expression')].flatMap((node): Walk[] => {
    const { syntax, name } = node;
    if (syntax.kind !== 'for' && name !== 'keys' && name !== 'values') return [];
    if (!showsOrder(node) || node.closest('call', (call) => pinAt(call))) return [];
    if (syntax.kind === 'for') {
      const collection = node.child(syntax.collection);
      return !syntax.key && isSorted(collection) ? [{ kind: 'for', node, collection }] : [];
    }
    const collection = node.elements().first();
    return collection ? [{ kind: name === 'keys' ? 'keys' : 'values', node, collection }] : [];
  });
}
