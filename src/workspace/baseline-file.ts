import { matchBaseline, type Search, wasSearched } from '../engine/gate/baseline.js';
import { baselineText, parseBaseline } from '../engine/gate/baseline-format.js';
import type { Identity } from '../engine/gate/fingerprints.js';
import { diskReader } from '../host/disk.js';
import { replaceFile } from '../host/single-file.js';
import { causeOf } from '../host/system-errors.js';
import { pathSuggestion } from '../host/typed-paths.js';
import { resolveLinks } from '../host/paths.js';
import { textOfDocument } from '../model/document.js';
import { resolvePath } from '../model/paths.js';
import { attempt, ReadError } from '../model/reader.js';
import { UsageError } from '../model/usage-error.js';

/** What a baseline did in a run of `check`. */
export interface BaselineCounts {
  /** The findings that it holds, which the report leaves out. */
  readonly hidden: number;
  /** Its entries whose findings are gone. An update has removed them. */
  readonly stale: number;
  /** Only after an update: how many of the hidden findings it did not hold before. */
  readonly added?: number;
}

/** Throws UsageError. */
export function openBaseline(typed: string | undefined, isUpdated: boolean = false): BaselineFile | undefined {
  if (typed !== undefined) return new BaselineFile(typed, isUpdated);
  if (isUpdated) throw new UsageError('--update-baseline needs --baseline FILE, which names the file to write.');
  return undefined;
}

/** A baseline on the disk. Its methods throw UsageError. */
export class BaselineFile {
  /** A real path. */
  readonly path: string;
  readonly #entries: readonly Identity[] | undefined;

  constructor(
    private readonly typed: string,
    private readonly isUpdated: boolean,
  ) {
    const cwd = diskReader.realPath(process.cwd()) as string;
    const document = attempt(() => diskReader.readDocument(resolvePath(cwd, typed)));
    if (document instanceof ReadError)
      throw new UsageError(`The baseline ${typed} cannot be read. ${document.message}`);
    if (!document && !isUpdated)
      throw new UsageError(`There is no baseline ${typed}.${pathSuggestion(typed)} --update-baseline writes one.`);
    this.path = resolvePath(cwd, resolveLinks(resolvePath(cwd, typed)));
    const text = document ? textOfDocument(document) : '';
    this.#entries = isUpdated && text.trim() === '' ? undefined : parseBaseline(text, typed);
  }

  /** The findings to leave out, after any update. `top` is the folder that their paths start from. */
  hide(found: readonly Identity[], search: Search, top: string): { hidden: Set<Identity>; counts: BaselineCounts } {
    const { held, unmatched } = matchBaseline(this.#entries ?? [], found);
    const kept = unmatched.filter((entry) => !wasSearched(search, entry, resolvePath(top, entry.path)));
    const stale = unmatched.length - kept.length;
    if (!this.isUpdated) return { hidden: held, counts: { hidden: held.size, stale } };
    this.#write([...new Map([...kept, ...found].map((entry) => [entry.fingerprint, entry])).values()]);
    return { hidden: new Set(found), counts: { hidden: found.length, stale, added: found.length - held.size } };
  }

  #write(entries: readonly Identity[]): void {
    const text = baselineText(entries);
    // A file that holds the same already keeps its line endings and its layout.
    if (this.#entries && baselineText(this.#entries) === text) return;
    try {
      replaceFile(this.path, text);
    } catch (error) {
      throw new UsageError(`The baseline ${this.typed} cannot be written: ${causeOf(error)}. It is as it was.`);
    }
  }
}
