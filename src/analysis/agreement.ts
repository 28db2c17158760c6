import { attributeIn, ignoredArguments } from '../model/body.js';
import type { Declaration } from '../model/module.js';
import type { Attribute, Block } from '../syntax/ast.js';
import { joinAddress, keySuffix } from '../values/address.js';
import { textOf } from '../values/convert.js';
import { deepMarks } from '../values/marks.js';
import { fitsOutline, outlinesOf } from '../values/outlines.js';
import type { Marks, Value } from '../values/value.js';
import type { Repetition } from './expansion.js';
import type { ModuleInstance } from './module-instance.js';
import { normalisationOf } from './normalised-attributes.js';
import { META_ARGUMENTS } from './resource-values.js';
import { fieldNamesOf, fieldOf } from './secrets/reached-code.js';
import type { State } from './state.js';

/** How the arguments that we can compute compare with what state holds. */
export interface Agreement {
  /** How many values are the same in both. */
  matches: number;
  /** The addresses of the arguments that differ, and of blocks that have other instances. Never their values. */
  readonly mismatches: string[];
  /**
   * If it is there, it gets what each value that differs rests on. That includes nested blocks, which providers change
   * too freely for a difference there to be a mismatch.
   */
  readonly causes?: Map<string, Marks>;
}

export function noAgreement(): Agreement {
  return { matches: 0, mismatches: [] };
}

/** The arguments that state holds as they are written: all but the language's own, and those whose changes are ignored. */
export function comparableArguments(block: Block): Attribute[] {
  const ignored = ignoredArguments(block);
  const all = block.items.filter((item) => item.kind === 'attribute');
  return ignored.includes('all') ? [] : all.filter(({ name }) => !META_ARGUMENTS.has(name) && !ignored.includes(name));
}

/** Compares one instance of a resource, or all that is in one instance of a module call. `instance` reads state. */
export function compareWithState(
  instance: ModuleInstance,
  declaration: Declaration<Block>,
  repetition: Repetition,
  agreement: Agreement,
  counts: (argument: Attribute) => boolean = () => true,
): void {
  const { state } = instance;
  if (!state || instance.address === undefined) return;
  if (declaration.syntax.type === 'module') {
    const child = instance.child(declaration.address, repetition.key);
    if (child) compareModuleWithState(child, agreement);
    return;
  }
  const address = joinAddress(instance.address, declaration.address);
  const deployed = state.resource(address).get(repetition.key);
  if (!deployed) return;
  const { syntax } = declaration;
  const placeOf = (name: string): string => `${address}${keySuffix(repetition.key)}.${name}`;
  const verdictOn = (attribute: string, valueOf: () => Value): boolean | undefined => {
    const held = state.asStored(deployed, attribute);
    const verdict = held && compare(valueOf(), held, { state, type: syntax.labels[0]?.value ?? '', attribute });
    if (verdict === false) agreement.causes?.set(placeOf(attribute), deepMarks(valueOf()));
    return verdict;
  };
  for (const { name, value } of comparableArguments(syntax).filter(counts)) {
    const verdict = verdictOn(name, () => instance.evaluate(value, repetition.bindings));
    if (verdict === true) agreement.matches++;
    if (verdict === false) agreement.mismatches.push(placeOf(name));
  }
  if (!agreement.causes) return;
  const ignored = ignoredArguments(syntax);
  for (const name of ignored.includes('all') ? [] : fieldNamesOf(syntax)) {
    if (!attributeIn(syntax, name) && !ignored.includes(name))
      verdictOn(name, () => fieldOf(instance, syntax, name, repetition.bindings));
  }
}

/** Compares everything in a module instance, and in those below it. */
export function compareModuleWithState(instance: ModuleInstance, agreement: Agreement): void {
  const { state } = instance;
  if (!state || instance.address === undefined) return;
  for (const declaration of [...instance.module.blocks('resource'), ...instance.module.blocks('module')]) {
    const address = joinAddress(instance.address, declaration.address);
    const keys = new Set(state.keys(address));
    if (keys.size === 0) continue;
    const { instances, kind, marks } = instance.expand(declaration.address);
    if (instances.length !== keys.size || instances.some(({ key }) => !keys.has(key))) {
      agreement.mismatches.push(address);
      // Keys of the other type show a conversion that is not applied yet, and nothing about values.
      const isConverted = [...keys].some((key) => typeof key === (kind === 'count' ? 'string' : 'number'));
      if (!isConverted) agreement.causes?.set(address, marks);
    }
    for (const repetition of instances) compareWithState(instance, declaration, repetition, agreement);
  }
}

/** Where a value is stored, which decides how its spelling may have changed. */
export interface StoredAt {
  readonly state: State;
  readonly type: string;
  readonly attribute: string;
}

/** True or false if the two can be told to be the same or not; undefined if nothing in them can be compared. */
function compare(computed: Value, held: Value, place: StoredAt): boolean | undefined {
  if ('entries' in computed && 'entries' in held) {
    return combine(
      [...computed.entries].map(([name, value]) => {
        const other = held.entries.get(name);
        return other && compare(value, other, place);
      }),
    );
  }
  if ('elements' in computed && 'elements' in held) {
    const inOrder = combine(
      computed.elements.map((value, i) => held.elements[i] && compare(value, held.elements[i], place)),
    );
    if (inOrder !== false) return inOrder;
    // The provider may hold the list as a set.
    return computed.elements.every((value) => held.elements.some((other) => compare(value, other, place) !== false))
      ? undefined
      : false;
  }
  const [ours, theirs] = [textOf(computed), textOf(held)];
  if (theirs === undefined) return undefined;
  if (ours !== undefined) return compareTexts(ours, theirs, place);
  return computed.kind === 'unknown' && !outlinesOf(computed).some((outline) => mayFit(outline, theirs, place))
    ? false
    : undefined;
}

/** Whether a text that is known only in part may be the one that state holds. */
function mayFit(outline: string, theirs: string, { state, type, attribute }: StoredAt): boolean {
  return (
    fitsOutline(theirs, outline) ||
    fitsOutline(fold(theirs), fold(outline)) ||
    mayBeNormalised(outline, theirs) ||
    normalisationOf(type, attribute, theirs) !== undefined ||
    state.mayBeGarbled(theirs)
  );
}

function fold(text: string): string {
  return text.toLowerCase().trim().replace(/\.$/, '');
}

/** Whether a text in the code is the one that state holds; undefined if that cannot be told. */
export function compareTexts(ours: string, theirs: string, { state, type, attribute }: StoredAt): boolean | undefined {
  if (ours === theirs) return true;
  const normalisation = normalisationOf(type, attribute, ours);
  if (normalisation?.apply?.(ours) === theirs) return true;
  if (normalisation?.mayEqual?.(ours, theirs) || mayBeNormalised(ours, theirs)) return undefined;
  const asciiOf = (text: string): string => text.replace(/\P{ASCII}+/gu, '?');
  return state.mayBeGarbled(theirs) && asciiOf(ours) === asciiOf(theirs) ? undefined : false;
}

function combine(verdicts: readonly (boolean | undefined)[]): boolean | undefined {
  if (verdicts.includes(false)) return false;
  return verdicts.includes(true) || undefined;
}

/** Beyond what we know of them, providers fold case, drop a final dot, reformat JSON, and keep only a hash or nothing of some arguments. */
function mayBeNormalised(ours: string, theirs: string): boolean {
  const isHash = (text: string): boolean => /^[0-9a-f]{40,}$/.test(text);
  const isJson = (text: string): boolean => /^\s*[{[]/.test(text);
  return (
    fold(ours) === fold(theirs) ||
    theirs === '' ||
    (isHash(theirs) && !isHash(ours)) ||
    (isJson(ours) && isJson(theirs))
  );
}
