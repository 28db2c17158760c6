import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { documentOf } from '../host/disk.js';
import { causeOf } from '../host/system-errors.js';
import { requireFile } from '../host/typed-paths.js';
import { ReadError } from '../model/reader.js';
import type { Terminal } from './terminal.js';
import { UsageError } from '../model/usage-error.js';

/** The plan that a command was given: in a file or, for `-`, on standard input. */
export async function planInput(command: string, path: string | undefined, { stdin }: Terminal): Promise<Uint8Array> {
  if (path === undefined || (path === '-' && stdin.isTTY))
    throw new UsageError(
      `${command} needs the output of \`terraform show -json tfplan\`: name a file that holds it, or pipe it to \`tf-codemod ${command} -\`.`,
    );
  return asUtf8(path === '-' ? await buffer(stdin) : saved(path));
}

function asUtf8(bytes: Uint8Array): Uint8Array {
  try {
    return documentOf(bytes).bytes;
  } catch (error) {
    throw error instanceof ReadError ? new UsageError(`The plan cannot be read. ${error.message}`) : error;
  }
}

/** Any readable path will do, so that `<(terraform show -json tfplan)` works. */
function saved(path: string): Uint8Array {
  requireFile(path);
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${causeOf(error)}.`);
  }
}
