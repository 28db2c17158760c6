import { fileAndLine } from '../tree/refusal.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import { addressesIn } from '../model/references.js';
import { addTo, cached } from '../model/groups.js';
import { argumentOf } from '../tree/blocks.js';
import { whyLibrary } from '../tree/modules.js';
import { argumentsBehind } from './calls.js';
import type { For } from '../tree/for.js';
import type { Name, Traversal } from '../tree/traversal.js';
import { ANY, FLAT, KEY, partsOf, type Path, pathThrough, withinElement, withinProperty } from './paths.js';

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
};

/** Whether a search ends at an expression that has the wanted value at `path`. */
export type Stop = (node: Expression, path: Path) => boolean;

export type ResourceSource = Extract<Source, { kind: 'resource' }>;

/** The calls whose outputs were entered on the way, innermost first, with the answers found inside them. */
class Trail {
  readonly answers = new Map<Node, Map<string, readonly Source[] | 'open'>>();
  readonly #inner = new Map<Block, Trail>();

  constructor(
    readonly call?: Block,
    readonly outer?: Trail,
    /** Set in a search for expressions. That goes on where the source of a value is in doubt, so that it misses none. */
    readonly stopsAt: Stop | undefined = outer?.stopsAt,
    readonly entersRemote: boolean = outer?.entersRemote ?? true,
  ) {}

  into(call: Block): Trail {
    return cached(this.#inner, call, () => new Trail(call, this));
  }
}

const MAX_DEPTH = 200;
const MAX_PATH = 32;
const INSPECTS_TEXT = /^(startswith|strcontains|regex|regexall|substr|split|trimprefix|replace)$/;

const trails = new WeakMap<object, Trail>();
const propertiesByName = new WeakMap<Expression, Map<string | undefined, Attribute[]>>();
let depth = 0;

/** Every place that the part of a value at `path` may come from, for any caller. Null and "" come from nowhere. */
export function sourcesOf(expression: Expression, path: Path = []): Source[] {
  const { module } = expression;
  const isVouchedFor = ({ kind, at }: Source): boolean =>
    kind === 'unseen' && at.module !== module && module.analysis.options.allCallersHere === true;
  const trail = cached(trails, module.session, () => new Trail());
  return trace(expression, path, trail).filter((source) => source.kind !== 'null' && !isVouchedFor(source));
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
  const trail = new Trail(undefined, undefined, record, entersRemote);
  if (steps !== undefined && 'steps' in expression)
    traceStart(expression, pathThrough(expression.steps.slice(0, steps), path), trail);
  else trace(expression, path, trail);
  return found;
}

export function mayBeNull(expression: Expression): boolean {
  return trace(expression, [], new Trail()).some(({ kind }) => kind === 'null' || kind === 'unseen');
}

const unknown = (at: Node): Source[] => [{ kind: 'unknown', at }];
const text = (at: Node, value: string): Source[] => (value === '' ? [] : [{ kind: 'text', at, text: value }]);
const asData = (sources: readonly Source[]): Source[] => sources.map((source) => ({ ...source, isData: true }));
const selected = (sources: readonly Source[]): Source[] => sources.map((source) => ({ ...source, isSelected: true }));

function via(holder: Attribute | Block, sources: readonly Source[]): Source[] {
  return sources.map((source) => ({ ...source, through: [...(source.through ?? []), holder] }));
}

function traceAttribute(attribute: Attribute, path: Path, trail: Trail): Source[] {
  return via(attribute, trace(attribute.value, path, trail));
}

function remember(node: Node, path: Path, trail: Trail, find: () => readonly Source[]): readonly Source[] {
  const answers = cached(trail.answers, node, () => new Map<string, readonly Source[] | 'open'>());
  const key = JSON.stringify(path);
  const known = answers.get(key);
  if (known === 'open' || depth >= MAX_DEPTH || path.length > MAX_PATH) return unknown(node);
  if (known) return known;
  answers.set(key, 'open');
  depth++;
  try {
    const sources = distinct(find());
    answers.set(key, sources);
    return sources;
  } finally {
    depth--;
  }
}

/** Without this, locals that each read the one before twice would double the list at every step. */
function distinct(sources: readonly Source[]): readonly Source[] {
  if (sources.length < 2) return sources;
  const seen = new Map<Node, Map<Block | undefined, Set<string>>>();
  return sources.filter(({ at, caller, through: _, ...rest }) => {
    const keys = cached(
      cached(seen, at, () => new Map()),
      caller,
      () => new Set<string>(),
    );
    const key = JSON.stringify(rest, Object.keys(rest).sort());
    if (keys.has(key)) return false;
    keys.add(key);
    return true;
  });
}

function trace(expression: Expression | undefined, path: Path, trail: Trail): readonly Source[] {
  const inner = expression?.unwrapped;
  return inner ? remember(inner, path, trail, () => traceExpression(inner, path, trail)) : [];
}

function traceExpression(node: Expression, path: Path, trail: Trail): readonly Source[] {
  if (trail.stopsAt?.(node, path)) return [];
  switch (node.kind) {
    case 'literal':
      return [{ kind: node.literal === null ? 'null' : 'unknown', at: node }];
    case 'template': {
      const [first] = node.parts;
      return !first || first.kind === 'text' ? text(node, first?.text ?? '') : unknown(node);
    }
    case 'conditional':
      return [node.whenTrue, node.whenFalse].flatMap((branch) => {
        if (!trail.stopsAt && inspects(node.condition, branch)) return unknown(node);
        return trace(branch, path, trail).map((source) => (source.isData ? { ...source, isSelected: true } : source));
      });
    case 'tuple': {
      if (path.length === 0) return unknown(node);
      const elements = [...node.elements()];
      const picked = typeof path[0] === 'string' ? [elements[Number(path[0])]] : elements;
      return picked.flatMap((element) => trace(element, withinElement(path), trail));
    }
    case 'object':
      return traceObject(node, path, trail);
    case 'for':
      return traceLoop(node, path, trail);
    case 'call':
      return argumentsBehind(node, path)?.flatMap(([argument, part]) => trace(argument, part, trail)) ?? unknown(node);
    case 'reference':
    case 'name':
    case 'traversal':
      return traceStart(node, pathThrough(node.steps, path), trail);
    default:
      return unknown(node);
  }
}

/** `path` leads into what the steps of a traversal start from. */
function traceStart(node: Reference | Name | Traversal, path: Path, trail: Trail): readonly Source[] {
  if (node.kind === 'reference') return traceReference(node, path, trail);
  if (node.kind === 'traversal') return trace(node.operand, path, trail);
  return node.binder ? asData(traceLoopVariable(node, path, trail)) : unknown(node);
}

/** Whether a condition looks at the text of what it lets through, as `startswith(id, "igw-") ? id : null` does. */
function inspects(condition: Expression, value: Expression): boolean {
  const calls = [condition, ...condition.find('call')].filter(({ name }) => INSPECTS_TEXT.test(name ?? ''));
  const read = calls.length > 0 ? [...addressesIn(value.syntax)] : [];
  return calls.some(({ syntax }) => read.some((address) => addressesIn(syntax).has(address)));
}

function traceObject(object: Expression, path: Path, trail: Trail): readonly Source[] {
  const [step, rest] = withinProperty(path);
  if (step === undefined) return unknown(object);
  if (step === KEY) {
    return [...object.properties()].flatMap((property) =>
      property.key ? trace(property.key, [], trail) : text(property, property.name),
    );
  }
  const values = (properties: Iterable<Attribute> = []): Source[] =>
    [...properties].flatMap((property) => traceAttribute(property, rest, trail));
  if (typeof step !== 'string') return selected(values(object.properties()));
  const byName = cached(propertiesByName, object, () => {
    const index = new Map<string | undefined, Attribute[]>();
    for (const property of object.properties()) {
      const isFixed = !property.key || property.key.literal !== undefined;
      addTo(index, isFixed ? property.name : undefined, property);
    }
    return index;
  });
  return [...values(byName.get(step)), ...selected(values(byName.get(undefined)))];
}

function traceLoop(loop: For, path: Path, trail: Trail): readonly Source[] {
  const [step, rest] = loop.key ? withinProperty(path) : [path[0], withinElement(path)];
  if (step === undefined) return unknown(loop);
  if (loop.condition && !trail.stopsAt && inspects(loop.condition, loop.value)) return unknown(loop);
  const sources =
    loop.key && step === KEY
      ? trace(loop.key, [], trail)
      : trace(loop.value, loop.groups ? withinElement(rest) : rest, trail);
  return loop.condition || typeof step === 'string' ? selected(sources) : sources;
}

/** A loop's variable or a dynamic block's iterator. */
function traceLoopVariable(name: Name, path: Path, trail: Trail): readonly Source[] {
  const { binder } = name;
  if (binder?.kind === 'for')
    return trace(binder.collection, [binder.keyName === name.root ? KEY : ANY, ...path], trail);
  const forEach = binder?.kind === 'block' ? binder.attribute('for_each') : undefined;
  return forEach ? trace(forEach.value, [path[0] === 'key' ? KEY : ANY, ...path.slice(1)], trail) : unknown(name);
}

function traceReference(reference: Reference, path: Path, trail: Trail): readonly Source[] {
  const { address, module, top } = reference;
  const [root] = address.split('.');
  if (root === 'each') {
    const forEach = top && argumentOf(top, 'for_each');
    if (!forEach || address === 'each') return unknown(reference);
    return asData(trace(forEach.value, [address === 'each.key' ? KEY : ANY, ...path], trail));
  }
  if (root === 'local') {
    const local = module.model.declarations(address).at(-1);
    const isClear = local && (trail.stopsAt || !module.model.isAmbiguous(address));
    return isClear ? traceAttribute(module.nodeOf<Attribute>(local), path, trail) : unknown(reference);
  }
  const block = module.block(address);
  if (root === 'var')
    return block
      ? remember(block, path, trail, () => asData(via(block, traceVariable(block, path, trail))))
      : unknown(reference);
  const named = block && argumentOf(block, 'for_each') ? withinProperty(path)[1] : path;
  const isCounted = block ? argumentOf(block, 'count') : reference.steps[0]?.kind === 'index';
  const within = isCounted ? named.slice(1) : named;
  if (root === 'module') {
    const [name, rest] = withinProperty(within);
    const callee = block && (trail.entersRemote ? module.calleeToRead(block) : module.callee(block));
    const output = typeof name === 'string' ? callee?.block(`output.${name}`) : undefined;
    const value = output && argumentOf(output, 'value')?.value;
    return block && value ? via(block, via(output, trace(value, rest, trail.into(block)))) : unknown(reference);
  }
  if (/^(count|path|terraform|tofu|self)$/.test(root ?? '')) return unknown(reference);
  const attribute = within.filter((step) => typeof step === 'string' && !/^\d+$/.test(step)).join('.');
  return [{ kind: 'resource', at: reference, type: address.slice(0, address.lastIndexOf('.')), attribute }];
}

function traceVariable(variable: Block, path: Path, trail: Trail): readonly Source[] {
  const fallback = (): readonly Source[] => trace(argumentOf(variable, 'default')?.value, path, trail);
  const passedBy = (call: Block, outer: Trail): readonly Source[] => {
    const argument = argumentOf(call, variable.name);
    if (!argument) return fallback();
    const defaultReplacesNull = argumentOf(variable, 'nullable')?.value.literal === false;
    return [...traceAttribute(argument, path, outer), ...(defaultReplacesNull ? selected(fallback()) : [])];
  };
  const optional = selected(optionalDefaults(variable, path, trail));
  if (trail.call && trail.outer) return [...passedBy(trail.call, trail.outer), ...optional];
  const { module } = variable;
  const isLibrary = whyLibrary(module) !== undefined;
  return [
    ...[...module.callers()].flatMap((caller) => passedBy(caller, trail).map((source) => ({ ...source, caller }))),
    ...optional,
    ...deployedValues(module, variable, path),
    ...(isLibrary ? [{ kind: 'unseen', at: variable } as const] : []),
    ...(isLibrary && !module.analysis.options.allCallersHere ? fallback() : []),
  ];
}

/** The defaults that a variable's type gives to attributes on the path. */
function optionalDefaults(variable: Block, path: Path, trail: Trail): Source[] {
  return [...(argumentOf(variable, 'type')?.find('call', { name: 'optional' }) ?? [])].flatMap((call) => {
    const at = path.indexOf(call.closest('property')?.name ?? FLAT);
    return at < 0 ? [] : trace([...call.elements()][1], path.slice(at + 1), trail);
  });
}

/** What a root's variable files, flags and defaults give a variable. */
function deployedValues({ analysis, model }: Module, variable: Block, path: Path): Source[] {
  const presumed = analysis.roots.presumed(model);
  const deployments = (presumed ? [presumed] : analysis.roots.of(model)).flatMap((root) =>
    analysis.deploymentsOf(root),
  );
  return deployments
    .flatMap((deployment) => partsOf(deployment.input(variable.address), path))
    .flatMap((part): Source[] => {
      if (typeof part === 'string') return text(variable, part);
      if (part.kind === 'null') return [{ kind: 'null', at: variable }];
      return part.kind === 'string' ? text(variable, part.value) : unknown(variable);
    });
}

/** Where a source is, for a sentence. It never holds a value. */
export function describeSource(source: Source): string {
  const { at, caller } = source;
  if (caller) return `${caller.address} (${fileAndLine(caller)})`;
  const what = source.kind === 'resource' ? source.at.address : at.top === at ? at.top.address : undefined;
  return what === undefined ? fileAndLine(at) : `${what} (${fileAndLine(at)})`;
}
