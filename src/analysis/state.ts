import type { Project } from '../model/project.js';
import { formatAddress, type InstanceKey } from '../values/address.js';
import { nullValue, STRING, unknownValue } from '../values/construct.js';
import { isCollection, isMapping, isSequence, mapChildren } from '../values/contents.js';
import { fromJson } from '../values/json.js';
import { withLineage } from '../values/lineage.js';
import { mark, marksOf, SENSITIVE } from '../values/marks.js';
import type { Marks, Origin, Value } from '../values/value.js';
import { orInvalid } from './lazy.js';
import type { Root } from './roots.js';
import type { AttributePath, StateInstance } from './state-instance.js';
import type { StateContents } from './state-file.js';
import { parsedValue } from './state-instance.js';
import { StateIndex } from './state-index.js';

export interface StateSource extends StateContents {
  /** For reports: a path, or "the pulled state". */
  readonly name: string;
  /** Absent if it exists only in memory. */
  readonly path?: string;
  readonly workspace: string | undefined;
  /** Whether `--state` names it, so that it may not be the one that the backend holds. */
  readonly isNamed?: boolean;
  /** Why the root may have other states than this, as a clause. */
  readonly whyOneOfSeveral?: string | undefined;
  /** Whether its file or pipe was UTF-16, so that PowerShell may have garbled whatever is not ASCII. */
  readonly isUtf16: boolean;
}

/** What is deployed, at the addresses that the tree's `moved` blocks lead to. */
export class State {
  readonly marks: Marks;
  readonly #index: StateIndex;
  #tainted: ReadonlyMap<string, Origin> | undefined;

  constructor(
    project: Project,
    root: Root,
    readonly source: StateSource,
  ) {
    this.marks = marksOf({ kind: 'state', description: source.name });
    this.#index = new StateIndex(project, root, source.instances);
  }

  /** The instances of a resource, by its absolute address without the last key. */
  resource(address: string): ReadonlyMap<InstanceKey | undefined, StateInstance> {
    return this.#index.resource(address);
  }

  /** The keys of a resource or a module call. */
  keys(address: string): (InstanceKey | undefined)[] {
    return this.#index.keys(address);
  }

  /** For each instance that the next apply makes anew, by its absolute address: the origin of what rests on it. */
  get tainted(): ReadonlyMap<string, Origin> {
    return (this.#tainted ??= new Map(
      Array.from(this.#index.replaced(), ([address, instance]) => [address, taintOf(instance)]),
    ));
  }

  /** An attribute of an instance. A text that may have been garbled on its way into the file is unknown. */
  attribute(instance: StateInstance, name: string): Value | undefined {
    const stored = this.asStored(instance, name);
    if (!stored) return undefined;
    const what = `the ${name} of ${instance.resource.name}`;
    const value = this.#withoutGarbled(stored, what);
    const paths = instance.sensitive.filter(([first = name]) => first === name);
    return paths.reduce((marked, path) => markedAt(marked, path.slice(1)), value);
  }

  /** The same as the file has it, and without its sensitivity. It is for comparing, and never for writing. */
  asStored(instance: StateInstance, name: string): Value | undefined {
    if (!instance.has(name)) return undefined;
    const value = orInvalid(`the ${name} of ${instance.resource.name} in ${this.source.name}`, undefined, () => {
      const stored = instance.attribute(name);
      return fromJson(instance.wrapsDynamic && isWrapped(stored) ? stored.value : stored);
    });
    return mark(withLineage(value, instance), this.marks);
  }

  /** The value of an output that it marks as sensitive. Like `asStored`, it is never for writing. */
  sensitiveOutput(name: string): Value | undefined {
    const json = this.source.sensitiveOutputs.get(name);
    if (!json) return undefined;
    const value = orInvalid(`the output ${name} in ${this.source.name}`, undefined, () => fromJson(parsedValue(json)));
    return mark(withLineage(value, json), this.marks);
  }

  /** The value that a variable has in the plan, if this is a plan's prior state. */
  variable(name: string): Value | undefined {
    const { plan, name: file } = this.source;
    const json = plan?.variables.get(name);
    if (json === undefined) return undefined;
    const description = `var.${name} in ${file}`;
    const value = json
      ? withLineage(
          orInvalid(description, undefined, () => fromJson(parsedValue(json))),
          json,
        )
      : nullValue();
    return mark(this.#withoutGarbled(value, `var.${name}`), marksOf({ kind: 'given', description, isInNoFile: true }));
  }

  /** Whether a text in this state may not be what Terraform wrote: it has lost a character, or went through PowerShell. */
  mayBeGarbled(text: string): boolean {
    return this.source.isUtf16 ? /\P{ASCII}/u.test(text) : this.source.path !== undefined && text.includes('\uFFFD');
  }

  /** The marks of a value that is not known because it may be garbled. `what` names it. */
  garbled(what: string): Marks {
    const { name, isUtf16 } = this.source;
    const description = isUtf16
      ? `${what}, which is not ASCII and may be garbled, since ${name} is UTF-16 as PowerShell writes it`
      : `${what}, which has lost a character in ${name}`;
    const hint = 'Pass --pull-state, or save the state again as UTF-8 without the > of PowerShell.';
    return marksOf({ kind: 'data', description, hint });
  }

  /** Whether it may hold an instance of a block under a garbled form of this key. */
  mayHoldGarbled(address: string, key: InstanceKey | undefined): boolean {
    if (!/\P{ASCII}/u.test(String(key))) return false;
    const keys = this.keys(address);
    return !keys.includes(key) && keys.some((each) => this.mayBeGarbled(String(each)));
  }

  #withoutGarbled(value: Value, what: string): Value {
    const texts = value.kind === 'string' ? [value.value] : isMapping(value) ? [...value.entries.keys()] : [];
    if (texts.some((text) => this.mayBeGarbled(text)))
      return unknownValue('plan', this.garbled(what), value.kind === 'string' ? { type: STRING } : {});
    return isCollection(value) ? mapChildren(value, (child) => this.#withoutGarbled(child, what)) : value;
  }
}

function taintOf({ status, segments }: StateInstance): Origin {
  const address = formatAddress(segments);
  const isTainted = status === 'tainted';
  return {
    kind: 'tainted',
    description: `${address}, ${isTainted ? 'which state marks as tainted' : 'of which state has only a deposed object'}`,
    hint: `Apply the code as it is${isTainted ? ', or take the mark off with `terraform untaint` if the object is sound' : ''}. Then run again with the new state.`,
  };
}

/** Marks the part of a value that a path leads to, or else the last part on its way. */
function markedAt(value: Value, [step, ...rest]: AttributePath): Value {
  if (isSequence(value) && typeof step === 'number' && step < value.elements.length)
    return { ...value, elements: value.elements.with(step, markedAt(value.elements[step] as Value, rest)) };
  const entry = isMapping(value) && step !== undefined ? value.entries.get(String(step)) : undefined;
  if (isMapping(value) && entry)
    return { ...value, entries: new Map(value.entries).set(String(step), markedAt(entry, rest)) };
  return mark(value, SENSITIVE);
}

function isWrapped(json: unknown): json is { value: unknown } {
  if (typeof json !== 'object' || json === null || Object.keys(json).sort().join() !== 'type,value') return false;
  const { type } = json as { type: unknown };
  return Array.isArray(type) || type === 'string' || type === 'number' || type === 'bool' || type === 'dynamic';
}
