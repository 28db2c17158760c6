import type { Problem, Site } from '../../engine/report.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';
import { codeFrame } from './code-frame.js';
import type { Report } from './findings.js';
import type { Ending } from './summary.js';
import { REWRITE, type Verb } from './words.js';

type Occasion = Ending | 'check';

function success(occasion: Occasion, { participle }: Verb): string {
  return {
    written: participle,
    shown: `would be ${participle}`,
    stopped: 'not written',
    check: `can be ${participle}`,
  }[occasion];
}

/** Each site and problem. What needs a person comes last, nearest to the summary. */
export function reportLines(
  { sites, problems }: Report,
  occasion: Occasion,
  colors: Colors,
  verb: Verb = REWRITE,
): string[] {
  const linesOf = (status: Site['status']): string[][] =>
    sites.filter((site) => site.status === status).map((site) => siteLines(site, occasion, colors, verb));
  return [
    linesOf('rewritten').flat(),
    ...linesOf('skipped'),
    problems.map((problem) => problemLine(problem, colors)),
  ].flatMap((paragraph) => (paragraph.length > 0 ? [...paragraph, ''] : []));
}

function siteLines(site: Site, occasion: Occasion, colors: Colors, verb: Verb): string[] {
  const verdict =
    site.status === 'rewritten'
      ? colors.green(success(occasion, verb))
      : colors.yellow(`${occasion === 'check' ? 'cannot be rewritten yet' : 'skipped'} (${printable(site.code)})`);
  const heading = [
    `${printable(site.file)}:${site.line}:`,
    site.address && colors.bold(printable(site.address)),
    occasion === 'check' && colors.cyan(`[${printable(site.transform)}]`),
    verdict,
  ];
  const details =
    site.status === 'rewritten'
      ? site.notes.map((note) => colors.dim(`note: ${printable(note)}`))
      : [printable(site.reason), ...codeFrame(site.at, colors), `${colors.cyan('hint:')} ${printable(site.hint)}`];
  const warnings = site.warnings.map((warning) => `${colors.yellow('warning:')} ${printable(warning)}`);
  return [heading.filter(Boolean).join(' '), ...[...details, ...warnings].map((line) => `  ${line}`)];
}

function problemLine({ file, line, column, message, kind }: Problem, colors: Colors): string {
  return `${printable(file)}:${line}:${column}: ${colors.red(kind ? 'half written:' : 'unreadable:')} ${printable(message)}`;
}
