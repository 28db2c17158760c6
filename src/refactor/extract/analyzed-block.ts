import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Code } from '../../edit/fragment.js';
import type { Iteration } from '../../flow/iterations.js';
import type { Attribute } from '../../tree/attribute.js';
import { withOpenInputs } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import { nullValue } from '../../values/construct.js';
import { deepMarks, originsOf } from '../../values/marks.js';
import { attributeOf, timingOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { isBlank, withoutBlanks } from './blanks.js';
import type { BlockSplit } from './block-split.js';
import { whereFilled } from './empty-blocks.js';
import { type AtMostOnce, atMostOnce, type ExistenceCondition, type Meaning } from './existence.js';
import { type BlocksInParent, blocksInParents } from './iterations.js';
import type { Loop, NestedBlock } from './nested-blocks.js';
import type { Origin } from './origin.js';
import type { Item } from './spread/items.js';

/** An argument of a nested block that is not written as unset. */
export interface Argument {
  /** As the nested block has it. */
  readonly name: string;
  /** As the new resource takes it. */
  newName: string;
  /** Undefined in a list that is made elsewhere, as `code` is. */
  readonly attribute: Attribute | undefined;
  /** Its value, with null for a `""` that means unset. */
  readonly code: Code | undefined;
}

/** A nested block with its arguments and their values: all that its resource is checked, named and written from. */
export class AnalyzedBlock implements Origin {
  /** In each deployed instance of the parent. */
  readonly deployed: readonly BlocksInParent[];
  /** With the module's inputs unknown, which shows what holds for every caller. */
  readonly forAnyInput: readonly BlocksInParent[];
  readonly atMostOnce: AtMostOnce | undefined;
  /** The groups in which a value was put under another argument. */
  readonly refiledGroups = new Set<string>();
  #arguments: readonly Argument[];
  #droppedFor: Argument | undefined;

  /** For the part of a block that has one item: that, and the whole block. */
  constructor(
    readonly split: BlockSplit,
    readonly written: NestedBlock,
    readonly item?: Item,
    whole?: AnalyzedBlock,
  ) {
    const { parent } = split;
    this.deployed = whole?.deployed ?? blocksInParents(written, parent, parent.module.instances);
    this.forAnyInput = whole?.forAnyInput ?? blocksInParents(written, parent, [withOpenInputs(parent.module)]);
    this.atMostOnce = atMostOnce(written);
    const all = whole?.arguments ?? (written.body ? this.#writtenArguments() : this.#argumentsOfElements());
    this.#arguments = all.flatMap((argument) => {
      if (!item || !split.spreadOf(argument.name)) return argument;
      return argument.name === item.argument.name ? item.argument : [];
    });
  }

  get nodes(): Node[] {
    const { node, branch } = this.written;
    return [node, branch?.condition ?? [], this.item?.joined ?? []].flat();
  }

  get loop(): Loop | undefined {
    return this.written.loop;
  }

  get loopCode(): Node[] {
    const list = this.item?.kind === 'element' ? undefined : this.item?.node;
    return [this.loop?.collection, this.loop?.filter, list, this.item?.joined].flatMap((node) => node ?? []);
  }

  get conditions(): ExistenceCondition[] {
    return [this.atMostOnce?.condition ?? [], this.item?.conditions ?? [], whereFilled(this) ?? []].flat();
  }

  get meanings(): readonly Meaning[] {
    return this.atMostOnce?.meanings ?? [];
  }

  /** Whether the number of its resource's instances, in one instance of the parent, depends on the inputs. */
  get comesAndGoes(): boolean {
    return this.isMany || this.conditions.length > 0 || this.item?.kind === 'list';
  }

  get arguments(): readonly Argument[] {
    return this.#arguments;
  }

  /** The argument because of which the block gets no resource. */
  get droppedFor(): Argument | undefined {
    return this.#droppedFor;
  }

  /** Whether it makes any number of blocks in one instance of its parent. */
  get isMany(): boolean {
    return this.written.loop !== undefined && !this.atMostOnce;
  }

  /** The deployed blocks or, in a module that has no instance, those for any input. */
  get inParents(): readonly BlocksInParent[] {
    return this.deployed.length > 0 ? this.deployed : this.forAnyInput;
  }

  /** One for each block that the code makes: where it is deployed, or in the given instances of its module. */
  iterations(instances?: readonly ModuleInstance[]): Iteration[] {
    const inParents = instances ? blocksInParents(this.written, this.split.parent, instances) : this.deployed;
    return inParents.flatMap(({ iterations }) => iterations);
  }

  argumentsIn(group: string): Argument[] {
    return this.#arguments.filter(({ name }) => this.split.groupOf(name) === group);
  }

  /** The argument of a group, if the code has just one. */
  onlyArgumentIn(group: string): Argument | undefined {
    const [first, second] = this.argumentsIn(group);
    return second ? undefined : first;
  }

  valueOf({ name, code }: Argument, iteration: Iteration): Value {
    if (code !== undefined) return iteration.valueOf(code);
    return (iteration.element && attributeOf(iteration.element.value, name)) ?? nullValue();
  }

  isBlank(argument: Argument, iteration: Iteration): boolean {
    return isBlank(this.valueOf(argument, iteration));
  }

  /** The value that identifies one block: the first in the key's group that is not blank, as `coalesce` has it. */
  keyIn(iteration: Iteration): Value {
    const values = this.argumentsIn(this.split.key).map((argument) => this.valueOf(argument, iteration));
    return values.find((value) => !isBlank(value)) ?? nullValue();
  }

  /** The arguments of a group that one block is shown to set. A value that is chosen by data which we lack shows nothing. */
  surelySet(group: string, iteration: Iteration): Argument[] {
    const alternatives = this.argumentsIn(group);
    return alternatives.filter((argument) => {
      const value = this.valueOf(argument, iteration);
      if (value.kind !== 'unknown' || alternatives.length === 1) return !isBlank(value);
      const isOpenChoice = argument.attribute
        ?.find('conditional')
        .some(({ condition }) => timingOf(iteration.valueOf(condition)));
      const isFixed = originsOf([deepMarks(value)]).every(({ kind }) => /^(resource|given|default)$/.test(kind));
      return isFixed && !isOpenChoice && !iteration.element?.standsForAll;
    });
  }

  /** Declares that a value belongs under another argument of its group. Without a name, it is moved where the data is made. */
  refile(argument: Argument, newName: string = argument.newName): void {
    argument.newName = newName;
    this.refiledGroups.add(this.split.groupOf(argument.name) as string);
  }

  /** Leaves an argument out of the new resource. */
  omit(argument: Argument): void {
    this.#arguments = this.#arguments.filter((each) => each !== argument);
  }

  /** Gives the block no resource, because of the literal value of this argument. */
  drop(argument: Argument): void {
    this.#droppedFor = argument;
  }

  #writtenArguments(): Argument[] {
    const { split } = this;
    return this.written.attributes.flatMap((attribute): Argument[] => {
      const { name, value } = attribute;
      const takesBlank = split.isAlternative(name) || split.groupOf(name) === undefined;
      if (value.literal === null || (value.literal === '' && takesBlank)) return [];
      return [{ name, newName: split.newNameOf(name), attribute, code: takesBlank ? withoutBlanks(value) : value }];
    });
  }

  /** The attributes that the elements of a list have, by their values or their type. Those of the key come first. */
  #argumentsOfElements(): Argument[] {
    const { split } = this;
    const iterations = [...this.deployed, ...this.forAnyInput].flatMap((each) => each.iterations);
    const names = iterations.flatMap(({ element }) => {
      const value = element?.value;
      if (value && 'entries' in value) return [...value.entries.keys()];
      return value?.kind === 'unknown' && value.type.kind === 'object' ? [...value.type.attributes.keys()] : [];
    });
    const ofKey = names.filter((name) => split.keys.includes(split.groupOf(name) ?? ''));
    return Array.from(new Set([...ofKey, ...names]), (name) => ({
      name,
      newName: split.newNameOf(name),
      attribute: undefined,
      code: undefined,
    }));
  }
}
