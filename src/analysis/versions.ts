// Version constraints as ranges, and what they say of a feature.
import type { Place } from '../syntax/source.js';

/** The releases from `lowest` up to, but not including, `limit`. */
interface Range {
  readonly lowest: number;
  readonly limit: number;
}

export interface Constraint extends Range {
  /** Such as `required_version = "~> 0.14" in versions.tf`. */
  readonly description: string;
  /** The way past it, as the start of a sentence, if that is not to raise it. */
  readonly remedy?: string;
  readonly place?: Place | undefined;
  /** Whether it is known to speak of OpenTofu's releases. */
  readonly isOfOpenTofu?: boolean;
}

/** Whether the releases that some constraints admit have a feature: all of them, only some, or none. */
export type Support =
  { readonly verdict: 'all' } | { readonly verdict: 'some' | 'none'; readonly constraint: Constraint };

const BASE = 10_000;

const RELEASE = /^v?(\d+(?:\.\d+)*)(-[^+]+)?(?:\+.*)?$/;

function ordinal(parts: readonly number[]): number {
  return ((parts[0] ?? 0) * BASE + (parts[1] ?? 0)) * BASE + (parts[2] ?? 0);
}

function rangeOfTerm(term: string): Range {
  const [, operator = '=', version] = /^\s*(~>|[<>]=?|!?=)?\s*v?(\d+(?:\.\d+)*)/.exec(term) ?? [];
  if (version === undefined || operator === '!=') return { lowest: 0, limit: Infinity };
  const parts = version.split('.').map(Number);
  const exact = ordinal(parts);
  if (operator === '=') return { lowest: exact, limit: exact + 1 };
  if (operator.startsWith('<')) return { lowest: 0, limit: operator === '<' ? exact : exact + 1 };
  if (operator.startsWith('>')) return { lowest: operator === '>' ? exact + 1 : exact, limit: Infinity };
  const fixed = parts.slice(0, -1);
  return {
    lowest: exact,
    limit: fixed.length === 0 ? Infinity : ordinal(fixed.with(-1, (fixed.at(-1) as number) + 1)),
  };
}

export function parseConstraint(text: string, description: string): Constraint {
  const ranges = text.split(',').map(rangeOfTerm);
  return {
    lowest: Math.max(...ranges.map(({ lowest }) => lowest)),
    limit: Math.min(...ranges.map(({ limit }) => limit)),
    description,
  };
}

/** Whether a module's release is one that its `version` admits. A prerelease meets only a constraint that names it. */
export function meetsConstraint(version: string, constraint: string | undefined): boolean {
  const [, numbers, prerelease = ''] = RELEASE.exec(version) ?? [];
  if (constraint === undefined || numbers === undefined) return constraint === undefined;
  const release = ordinal(numbers.split('.').map(Number));
  return constraint.split(',').every((term) => {
    const [, operator = '=', rest = ''] = /^\s*(~>|[<>]=?|!?=)?\s*(.*?)\s*$/s.exec(term) as string[];
    const [, named, namedPrerelease = ''] = RELEASE.exec(rest) ?? [];
    if (named === undefined) return false;
    const isNamed = compareReleases(named, numbers) === 0 && namedPrerelease === prerelease;
    if (operator === '=' || operator === '!=') return isNamed === (operator === '=');
    if (prerelease !== '') return isNamed && operator !== '<' && operator !== '>';
    const { lowest, limit } = rangeOfTerm(term);
    return lowest <= release && release < limit;
  });
}

/** Whether some release meets all the constraints. */
export function areCompatible(constraints: readonly Constraint[]): boolean {
  return constraints.every(({ lowest }) => constraints.every(({ limit }) => lowest < limit));
}

/** Orders releases such as "0.12.6" and "1.1", oldest first. */
export function compareReleases(a: string, b: string): number {
  return ordinal(a.split('.').map(Number)) - ordinal(b.split('.').map(Number));
}

/** `since` is the first release with the feature, such as "1.1". Code that states no constraint is taken to be current. */
export function supportFor(since: string, constraints: readonly Constraint[]): Support {
  const first = ordinal(since.split('.').map(Number));
  const [cap] = constraints.filter(({ limit }) => limit <= first).sort((a, b) => a.limit - b.limit);
  if (cap) return { verdict: 'none', constraint: cap };
  const floor = constraints.toSorted((a, b) => b.lowest - a.lowest)[0];
  return floor && floor.lowest < first ? { verdict: 'some', constraint: floor } : { verdict: 'all' };
}
