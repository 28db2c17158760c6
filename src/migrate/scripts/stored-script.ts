// Reads the steps back from a script of any format. The script is data here, and is never run.
import { split } from 'shlex';
import type { Refusal } from '../../tree/refusal.js';
import type { Segment } from '../../values/address.js';
import { parseAddress } from '../address-moves.js';
import type { Ends } from '../move-clashes.js';
import { FORMAT_NUMBER, LAST_LINE } from './text.js';

export interface StoredScript {
  /** The deployment, as seen from the script's folder. */
  readonly name: string;
  readonly moves: readonly Ends[];
  readonly imports: readonly (readonly Segment[])[];
  readonly forgets: readonly (readonly Segment[])[];
}

export function readScript(text: string): StoredScript | Refusal {
  const lines = text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());
  const format = Number(/^# tf-codemod state script, format (\d+)$/.exec(lines[1] ?? '')?.[1] ?? 1);
  if (format > FORMAT_NUMBER) {
    return {
      code: 'unreadable-file',
      reason: `This script has format ${format}, which is newer than this release reads.`,
      hint: 'Upgrade tf-codemod.',
    };
  }
  const name = /^# Moves and imports in the state of (.*)\.$/m.exec(lines.join('\n'))?.[1];
  const start = lines.indexOf('steps() {');
  const end = lines.indexOf('}', start);
  if (name === undefined || start < 0 || end < 0 || lines.at(-1) !== LAST_LINE) return EDITED;

  const moves: Ends[] = [];
  const imports: Segment[][] = [];
  const forgets: Segment[][] = [];
  for (const line of lines.slice(start + 1, end)) {
    const [kind, first = '', second = ''] = wordsOf(line);
    // These only check the state. Format 1 has `refuse` in place of `expect`.
    if (kind === 'expect' || kind === 'refuse') continue;
    const from = parseAddress(first);
    const to = kind === 'move' ? parseAddress(second) : undefined;
    if (from && to) moves.push({ from, to });
    else if (from && kind === 'adopt') imports.push(from);
    else if (from && kind === 'forget') forgets.push(from);
    else return EDITED;
  }
  return { name, moves, imports, forgets };
}

const EDITED: Refusal = {
  code: 'unreadable-file',
  reason: 'This script is damaged or was edited, so what it does is not known.',
  hint: 'Read it, and do this step by hand.',
};

/** None for a line with a quote that is never closed. */
function wordsOf(line: string): string[] {
  try {
    return split(line);
  } catch {
    return [];
  }
}
