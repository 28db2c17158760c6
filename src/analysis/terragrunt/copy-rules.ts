import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { isAbsolute, relativePath, resolvePath } from '../../model/paths.js';
import { isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import type { Setting } from './config.js';
import type { Disk } from './disk.js';
import type { Settings } from './settings.js';

/** Which files Terragrunt copies from a module and from a unit into the folder that it runs Terraform in. */
export class CopyRules {
  readonly #included: Patterns;
  readonly #excluded: Patterns;

  constructor(
    private readonly disk: Disk,
    settings: Settings,
  ) {
    this.#included = patternsOf(settings.copyPatterns('include_in_copy'));
    this.#excluded = patternsOf(settings.copyPatterns('exclude_from_copy'));
  }

  /** Whether a file is copied with the folder `top`; undefined if that is not known. */
  copies(top: string, path: string): boolean | undefined {
    const relative = relativePath(top, path);
    if (isAbsolute(relative, top) || relative.startsWith('../')) return false;
    const starts = Array.from(relative, (_, index) => relative.slice(0, index + 1));
    // Terragrunt leaves out every path that starts like an excluded one, as `a.tfvars.json` does like `a.tfvars`.
    const isExcluded = this.#excluded(() =>
      starts.filter((start) => start === relative || this.disk.exists(resolvePath(top, start))),
    );
    if (isExcluded !== false) return isExcluded && false;
    if (!/(^|\/)\./.test(relative)) return true;
    return this.#included(() => starts.filter((start) => start === relative || relative[start.length] === '/'));
  }
}

/** Whether a list of globs matches one of some paths; undefined if that is not known. */
type Patterns = (paths: () => readonly string[]) => boolean | undefined;

function patternsOf(lists: readonly Setting[]): Patterns {
  const texts = lists.flatMap(({ value }) => (isSequence(value) ? value.elements.map(textOf) : [undefined]));
  const globs = texts.flatMap((text) => text?.replace(/^\.?\/+|\/+$/g, '') || []);
  const otherwise = texts.includes(undefined) ? undefined : false;
  if (globs.length === 0) return () => otherwise;
  const compile = createRequire(import.meta.url)('picomatch') as typeof picomatch;
  const matches = compile(globs, { dot: true, nonegate: true, noextglob: true });
  return (paths) => paths().some((path) => matches(path)) || otherwise;
}
