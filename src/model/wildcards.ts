/** Matches a whole text against a pattern in which `*` is any text, and every other character is itself. */
export function wildcards(pattern: string, ignoresCase: boolean = false): RegExp {
  const literals = pattern.split('*').map((text) => text.replace(/[$()+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`, ignoresCase ? 'is' : 's');
}
