import { printable } from '../printable.js';
import type { Finding } from './findings.js';

/** The workflow commands that make GitHub Actions annotate each line. */
export function annotationLines(findings: readonly Finding[]): string[] {
  return findings.map(({ rule, level, message, place: { file, line, column }, site }) => {
    const position = `line=${line}${column && !site ? `,col=${column}` : ''}`;
    return `::${level} file=${property(file)},${position},title=${property(rule)}::${data(message)}`;
  });
}

/** The runner decodes these three and no other, so the remaining control characters are spelled out. */
function data(text: string): string {
  return printable(text.replace(/[%\r\n]/g, encodeURIComponent));
}

function property(text: string): string {
  return data(text).replace(/[:,]/g, encodeURIComponent);
}
