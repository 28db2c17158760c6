// A path that only Terraform can work out shows when the file is missing from the copy, since the error names it.
import { resolve } from 'node:path';
import { statsOf } from './paths.js';
import type { Outcome } from './program.js';
import type { Scratch } from './scratch.js';

const QUOTED = /"([^"\n]+)"|'([^'\n]+)'/g;
const BARE = /[^\s"':,()]*\/[^\s"':,()]*/g;

/** The user's files that a failed command's output names, from any of the folders `bases`. */
export function filesNamedIn({ stdout, stderr }: Outcome, bases: readonly string[], scratch: Scratch): string[] {
  const text = scratch.withOriginalPaths([...stdout.toString().split('\n').map(errorText), stderr].join('\n'));
  const words = new Set([
    ...Array.from(text.matchAll(QUOTED), ([, double, single]) => double ?? single ?? ''),
    ...(text.match(BARE) ?? []).map((word) => word.replace(/\.$/, '')),
  ]);
  return [...words]
    .flatMap((word) => bases.map((base) => resolve(base, word)))
    .filter((path) => statsOf(path)?.isFile());
}

function errorText(line: string): string {
  try {
    const { diagnostic } = JSON.parse(line) as { diagnostic?: { severity: string; summary: string; detail?: string } };
    return diagnostic?.severity === 'error' ? `${diagnostic.summary}\n${diagnostic.detail ?? ''}` : '';
  } catch {
    return line;
  }
}
