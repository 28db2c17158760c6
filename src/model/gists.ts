// What the text of the modules in the given folder shows, for a run that wants few of them parsed. A gist may show
// more than the code has, as of a call in a comment, so it only chooses what to parse.
import { folderOfSource, sourcesInText } from './calls.js';
import { withTestsFolder } from './discovery.js';
import { isConfiguration, isTest } from './file-names.js';
import { addTo, cached } from './groups.js';
import { pathIn } from './paths.js';
import type { Snapshot } from './snapshot.js';

export interface Gist {
  readonly sources: string[];
  /** Whether the source of a `module` block may be more than a plain text. */
  computesSource: boolean;
  /** Whether it may call `fileset()` or `fileexists()`. */
  listsFiles: boolean;
  /** As `endingsReadBy` gives them. */
  readonly endingsRead: string[];
}

const MODULE_BLOCK = /\bmodule[ \t]+["\w-]+\s*\{|"module"\s*:/;
const COMPUTED_SOURCE = /\bsource"?\s*[=:]\s*(?!"[^"$%\\\n]*"\s*(?:$|[#/,}]))\S/m;
const FILE_CALL = /file(?:set|exists)?\s*\(/;
const LISTING_CALL = /file(?:set|exists)\s*\(/;
const READING_CALL = /file\s*\(\s*(?:"((?:[^"$\\\n]|\$\{[^{}"\n]*\})*)"\s*[,)])?/g;

/** For each call of `file()` or `templatefile()` in a text, how the name of its file ends. That is empty if it is computed. */
export function endingsReadBy(text: string): string[] {
  return Array.from(text.matchAll(READING_CALL), ([, path = '']) => path.split(/[/}]/).at(-1) as string);
}

export class Gists {
  readonly #byFolder = new Map<string, Gist>();
  readonly #order: ReadonlyMap<string, number>;
  readonly #callers = new Map<string, string[]>();
  readonly #computing: string[] = [];

  /** `known` has the gists of any folders that need no new look, and gets the others. */
  constructor(snapshot: Snapshot, dirs: readonly string[], known: Map<string, Gist>) {
    this.#order = new Map(dirs.map((dir, index) => [dir, index]));
    for (const dir of dirs) {
      const gist = cached(known, dir, () => gistOf(snapshot, dir));
      this.#byFolder.set(dir, gist);
      if (gist.computesSource) this.#computing.push(dir);
      for (const source of new Set(gist.sources)) {
        const folder = folderOfSource(snapshot, dir, source);
        if (folder !== undefined) addTo(this.#callers, folder, dir);
      }
    }
  }

  /** The folders whose gists pass a test. */
  where(test: (gist: Gist) => boolean): string[] {
    return [...this.#byFolder].flatMap(([dir, gist]) => (test(gist) ? dir : []));
  }

  /** The folders of the modules that may call the one in a folder. */
  mayCall(dir: string): string[] {
    const found = new Set([...(this.#callers.get(dir) ?? []), ...this.#computing]);
    return [...found].sort((a, b) => (this.#order.get(a) as number) - (this.#order.get(b) as number));
  }
}

export function gistOf(snapshot: Snapshot, dir: string): Gist {
  const gist: Gist = { sources: [], computesSource: false, listsFiles: false, endingsRead: [] };
  for (const { name, kind } of snapshot.list(dir)) {
    if (kind !== 'file' || !isConfiguration(name)) continue;
    const text = snapshot.skim(pathIn(dir, name));
    if (MODULE_BLOCK.test(text)) {
      for (const source of sourcesInText(text)) gist.sources.push(source);
      gist.computesSource ||= COMPUTED_SOURCE.test(text);
    }
    if (!FILE_CALL.test(text)) continue;
    gist.listsFiles ||= LISTING_CALL.test(text);
    for (const ending of endingsReadBy(text)) gist.endingsRead.push(ending);
  }
  // A test file that cannot be read counts as a caller of each source in its text.
  for (const folder of withTestsFolder(snapshot, dir))
    for (const { name } of snapshot.list(folder))
      if (isTest(name)) gist.sources.push(...sourcesInText(snapshot.skim(pathIn(folder, name))));
  return gist;
}
