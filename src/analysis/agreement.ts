import { ignoredArguments } from '../model/body.js';
import type { Declaration } from '../model/module.js';
import type { Attribute, Block } from '../syntax/ast.js';
import { joinAddress, keySuffix } from '../values/address.js';
import { textOf } from '../values/convert.js';
import type { Value } from '../values/value.js';
import type { Repetition } from './expansion.js';
import type { ModuleInstance } from './module-instance.js';
import { normalisationOf } from './normalised-attributes.js';
import { META_ARGUMENTS } from './resource-values.js';
import type { State } from './state.js';

/** How the arguments that we can compute compare with what state holds. */
export interface Agreement {
  /** How many values are the same in both. */
  matches: number;
  /** The addresses of the arguments that differ, and of blocks that have other instances. Never their values. */
  readonly mismatches: string[];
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
  for (const argument of comparableArguments(declaration.syntax).filter(counts)) {
    const held = state.asStored(deployed, argument.name);
    const place = { state, type: declaration.syntax.labels[0]?.value ?? '', attribute: argument.name };
    const verdict = held && compare(instance.evaluate(argument.value, repetition.bindings), held, place);
    if (verdict === true) agreement.matches++;
    if (verdict === false) agreement.mismatches.push(`${address}${keySuffix(repetition.key)}.${argument.name}`);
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
    const { instances } = instance.expand(declaration.address);
    if (instances.length !== keys.size || instances.some(({ key }) => !keys.has(key)))
      agreement.mismatches.push(address);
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
  return ours === undefined || theirs === undefined ? undefined : compareTexts(ours, theirs, place);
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
  const fold = (text: string): string => text.toLowerCase().trim().replace(/\.$/, '');
  const isHash = (text: string): boolean => /^[0-9a-f]{40,}$/.test(text);
  const isJson = (text: string): boolean => /^\s*[{[]/.test(text);
  return (
    fold(ours) === fold(theirs) ||
    theirs === '' ||
    (isHash(theirs) && !isHash(ours)) ||
    (isJson(ours) && isJson(theirs))
  );
}
