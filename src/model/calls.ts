import { type Document, textOfDocument } from './document.js';
import type { Snapshot } from './snapshot.js';

/** A `source`, with the `module.name` that has it. An unreadable file shows only the source. */
export interface SourceUse {
  readonly address: string | undefined;
  readonly source: string;
}

const REGISTRY_ADDRESS = /^[\w-]+\/[\w-]+\/[a-z0-9]+($|\/\/)/;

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

/** The code of each `module` block's `source` in a text, as far as the end of its line, whether or not the text parses. */
export function moduleSourcesInText(text: string): string[] {
  const blocks = text.split(/^(?=\w+[ \t]+["\w{])/m).filter((block) => /^module\b|"module"\s*:/.test(block));
  return blocks.flatMap((block) =>
    Array.from(block.matchAll(/\bsource"?\s*[=:]\s*(.*\S)/g), (match) => match[1] as string),
  );
}

/** All that skimming a file can show of its calls; empty if it has none. */
export function callsIn(document: Document): string {
  const text = textOfDocument(document);
  return [...sourcesInText(text), ...moduleSourcesInText(text)].join('\n');
}

/** Whether the code of a source is more than one quoted text. */
export function isComputedSource(code: string): boolean {
  return !/^"([^"$%]|[$%][^"{])*"\s*($|[#/,}])/.test(code);
}

/** The folder that a source names, if it is a path. Terraform 0.11 also took one without `./`. */
export function folderOfSource(snapshot: Snapshot, from: string, source: string): string | undefined {
  if (isLocalSource(source)) return localFolder(snapshot, from, source);
  const path = source.replace(/^file:(:|\/\/)/, '');
  const isAbsolute = /^([A-Za-z]:)?[/\\]/.test(path);
  return isAbsolute || isBarePath(snapshot, from, path) ? localFolder(snapshot, from, path) : undefined;
}

/** Whether a source is a path without `./`, which only Terraform 0.11 takes. */
export function isBarePath(snapshot: Snapshot, from: string, source: string): boolean {
  return !REGISTRY_ADDRESS.test(source) && snapshot.has(from, source.replace(/[/\\].*/, ''));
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
