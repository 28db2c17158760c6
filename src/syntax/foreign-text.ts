// Files that have the name of code and hold something else. What the grammar makes of them would only mislead.
import { ParseError } from './diagnostics.js';

const SIGNATURES: readonly (readonly [start: RegExp, cause: string])[] = [
  // biome-ignore lint/suspicious/noControlCharactersInRegex: git-crypt's header has NUL bytes.
  [/^\0GITCRYPT\0/, 'It is locked by git-crypt. Run `git-crypt unlock`.'],
  [/^\$ANSIBLE_VAULT;/, 'It is encrypted by ansible-vault. Decrypt it.'],
  [/^(age-encryption\.org\/v1|-----BEGIN AGE ENCRYPTED FILE-----)/, 'It is encrypted by age. Decrypt it.'],
  [/^-----BEGIN PGP MESSAGE-----/, 'It is encrypted by PGP. Decrypt it.'],
  [/^(U2FsdGVkX1|Salted__)/, 'It is encrypted by OpenSSL, as transcrypt does. Decrypt it.'],
  [/^version https:\/\/git-lfs\.github\.com\/spec\//, 'It is a Git LFS pointer, not the file. Run `git lfs pull`.'],
  [/^\.\.?\/[^\n"=]+$/, 'It holds only a path, as a symlink does that git checked out as a file. Set core.symlinks.'],
];

const SOPS = 'It is encrypted by SOPS. Decrypt it.';

/** Jinja, Go templates and ERB. */
const PLACEHOLDERS = /\{\{[^=\n]*?\}\}|\{%.*?%\}|<%.*?%>/g;

/** What the beginning of a file shows it to be, as sentences; undefined if it shows nothing. */
export function foreignKindOf(beginning: string): string | undefined {
  return SIGNATURES.find(([start]) => start.test(beginning))?.[1];
}

/** SOPS leaves JSON valid, with a cipher text in place of each value, so this is asked of variable files that parse too. */
export function sopsError(text: string): ParseError | undefined {
  return text.includes('ENC[AES256_GCM,') && /^\s*"?sops("?:|_)|[{,]\s*"sops":/m.test(text)
    ? new ParseError(SOPS, 0)
    : undefined;
}

export function hasPlaceholders(text: string): boolean {
  return text.search(PLACEHOLDERS) >= 0;
}

/** The real cause of an error, if that is no mistake in the code; otherwise the error itself. */
export function withRealCause(error: ParseError, text: string): ParseError {
  const kind = foreignKindOf(text);
  if (kind !== undefined) return new ParseError(kind, 0);
  const lineStart = text.lastIndexOf('\n', error.offset - 1) + 1;
  const column = error.offset - lineStart;
  const [line = ''] = text.slice(lineStart, lineStart + 1000).split('\n', 1);
  const placeholder = [...line.matchAll(PLACEHOLDERS)].find(
    (match) => match.index <= column && column <= match.index + match[0].length,
  );
  if (!placeholder) return sopsError(text) ?? error;
  const message = 'This is the placeholder of a template, which is not filled in. Leave templates out with --exclude.';
  return new ParseError(message, lineStart + placeholder.index);
}
