import type { ModuleInstance } from '../../analysis/module-instance.js';
import { type Gate, gateOf } from '../../analysis/secrets/gate.js';
import type { Expression } from '../../syntax/ast.js';
import { deepMarks, originsOnly } from '../../values/marks.js';
import { timingOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import type { Refusal } from '../../tree/refusal.js';
import { piecesOf } from './literal.js';
import type { ImportTarget } from './target.js';

/** Why a target gets no `import` block: a plan prints each import id, and a part of this one is sensitive. */
export function shownInPlan(target: ImportTarget, instances: readonly ModuleInstance[]): Refusal | undefined {
  const pieces = piecesOf(target.id.syntax).filter((piece) => typeof piece !== 'string');
  const gate = gateOf(target.block.module);
  const holdsSecret = (instance: ModuleInstance): boolean => {
    const { instances: repetitions, marks } = target.expand(instance);
    return repetitions.some(({ bindings }) =>
      pieces.some((piece) => isSecret(instance.evaluate(piece, bindings), piece, gate, marks.sensitive)),
    );
  };
  if (!instances.some(holdsSecret)) return undefined;
  return {
    code: 'sensitive-id',
    reason: `A part of the import id of ${target.block.address} is sensitive, and the plan would show it.`,
    hint: 'If it is no secret, wrap it in nonsensitive() and run again. Otherwise make this change by hand, with `terraform import`.',
  };
}

/**
 * A sensitive switch, as in `count = var.token != "" ? 1 : 0`, lends its mark to the ids and the items behind it. Every
 * plan shows those all the same.
 */
function isSecret(value: Value, piece: Expression, gate: Gate, isBehindSwitch: boolean): boolean {
  if (!deepMarks(value).sensitive) return false;
  if (value.kind === 'string' && isBehindSwitch)
    return gate.whySecret({ ...value, marks: originsOnly(value.marks) }) !== undefined;
  const last = piece.kind === 'traversal' ? piece.steps.at(-1) : undefined;
  return !(last?.kind === 'attribute-step' && /(^|_)id$/.test(last.name) && timingOf(value) === 'apply');
}
