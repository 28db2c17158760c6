/** The message is the cause in plain words. It never quotes a value, since variable files hold secrets. */
export class ParseError extends Error {
  override readonly name = 'ParseError';

  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7}|\|{7})(?:\s|$)/;

/** An error at `offset`, unless that line is a conflict marker: what the grammar makes of one would only mislead. */
export function syntaxError(text: string, offset: number, message: string): ParseError {
  const lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  if (!CONFLICT_MARKER.test(text.slice(lineStart, lineStart + 9).replace(/^\uFEFF/, ''))) {
    return new ParseError(message, offset);
  }
  return new ParseError('This line is a merge conflict marker. Resolve the conflict first.', lineStart);
}

export const LONE_CARRIAGE_RETURN =
  'A carriage return has no line feed after it. Save the file with LF or CRLF line endings.';

/** Explains a character that editors, word processors and other languages leave in any kind of file. */
export function strayCharacter(text: string, offset: number): string | undefined {
  const code = text.codePointAt(offset) ?? 0x20;
  const character = String.fromCodePoint(code);
  const name = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  if (code === 0) return 'The file holds NUL bytes, so it is UTF-16 or not text at all. Save it as UTF-8.';
  if (code === 0x0d) return LONE_CARRIAGE_RETURN;
  if (code === 0xfeff) return 'A byte order mark (U+FEFF) stands after the start of the file. Delete it.';
  if (code === 0xfffd) return `A replacement character (${name}) shows that the text was not UTF-8. Save it as UTF-8.`;
  if (code === 0xa0) return `A no-break space (${name}) stands where a space should. Replace it with a plain space.`;
  if (character === "'") return 'Single quotes do not make a string. Use double quotes (").';
  if (character === '`') return 'Backticks do not make a string. Use double quotes (").';
  if ('“”„‘’«»'.includes(character))
    return `A curly "smart" quote (${name}) does not make a string. Use straight quotes (").`;
  if ('–—−'.includes(character)) return `A dash (${name}) stands where a hyphen should. Replace it with "-".`;
  if (code >= 0x20 && code < 0x7f) return undefined;
  if (/[\p{C}\p{Z}]/u.test(character)) return `An invisible character (${name}) is not allowed here. Delete it.`;
  return `The character ${name} is not allowed outside a string or a comment.`;
}

/** Explains a character with which no token of the native syntax starts. */
export function invalidCharacter(text: string, offset: number): string {
  const character = text.charAt(offset);
  if (text.startsWith('${', offset)) return '"${" works only inside a string. Write the expression without it.';
  if (text.startsWith('\\"', offset)) return 'Quotes take no backslash here, not even inside "${...}". Remove it.';
  switch (character) {
    case ';':
      return 'A semicolon separates nothing. Use a new line between arguments, and a comma between items.';
    case '&':
    case '|':
      return `There is no "${character}" operator. Did you mean "${character}${character}"?`;
    case '~':
      return 'A "~" belongs right after "${" or "%{", or right before their "}". Put a version constraint in quotes.';
    default:
      return (
        strayCharacter(text, offset) ?? `The character "${character}" is not allowed outside a string or a comment.`
      );
  }
}
