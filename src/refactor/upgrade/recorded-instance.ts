import type { Deployment } from '../../analysis/deployment.js';
import { ModuleInstance } from '../../analysis/module-instance.js';
import { followMoves } from '../../analysis/moved-blocks.js';
import type { Entry } from '../../migrate/publishing/record.js';
import type { Project } from '../../model/project.js';
import { formatAddress, type InstanceKey, joinAddress, type Segment } from '../../values/address.js';
import { unknownValue } from '../../values/construct.js';
import { marksOf } from '../../values/marks.js';
import type { Value } from '../../values/value.js';

/** The code of an entry, with the inputs and the state that one deployment gives the module as it is installed. */
export class RecordedInstance extends ModuleInstance {
  declare readonly deployment: Deployment;
  readonly #project: Project;
  #withState: RecordedInstance | undefined;

  constructor(
    project: Project,
    readonly installed: ModuleInstance,
    readonly entry: Entry,
    /** The entries that follow it in its record. */
    readonly later: readonly Entry[],
  ) {
    super(project, entry.code, installed.deployment, installed.link, installed.readsState);
    this.#project = project;
  }

  override get deployed(): RecordedInstance | undefined {
    if (this.readsState) return this;
    const installed = this.installed.deployed;
    return installed && (this.#withState ??= new RecordedInstance(this.#project, installed, this.entry, this.later));
  }

  /** A caller can no longer set an input that is gone, so the old default says nothing of what it has deployed. */
  override valueOf(address: string): Value {
    if (!address.startsWith('var.') || this.installed.module.block(address)) return super.valueOf(address);
    const description = `${address} of an earlier release`;
    const hint = `Upgrade in two steps: first to the last release that has ${address}, and after that apply to this one.`;
    return unknownValue('plan', marksOf({ kind: 'unset', description, hint }));
  }

  /** The same instance for each of the later entries. */
  get laterInstances(): RecordedInstance[] {
    return this.later.map(
      (entry, i) => new RecordedInstance(this.#project, this.installed, entry, this.later.slice(i + 1)),
    );
  }

  /** The absolute address that `moved` blocks, those of later releases included, give a block or an instance of the entry. */
  currentAddress(name: string, key?: InstanceKey): string {
    const calls: Segment[] = [];
    for (let { link } = this.installed; link; link = link.parent.link)
      calls.unshift({ name: link.call.address, key: link.key });
    return formatAddress(followMoves(this.#project, this.deployment.root, [...calls, { name, key }]));
  }

  /** The address that the installed module has for a block; undefined if a later release has moved it to another module. */
  currentName(name: string): string | undefined {
    if (this.address === undefined) return name;
    const current = this.currentAddress(name);
    const own = current.split('.').slice(-2).join('.');
    return current === joinAddress(this.address, own) ? own : undefined;
  }

  /** The keys that a block of the entry has in state; undefined if there is no state for this instance. */
  keysInState(name: string): (InstanceKey | undefined)[] | undefined {
    return this.address === undefined ? undefined : this.state?.keys(this.currentAddress(name));
  }
}
