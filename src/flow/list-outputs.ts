import type { ListOutput } from '../analysis/known-modules.js';
import { knownModuleOf } from '../analysis/known-outputs.js';
import type { Block } from '../tree/block.js';

/** What an output of a call holds, if the call is of a known module outside the tree and the output is a list of ids. */
export function listOutputOf(call: Block, name: string): ListOutput | undefined {
  if (call.keyword !== 'module' || call.module.callee(call)) return undefined;
  const output = knownModuleOf(call.module.model, call.address)?.outputs.get(name);
  return output?.isGenerated ? output : undefined;
}
