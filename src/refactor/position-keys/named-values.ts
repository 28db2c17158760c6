// A list that has a name: its keys go the same way, in a local value, a variable or an output beside it.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { listOutputOf, type NamedList } from '../../flow/list-outputs.js';
import { localOf } from '../../flow/locals.js';
import { attributeNames, isBareName, Selection, withSteps, writtenPart } from '../../flow/selection.js';
import { mayBeNull } from '../../flow/sources.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import { dottedNameOf } from '../../tree/code-id.js';
import { draftOf } from '../../tree/draft.js';
import type { Expression } from '../../tree/expression.js';
import { fileRefusal, siteRefusal } from '../../tree/guards.js';
import type { Reference } from '../../tree/reference.js';
import { isSameCode } from '../../tree/same-code.js';
import { namesFor } from '../keys/producer-names.js';
import { declaredPartOf, whyNotRetyped } from '../list-to-map.js';
import { freeName, singular } from '../loop-names.js';
import { planLocal, planOutput, planVariable } from '../planned-values.js';
import { type Keys, listOf, NO_KEYS, prefixed, type Scope } from './keys.js';

/** The keys of a named list, and the code that reads them. */
interface Found {
  readonly code: Fragment;
  readonly arePositions: boolean;
  /** The items are the keys, or there are none. */
  readonly items?: 'own' | 'none' | undefined;
}

const NOT_GIVEN: Found = { code: hcl`[]`, arePositions: true, items: 'none' };

export function keysOfNamedValue(selection: Selection, scope: Scope): Keys | undefined {
  const { node } = selection;
  if (node.kind !== 'reference') return undefined;
  const block = node.module.block(node.address);
  const local = localOf(node);
  const path = attributeNames(selection.steps);
  let found: Found | undefined;
  if (block?.keyword === 'module') found = ofOutput(node, selection, block, scope);
  else if (path && block?.keyword === 'variable') found = ofVariable(block, path, scope);
  else if (path && local) found = ofLocal(local, path, scope);
  return found && { list: listOf(found.code, scope), names: namesFor(node), arePositions: found.arePositions };
}

/** `subnet_id_keys` for `subnet_ids`. */
function nameForKeys(name: string, path: readonly string[]): string {
  const words = [name, ...path].join('_');
  return `${singular(words) ?? words}_keys`;
}

function describe(name: string, path: readonly string[]): string {
  return `A key for each item of ${[name, ...path].join('.')}, in the same order, that is known while planning`;
}

/** The keys of the list at `path` in a value. Like the list, they are evaluated even where no reader looks at a null. */
function ofValue(value: Expression, path: readonly string[], scope: Scope): Found | undefined {
  const part = writtenPart(value, path);
  const node = part.value.unwrapped;
  const isLeftOut = node.literal === null || (part.path.length > 0 && node.kind === 'object');
  const keys = isLeftOut ? NO_KEYS : scope.trace.named(new Selection(node, undefined, part.path), scope);
  if (!keys) return undefined;
  const code = keys.list();
  const mayFail =
    node.kind === 'reference' &&
    (part.path.length > 0 || draftOf(code, node.module).kind !== 'reference') &&
    node.steps.every(({ kind }) => kind !== 'splat') &&
    mayBeNull(node);
  const isOwn = isSameCode(code, new Selection(node, undefined, part.path).toFragment());
  const items = keys === NO_KEYS ? 'none' : isOwn ? 'own' : undefined;
  return { code: mayFail ? hcl`try(${code}, [])` : code, arePositions: keys.arePositions, items };
}

function isWrittenOut({ unwrapped: { kind } }: Expression): boolean {
  return kind === 'tuple' || kind === 'object';
}

function ofLocal(local: Attribute, path: readonly string[], scope: Scope): Found | undefined {
  const found = fileRefusal(local.file) ? undefined : ofValue(local.value, path, scope);
  if (!found || dottedNameOf(draftOf(found.code, local.module))) return found;
  if (isWrittenOut(local.value)) scope.trace.written.push({ module: local.module, address: `local.${local.name}` });
  return { ...found, code: hcl.raw(`local.${planLocal(local, nameForKeys(local.name, path), found.code)}`) };
}

function ofOutput(reference: Reference, selection: Selection, call: Block, scope: Scope): Found | undefined {
  const picks = repetitionOf(call) ? 1 : 0;
  const [name, ...path] = attributeNames(selection.steps.slice(picks)) ?? [];
  if (name === undefined || (picks > 0 && reference.steps[0]?.kind !== 'index')) return undefined;
  const instance = new Selection(reference, picks).toFragment();
  const known = path.length === 0 && !scope.flattens ? listOutputOf(call, name) : undefined;
  if (known) return ofKnownOutput(instance, name, known, scope);
  const output = call.module.callee(call)?.block(`output.${name}`);
  const value = output?.attribute('value')?.value;
  if (!output || !value || output.has('sensitive') || siteRefusal(output) || fileRefusal(output.file)) return undefined;
  const found = ofValue(value, path, { ...scope, taken: new Set() });
  if (!found) return undefined;
  if (isWrittenOut(value)) scope.trace.written.push(output);
  const description = output.has('description') ? describe(output.name, path) : undefined;
  const added = planOutput(output, nameForKeys(output.name, path), description, found.code);
  return { ...found, code: withSteps(instance, [added]) };
}

/** A remote module gets no new output, but its other outputs may name the item at each position. */
function ofKnownOutput(instance: Fragment, name: string, list: NamedList, { taken }: Scope): Found {
  const lists = list.namesIn(instance);
  if (lists[0] && lists.length === 1) return { code: lists[0], arePositions: false };
  const position = hcl.raw(freeName('i', taken));
  const [first = hcl`tostring(${position})`, ...rest] = lists.map((names) => hcl`${names}[${position}]`);
  const code = hcl`[for ${position} in range(length(${withSteps(instance, [name])})) : ${rest.reduce(prefixed, first)}]`;
  return { code, arePositions: lists.length === 0 };
}

function ofVariable(variable: Block, path: readonly string[], scope: Scope): Found | undefined {
  const declared = declaredPartOf(variable, path);
  const calls = [...variable.module.callers()];
  const isUneditable = (block: Block): boolean => (siteRefusal(block) ?? fileRefusal(block.file)) !== undefined;
  if (!declared || calls.length === 0 || whyNotRetyped(variable) || [variable, ...calls].some(isUneditable))
    return undefined;
  const outer = { ...scope, taken: new Set<string>() };
  const [written] = declared.defaults;
  const found = new Map<Block, Found>();
  const writtenBefore = scope.trace.written.length;
  for (const call of calls) {
    const value = call.attribute(variable.name)?.value;
    const keys = value ? ofValue(value, path, outer) : written ? ofValue(written, [], outer) : NOT_GIVEN;
    if (!keys) return undefined;
    found.set(call, keys);
  }
  const all = [...found.values()];
  if (all.every(({ items }) => items)) return undefined;

  // A call whose items are keys already, or may come to be, stays as it is.
  const itemType = declared.type?.elements().first()?.unwrapped;
  const mayBeOwn = all.some(({ items }) => items === 'own' || (items === 'none' && isBareName(itemType, 'string')));
  const argumentIn = (call: Block): Fragment | undefined => {
    const { code, items } = found.get(call) as Found;
    return mayBeOwn && items ? undefined : code;
  };
  const needsPartner = (call: Block): boolean => {
    const value = call.attribute(variable.name)?.value;
    return argumentIn(call) !== undefined && (!value || isWrittenOut(value));
  };
  const isWrittenByCaller = scope.trace.written.length > writtenBefore;
  if (isWrittenByCaller || calls.some(needsPartner)) scope.trace.written.push(variable);
  const name = planVariable(variable, {
    name: nameForKeys(variable.name, path),
    description: describe(variable.name, path) + (mayBeOwn ? '. By default, the items themselves' : ''),
    type: hcl`list(string)`,
    default: mayBeOwn ? hcl`null` : variable.has('default') ? hcl`[]` : undefined,
    argumentIn,
  });
  const given = hcl.raw(`var.${name}`);
  return {
    code: mayBeOwn ? hcl`${given} != null ? ${given} : ${withSteps(variable.ref(), path)}` : given,
    arePositions: all.every(({ arePositions }) => arePositions),
  };
}
