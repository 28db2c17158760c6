// The places where code spells out the name of an attribute, a key, a variable or an output.
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { copyOf, type Substitute } from './copy.js';
import { type Expression, isExpression } from './expression.js';
import type { Node } from './node.js';

/** The expressions in a node that have a name as a string, as a `.name` step, or at the end of their address. */
export function expressionsNaming(node: Node, name: string): Node[] {
  return substitutesIn(node, name, name).map((each) => each.node);
}

/** An expression's code with another name in all those places. */
export function withNameChanged(expression: Expression, from: string, to: string): Fragment {
  return copyOf(expression, substitutesIn(expression, from, to));
}

function substitutesIn(outer: Node, from: string, to: string): Substitute[] {
  return [...(isExpression(outer) ? [outer] : []), ...outer.find('expression')].flatMap((node): Substitute[] => {
    if (node.kind === 'template') return node.literal === from ? [{ node, code: hcl`${to}` }] : [];
    if (!('steps' in node)) return [];
    const steps = node.steps.filter(({ kind, name }) => kind === 'attribute' && name === from);
    const inSteps = steps.map(({ span }) => ({ node, span, code: `.${to}` }));
    if (node.kind !== 'reference' || !node.address.endsWith(`.${from}`)) return inSteps;
    return [{ node, span: node.upTo(0).span, code: node.address.slice(0, -from.length) + to }, ...inSteps];
  });
}
