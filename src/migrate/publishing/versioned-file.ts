import { attributeIn } from '../../model/body.js';
import { readSource, type Unreadable } from '../../model/module.js';
import { pathIn } from '../../model/paths.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Block, Span } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { literalKey } from '../../values/address.js';

/** A kind of file that holds a format version and then blocks. */
export interface FileKind {
  readonly name: string;
  /** The newest version, which is the one that is written. */
  readonly format: number;
  /** The lines that explain the file to a reviewer. */
  readonly comment: readonly string[];
  /** The way forward where it is damaged, as a sentence. */
  readonly repair: string;
}

/** Part of a file is not what its format has there. The message says what is expected, as a clause. */
export class Damage extends Error {
  constructor(
    readonly at: Span,
    message: string,
  ) {
    super(message);
  }
}

export function headerOf({ comment, format }: FileKind): string {
  return `${comment.map((line) => `# ${line}\n`).join('')}format = ${format}`;
}

export function newerFormat(found: number, newest: number): string {
  return `It has format ${found}, and this release of tf-codemod reads up to ${newest}. Install a newer release.`;
}

/** What `read` makes of each block of the file in a folder, which need not exist. `read` may throw Damage. */
export function readBlocks<Item>(
  snapshot: Snapshot,
  dir: string,
  kind: FileKind,
  read: (block: Block, source: Source) => Item,
): Item[] | Unreadable {
  if (!snapshot.has(dir, kind.name)) return [];
  const path = pathIn(dir, kind.name);
  const source = readSource(snapshot, path);
  if (!(source instanceof Source)) return { ...source, message: `${source.message} ${kind.repair}` };
  const placeOf = ({ start, end }: Span): Unreadable['place'] => ({ source, start, end });
  const version = attributeIn(source.file, 'format');
  const format = version && literalKey(version.value);
  if (version && typeof format === 'number' && format > kind.format)
    return { path, message: newerFormat(format, kind.format), place: placeOf(version) };
  try {
    if (format !== kind.format) throw new Damage(version ?? { start: 0, end: 0 }, 'it must have a `format` number');
    return source.file.items.flatMap((item) => {
      if (item.kind === 'block') return [read(item, source)];
      if (item !== version) throw new Damage(item, `it takes no ${item.name}`);
      return [];
    });
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    return { path, message: `It is damaged: ${error.message}. ${kind.repair}`, place: placeOf(error.at) };
  }
}

/** The one label of a block. Throws Damage if it holds anything but these arguments. */
export function labelOf(block: Block, argumentNames: readonly string[]): string {
  const other = block.items.find((item) => item.kind === 'block' || !argumentNames.includes(item.name));
  if (other) throw new Damage(other, `a ${block.type} block takes only ${argumentNames.join(', ')}`);
  const [label, another] = block.labels;
  if (!label || another) throw new Damage(block, `a ${block.type} block needs one label`);
  return label.value;
}
