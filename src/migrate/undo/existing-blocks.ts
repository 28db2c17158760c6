// Fits the way back among the `moved` and `removed` blocks that the code has already.
import type { Analysis } from '../../analysis/analysis.js';
import { historyOf, statementsOf } from '../../analysis/history.js';
import { placeOf } from '../../model/module.js';
import type { Refusal } from '../../tree/refusal.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { moduleOfHolder, overlaidRoot } from '../holders.js';
import { type Earlier, type Ends, isWhole, statementsInCallees } from '../move-clashes.js';
import { blockAddress } from '../one-time-files.js';

/** The blocks that name the resources and calls of these addresses. One that is not `everywhere` holds for only some instances of the folder. */
function statementsAbout(
  analysis: Analysis,
  dir: string,
  addresses: readonly (readonly Segment[])[],
): (Earlier & { everywhere: boolean })[] {
  const model = moduleOfHolder(analysis, dir);
  if (!model) return [];
  const isUnit = overlaidRoot(analysis, dir) !== undefined;
  const history = historyOf(analysis, model);
  return addresses.flatMap((address) => [
    ...(history.get(address[0]?.name ?? '') ?? [])
      .filter(({ unit, calls }) => !isUnit || (calls.length === 0 && (unit ?? dir) === dir))
      .map((mention) => ({ ...mention, everywhere: mention.calls.length === 0 && (mention.unit ?? dir) === dir })),
    ...statementsInCallees({ analysis, model }, address).map((each) => ({ ...each, everywhere: true })),
  ]);
}

function isSame(a: readonly Segment[] | undefined, b: readonly Segment[]): boolean {
  return a?.length === b.length && a.every(({ name, key }, depth) => name === b[depth]?.name && key === b[depth].key);
}

/**
 * The block to write for a move; undefined if it is there. Terraform lets only one block lead to an address, so where
 * an earlier one does, the move leads to the start of that one's chain.
 */
export function moveToWrite(analysis: Analysis, dir: string, move: Ends): Ends | Refusal | undefined {
  const passed = new Set<string>();
  for (let { to } = move; ; ) {
    const wanted = { from: move.from, to };
    const others = statementsAbout(analysis, dir, [move.from, to]).filter(
      ({ statement }) => statement.to && isWhole(statement) === isWhole(move),
    );
    const same = others.filter((each) => isSame(each.from, wanted.from) && isSame(each.to, wanted.to));
    if (same.some(({ everywhere }) => everywhere)) return undefined;
    const arriving = others.find((each) => !same.includes(each) && isSame(each.to, wanted.to));
    if (!arriving) {
      const leaving = others.find((each) => !same.includes(each) && isSame(each.from, move.from));
      const returning = others.find((each) => isSame(each.to, move.from) && isSame(each.from, wanted.to));
      const rival = leaving ?? returning;
      return rival ? contradiction(move, rival) : wanted;
    }
    const start = arriving.everywhere ? arriving.from : undefined;
    if (!start || passed.has(formatAddress(start)) || isWhole({ from: move.from, to: start }) !== isWhole(move))
      return contradiction(move, arriving);
    passed.add(formatAddress(start));
    to = start;
  }
}

function contradiction({ to }: Ends, { statement }: Earlier): Refusal {
  return {
    code: 'existing-move',
    reason: `The way back to ${blockAddress(to)} contradicts the existing move from ${formatAddress(statement.from)}.`,
    hint: 'If that is the move of a later migration, revert and undo that one first. Otherwise delete the block once every environment has applied it, and run again.',
    place: placeOf(statement.declaration),
  };
}

export function hasRemovedBlock({ project }: Analysis, dir: string, resource: readonly Segment[]): boolean {
  const module = project.moduleAt(dir);
  return (
    module !== undefined &&
    statementsOf(module).some(({ from, to }) => !to && blockAddress(from) === blockAddress(resource))
  );
}
