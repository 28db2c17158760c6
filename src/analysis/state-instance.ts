import type { JsonView } from '../model/json-view.js';
import type { InstanceKey, Segment } from '../values/address.js';
import { checkSize } from '../values/limits.js';

/** An attribute's name, then the names, keys and positions that lead into its value. */
export type AttributePath = readonly (string | number)[];

/** Where a state file and the output of `show -json` differ in what they say of an instance. */
export interface StateFormat {
  /** The name of the member that holds the attributes. */
  readonly attributes: string;
  readonly wrapsDynamic: boolean;
  sensitivePaths(instance: JsonView): AttributePath[];
}

/** The next apply replaces a tainted object. It destroys a deposed one, which lies beside the current one, and which no code can read. */
export type InstanceStatus = 'ready' | 'tainted' | 'deposed';

/** What the instances of one resource share. */
export interface StateResource {
  /** The address of its provider configuration, which the output of `show -json` lacks. */
  readonly provider?: string | undefined;
  readonly format: StateFormat;
  /** The module instances that it lies in. */
  readonly modules: readonly Segment[];
  readonly name: string;
}

/** About what a parsed value takes in the heap once it is a Terraform value too. */
const BYTES_PER_VALUE = 400;

/** Parses a value of a state, if it is within the limit and the heap has room for it. Throws LimitError. */
export function parsedValue(view: JsonView): unknown {
  const { values } = view.extent;
  checkSize(values);
  view.requireRoom(values * BYTES_PER_VALUE);
  return view.read();
}

/** One deployed instance of a resource or data source. It holds its address, and reads the rest from the bytes when asked. */
export class StateInstance {
  constructor(
    readonly resource: StateResource,
    readonly key: InstanceKey | undefined,
    readonly status: InstanceStatus,
    private readonly json: JsonView,
  ) {}

  /** Its module instances, then the resource. */
  get segments(): readonly Segment[] {
    return [...this.resource.modules, { name: this.resource.name, key: this.key }];
  }

  /** A state file wraps each attribute of dynamic type with that type; `show -json` does not. */
  get wrapsDynamic(): boolean {
    return this.resource.format.wrapsDynamic;
  }

  /** The values that are sensitive, with all that they hold. A path skips the wrapper of a dynamic value, and an empty one is the whole instance. */
  get sensitive(): readonly AttributePath[] {
    return this.resource.format.sensitivePaths(this.json);
  }

  /** Throws UsageError, in the name of its state, unless the heap can take this many more bytes. */
  requireRoom(bytes: number): void {
    this.json.requireRoom(bytes);
  }

  has(name: string): boolean {
    return this.#viewOf(name) !== undefined;
  }

  /** Its JSON, where a number may be a LongNumber; undefined if there is no such attribute. Throws LimitError. */
  attribute(name: string): unknown {
    const view = this.#viewOf(name);
    return view && parsedValue(view);
  }

  #viewOf(name: string): JsonView | null | undefined {
    const holder = this.resource.format.attributes;
    const found = this.json.read({ [holder]: { [name]: 'view' } }) as Record<string, Record<string, JsonView | null>>;
    const attributes = found[holder] ?? {};
    return Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  }
}
