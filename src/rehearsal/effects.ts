import type { Formula, NewBlock } from '../model/formula.js';
import { addTo, cached } from '../model/groups.js';

/** How an argument, or the nested blocks of one type, become resources of their own. */
export interface Extraction {
  /** The type of the nested blocks, or the name of the argument. */
  readonly nested: string;
  /** The addresses of the new resources, in the parent's module. */
  readonly into: readonly string[];
  /** For each argument of the new resources that names the parent, the parent's attribute that it holds. */
  readonly parent: Readonly<Record<string, string>>;
  /** Arguments that every new resource has, and no nested block had. */
  readonly constants: Readonly<Record<string, string | number | boolean>>;
  /** Arguments of the parent that each new resource repeats. */
  readonly inherited: readonly string[];
  /** The types of resource that read the parent, and have no need to wait for what was nested in it. */
  readonly needOnlyParent: readonly string[];
  readonly form: EachBlock | ListOfAll | OneSetting;
}

/** Each nested block becomes an object, or each item of its lists does. */
export interface EachBlock {
  readonly kind: 'each-block';
  /** Arguments that stand for one another, such as a nested block's name for one and the new resource's. */
  readonly synonyms: readonly (readonly string[])[];
  /** The provider rejects two nested blocks of a parent that agree on these. */
  readonly identifiedBy: readonly string[];
  /** The provider rejects a nested block that does not set exactly one of each of these groups. */
  readonly exactlyOneOf: readonly (readonly string[])[];
  /** A nested block that has one of these values gets no resource. */
  readonly dropped: readonly { readonly name: string; readonly text: string }[];
  /** Whether a block that sets nothing stands for no object. */
  readonly dropsEmpty: boolean;
  /** The lists of which each item is an object, and the switches that give one if they are true. */
  readonly spread: readonly string[];
  /** The arguments that get another value. */
  readonly values: Readonly<Record<string, Formula>>;
}

/** One object lists them all, wherever the parent had any. */
export interface ListOfAll {
  readonly kind: 'list-of-all';
  readonly list: string;
  /** The argument of each nested block that is listed. */
  readonly of: string;
}

/** They become one object for each instance of the parent. */
export interface OneSetting extends Pick<NewBlock, 'when' | 'body'> {
  readonly kind: 'one-setting';
  readonly isOneBlock: boolean;
  /** The new resource exists whatever the value is, and the user is told so. */
  readonly isTakenAsSet: boolean;
  /** The callers whose value is known only after apply say by a new input that they pass one. */
  readonly isSwitchedByCallers: boolean;
  /** Attributes that this object has in the place of the parent. */
  readonly attributes: readonly string[];
  /** The values that were taken from state, for arguments that the provider had made up. */
  readonly generated: readonly string[];
}

interface Arguments {
  /** Arguments and nested blocks, by name. Those of `lifecycle` are named as `lifecycle.ignore_changes`. */
  readonly arguments: readonly string[];
}

/** What a change may declare of a block, with the details that each kind takes. */
export interface EffectDetails {
  /** The next plan imports its instances. */
  imports: undefined;
  /** The next plan creates its instances. */
  creates: undefined;
  /** These arguments change in the code, so that plans no longer show a change to them. */
  settles: Arguments;
  /** These arguments get other values on purpose. */
  updates: Arguments;
  /** It has another address from now on, in its module or in one that this calls. */
  renames: { readonly to: string };
  /** Its objects leave the state, and are not destroyed. */
  forgets: undefined;
  /** Its nested blocks become resources. */
  extracts: Extraction;
  /** A key that is added later goes to the end of its lists, not to its sorted place. */
  reorders: undefined;
  /** Its items keep the positions that this variable or local value holds. With no pins there, nothing differs. */
  'pins-positions': { readonly pins: string };
  /** The user chose its keys, so two items that agree on them are the user's mistake. */
  'has-chosen-keys': undefined;
  /** This variable no longer decides by itself what it did, so other values of it are not tried. */
  'is-fixed': undefined;
}

export type EffectKind = keyof EffectDetails;

/** A difference between the old and the new code that a change makes on purpose. */
export type Effect = {
  [Kind in EffectKind]: { readonly kind: Kind; readonly details: EffectDetails[Kind] };
}[EffectKind];

/** A block or local value, by its module's folder and its address there. */
export interface Subject {
  readonly dir: string;
  readonly address: string;
}

export function keyOfSubject({ dir, address }: Subject): string {
  return `${dir}\0${address}`;
}

/** All that the changes of a round declare. */
export class Effects {
  readonly #byFolder = new Map<string, Map<string, Effect[]>>();
  readonly #kinds = new Set<EffectKind>();
  readonly #parents = new Map<string, string>();
  readonly #formerAddresses = new Map<string, string>();

  constructor(declared: Iterable<readonly [Subject, Effect]>) {
    for (const [subject, effect] of declared) {
      const byAddress = cached(this.#byFolder, subject.dir, () => new Map<string, Effect[]>());
      addTo(byAddress, subject.address, effect);
      this.#kinds.add(effect.kind);
      if (effect.kind === 'renames')
        this.#formerAddresses.set(keyOfSubject({ dir: subject.dir, address: effect.details.to }), subject.address);
      if (effect.kind !== 'extracts') continue;
      for (const address of effect.details.into)
        this.#parents.set(keyOfSubject({ dir: subject.dir, address }), subject.address);
    }
  }

  has(subject: Subject, kind: EffectKind): boolean {
    return this.of(subject).some((effect) => effect.kind === kind);
  }

  hasAny(kind: EffectKind): boolean {
    return this.#kinds.has(kind);
  }

  /** Whether the next plan adds the block's instances, so that the old code has nothing to compare them with. */
  isNew(subject: Subject): boolean {
    return this.has(subject, 'creates') || this.isAdopted(subject);
  }

  /** Whether its objects are live already, so that each instance needs an import. */
  isAdopted(subject: Subject): boolean {
    return this.has(subject, 'imports') || this.parentOf(subject) !== undefined;
  }

  /** Whether an argument or nested block is declared to differ. */
  changes(subject: Subject, name: string): boolean {
    return this.of(subject).some((effect) => {
      if (effect.kind === 'extracts') return effect.details.nested === name;
      if (effect.kind === 'settles' || effect.kind === 'updates') return effect.details.arguments.includes(name);
      return effect.kind === 'creates';
    });
  }

  /** For a declaration that is renamed within its module, the address that it had. */
  formerAddressOf(subject: Subject): string | undefined {
    return this.#formerAddresses.size === 0 ? undefined : this.#formerAddresses.get(keyOfSubject(subject));
  }

  /** One for each type of nested block that is extracted. */
  extractionsFrom(parent: Subject): Extraction[] {
    return this.of(parent).flatMap((effect) => (effect.kind === 'extracts' ? effect.details : []));
  }

  /** For a resource that was made of nested blocks, the address of the block that had them. */
  parentOf(extracted: Subject): string | undefined {
    return this.#parents.size === 0 ? undefined : this.#parents.get(keyOfSubject(extracted));
  }

  of(subject: Subject): readonly Effect[] {
    return this.#byFolder.get(subject.dir)?.get(subject.address) ?? [];
  }
}
