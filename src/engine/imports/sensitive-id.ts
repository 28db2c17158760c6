import type { Bindings } from '../../analysis/evaluator/evaluate.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Expression } from '../../syntax/ast.js';
import { deepMarks } from '../../values/marks.js';
import { timingOf } from '../../values/unknowns.js';
import type { Refusal } from '../refusal.js';
import { piecesOf } from './literal.js';
import type { ImportTarget } from './target.js';

/** Why a target gets no `import` block: a plan prints each import id, and a part of this one is sensitive. */
export function shownInPlan(target: ImportTarget, instances: readonly ModuleInstance[]): Refusal | undefined {
  const pieces = piecesOf(target.id.syntax).filter((piece) => typeof piece !== 'string');
  const holdsSecret = (instance: ModuleInstance): boolean =>
    target
      .expand(instance)
      .instances.some(({ bindings }) => pieces.some((piece) => isSecret(instance, piece, bindings)));
  if (!instances.some(holdsSecret)) return undefined;
  return {
    code: 'sensitive-id',
    reason: `A part of the import id of ${target.block.address} is sensitive, and the plan would show it.`,
    hint: 'If it is no secret, wrap it in nonsensitive() and run again. Otherwise make this change by hand, with `terraform import`.',
  };
}

/** The id of a resource has a mark if its `count` is sensitive. Every plan shows that id all the same. */
function isSecret(instance: ModuleInstance, piece: Expression, bindings: Bindings): boolean {
  const value = instance.evaluate(piece, bindings);
  const last = piece.kind === 'traversal' ? piece.steps.at(-1) : undefined;
  const isIssuedId = last?.kind === 'attribute-step' && /(^|_)id$/.test(last.name) && timingOf(value) === 'apply';
  return deepMarks(value).sensitive && !isIssuedId;
}
