import { stringIn } from './body.js';
import type { Module } from './module.js';
import type { Snapshot } from './snapshot.js';

/** A `source`, with the `module.name` that has it. An unreadable file shows only the source. */
export interface SourceUse {
  readonly address: string | undefined;
  readonly source: string;
}

export function isLocalSource(source: string): boolean {
  return /^\.\.?([/\\]|$)/.test(source);
}

export function localFolder(snapshot: Snapshot, from: string, source: string): string {
  return snapshot.resolve(source.replaceAll('\\', '/').replace(/\/+$/, '') || '/', from);
}

/** Every quoted `source` in a text, whether or not the text parses. */
export function sourcesInText(text: string): string[] {
  return Array.from(text.matchAll(/\bsource"?\s*[=:]\s*"([^"\n]+)/g), (match) => match[1] as string);
}

export function sourcesOf(snapshot: Snapshot, module: Module): SourceUse[] {
  const uses: SourceUse[] = [];
  const seen = new Set<string>();
  for (const { address, syntax } of module.blocks('module').toReversed()) {
    const source = stringIn(syntax, 'source');
    if (source === undefined || seen.has(address)) continue;
    seen.add(address);
    uses.push({ address, source });
  }
  uses.reverse();
  for (const { path } of module.unreadable) {
    for (const source of sourcesInText(snapshot.skim(path))) uses.push({ address: undefined, source });
  }
  return uses;
}

/** The path within its repository that a remote source names: `modules/vpc` for `git::...//modules/vpc?ref=v1`. */
export function subfolderOf(source: string): string | undefined {
  const path = source.replace(/\?.*/, '').replace('://', ':');
  const at = path.indexOf('//');
  return at < 0 ? undefined : path.slice(at + 2).replace(/^\.?\/+|\/+$/g, '') || undefined;
}

/** The name of the repository that a git source takes whole. */
export function repositoryOf(source: string): string | undefined {
  if (subfolderOf(source) !== undefined || !/^(git::|git@|github\.com|bitbucket\.org)/.test(source)) return undefined;
  return /([^/:]+?)(\.git)?\/*(\?.*)?$/.exec(source.replace(/\?.*/, ''))?.[1];
}
