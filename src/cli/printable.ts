/** Control characters but the tab, line separators, and the marks that reorder text. */
const UNPRINTABLE = /[^\t\x20-\x7e\xa0-\u2027\u202f-\u2065\u206a-\uffff]/g;

/** One line of users' text, in a form that cannot move the cursor, start a line or set a colour. */
export function printable(text: string): string {
  if (text.search(UNPRINTABLE) < 0) return text;
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : character === '\r' ? '\\r' : unicodeEscape(character),
  );
}

/** The same for a message whose line breaks are its own. */
export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map(printable);
}

/** JSON that is safe to show as well: `JSON.stringify` leaves C1 controls as they are. */
export function printableJson(value: unknown): string {
  const json = JSON.stringify(value, undefined, 2);
  return `${json
    .split('\n')
    .map((line) => line.replace(UNPRINTABLE, unicodeEscape))
    .join('\n')}\n`;
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
