import { Analysis } from '../analysis/analysis.js';
import { hcl } from '../edit/hcl.js';
import { memoryReader } from '../model/memory-reader.js';
import { Snapshot } from '../model/snapshot.js';
import { Source } from '../syntax/source.js';
import { Change } from '../tree/change.js';
import { Collection } from '../tree/collection.js';
import { fileRefusal } from '../tree/guards.js';
import { Names } from '../tree/names.js';
import type { File } from '../tree/file.js';
import type { Module } from '../tree/module.js';
import type { AnyNode } from '../tree/node.js';
import { givenFiles } from './given-files.js';
import { hasIgnoreComment } from './selection.js';
import { rewrittenSite, type Site, skippedSite } from './report.js';
import type { Outcome } from './runner.js';
import { Session } from '../tree/session.js';
import { attributeReads } from '../flow/attribute-reads.js';
import { type Context, TransformError } from './transform.js';

/** A transform of one file at a time. It returns the new text, or nothing to leave the file alone. */
export type FileTransform<Options = Record<string, unknown>> = (
  file: { readonly path: string; readonly source: string },
  api: { readonly tf: typeof tf; readonly hcl: typeof hcl },
  options: Options,
) => string | null | undefined | void;

/** Parses one file's text into a collection. Edit what you find in it, then call `toSource()`. */
export function tf(source: string): Collection<File> {
  return parse(source);
}

/** Edits are dropped inside the top-level blocks at the `frozen` positions, and below a comment that ignores `transform`. */
function parse(text: string, frozen: ReadonlySet<number> = new Set(), transform?: string): Collection<File> {
  if (typeof text !== 'string') throw new TypeError('tf() takes the text of a file, such as file.source.');
  const analysis = new Analysis(new Snapshot(memoryReader(new Map([['/main.tf', text]])), '/', '/'), {});
  const session = new Session(analysis, (reference) => attributeReads(reference).reads);
  const module = session.moduleOf(analysis.project.modules[0] as Module['model']);
  const [unreadable] = module.model.unreadable;
  if (unreadable?.place)
    throw new SyntaxError(
      `Line ${unreadable.place.source.positionOf(unreadable.place.start).line}: ${unreadable.message}`,
    );
  const file = module.files().first() as File;
  const change = new Change(file, new Names());
  const kept = new Set(file.syntax.items.filter((_, position) => frozen.has(position)) as unknown[]);
  const record = change.record.bind(change);
  change.record = (target, edit) => {
    const isIgnored =
      transform !== undefined && edit.path.slice(1).some((each) => hasIgnoreComment(text, each, transform));
    if (!isIgnored && !kept.has(edit.path[1])) record(target, edit);
  };
  session.change = change;
  return new Collection([file], module);
}

export function runFileTransform(
  session: Session,
  name: string,
  transform: FileTransform,
  context: Context<object>,
  folders: ReadonlySet<string> | undefined,
): Outcome {
  const start = session.analysis;
  const { files, unreadable, leftOut } = givenFiles(session, folders);
  const nodes = new Map<Site, AnyNode>();
  const sources = new Map<string, Source>();
  const changes: Change[] = [];
  const seen = new Set<Source>();
  for (const file of files) {
    const { source } = file.model;
    if (seen.has(source)) continue;
    const { children } = file;
    const frozen = new Set(children.flatMap((block, position) => (context.isAllowed(block) ? [] : position)));
    if (frozen.size > 0 && frozen.size === children.length) continue;
    seen.add(source);
    const result = rewriteFile(name, transform, file, frozen, context);
    if (!result) continue;

    const changed = changedBlocks(file, result);
    const touchesFrozen = frozen.size > 0 ? changed.find((block) => frozen.has(children.indexOf(block))) : undefined;
    const refusal =
      fileRefusal(file) ??
      (touchesFrozen && {
        code: 'left-alone',
        reason: 'The transform changed the text of a block that --only or an ignore comment leaves alone.',
        hint: 'Edit through tf(file.source), whose edits keep to the chosen blocks.',
        at: touchesFrozen,
      });
    for (const block of changed)
      nodes.set(refusal ? skippedSite(name, block, refusal) : rewrittenSite(name, block), block);
    if (refusal) continue;
    sources.set(source.path, result);
    const change = new Change(file, new Names());
    change.files.add(file);
    changes.push(change);
  }
  const analysis = sources.size > 0 ? new Analysis(start.snapshot.with(sources.values()), start.options, start) : start;
  const modules = [...new Set(changes.map(({ site }) => site.module.model.dir))];
  return { analysis, sites: [...nodes.keys()], nodes, changes, modules, unreadable, leftOut };
}

function rewriteFile(
  name: string,
  transform: FileTransform,
  file: File,
  frozen: ReadonlySet<number>,
  context: Context<object>,
): Source | undefined {
  const { path, text: before } = file.model.source;
  let after: unknown;
  try {
    const api = { hcl, tf: (text: string) => parse(text, text === before ? frozen : undefined, name) };
    after = transform({ path: file.path, source: before }, api, context.options as Record<string, unknown>);
  } catch (error) {
    throw new TransformError(name, file.path, error);
  }
  if (after === undefined || after === null || after === before) return undefined;
  if (after instanceof Promise) after.catch(() => undefined);
  if (typeof after !== 'string')
    throw new TransformError(
      name,
      file.path,
      'it must return the new text, as toSource() gives it, and cannot be async.',
    );
  const result = new Source(path, after);
  if (!result.error) return result;
  const { line } = result.positionOf(result.error.offset);
  const site = file.children.findLast((block) => block.line <= line)?.top;
  throw new TransformError(
    name,
    `${site ? `${site.address} in ` : ''}${file.path}:${line}`,
    `the result is not valid HCL. ${result.error.message}`,
  );
}

/** The top-level blocks that are no longer as they were, or the file if there are none. */
function changedBlocks(file: File, result: Source): AnyNode[] {
  const kept = new Set(result.file.items.map(({ start, end }) => result.text.slice(start, end)));
  const changed = file.children.filter((block) => !kept.has(block.source));
  return changed.length > 0 ? changed : [file];
}
