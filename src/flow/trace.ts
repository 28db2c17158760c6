// Follows a value back through expressions, loops, locals, variables and outputs, with one function for each of those.
import { addTo, cached } from '../model/groups.js';
import { addressesIn } from '../model/references.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import { argumentOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { propertyOf } from '../tree/expressions.js';
import type { For } from '../tree/for.js';
import type { Module } from '../tree/module.js';
import { whyLibrary } from '../tree/modules.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import type { Name, Traversal } from '../tree/traversal.js';
import type { Value } from '../values/value.js';
import { argumentsBehind } from './calls.js';
import { ANY, FLAT, KEY, partsOf, type Path, pathThrough, withinElement, withinProperty } from './paths.js';
import { assuming, idOf, picked, pickedParts, within } from './premises.js';
import type { Source } from './sources.js';
import type { TagTests } from './tags.js';
import type { Trail } from './trail.js';

const INSPECTS_TEXT = /^(startswith|strcontains|regex|regexall|substr|split|trimprefix|replace)$/;

const propertiesByName = new WeakMap<Expression, Map<string | undefined, Attribute[]>>();

const unknown = (at: Node): Source[] => [{ kind: 'unknown', at }];
const absent = (at: Node): Source[] => [{ kind: 'null', at, constant: null }];
const text = (at: Node, value: string): Source[] => (value === '' ? [] : [{ kind: 'text', at, text: value }]);
const asData = (sources: readonly Source[]): Source[] => sources.map((source) => ({ ...source, isData: true }));
const selected = (sources: readonly Source[]): Source[] => sources.map((source) => ({ ...source, isSelected: true }));

function exactText(at: Node, value: string, { tags }: Trail): Source[] {
  return tags ? text(at, value).map((source) => ({ ...source, constant: value })) : text(at, value);
}

function via(holder: Attribute | Block, sources: readonly Source[]): Source[] {
  return sources.map((source) => ({ ...source, through: [...(source.through ?? []), holder] }));
}

function traceAttribute(attribute: Attribute, path: Path, trail: Trail): Source[] {
  return via(attribute, trace(attribute.value, path, trail));
}

/** The sources of the part of an expression's value at `path`. */
export function trace(expression: Expression | undefined, path: Path, trail: Trail): readonly Source[] {
  const inner = expression?.unwrapped;
  return inner ? trail.remember(inner, path, () => traceExpression(inner, path, trail)) : [];
}

function traceExpression(node: Expression, path: Path, trail: Trail): readonly Source[] {
  if (trail.search.stopsAt?.(node, path)) return [];
  const sources = traceByKind(node, path, trail);
  return trail.tags ? withTags(node, path, sources, trail, trail.tags) : sources;
}

/** Adds what an expression itself tells of its sources: that it is a constant, has a name, or picks by a computed key. */
function withTags(
  node: Expression,
  path: Path,
  all: readonly Source[],
  trail: Trail,
  tags: TagTests,
): readonly Source[] {
  const { literal: constant } = node;
  if (constant !== undefined) return (all.length > 0 ? all : absent(node)).map((source) => ({ ...source, constant }));
  if (node.kind === 'call') {
    const [map, key] = node.name === 'lookup' ? node.args : [];
    return key && key.literal === undefined ? tags.pickedBy(all, key, trace(map, [KEY], trail)) : all;
  }
  if (node.kind !== 'reference' && node.kind !== 'name' && node.kind !== 'traversal') return all;
  let sources = node.kind === 'reference' ? tags.named(all, node, pathThrough(node.steps, path)) : all;
  for (const [index, step] of node.steps.entries()) {
    if (step.kind !== 'index' || step.key.literal !== undefined) continue;
    const keys = traceStart(node, pathThrough(node.steps.slice(0, index), [KEY]), trail);
    sources = tags.pickedBy(sources, step.key, keys);
  }
  return sources;
}

function traceByKind(node: Expression, path: Path, trail: Trail): readonly Source[] {
  switch (node.kind) {
    case 'literal':
      return [{ kind: node.literal === null ? 'null' : 'unknown', at: node }];
    case 'template': {
      const [first] = node.parts;
      return !first || first.kind === 'text' ? text(node, first?.text ?? '') : unknown(node);
    }
    case 'conditional':
      return [node.whenTrue, node.whenFalse].flatMap((branch) => {
        if (!trail.search.stopsAt && inspects(node.condition, branch)) return unknown(node);
        const all = trace(branch, path, trail);
        const sources = trail.tags?.passing(all, node.condition, branch === node.whenTrue) ?? all;
        return sources.map((source) => (source.isData ? { ...source, isSelected: true } : source));
      });
    case 'tuple': {
      if (path.length === 0) return unknown(node);
      const elements = [...node.elements()];
      if (typeof path[0] === 'string') return trace(elements[Number(path[0])], withinElement(path), trail);
      return elements.flatMap((element, index) =>
        trail.under(() => picked(node, index), trace(element, withinElement(path), trail)),
      );
    }
    case 'object':
      return traceObject(node, path, trail);
    case 'for':
      return traceLoop(node, path, trail);
    case 'call': {
      const all = argumentsBehind(node, path);
      const parts = trail.tags && node.name === 'merge' ? all?.slice(firstNotOverridden(node.args, path)) : all;
      return parts?.flatMap(([argument, part]) => trace(argument, part, trail)) ?? unknown(node);
    }
    case 'reference':
    case 'name':
    case 'traversal':
      return traceStart(node, pathThrough(node.steps, path), trail);
    default:
      return unknown(node);
  }
}

/** The position of the last argument of `merge` that is written with the property which a path starts with; otherwise 0. */
function firstNotOverridden(maps: readonly Expression[], [name]: Path): number {
  const hasIt = ({ unwrapped }: Expression): boolean =>
    typeof name === 'string' && propertyOf(unwrapped, name) !== undefined;
  return Math.max(maps.findLastIndex(hasIt), 0);
}

/** `path` leads into what the steps of a traversal start from. */
export function traceStart(node: Reference | Name | Traversal, path: Path, trail: Trail): readonly Source[] {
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
  const ofEach = (sourcesIn: (property: Attribute) => readonly Source[]): Source[] =>
    [...object.properties()].flatMap((property, index) =>
      trail.under(() => picked(object, index), sourcesIn(property)),
    );
  const valueOf = (property: Attribute): Source[] => traceAttribute(property, rest, trail);
  if (step === KEY)
    return ofEach((property) =>
      property.key ? trace(property.key, [], trail) : exactText(property, property.name, trail),
    );
  if (typeof step !== 'string') return selected(ofEach(valueOf));
  const byName = cached(propertiesByName, object, () => {
    const index = new Map<string | undefined, Attribute[]>();
    for (const property of object.properties()) {
      const isFixed = !property.key || property.key.literal !== undefined;
      addTo(index, isFixed ? property.name : undefined, property);
    }
    return index;
  });
  const fixed = byName.get(step)?.flatMap(valueOf) ?? (trail.tags ? absent(object) : []);
  const computed = (byName.get(undefined) ?? []).flatMap(
    (property) => trail.tags?.storedUnder(valueOf(property), property.key as Expression, step) ?? valueOf(property),
  );
  return trail.under(() => within(object), [...fixed, ...selected(computed)]);
}

function traceLoop(loop: For, path: Path, trail: Trail): readonly Source[] {
  const [step, rest] = loop.key ? withinProperty(path) : [path[0], withinElement(path)];
  if (step === undefined) return unknown(loop);
  if (loop.condition && !trail.search.stopsAt && inspects(loop.condition, loop.value)) return unknown(loop);
  let sources =
    loop.key && step === KEY
      ? trace(loop.key, [], trail)
      : trace(loop.value, loop.groups ? withinElement(rest) : rest, trail);
  if (trail.tags && loop.condition) sources = trail.tags.passing(sources, loop.condition, true);
  if (trail.tags && loop.key && typeof step === 'string') sources = trail.tags.storedUnder(sources, loop.key, step);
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
    const isClear = local && (trail.search.stopsAt || !module.model.isAmbiguous(address));
    return isClear ? traceAttribute(module.nodeOf<Attribute>(local), path, trail) : unknown(reference);
  }
  const block = module.block(address);
  if (root === 'var')
    return block
      ? trail.remember(block, path, () => asData(via(block, traceVariable(block, path, trail))))
      : unknown(reference);
  const named = block && argumentOf(block, 'for_each') ? withinProperty(path)[1] : path;
  const isCounted = block ? argumentOf(block, 'count') : reference.steps[0]?.kind === 'index';
  const inInstance = isCounted ? named.slice(1) : named;
  if (root === 'module') {
    const [name, rest] = withinProperty(inInstance);
    const callee = block && (trail.search.entersRemote ? module.calleeToRead(block) : module.callee(block));
    const output = typeof name === 'string' ? callee?.block(`output.${name}`) : undefined;
    const value = output && argumentOf(output, 'value')?.value;
    return block && value ? via(block, via(output, trace(value, rest, trail.into(block)))) : unknown(reference);
  }
  if (/^(count|path|terraform|tofu|self)$/.test(root ?? '')) return unknown(reference);
  const attribute = inInstance.filter((step) => typeof step === 'string' && !/^\d+$/.test(step)).join('.');
  return [{ kind: 'resource', at: reference, type: address.slice(0, address.lastIndexOf('.')), attribute }];
}

function traceVariable(variable: Block, path: Path, trail: Trail): readonly Source[] {
  const fallback = (): readonly Source[] => trace(argumentOf(variable, 'default')?.value, path, trail);
  const optional = selected(optionalDefaults(variable, path, trail));
  const orDefault = (source: Source): Source[] =>
    source.kind === 'null' && optional.length > 0
      ? optional.flatMap((each) => assuming(each, source.premises))
      : [source];
  const passedBy = (call: Block, outer: Trail): readonly Source[] => {
    const argument = argumentOf(call, variable.name);
    if (!argument) return fallback();
    const defaultReplacesNull = argumentOf(variable, 'nullable')?.value.literal === false;
    const all = traceAttribute(argument, path, outer);
    const given = outer.tags ? outer.tags.switchingOn(all, call).flatMap(orDefault) : all;
    return [...given, ...(defaultReplacesNull ? selected(fallback()) : [])];
  };
  const { module } = variable;
  if (trail.call && trail.outer)
    return [...trail.under(() => within(trail), passedBy(trail.call, trail.outer)), ...optional];
  const isLibrary = whyLibrary(module) !== undefined;
  return [
    ...[...module.callers()].flatMap((caller) =>
      trail.under(() => picked(module, idOf(caller)), passedBy(caller, trail)).map((source) => ({ ...source, caller })),
    ),
    ...optional,
    ...deployedValues(module, variable, path, trail),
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
function deployedValues(module: Module, variable: Block, path: Path, trail: Trail): Source[] {
  const { analysis, model } = module;
  const presumed = analysis.roots.presumed(model);
  const deployments = (presumed ? [presumed] : analysis.roots.of(model)).flatMap((root) =>
    analysis.deploymentsOf(root),
  );
  const sourceOf = (part: Value | string): Source[] => {
    if (typeof part === 'string') return exactText(variable, part, trail);
    if (part.kind === 'null') return absent(variable);
    if (part.kind === 'bool' && trail.tags) return [{ kind: 'unknown', at: variable, constant: part.value }];
    return part.kind === 'string' ? exactText(variable, part.value, trail) : unknown(variable);
  };
  return deployments.flatMap((deployment) => {
    const value = deployment.input(variable.address);
    if (!trail.tags) return partsOf(value, path).flatMap(sourceOf);
    return pickedParts(value, path, [picked(module, idOf(deployment))]).flatMap(([part, premises]) =>
      sourceOf(part).map((source) => ({ ...source, premises })),
    );
  });
}
