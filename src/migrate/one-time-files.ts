// What `clean` and `undo` share: the files that a migration needs only until every deployment has applied it.
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { attachedComments, containerOf, indexIn } from '../edit/container.js';
import { remove } from '../edit/edits.js';
import { resolve } from '../edit/resolve.js';
import { commentsIn } from '../edit/spans.js';
import { applySplices } from '../edit/splice.js';
import { attributeIn } from '../model/body.js';
import type { FileWrite } from '../model/file-write.js';
import { addTo } from '../model/groups.js';
import type { Declaration } from '../model/module.js';
import type { Block } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import type { Refusal } from '../tree/refusal.js';
import { literalKey, type Segment, segmentsOf } from '../values/address.js';
import { FORMAT_LINE } from './format-line.js';
import type { StateScripts } from './scripts/state-scripts.js';

export const IMPORTS_HEADER =
  '# Adopts objects that already exist. Apply it once in each of these deployments, then delete this file:';

export const UNDO_HEADER =
  '# Takes state back after a revert. Apply it in each deployment, then run `tf-codemod clean`.';

/** A header, the deployments that it lists, and the blank line after them. */
const HEADER = new RegExp(
  String.raw`(?<=^\uFEFF?|\n)(?:${IMPORTS_HEADER}\r?\n((?:#   .*\r?\n)*)|${UNDO_HEADER}\r?\n(?:${FORMAT_LINE}\r?\n)?)(?:\r?\n)?`,
);

/** What became of the one-time blocks of one resource or call, or of one script. */
export interface Verdict {
  /** Empty for a script. */
  readonly address: string;
  readonly path: string;
  readonly line?: number | undefined;
  readonly refusal?: Refusal | undefined;
  readonly notes?: readonly string[];
  readonly warnings?: readonly string[];
}

/** An address as the blocks of one folder name it. */
export interface HeldAddress {
  readonly dir: string;
  readonly address: readonly Segment[];
}

export interface OneTimeResult {
  readonly command: 'clean' | 'undo' | 'moves';
  readonly verdicts: readonly Verdict[];
  /** All but the new scripts. */
  readonly files: readonly FileWrite[];
  readonly scripts?: StateScripts;
  /** The folders whose deployments' states matter. */
  readonly holders: readonly string[];
  /** The deployments that have something to apply. */
  readonly deployments?: readonly Deployment[];
  /** Where the new `moved` blocks lead. */
  readonly destinations?: readonly HeldAddress[];
  /** How many objects they move in one deployment, if its plan shows that. */
  readonly planned?: { readonly deployment: Deployment; readonly moves: number } | undefined;
  /** What the new `removed` blocks name, and the earlier code, which declares that. */
  readonly forgotten?: { readonly resources: readonly HeldAddress[]; readonly code: Analysis };
}

/** The names of the deployments in the header of an imports file. */
export function namesInHeader({ text }: Source): string[] {
  const [, lines = ''] = HEADER.exec(text) ?? [];
  return lines.split(/\r?\n/).flatMap((line) => line.slice('#   '.length) || []);
}

/** We write no comment on a block, so one that has any is a person's. */
export function hasComments({ file: { source }, syntax }: Declaration<Block>): boolean {
  const container = containerOf(source, source.file);
  const { leading, trailing } = attachedComments(container, indexIn(container, syntax));
  return leading.length + trailing.length + commentsIn(source, syntax.start, syntax.end).length > 0;
}

export function lineOf({ file, syntax }: Declaration): number {
  return file.source.positionOf(syntax.start).line;
}

/** The resource that an `import` block adopts instances of. A computed key of a module on the way is left empty. */
export function importedResource({ syntax }: Declaration<Block>): Segment[] | undefined {
  const to = attributeIn(syntax, 'to');
  const segments = to && segmentsOf(to.value, (key) => literalKey(key) ?? '');
  return segments && withoutLastKey(segments);
}

export function withoutLastKey(address: readonly Segment[]): Segment[] {
  return address.map((segment, depth) => (depth === address.length - 1 ? { name: segment.name } : segment));
}

/** The address of the block that declares an instance. */
export function blockAddress(address: readonly Segment[]): string {
  return address.map(({ name }) => name).join('.');
}

/** Takes blocks out of their files. A header goes with the last block that it speaks of, and a file once nothing is left. */
export function withoutBlocks(declarations: Iterable<Declaration<Block>>): FileWrite[] {
  const bySource = new Map<Source, Block[]>();
  for (const { file, syntax } of declarations) addTo(bySource, file.source, syntax);
  return Array.from(bySource, ([source, blocks]) => {
    const { path, text, file } = source;
    const gone = new Set<unknown>(blocks);
    const needsHeader = file.items.some(
      (item) => !gone.has(item) && item.kind === 'block' && /^(import|moved|removed)$/.test(item.type),
    );
    const rest = applySplices(source, resolve(blocks.map((block) => remove(source, [file, block]))).splices);
    const after = needsHeader ? rest : rest.replace(HEADER, '');
    return { path, before: text, after: after.trim() === '' ? undefined : after };
  });
}
