import { isAbsolute, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TransformError } from '../../engine/transform.js';
import { isWithin } from '../../host/paths.js';
import { TerraformError } from '../../host/program.js';
import { WriteError } from '../../host/writer.js';
import { UsageError } from '../../model/usage-error.js';
import { PlanError } from '../../verify/plan.js';
import { printable, printableLines } from '../printable.js';
import type { Colors } from '../terminal.js';
import type { WrittenFiles } from '../written-files.js';

/** What ended a run, and whether it had written its files. */
export function failureLines(error: unknown, written: WrittenFiles, colors: Colors): string[] {
  // A failed write says itself what the tree holds, and bad usage is found before anything is written.
  const isClear = error instanceof WriteError || (error instanceof UsageError && !written.areThere);
  const [first, ...rest] = [...explain(error), ...(isClear ? [] : written.outcome)];
  return [`${colors.red(colors.bold('error:'))} ${first}`, ...rest.map((line) => `  ${line}`)];
}

function explain(error: unknown): string[] {
  if (error instanceof UsageError) return [printable(error.message)];
  if (error instanceof TransformError) {
    return [...printableLines(error.message.trimEnd()), ...usersFrame(error.cause)];
  }
  const isComplete = error instanceof WriteError || error instanceof TerraformError || error instanceof PlanError;
  if (isComplete) return printableLines(error.message);
  const details = (error instanceof Error && error.stack) || String(error);
  return ['tf-codemod failed unexpectedly. Please report this, with these details:', ...printableLines(details)];
}

const FRAME = /^\s+at (?:.*? \(|async )?(.+):(\d+):\d+\)?$/gm;

/** This file is right in dist/ once it is bundled, and two folders down in src/ before. */
const OUR_CODE = fileURLToPath(new URL(import.meta.url.endsWith('.ts') ? '../..' : '.', import.meta.url));

/** The innermost line of the stack that is neither Node's, a library's nor ours. jiti keeps lines, but not columns. */
function usersFrame(cause: unknown): string[] {
  const stack = (cause instanceof Error && cause.stack) || '';
  for (const [, file = '', line] of stack.matchAll(FRAME)) {
    const path = file.startsWith('file:') ? fileURLToPath(file) : file;
    if (!isAbsolute(path) || isWithin(OUR_CODE, path) || path.includes('node_modules')) continue;
    return [printable(`at ${isWithin('.', path) ? relative('.', path) : path}:${line}`)];
  }
  return [];
}
