// The questions that can be asked about where a value comes from. `trace.ts` walks the code for them.
import { cached } from '../model/groups.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import { fileAndLine } from '../tree/refusal.js';
import { type Path, pathThrough } from './paths.js';
import type { Premise } from './premises.js';
import type { Constant, TagTests } from './tags.js';
import { trace, traceStart } from './trace.js';
import { Trail } from './trail.js';

type Origin =
  /** An attribute of a resource or data source, whose `type` then starts with `data.`. */
  | { readonly kind: 'resource'; readonly at: Reference; readonly type: string; readonly attribute: string }
  /** A string, or the text that a template starts with. It may be sensitive. */
  | { readonly kind: 'text'; readonly at: Node; readonly text: string }
  /** A variable that callers out of sight set. */
  | { readonly kind: 'unseen'; readonly at: Node }
  | { readonly kind: 'null' | 'unknown'; readonly at: Node };

/** One place that a value may come from. */
export type Source = Origin & {
  /** The module call that passes it to the module where the question was asked. */
  readonly caller?: Block | undefined;
  /** The locals, variables, outputs, calls, arguments of calls and properties on one way from it, in that order. */
  readonly through?: readonly (Attribute | Block)[];
  /** It is read from an input or a collection. */
  readonly isData?: boolean;
  /** A condition or a key decides whether that data gets here, so it may never do so. */
  readonly isSelected?: boolean;
  /** From `sourcesByTags`: what must hold for it to get here. */
  readonly premises?: readonly Premise[] | undefined;
  /** From `sourcesByTags`: the variables, locals and attributes that have its value on the way. */
  readonly names?: readonly string[] | undefined;
  /** From `sourcesByTags`: all of its value, if that is written out. */
  readonly constant?: Constant | undefined;
};

/** Whether a search ends at an expression that has the wanted value at `path`. */
export type Stop = (node: Expression, path: Path) => boolean;

export type ResourceSource = Extract<Source, { kind: 'resource' }>;

const trails = new WeakMap<object, Trail>();
const trailsWithTags = new WeakMap<object, Trail>();

/** Every place that the part of a value at `path` may come from, for any caller. Null and "" come from nowhere. */
export function sourcesOf(expression: Expression, path: Path = []): Source[] {
  const { module } = expression;
  const isVouchedFor = ({ kind, at }: Source): boolean =>
    kind === 'unseen' && at.module !== module && module.analysis.options.allCallersHere === true;
  const trail = cached(trails, module.session, () => new Trail({ entersRemote: true }));
  return trace(expression, path, trail).filter((source) => source.kind !== 'null' && !isVouchedFor(source));
}

/** As `sourcesOf`, where the value decides whether there is a site. A file that may give it is then needed. */
export function decidingSourcesOf(expression: Expression, path: Path = []): Source[] {
  const sources = sourcesOf(expression, path);
  for (const { kind, at } of sources) if (kind === 'unknown' && at.top === at) at.module.lacksValue();
  return sources;
}

/**
 * The sources that no tag keeps away, in a condition on the way or in the switch of a block around the expression. A
 * tag counts only if it comes with the source: from the same object, the same call or the same deployment.
 */
export function sourcesByTags(expression: Expression, path: Path): readonly Source[] {
  const { session } = expression.module;
  const traceTag = (tag: Expression, trail: Trail): readonly Source[] => trace(tag, [], trail);
  const trail = cached(trailsWithTags, session, () => new Trail({ entersRemote: true, traceTag }));
  let sources = trace(expression, path, trail);
  for (let node: Node | undefined = expression; node; node = node.parent)
    if (node.kind === 'block') sources = (trail.tags as TagTests).switchingOn(sources, node as Block);
  return sources;
}

/**
 * The expressions on the way to those sources at which `stopsAt` ends the search, each with the path that is left. With
 * `steps`, a traversal is taken with only so many of its steps. Most who ask mean to edit them, so remote modules are
 * entered only on request.
 */
export function expressionsBehind(
  expression: Expression,
  path: Path,
  stopsAt: Stop,
  { steps, entersRemote = false }: { steps?: number | undefined; entersRemote?: boolean } = {},
): [Expression, Path][] {
  const found: [Expression, Path][] = [];
  const record: Stop = (node, rest) => {
    const stops = stopsAt(node, rest);
    if (stops) found.push([node, rest]);
    return stops;
  };
  const trail = new Trail({ stopsAt: record, entersRemote });
  if (steps !== undefined && 'steps' in expression)
    traceStart(expression, pathThrough(expression.steps.slice(0, steps), path), trail);
  else trace(expression, path, trail);
  return found;
}

export function mayBeNull(expression: Expression): boolean {
  return trace(expression, [], new Trail({ entersRemote: true })).some(
    ({ kind }) => kind === 'null' || kind === 'unseen',
  );
}

/** Where a source is, for a sentence. It never holds a value. */
export function describeSource(source: Source): string {
  const { at, caller } = source;
  if (caller) return `${caller.address} (${fileAndLine(caller)})`;
  const what = source.kind === 'resource' ? source.at.address : at.top === at ? at.top.address : undefined;
  return what === undefined ? fileAndLine(at) : `${what} (${fileAndLine(at)})`;
}
