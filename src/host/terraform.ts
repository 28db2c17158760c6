import { join } from 'node:path';
import { linesStartingWith } from '../model/document.js';
import { holdingSignals } from './signals.js';
import { TerraformError } from './program.js';
import { Scratch } from './scratch.js';
import { causeOf } from './system-errors.js';
import type { ChangedText, Target } from './target.js';
import { WorkingCopy } from './working-copy.js';

export { TerraformError, type Target };

/** A deployment's state, or no bytes if it has none. `command` is a program with any arguments. Throws TerraformError. */
export function pullState(command: string, target: Target): Promise<Buffer> {
  return onCopy(command, target, [], (copy) => stateIn(copy, target));
}

/** The state of each workspace, by its name; undefined if they cannot be listed. Throws TerraformError. */
export function pullWorkspaces(command: string, target: Target): Promise<Map<string, Buffer> | undefined> {
  return onCopy(command, { ...target, workspace: undefined }, [], async (copy) => {
    const workspaces = await copy.workspaces();
    if (!workspaces) return undefined;
    const states = new Map<string, Buffer>();
    for (const workspace of workspaces) {
      copy.select(workspace);
      states.set(workspace, await stateIn(copy, target));
    }
    return states;
  });
}

async function stateIn(copy: WorkingCopy, { dir }: Target): Promise<Buffer> {
  const { stdout, errors } = await copy.runInitialised(['state', 'pull', ...copy.earlyFlags()]);
  if (errors.length > 0) throw new TerraformError(`Cannot pull the state of ${dir}: ${errors.join('; ')}`);
  return documentIn(stdout);
}

/** The `show -json` text of a plan of a copy of the tree, with `changed` laid over it. Throws TerraformError. */
export function planOnCopy(
  command: string,
  target: Target,
  changed: readonly ChangedText[],
): Promise<{ plan: Buffer } | { errors: string[] }> {
  return onCopy(command, target, changed, async (copy, scratch) => {
    const planFile = join(scratch.folder, 'tfplan');
    const planned = await copy.runInitialised([
      'plan',
      '-json',
      '-input=false',
      '-lock=false',
      `-out=${planFile}`,
      // A unit's extra_arguments come first, so these undo theirs.
      ...(target.terragrunt ? ['-refresh-only=false', '-detailed-exitcode=false'] : []),
      ...copy.flags(),
    ]);
    if (planned.errors.length > 0) return { errors: planned.errors };
    const { stdout, errors } = await copy.run(['show', '-json', ...copy.earlyFlags(), planFile]);
    // Otherwise a value made with `abspath()` would differ between any two plans.
    return errors.length > 0 ? { errors } : { plan: scratch.bytesWithOriginalPaths(documentIn(stdout)) };
  });
}

function onCopy<T>(
  command: string,
  target: Target,
  changed: readonly ChangedText[],
  work: (copy: WorkingCopy, scratch: Scratch) => Promise<T>,
): Promise<T> {
  return holdingSignals(async (interruption) => {
    let scratch: Scratch | undefined;
    // For a program whose own signal handler exits at once.
    const remove = (): void => scratch?.remove();
    process.once('exit', remove);
    try {
      scratch = new Scratch();
      return await work(new WorkingCopy(command, target, changed, scratch, interruption), scratch);
    } catch (error) {
      if (error instanceof TerraformError) throw error;
      throw new TerraformError(`Cannot work on a scratch copy of ${target.tree}: ${causeOf(error)}`, { cause: error });
    } finally {
      process.off('exit', remove);
      remove();
    }
  });
}

/** Wrappers, version managers and Terragrunt's hooks print lines of their own around the JSON. */
function documentIn(stdout: Buffer): Buffer {
  let indented: Buffer | undefined;
  for (const line of linesStartingWith(stdout, '{')) {
    if (line.at(-1) === '}'.charCodeAt(0)) return line;
    if (line.length === 1) indented ??= stdout.subarray(line.byteOffset - stdout.byteOffset);
  }
  const end = indented?.indexOf('\n}') ?? -1;
  return indented && end >= 0 ? indented.subarray(0, end + 2) : Buffer.alloc(0);
}
