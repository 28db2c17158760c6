import type { Node } from 'tf-codemod';
import type { Source } from '#analysis';

/** Where a node is, for a sentence. */
export function fileAndLine({ file, line }: Node): string {
  return `${file.path}:${line}`;
}

/** Where a source is, for a sentence. It never holds a value. */
export function describeSource(source: Source): string {
  const { at, caller } = source;
  if (caller) return `${caller.address} (${fileAndLine(caller)})`;
  const what = source.kind === 'resource' ? source.at.address : at.top === at ? at.top.address : undefined;
  return what === undefined ? fileAndLine(at) : `${what} (${fileAndLine(at)})`;
}
