import type { Deployment } from '../../analysis/deployment.js';
import { isTerragruntFile, UNDO_STEM } from '../../model/file-names.js';
import type { FileWrite } from '../../model/file-write.js';
import { pathIn } from '../../model/paths.js';
import type { Analysis } from '../../analysis/analysis.js';
import { Source } from '../../syntax/source.js';
import type { Refusal } from '../../tree/refusal.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { FORMAT_LINE } from '../format-line.js';
import type { Ends } from '../move-clashes.js';
import { UNDO_HEADER } from '../one-time-files.js';

/** What takes state back: the blocks of one folder or, with `script`, the commands of one deployment. */
export interface WayBack {
  readonly dir: string;
  readonly script?: { readonly deployment: Deployment; readonly workspace?: string | undefined } | undefined;
  moves: readonly Ends[];
  /** Resources, at the addresses that the moves lead to. */
  forgets: readonly (readonly Segment[])[];
  /** Where the reverted code has an address, once all the moves are made. */
  readonly follow: (address: readonly Segment[]) => readonly Segment[];
}

/** Reports that the way back for a block, as a folder names it, cannot be written. */
export type Refuse = (dir: string, address: readonly Segment[], refusal: Refusal) => void;

/** Terragrunt copies a unit's files over its module's, so the two never share a name. */
export function undoFileName({ snapshot }: Analysis, dir: string): string {
  return `${UNDO_STEM}${snapshot.list(dir).some(({ name }) => isTerragruntFile(name)) ? '-unit' : ''}.tf`;
}

export function movedBlock({ from, to }: Ends): string {
  return `moved {\n  from = ${formatAddress(from)}\n  to   = ${formatAddress(to)}\n}`;
}

/** A folder's undo file with more blocks at its end. A new one takes the line endings of a file beside it. */
export function undoFileWith(
  analysis: Analysis,
  dir: string,
  blocks: readonly string[],
): FileWrite & { after: string } {
  const { snapshot, project } = analysis;
  const path = pathIn(dir, undoFileName(analysis, dir));
  const [original, current] = [snapshot.original(path), snapshot.source(path)].map((source) =>
    source instanceof Source ? source.text : undefined,
  );
  const eol = (original ?? project.moduleAt(dir)?.files[0]?.source.text)?.includes('\r\n') ? '\r\n' : '\n';
  const start = current?.trim() ? current.replace(/(?<!\n)$/, eol) : UNDO_HEADER + eol + FORMAT_LINE + eol;
  return {
    path,
    before: original,
    after: start + blocks.map((block) => `\n${block}\n`.replaceAll('\n', eol)).join(''),
  };
}
