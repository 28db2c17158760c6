import { createRequire } from 'node:module';
import type picomatch from 'picomatch';
import { ancestorsOf, fromWindows, isWindowsPath, isWithin, relativePath } from './paths.js';
import type { Snapshot } from './snapshot.js';

/** Why a path is read but never rewritten. */
export type OffLimits = 'outside' | 'excluded' | 'ignored' | 'generated' | 'remote';

/** A glob is tried from the given folder and from the working directory; one without a slash, at any depth. */
export function excluder(snapshot: Snapshot, globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const slashed = isWindowsPath(snapshot.cwd) ? globs.map(fromWindows) : globs;
  const patterns = slashed.map((glob) => glob.replace(/^\.\/|\/+$/g, '') || '.');
  const anywhere = patterns.filter((pattern) => !pattern.includes('/')).map((pattern) => `**/${pattern}`);
  const compile = createRequire(import.meta.url)('picomatch') as typeof picomatch;
  const matches = compile(patterns, { dot: true });
  const matchesBelow = compile([...patterns, ...anywhere], { dot: true });
  return (path) =>
    ancestorsOf(path)
      .filter((each) => isWithin(snapshot.folder, each))
      .some(
        (each) => matches(each) || matches(snapshot.display(each)) || matchesBelow(relativePath(snapshot.folder, each)),
      );
}
