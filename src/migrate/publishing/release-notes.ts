import type { Change } from '../../tree/change.js';
import { listed } from '../../tree/refusal.js';
import type { Publication } from '../../tree/state-changes.js';

const MOST_BLOCKS = 6;

/** A paragraph that tells a module's callers what some changes ask of them; undefined if they ask nothing. */
export function releaseNotesOf(changes: readonly Change[]): string | undefined {
  const all = changes.flatMap(({ publications }) => publications);
  if (all.length === 0) return undefined;
  const labels = (kind: Publication['kind']): string[] => all.flatMap((each) => (each.kind === kind ? each.label : []));
  const [rekeyed, adopted, pins] = [labels('rekey'), labels('adopt'), labels('pins')];
  const inputs = all.flatMap(({ itemInputs }) => itemInputs);
  const sentences = [
    rekeyed.length > 0 && `This release gives new keys to the instances of ${listed(rekeyed, MOST_BLOCKS)}.`,
    adopted.length > 0 && `This release manages objects that already exist as ${listed(adopted, MOST_BLOCKS)}.`,
    'Change the version and nothing else, run `terraform init` and then `tf-codemod upgrade`, and check that the plan only moves and imports.',
    `Without that step, the plan would ${rekeyed.length > 0 ? 'destroy those objects and ' : 'try to '}create them again.`,
    inputs.length > 0 && `${knownAtPlan(inputs)}.`,
    pins.length > 0 && `The upgrade also sets ${listed(pins, Infinity)}, so that each item keeps its position.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** What new keys ask of some inputs, as a sentence without its full stop. */
export function knownAtPlan(inputs: readonly string[]): string {
  return `The keys come from ${listed(inputs, Infinity)}, whose items must now be distinct, not sensitive, and known at plan time`;
}
