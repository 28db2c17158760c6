// What a commit did to the addresses in state without a move or an import that says how.
import type { Analysis } from '../../analysis/analysis.js';
import { isWithin } from '../../model/paths.js';
import type { Refusal } from '../../tree/refusal.js';
import { lineOf, type Verdict } from '../one-time-files.js';
import { changedModules, type Revisions, type StateRecord } from './records.js';
import { notReverted, sourceIn } from './reverted.js';

const HINT =
  'If its moves, imports or scripts are in another commit, undo that one. Callers of a published module undo their own upgrade. If it was never deployed, pass --undeployed.';

/** A commit that has records may also add a resource that is really new, whose revert is meant to destroy it. That gets a caution. */
export function unrecordedChanges(
  revisions: Revisions,
  now: Analysis,
  records: readonly StateRecord[],
): { verdicts: Verdict[]; cautions: string[] } {
  const addresses = records.flatMap(({ moves, imports }) => [
    ...moves.flatMap(({ from, to }) => [from, to]),
    ...imports,
  ]);
  const recorded = new Set(addresses.map((address) => address.at(-1)?.name));
  const verdicts: Verdict[] = [];
  const cautions: string[] = [];
  for (const module of changedModules(revisions)) {
    const [earlier, current] = [revisions.before, now].map(({ project }) => project.moduleAt(module.dir));
    if (!earlier || !current || !isWithin(now.snapshot.folder, module.dir)) continue;
    for (const block of [...module.blocks('resource'), ...module.blocks('module')]) {
      const { address } = block;
      if (recorded.has(address)) continue;
      const refuse = (refusal: Refusal, at = block): void =>
        void verdicts.push({ address, path: at.file.path, line: lineOf(at), refusal });
      const [was, became, is] = [earlier, module, current].map((each) => each.repetition(address)?.syntax.name);
      const declaration = current.block(address);
      const isInAddress = (): boolean => addresses.some((each) => each.some(({ name }) => name === address));
      const mention = (reason: string, hint: string): void => {
        if (records.length > 0) cautions.push(reason);
        else refuse({ code: 'not-recorded', reason, hint });
      };
      if (!earlier.block(address) && !declaration && !isInAddress())
        mention(
          `The commit added ${address} and has no move or import for it, so the plan destroys it wherever the commit was applied.`,
          HINT,
        );
      const [oldSource, newSource] = [revisions.before, revisions.after].map((each) =>
        sourceIn(each, { dir: module.dir, call: address }),
      );
      if (earlier.block(address) && oldSource !== newSource && !revisions.after.project.calleeOf(module, address)) {
        const reason = `The commit changed the version of ${address}. Any moved block that the newer one ships is not in the commit, and is not reversed.`;
        mention(
          reason,
          'If that module has such blocks, add each with its ends swapped. Check the plan with `tf-codemod verify`.',
        );
      }
      if (!declaration || !earlier.block(address) || (was === 'for_each') === (became === 'for_each')) continue;
      if (now.instancesOf(current).every((instance) => instance.expand(address).instances.length === 0)) continue;
      const reason = `The commit gave ${address} other keys, and has no move or script that says which.`;
      refuse(
        is === became
          ? notReverted(`The code still has ${address} as the commit made it`, declaration)
          : { code: 'not-recorded', reason, hint: HINT },
        declaration,
      );
    }
  }
  return { verdicts, cautions };
}
