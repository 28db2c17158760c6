import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { ancestorsOf, fromWindows, isWindowsPath, isWithin, relativePath } from './paths.js';

/** Why a path is read but never rewritten. */
export type OffLimits = 'outside' | 'excluded' | 'ignored' | 'generated' | 'remote';

/** The globs of `--exclude`. Those that were typed are from the working directory, with the given folder as `top`. */
export interface Exclusions {
  readonly globs: readonly string[];
  readonly base: string;
  readonly top: string;
}

/** A glob is tried from `base` and from `top`; one without a slash, at any depth below `top`. */
export function excluder({ globs, base, top }: Exclusions): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const slashed = isWindowsPath(base) ? globs.map(fromWindows) : globs;
  const patterns = slashed.map((glob) => glob.replace(/^\.\/|\/+$/g, '') || '.');
  const anywhere = patterns.filter((pattern) => !pattern.includes('/')).map((pattern) => `**/${pattern}`);
  const compile = createRequire(import.meta.url)('picomatch') as typeof picomatch;
  const matches = compile(patterns, { dot: true });
  const matchesBelow = compile([...patterns, ...anywhere], { dot: true });
  return (path) =>
    ancestorsOf(path)
      .filter((each) => isWithin(top, each))
      .some(
        (each) => matches(each) || matches(relativePath(base, each) || '.') || matchesBelow(relativePath(top, each)),
      );
}
