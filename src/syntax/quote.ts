import { identifierEnd } from './identifiers.js';

const ESCAPES = new Map([
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
  ['"', '\\"'],
  ['\\', '\\\\'],
  ['${', '$${'],
  ['%{', '%%{'],
]);

/** Beyond what HCL asks for, characters that would hide or reorder code on a screen. */
const SPECIAL = /["\\\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff]|[$%]\{/gu;

/** An HCL string literal that means exactly this text. */
export function quote(text: string): string {
  return `"${text.replace(SPECIAL, escapeOf)}"`;
}

export function isIdentifier(text: string): boolean {
  return text !== '' && identifierEnd(text, 0) === text.length;
}

function escapeOf(special: string): string {
  return ESCAPES.get(special) ?? `\\u${special.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
