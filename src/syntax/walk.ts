import type { Node } from './ast.js';

type Visitor = (node: Node) => boolean | void;

/** In source order. Labels and loop variables are not nodes. */
export function childrenOf(node: Node): readonly Node[] {
  if (node.kind === 'block' || node.kind === 'file') return node.items;
  if (node.kind === 'attribute') return [node.value];
  if (node.kind === 'call') return node.args;
  if (node.kind === 'tuple') return node.elements;
  if (node.kind === 'object') return node.properties;
  if (node.kind === 'template') return node.parts;
  const children: Node[] = [];
  walkChildren(node, (child) => {
    children.push(child);
    return false;
  });
  return children;
}

/** Visits a node and then its descendants, in source order. A visit that returns `false` skips that node's children. */
export function walk(node: Node, visit: Visitor): void {
  if (visit(node) !== false) walkChildren(node, visit);
}

function walkAll(nodes: readonly Node[], visit: Visitor): void {
  for (let index = 0; index < nodes.length; index++) walk(nodes[index] as Node, visit);
}

function walkChildren(node: Node, visit: Visitor): void {
  switch (node.kind) {
    case 'attribute-step':
    case 'variable':
    case 'text':
    case 'keyword':
    case 'number':
    case 'bare-key':
    case 'splat-step':
      return;
    case 'attribute':
      return walk(node.value, visit);
    case 'traversal':
      walk(node.source, visit);
      return walkAll(node.steps, visit);
    case 'template':
      return walkAll(node.parts, visit);
    case 'block':
    case 'file':
      return walkAll(node.items, visit);
    case 'property':
      walk(node.key, visit);
      return walk(node.value, visit);
    case 'call':
      return walkAll(node.args, visit);
    case 'tuple':
      return walkAll(node.elements, visit);
    case 'object':
      return walkAll(node.properties, visit);
    case 'interpolation':
    case 'parentheses':
      return walk(node.expression, visit);
    case 'index-step':
      return walk(node.key, visit);
    case 'unary':
      return walk(node.operand, visit);
    case 'binary':
      walk(node.left, visit);
      return walk(node.right, visit);
    case 'conditional':
      walk(node.condition, visit);
      walk(node.whenTrue, visit);
      return walk(node.whenFalse, visit);
    case 'for':
      walk(node.collection, visit);
      if (node.key) walk(node.key, visit);
      walk(node.value, visit);
      if (node.condition) walk(node.condition, visit);
      return;
    case 'if-directive':
      walk(node.condition, visit);
      walkAll(node.whenTrue, visit);
      return walkAll(node.whenFalse, visit);
    case 'for-directive':
      walk(node.collection, visit);
      return walkAll(node.parts, visit);
  }
}
