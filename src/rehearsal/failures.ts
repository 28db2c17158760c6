import type { Failure } from './evaluation.js';
import { differs, type Finding, undecided } from './findings.js';
import { GIVEN } from './graph.js';
import type { Trial } from './trial.js';

function placeOf({ node, part }: Failure): string {
  const isOnlyPart = part === GIVEN || part === 'value';
  return isOnlyPart ? node.id : `${part} of ${node.id}`;
}

/** The errors of the new code, among all that a trial has evaluated. They refute nothing if the old code fails too. */
export function failureFindings(trial: Trial): Finding[] {
  const { impact } = trial.stage;
  const [oldFailure] = trial.old.failures.values();
  return [...trial.new.failures].flatMap(([key, failure]) => {
    const pair = impact.pairOf(failure.node);
    if (!oldFailure) return differs(pair, `the new code would fail in ${placeOf(failure)}: ${failure.message}`);
    return trial.old.failures.has(key) ? [] : undecided(pair, `the old code fails in ${placeOf(oldFailure)}`);
  });
}
