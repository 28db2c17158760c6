import { callsIn, folderOfSource, isComputedSource, moduleSourcesInText, sourcesInText } from './calls.js';
import { type Discovery, discover } from './discovery.js';
import { isConfiguration } from './file-names.js';
import { addTo } from './groups.js';
import { pathIn } from './paths.js';
import type { Snapshot } from './snapshot.js';

/** What the rest of the git work tree says of the given folder. Its text is skimmed, and parsed only where it calls. */
export interface Surroundings extends Discovery {
  /** For each folder, the outside folders whose text names it as a local source. */
  readonly mentions: ReadonlyMap<string, readonly string[]>;
  /** The outside folders that have a `module` block whose source is an expression. */
  readonly computingSources: readonly string[];
  readonly remoteSources: readonly string[];
}

export function survey(snapshot: Snapshot, workTree: string): Surroundings {
  const found = discover(snapshot, workTree, snapshot.folder);
  const mentions = new Map<string, string[]>();
  const computingSources = new Set<string>();
  const remoteSources = new Set<string>();
  for (const dir of found.modules) {
    for (const { name } of snapshot.list(dir).filter((entry) => entry.kind === 'file' && isConfiguration(entry.name))) {
      const text = snapshot.skim(pathIn(dir, name), callsIn);
      for (const source of sourcesInText(text)) {
        const folder = folderOfSource(snapshot, dir, source);
        if (folder === undefined) remoteSources.add(source);
        else addTo(mentions, folder, dir);
      }
      if (text.includes('module') && moduleSourcesInText(text).some(isComputedSource)) computingSources.add(dir);
    }
  }
  return { ...found, mentions, computingSources: [...computingSources], remoteSources: [...remoteSources] };
}
