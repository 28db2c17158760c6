import type { Analysis } from '../analysis/analysis.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { isSecretLine } from '../analysis/secrets/secret-lines.js';
import type { Verdict } from '../migrate/one-time-files.js';
import { isConfiguration, isMock, isTest } from '../model/file-names.js';
import { posix } from 'node:path';
import { characterCount } from '../syntax/characters.js';
import type { Place } from '../syntax/source.js';
import type { Change } from '../tree/change.js';
import type { Node } from '../tree/node.js';
import type { Refusal } from '../tree/refusal.js';

/** A place in a file. Paths are from the working directory; lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The line itself. Absent where it may hold a variable's value. */
  readonly text?: string;
  /** How many characters of that line are meant. */
  readonly length?: number;
}

interface SiteBase {
  readonly transform: string;
  readonly address: string;
  readonly file: string;
  readonly line: number;
  readonly warnings: readonly string[];
}

export interface RewrittenSite extends SiteBase {
  readonly status: 'rewritten';
  /** Facts for the reviewer, such as where a list's value came from. */
  readonly notes: readonly string[];
  /** For a transform with `keepsPlan`: no difference was found, or a note says what could not be compared. */
  readonly rehearsal?: 'same' | 'undecided';
  /** From `count-to-for-each`: whether removing any one item now touches that item's objects alone. If not, a warning says why. */
  readonly stable?: boolean;
}

export interface SkippedSite extends SiteBase {
  readonly status: 'skipped';
  readonly code: string;
  readonly reason: string;
  readonly hint: string;
  /** The flag that settles it, if the hint offers one that needs nothing more from you. `name` has no dashes in front. */
  readonly flag?: { readonly name: string; readonly value?: string } | undefined;
  /** Where the cause is. */
  readonly at: Location;
  /** @internal As in its refusal. It is gone once the hint has the commands. */
  readonly needsPlanOf?: string | undefined;
}

/** One block that has a transform's fault, and what became of it. */
export type Site = RewrittenSite | SkippedSite;

/** A file that could not be read, or the journal of a write that was interrupted. */
export interface Problem {
  /** From the working directory. */
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  /** The cause. */
  readonly message: string;
  /** Only for a journal: some files are new and some are old. */
  readonly kind?: 'interrupted-write';
}

/** Whatever made a message, the addresses in it lose their secret keys here. */
function throughGate(site: Node, message: string): string {
  return message.includes('["') ? gateOf(site.module).redact(message) : message;
}

/** @internal */
export function rewrittenSite(transform: string, site: Node, change?: Change): RewrittenSite {
  const warnings = Array.from(new Set(change?.warnings.get(site)), (text) => throughGate(site, text));
  const rehearsal = change?.rehearsals.get(site);
  const notes = Array.from(new Set(change?.notes.get(site)), (text) => throughGate(site, text));
  return {
    transform,
    address: site.top?.address ?? '',
    file: site.file.path,
    line: site.line,
    status: 'rewritten',
    warnings,
    notes,
    ...(rehearsal && { rehearsal }),
  };
}

/** @internal */
export function skippedSite(transform: string, site: Node, refusal: Refusal): SkippedSite {
  const { code, reason, hint, flag, at, place, needsPlanOf } = refusal;
  const { address, file, line } = rewrittenSite(transform, site);
  const location = locationOf(site.module.analysis, place ?? (at ?? site).place);
  const words = { reason: throughGate(site, reason), hint: throughGate(site, hint) };
  return {
    transform,
    address,
    file,
    line,
    status: 'skipped',
    code,
    ...words,
    ...(flag && { flag }),
    at: location,
    warnings: [],
    ...(needsPlanOf && { needsPlanOf }),
  };
}

/** @internal The site of a command that edits no code, but only one-time files. */
export function siteOfVerdict(analysis: Analysis, command: string, verdict: Verdict): Site {
  const { address, path, line = 1, refusal, notes = [], warnings = [] } = verdict;
  const file = analysis.snapshot.display(path);
  const site = { transform: command, address, file, line, warnings };
  if (!refusal) return { ...site, status: 'rewritten', notes };
  const { code, reason, hint, flag, place } = refusal;
  return {
    ...site,
    status: 'skipped',
    code,
    reason,
    hint,
    ...(flag && { flag }),
    at: place ? locationOf(analysis, place) : { file, line, column: 1 },
  };
}

function locationOf(analysis: Analysis, { source, start, end }: Place): Location {
  const location = { file: analysis.snapshot.display(source.path), ...source.positionOf(start) };
  const name = posix.basename(source.path);
  if (source.error || source.isJson || !(isConfiguration(name) || isTest(name) || isMock(name))) return location;
  if (
    source.file.items.some(
      (item) => item.kind === 'block' && item.type === 'variable' && item.start <= start && start < item.end,
    )
  )
    return location;
  if (isSecretLine(analysis, source, location.line)) return location;
  const lineStart = source.text.lastIndexOf('\n', start - 1) + 1;
  const text = (/^.*/.exec(source.text.slice(lineStart, start + 1000)) as RegExpExecArray)[0];
  const length = characterCount(text.slice(start - lineStart, end - lineStart));
  return { ...location, text: text.replace(/^\uFEFF/, ''), length };
}
