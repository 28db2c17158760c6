// The way back as `moved` and `removed` blocks.
import type { Analysis } from '../../analysis/analysis.js';
import type { FileWrite } from '../../model/file-write.js';
import { cached } from '../../model/groups.js';
import { pathIn } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import type { Segment } from '../../values/address.js';
import { checkVersions } from '../evidence.js';
import { otherFormatRefusal } from '../format-line.js';
import { moduleOfHolder, rootsOfHolder } from '../holders.js';
import { blockAddress, type HeldAddress, type Verdict } from '../one-time-files.js';
import { REMOVED, removedBlock } from '../requested-moves.js';
import { hasRemovedBlock, moveToWrite } from './existing-blocks.js';
import { lookUp } from './presence.js';
import { movedBlock, type Refuse, undoFileName, undoFileWith, type WayBack } from './way-back.js';

interface Blocks {
  readonly files: FileWrite[];
  readonly verdicts: Verdict[];
  readonly destinations: HeldAddress[];
  readonly forgotten: HeldAddress[];
}

/** The new blocks of one resource or call. They are written together, or not at all. */
interface Site {
  readonly block: readonly Segment[];
  /** The text of each `moved` block, and where the object is after all the moves. */
  readonly moved: Map<string, readonly Segment[]>;
  readonly removed: Set<string>;
  readonly warnings: string[];
  refusal?: Refusal;
}

export function blocksOf(now: Analysis, ways: readonly WayBack[], refuse: Refuse): Blocks {
  const byFolder = new Map<string, Map<string, Site>>();
  const siteOf = (dir: string, block: readonly Segment[]): Site =>
    cached(
      cached(byFolder, dir, () => new Map<string, Site>()),
      blockAddress(block),
      () => ({ block, moved: new Map(), removed: new Set<string>(), warnings: [] }),
    );

  for (const way of ways) {
    for (const move of way.moves.toReversed()) {
      const result = moveToWrite(now, way.dir, move);
      if (isRefusal(result)) siteOf(way.dir, way.follow(move.to)).refusal ??= result;
      else if (result) siteOf(way.dir, way.follow(move.to)).moved.set(movedBlock(result), way.follow(move.to));
    }
    for (const imported of way.forgets) {
      const { dir, resource } = homeOf(now, way.dir, imported);
      if (hasRemovedBlock(now, dir, resource) || hasRemovedBlock(now, way.dir, imported)) continue;
      const site = siteOf(dir, resource);
      const model = moduleOfHolder(now, dir);
      const feature = {
        ...REMOVED,
        otherwise: 'pass --state-commands to get `state rm` commands instead',
        worksAsCommands: true,
      };
      const versions = model ? checkVersions({ analysis: now, model }, rootsOfHolder(now, dir), feature) : [];
      if (isRefusal(versions)) site.refusal ??= versions;
      else site.warnings.push(...versions);
      site.removed.add(removedBlock(blockAddress(resource)));
    }
  }

  const blocks: Blocks = { files: [], verdicts: [], destinations: [], forgotten: [] };
  for (const [dir, sites] of byFolder) {
    const path = pathIn(dir, undoFileName(now, dir));
    const obstacle = whyUnwritable(now, dir);
    const code: string[] = [];
    let line = undoFileWith(now, dir, []).after.split('\n').length + 1;
    for (const [address, { block, moved, removed, warnings, refusal = obstacle }] of sites) {
      if (refusal) {
        refuse(dir, block, refusal);
        continue;
      }
      blocks.verdicts.push({ address, path, line, warnings: [...new Set(warnings)] });
      for (const text of [...moved.keys(), ...removed]) {
        code.push(text);
        line += text.split('\n').length + 1;
      }
      for (const to of moved.values()) blocks.destinations.push({ dir, address: to });
      if (removed.size > 0) blocks.forgotten.push({ dir, address: block });
    }
    if (code.length > 0) blocks.files.push(undoFileWith(now, dir, code));
  }
  return blocks;
}

/** A `removed` block in the resource's own module also serves the callers that came after the migration. */
function homeOf(
  now: Analysis,
  dir: string,
  resource: readonly Segment[],
): { dir: string; resource: readonly Segment[] } {
  const own = lookUp(now, dir, resource, 0).modules[resource.length - 1];
  const isEditable = own && now.project.modules.includes(own) && !now.project.offLimits(own.dir);
  return isEditable ? { dir: own.dir, resource: resource.slice(-1) } : { dir, resource };
}

function whyUnwritable(now: Analysis, dir: string): Refusal | undefined {
  const name = undoFileName(now, dir);
  const path = pathIn(dir, name);
  const entry = now.snapshot.list(dir).find((each) => each.name === name);
  const source = entry && now.snapshot.source(path);
  if (
    !entry ||
    (!entry.isLink && source instanceof Source && !source.isLossy && now.project.sharersOf(path).length <= 1)
  )
    return otherFormatRefusal(now.snapshot, path);
  return {
    code: 'shared-file',
    reason: `The way back needs an addition to ${now.snapshot.display(path)}, which is no plain UTF-8 file of that folder alone.`,
    hint: 'Rename it, and run again.',
  };
}
