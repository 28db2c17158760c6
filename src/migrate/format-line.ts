// Terraform reads the undo file and the file of import ids, so their format version stands in a comment.
import type { Unreadable } from '../model/module.js';
import type { Snapshot } from '../model/snapshot.js';
import { Source } from '../syntax/source.js';
import type { Refusal } from '../tree/refusal.js';
import { newerFormat } from './publishing/versioned-file.js';

const FORMAT = 1;
const PREFIX = '# tf-codemod format';

export const FORMAT_LINE = `${PREFIX} ${FORMAT}`;

/** Why a file, which need not exist, is not in the format that we write. One without the line is taken to be. */
export function whyOtherFormat(snapshot: Snapshot, path: string): Unreadable | undefined {
  const source = snapshot.source(path);
  if (!(source instanceof Source)) return undefined;
  const line = new RegExp(String.raw`(?<=^\uFEFF?)${PREFIX}\b(.*)`, 'm').exec(source.text);
  const version = line?.[1]?.trim() ?? '';
  if (!line || version === String(FORMAT)) return undefined;
  const message =
    /^\d+$/.test(version) && Number(version) > FORMAT
      ? newerFormat(Number(version), FORMAT)
      : `It is damaged: "${PREFIX}" must be followed by a version number. Restore it from its history.`;
  return { path, message, place: { source, start: line.index, end: line.index + line[0].length } };
}

/** Why we neither add to such a file nor delete from it. */
export function otherFormatRefusal(snapshot: Snapshot, path: string): Refusal | undefined {
  const file = whyOtherFormat(snapshot, path);
  return (
    file && {
      code: 'unreadable-file',
      reason: `${snapshot.display(path)} cannot be read. ${file.message}`,
      hint: 'Run again once it can be read.',
      place: file.place,
    }
  );
}
