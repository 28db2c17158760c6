import { closest, distance } from 'fastest-levenshtein';

/** A mistake in the flags or options. Its message is complete, and nothing has been written. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** " Did you mean ...?" for the candidate nearest to a mistyped word, or nothing if none is near. */
export function suggestion(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const nearest = closest(word, candidates);
  return distance(word, nearest) <= Math.max(2, word.length / 2) ? ` Did you mean ${nearest}?` : '';
}
