import type { Block } from './block.js';
import type { Node } from './node.js';

/** Whether a node is in a destroy-time provisioner or its connection, which can read only `self` and the instance's key. */
export function runsAtDestroy(node: Node): boolean {
  const provisioner = node.closest('block', { keyword: 'provisioner' });
  if (provisioner) return isForDestroy(provisioner);
  const isInConnection = node.closest('block', { keyword: 'connection' }) !== undefined;
  return isInConnection && node.top?.blocks('provisioner').some(isForDestroy) === true;
}

function isForDestroy(provisioner: Block): boolean {
  const when = provisioner.attribute('when')?.value.unwrapped;
  return (when?.kind === 'name' ? when.root : when?.literal) === 'destroy';
}
