// Which folders of the tree the `source` of a unit, or of a block in a stack, may name.
import { posix } from 'node:path';
import { resolvePath } from '../../model/paths.js';
import { ANY_TEXT, isExactOutline } from '../../values/outlines.js';
import { foldersFitting, isRemoteOutline } from '../source-outlines.js';
import type { EnvironmentVariables } from '../value-sources.js';
import type { Disk } from './disk.js';

/** What some outlines of a source lead to. */
export interface Targets {
  /** The folder that it names in every case, if there is one. */
  readonly only: string | undefined;
  /** Where Terragrunt starts to copy `only`: the folder before the source's `//`. */
  readonly copiedFrom: string | undefined;
  /** Every folder that it may name. */
  readonly folders: readonly string[];
  /** The outlines that lead out of the tree. */
  readonly remote: readonly string[];
}

/** Where a source is written, and what it may name. */
export interface Search {
  readonly disk: Disk;
  /** The folders that a relative source starts from. A later one counts if an earlier one leads nowhere. */
  readonly from: readonly string[];
  /** Whether a real folder holds what the source is to name. */
  readonly holds: (dir: string) => boolean;
  /** All such folders in the work tree. */
  readonly all: () => readonly string[];
}

/** Sources that Terragrunt fetches though they have no scheme. */
const HOSTED = /^(gitlab\.com\/|[\w.-]+@[\w.-]+:|[^/.][^/]*\.(amazonaws|googleapis)\.com\/)/;

export function targetsOf(outlines: readonly string[], { disk, from, holds, all }: Search): Targets {
  const folders = new Set<string>();
  const remote: string[] = [];
  let copiedFrom: string | undefined;
  let isOpen = false;
  for (const outline of new Set(outlines)) {
    // A query means nothing to a local path, and Terragrunt drops it.
    const path = outline.replace(/^file::/, '').replace(/^file:\/\/(?=\/|\uFFFF)|\?.*/gs, '');
    if (isRemoteOutline(path) || HOSTED.test(path)) remote.push(outline);
    else if (isExactOutline(path) && from.every(isExactOutline)) {
      const base = from.find((dir) => holds(disk.locate(resolvePath(dir, path)) ?? ''));
      if (base === undefined) remote.push(outline);
      else {
        folders.add(disk.locate(resolvePath(base, path)) as string);
        copiedFrom ??= disk.locate(resolvePath(base, path.replace(/(?<=.)\/\/.*/, '')));
      }
    } else {
      const isRelative = !/^([A-Za-z]:)?[/\\]/.test(path) && !path.startsWith(ANY_TEXT);
      const tests = from.map((dir) => foldersFitting(disk.project.snapshot, dir, isRelative ? `${dir}/${path}` : path));
      for (const dir of all()) if (tests.some((fits) => fits(dir))) folders.add(dir);
      isOpen ||= path.startsWith(ANY_TEXT);
    }
  }
  const [first] = folders;
  const only = folders.size === 1 && remote.length === 0 && !isOpen ? first : undefined;
  return { only, copiedFrom: only && (copiedFrom ?? only), folders: [...folders], remote };
}

/** A variable of Terragrunt's, under its name or the older one. */
function variable(environment: EnvironmentVariables, name: string): { name: string; text: string } | undefined {
  const found = [`TG_${name}`, `TERRAGRUNT_${name}`].find((each) => environment[each]);
  return found === undefined ? undefined : { name: found, text: environment[found] as string };
}

/** What an environment variable makes of some sources. */
export interface Redirection {
  readonly variable: string;
  readonly outlines: readonly string[];
}

/** `TG_SOURCE_MAP` replaces the part of a source before its `//`. */
export function mappedSources(environment: EnvironmentVariables, outlines: readonly string[]): Redirection[] {
  const map = variable(environment, 'SOURCE_MAP');
  const mapped = (map?.text.split(',') ?? []).flatMap((pair) => {
    const [, url, replacement] = /^(.*?)=(.*)$/.exec(pair) ?? [];
    return outlines.flatMap((outline) => {
      const { base, subfolder } = split(outline);
      const mayMatch =
        base === url ||
        (url !== undefined && !isExactOutline(base) && url.startsWith(base.split(ANY_TEXT)[0] as string));
      return mayMatch ? `${replacement}//${subfolder ?? posix.basename(base).replace(/\..*/, '')}` : [];
    });
  });
  return map && mapped.length > 0 ? [{ variable: map.name, outlines: mapped }] : [];
}

/** `TG_SOURCE` replaces a unit's whole source or, under `run --all`, the part before its `//`. */
export function overriddenSources(environment: EnvironmentVariables, outlines: readonly string[]): Redirection[] {
  const source = variable(environment, 'SOURCE');
  if (!source) return [];
  const below = outlines.flatMap((outline) => split(outline).subfolder ?? []);
  return [{ variable: source.name, outlines: [source.text, ...below.map((path) => `${source.text}//${path}`)] }];
}

function split(source: string): { base: string; subfolder: string | undefined } {
  const [base = '', subfolder] = source.replace(/\?.*/s, '').split(/(?<=[^:/])\/\/(.*)/s);
  return { base, subfolder };
}
