import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Ignore } from 'ignore';
import type picomatch from 'picomatch';
import { Source } from '../syntax/source.js';
import { cached } from './groups.js';
import { ancestorsOf, isWithin, type Snapshot } from './snapshot.js';

/** Why a path is read but never rewritten. */
export type OffLimits = 'outside' | 'excluded' | 'ignored';

/** Whether git ignores a folder below the given one. The given folder itself was asked for, whatever git says. */
export function gitIgnores(snapshot: Snapshot, workTree: string | undefined): (dir: string) => boolean {
  const rules = new Map<string, Ignore | undefined>();
  const rulesIn = (dir: string): Ignore | undefined =>
    cached(rules, dir, () => {
      const file = snapshot.has(dir, '.gitignore') ? snapshot.follow(posix.join(dir, '.gitignore')) : undefined;
      if (!(file instanceof Source)) return undefined;
      return (createRequire(import.meta.url)('ignore') as () => Ignore)().add(file.text);
    });
  const ignoredBelow = (top: string, dir: string): boolean => {
    for (const holder of ancestorsOf(dir).slice(1)) {
      if (holder.length < top.length) break;
      const verdict = rulesIn(holder)?.test(`${posix.relative(holder, dir)}/`);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  };
  const top = workTree === undefined || ignoredBelow(workTree, snapshot.folder) ? snapshot.folder : workTree;
  const verdicts = new Map<string, boolean>();
  return (dir) => cached(verdicts, dir, () => ignoredBelow(top, dir));
}

/** A glob is tried from the given folder and from the working directory; one without a slash, at any depth. */
export function excluder(snapshot: Snapshot, globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => glob.replace(/^\.\/|\/+$/g, '') || '.');
  const anywhere = patterns.filter((pattern) => !pattern.includes('/')).map((pattern) => `**/${pattern}`);
  const compile = createRequire(import.meta.url)('picomatch') as typeof picomatch;
  const matches = compile(patterns, { dot: true });
  const matchesBelow = compile([...patterns, ...anywhere], { dot: true });
  return (path) =>
    ancestorsOf(path)
      .filter((each) => isWithin(snapshot.folder, each))
      .some(
        (each) =>
          matches(each) || matches(snapshot.display(each)) || matchesBelow(posix.relative(snapshot.folder, each)),
      );
}
