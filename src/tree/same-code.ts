import type { Code } from '../edit/fragment.js';
import { render } from '../edit/resolve.js';

/** Whether two pieces of code differ in their spacing at most. */
export function isSameCode(one: Code, other: Code): boolean {
  const withoutSpacing = (code: Code): string => render(code).replace(/("(?:\\.|[^"\\])*")|\s+/g, '$1');
  return withoutSpacing(one) === withoutSpacing(other);
}
