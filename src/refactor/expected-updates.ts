import { argumentAround } from '../tree/blocks.js';
import type { Change } from '../tree/change.js';
import type { Node } from '../tree/node.js';

/** Declares that the argument, local value or output that a node is in gets another value on purpose. */
export function expectUpdateAt(node: Node, change: Change): void {
  const { top, module } = node;
  const name = argumentAround(node);
  const variable = top?.keyword === 'module' ? module.callee(top)?.block(`var.${name}`) : undefined;
  if (variable) change.expect('updates', variable, { arguments: ['value'] });
  else if (top?.keyword === 'locals')
    change.expect('updates', { module, address: `local.${name}` }, { arguments: ['value'] });
  else if (top) change.expect('updates', top, { arguments: [name] });
}
