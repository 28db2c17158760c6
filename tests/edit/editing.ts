import type { Node } from '../../src/syntax/ast.js';
import { Source } from '../../src/syntax/source.js';
import { childrenOf } from '../../src/syntax/walk.js';
import type { Edit, Path } from '../../src/edit/edits.js';
import { excerpt } from '../../src/edit/fragment.js';
import { resolve } from '../../src/edit/resolve.js';
import { applySplices } from '../../src/edit/splice.js';

export function pathsIn(source: Source) {
  const paths: Path[] = [];
  const visit = (path: Node[]) => {
    paths.push(path);
    for (const child of childrenOf(path.at(-1)!)) visit([...path, child]);
  };
  visit([source.file]);
  return paths;
}

/** Nodes are named by their whole text, or by its start and `…`. */
export function open(text: string) {
  const source = new Source('main.tf', text);
  const paths = pathsIn(source).slice(1);
  const path = (name: string) => {
    const found = paths.find((each) => {
      const code = text.slice(each.at(-1)!.start, each.at(-1)!.end);
      return name.endsWith('…') ? code.startsWith(name.slice(0, -1)) : code === name;
    });
    if (!found) throw new Error(`No node is ${name}`);
    return found;
  };
  return {
    source,
    path,
    file: [source, [source.file]] as [Source, Path],
    at: (name: string) => [source, path(name)] as [Source, Path],
    carry: (name: string) => excerpt(source, path(name).at(-1)!),
  };
}

export type Opened = ReturnType<typeof open>;

export function edited(text: string, edits: (file: Opened) => Edit | Edit[]) {
  const file = open(text);
  return applySplices(file.source, resolve([edits(file)].flat()).splices);
}
