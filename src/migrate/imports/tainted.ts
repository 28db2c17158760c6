import type { ModuleInstance } from '../../analysis/module-instance.js';
import { deepMarks, originsOf } from '../../values/marks.js';
import { whereIs } from '../evidence.js';
import type { Refusal } from '../../tree/refusal.js';
import type { ImportTarget } from './target.js';

/**
 * Why an import must wait for the apply that replaces a tainted instance. An id that reads one fails the plan. Writing
 * the deployed id out is no cure: a taint is mostly left by a creation that failed, so the object may not exist.
 */
export function restsOnTainted(target: ImportTarget, instance: ModuleInstance): Refusal | undefined {
  const deployed = instance.state?.tainted.size ? instance.deployed : undefined;
  if (!deployed) return undefined;
  const expansion = target.expand(deployed);
  const ids = expansion.instances.map(({ bindings }) => deepMarks(deployed.evaluate(target.id.syntax, bindings)));
  const taint = originsOf([expansion.marks, ...ids]).find(({ kind }) => kind === 'tainted');
  return (
    taint && {
      code: 'tainted',
      reason: `The import id of ${target.block.address}${whereIs(instance)} depends on ${taint.description}. The next apply replaces that and what is built on it, so the plan would not know the id.`,
      hint: taint.hint as string,
    }
  );
}
