// The states that a scratch copy gets in place of its backend.
import { join } from 'node:path';
import { beginningOf } from '../model/document.js';
import { JsonError, JsonView } from '../model/json-view.js';
import { diskReader } from './disk.js';
import { TerraformError } from './program.js';
import type { Target } from './target.js';

const SHOW_OUTPUT = /^\s*\{\s*"format_version"/;

/** Their bytes by their workspaces; undefined if the copy is to use the backend itself. */
export function standInStates(
  { stateFile, localState }: Target,
  workspace: string,
): Map<string, Uint8Array> | undefined {
  if (stateFile) {
    const bytes = diskReader.readDocument(stateFile)?.bytes;
    if (bytes === undefined) throw new TerraformError(`The state ${stateFile} is no longer there.`);
    if (!SHOW_OUTPUT.test(beginningOf(bytes))) return new Map([[workspace, bytes]]);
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
  return new Map([...files].map(([name, file]) => [name, diskReader.readDocument(file)?.bytes ?? new Uint8Array()]));
}

/** Whether there is a state that OpenTofu has not encrypted. */
export function isPlain(state: Uint8Array | undefined): boolean {
  try {
    const top = state && (JsonView.of(state, 'the state').read({ encrypted_data: 'view' }) as object | null);
    return top ? !Object.hasOwn(top, 'encrypted_data') : false;
  } catch (error) {
    if (error instanceof JsonError) return false;
    throw error;
  }
}
