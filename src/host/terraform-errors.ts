import { stripVTControlCharacters } from 'node:util';
import { linesStartingWith } from '../model/document.js';
import type { Outcome } from './program.js';

interface Diagnostic {
  readonly severity?: string;
  readonly summary?: string;
  readonly address?: string;
  readonly range?: { readonly filename?: string; readonly start?: { readonly line?: number } };
}

const PRINTED_ERROR = /\bError: (.+)(?:\n.*){0,3}?\n.*\bon (.+) line (\d+)|\bError: (.+)/g;

/**
 * A command's errors, by summary and place. Details and snippets are left out, since they quote values.
 * Terraform can report an error and still exit with 0, as it does for a missing variable file.
 */
export function errorsOf({ stdout, stderr, status }: Outcome): string[] {
  const reported = Array.from(linesStartingWith(stdout, '{"@level"'), (line) => errorInEvent(line.toString())).flat();
  if (reported.length > 0 || status === 0) return [...new Set(reported)];

  const text = stripVTControlCharacters(stderr).replaceAll('\r', '');
  const printed = [...text.matchAll(PRINTED_ERROR)].map(
    ([, summary, file, line, bare]) => bare ?? `${summary} (${file}:${line})`,
  );
  if (printed.length > 0) return [...new Set(printed)];
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const first = lines.find((line) => /\bERROR\b/.test(line))?.replace(/^.*?\bERROR\s+/, '') ?? lines[0];
  return [first?.trim() ?? (status === null ? 'The program was killed' : `The program ended with status ${status}`)];
}

function errorInEvent(line: string): string[] {
  if (!line.includes('"diagnostic"')) return [];
  let diagnostic: Diagnostic | undefined;
  try {
    ({ diagnostic } = JSON.parse(line) as { diagnostic?: Diagnostic });
  } catch {
    return ['The program printed a diagnostic that is cut short'];
  }
  if (diagnostic?.severity !== 'error') return [];
  const { summary = 'Error', address, range } = diagnostic;
  const place = [address, range?.filename && `${range.filename}:${range.start?.line ?? 1}`].filter(Boolean).join(', ');
  const [headline = ''] = summary.split('\n');
  return [place ? `${headline} (${place})` : headline];
}
