// The states that a scratch copy gets in place of its backend.
import { join } from 'node:path';
import { diskReader, documentTextAt } from './disk.js';
import { TerraformError } from './program.js';
import type { Target } from './target.js';

const SHOW_OUTPUT = /^\s*\{\s*"format_version"/;

/** Their texts by their workspaces; undefined if the copy is to use the backend itself. */
export function standInStates({ stateFile, localState }: Target, workspace: string): Map<string, string> | undefined {
  if (stateFile) {
    const text = documentTextAt(stateFile);
    if (text === undefined) throw new TerraformError(`The state ${stateFile} is no longer there.`);
    if (!SHOW_OUTPUT.test(text)) return new Map([[workspace, text]]);
  }
  if (!localState) return undefined;
  const { path, workspaceDir } = localState;
  const files = new Map([['default', path]]);
  // With `-state`, one file serves whichever workspace is selected.
  if (workspaceDir === undefined) files.set(workspace, path);
  else {
    for (const { name, kind } of diskReader.list(workspaceDir) ?? [])
      if (kind === 'directory') files.set(name, join(workspaceDir, name, 'terraform.tfstate'));
  }
  return new Map([...files].map(([name, file]) => [name, documentTextAt(file) ?? '']));
}

/** Whether there is a state that OpenTofu has not encrypted. */
export function isPlain(state: string | undefined): boolean {
  try {
    return !Object.hasOwn(JSON.parse(state ?? '') as object, 'encrypted_data');
  } catch {
    return false;
  }
}
