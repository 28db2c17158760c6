// Every value passes here on its way into a key, a pinned order, an import id, a name, a script or a report.
import { cached } from '../../model/groups.js';
import type { Module } from '../../model/module.js';
import type { Project } from '../../model/project.js';
import { keySuffix } from '../../values/address.js';
import { textOf } from '../../values/convert.js';
import { type Derivation, derivationOf } from '../../values/lineage.js';
import { deepMarks, originsOnly, UNMARKED } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';
import { type Analysis, instancesOrNone } from '../analysis.js';
import type { ModuleInstance } from '../module-instance.js';
import { ingredientsOf, leavesOf } from './leaves.js';
import { instanceKeysFrom, TooManyInstances } from './reached-code.js';
import { SecretSearch } from './search.js';
import type { Leaf } from './text-sets.js';
import { UnmarkedValues } from './unmarked-values.js';

/** A text whose salted hash a script may hold. Only the gate makes one. */
export type Hashable = string & { readonly passedTheGate: true };

const HIDDEN = '(sensitive)';

/** An instance key in an address, with its brackets. */
const KEY_IN_ADDRESS = /\["(?:[^"\\]|\\.)*"\]/g;

const gates = new WeakMap<Analysis, { byModule: Map<Module, Gate>; byTops: Map<string, Gate> }>();

/** The gate for the values of a module. It knows the secrets of every deployment of every root that uses the module. */
export function gateOf({ analysis, model: module }: { analysis: Analysis; model: Module }): Gate {
  const { byModule, byTops } = cached(gates, analysis, () => ({ byModule: new Map(), byTops: new Map() }));
  return cached(byModule, module, () => {
    const { project, roots } = analysis;
    const isTop = (each: Module): boolean => roots.of(each).length > 0 || roots.whyLibrary(each) !== undefined;
    const tops = [...project.withCallers(module)].filter(isTop).sort((a, b) => (a.dir < b.dir ? -1 : 1));
    const instances = (): ModuleInstance[] =>
      tops.flatMap((top) => instancesOrNone(() => analysis.topInstancesOf(top)));
    return cached(byTops, tops.map(({ dir }) => dir).join('\0'), () => new Gate(project, instances));
  });
}

/**
 * A value is secret if Terraform marks it, if it reaches a place that is marked, or if it is made from such a value.
 * The less a use needs a value, the less doubt it takes to hold the value back: see `whySecret`, `mayPrint` and `hashable`.
 */
export class Gate {
  #search: SecretSearch | TooManyInstances | undefined;
  #unmarked: UnmarkedValues | TooManyInstances | undefined;
  #secretKeys: ReadonlySet<string> | undefined;
  /** The derivations that were followed to their ends, and hold no secret. */
  readonly #clean = new Set<Derivation>();

  constructor(
    private readonly project: Project,
    private readonly tops: () => readonly ModuleInstance[],
  ) {}

  /**
   * Why a value may not be written out, as a key or an id is; undefined if it may. The answer ends a sentence such as
   * "The list ...", and holds no value. `around` are the marks of the collection that the value was taken from.
   */
  whySecret(value: Value, around: Marks = UNMARKED): string | undefined {
    if (deepMarks(value).sensitive) return 'is sensitive';
    const search = this.#searched();
    if (search instanceof TooManyInstances)
      return 'may reach a sensitive place in more module instances than can be searched';
    const { found } = search;
    if (found.isEmpty) return undefined;

    const isUnmarked = (leaf: Leaf): boolean =>
      leaf.text !== undefined && found.unmarked.has(leaf.text) && found.secret.causeOf(leaf) === undefined;
    const followed = new Set<Derivation>();
    const seen = {
      has: (each: Derivation) => this.#clean.has(each) || followed.has(each),
      add: followed.add.bind(followed),
    };
    for (const leaf of ingredientsOf(value, originsOnly(around), seen, isUnmarked)) {
      const place = this.#placeOf(leaf, search);
      if (place !== undefined) return `goes into ${place}`;
    }
    for (const { text = '' } of leavesOf(value)) {
      const held = found.unusual.foundIn(text);
      if (held) return `holds ${held.cause}`;
    }
    for (const each of followed) this.#clean.add(each);
    return undefined;
  }

  /** The text of a value that may be written out; undefined if it is secret, or not known. */
  textOf(value: Value, around?: Marks): string | undefined {
    return this.whySecret(value, around) === undefined ? textOf(value) : undefined;
  }

  /** Whether a report may repeat a value that the user knows already. It may not if anything hints at a secret. */
  mayPrint(value: Value): boolean {
    return this.whySecret(value) === undefined && this.#isAboveSuspicion(value, UNMARKED, '', false);
  }

  /**
   * The text of a value, if a script may hold its hash. Short secrets can be guessed from theirs, so any hint of one
   * rules it out, as does coming from a flag or the environment. `written` is a key that the script holds anyway.
   */
  hashable(value: Value, around: Marks = UNMARKED, written: string = ''): Hashable | undefined {
    const text = around.sensitive ? undefined : this.textOf(value, around);
    return text !== undefined && this.#isAboveSuspicion(value, around, written, true) ? (text as Hashable) : undefined;
  }

  /** An address or a message, with a placeholder for each secret in it. It is for texts that have no lineage. */
  redact(text: string): string {
    const search = this.#searched();
    if (search instanceof TooManyInstances) return text.replace(KEY_IN_ADDRESS, `[${HIDDEN}]`);
    const { found } = search;
    if (found.isEmpty) return text;
    let result = text.replace(KEY_IN_ADDRESS, (key) =>
      this.#keysThatAreSecret().has(key) || found.unusual.foundIn(key) ? `[${HIDDEN}]` : key,
    );
    let done = '';
    for (let held = found.unusual.foundIn(result); held; held = found.unusual.foundIn(result)) {
      const start = result.indexOf(held.text);
      done += result.slice(0, start) + HIDDEN;
      result = result.slice(start + held.text.length);
    }
    return done + result;
  }

  /** Whether an address has an instance key that is secret. */
  hasSecretKey(address: string): boolean {
    return address.match(KEY_IN_ADDRESS)?.some((key) => this.redact(key) !== key) ?? false;
  }

  /** The marked place that a text reaches by itself. One of several things in a marked value is no secret if a plan shows it. */
  #placeOf(leaf: Leaf, search: SecretSearch): string | undefined {
    const { secret, holder, part } = search.found;
    const whole = secret.causeOf(leaf) ?? holder.causeOf(leaf) ?? cutOutOf(leaf, search);
    if (whole !== undefined) return whole;
    const place = part.causeOf(leaf);
    if (place === undefined) return undefined;
    const unmarked = this.#unmarkedValues(search);
    return unmarked instanceof UnmarkedValues && unmarked.shown.has(leaf.text as string) ? undefined : place;
  }

  #isAboveSuspicion(value: Value, around: Marks, written: string, needsFile: boolean): boolean {
    const search = this.#searched();
    const unmarked = search instanceof SecretSearch ? this.#unmarkedValues(search) : search;
    if (!(search instanceof SecretSearch && unmarked instanceof UnmarkedValues)) return false;
    const suspects = [search.found.part, unmarked.namedAsSecrets, ...(needsFile ? [unmarked.inNoFile] : [])];
    const isSuspect = (leaf: Leaf): boolean =>
      leaf.text !== undefined &&
      (search.found.unmarked.has(leaf.text) || suspects.some((texts) => texts.causeOf(leaf) !== undefined));
    const isWritten = ({ text }: Leaf): boolean => text !== undefined && written.includes(text);
    const pending = [value];
    const seen = new Set<Derivation>();
    for (const each of pending) {
      for (const leaf of ingredientsOf(each, each === value ? around : deepMarks(value), seen, isWritten)) {
        if (isSuspect(leaf)) return false;
        const derivation = derivationOf(leaf.value);
        if (derivation?.making === 'cut') pending.push(...derivation.inputs);
      }
    }
    return true;
  }

  #keysThatAreSecret(): ReadonlySet<string> {
    if (!this.#secretKeys) {
      const found = orTooMany(() => this.tops().flatMap((top) => instanceKeysFrom(this.project, top)));
      const keys = found instanceof TooManyInstances ? [] : found;
      this.#secretKeys = new Set(keys.flatMap((key) => (this.whySecret(key) ? keySuffix(textOf(key)) : [])));
    }
    return this.#secretKeys;
  }

  #searched(): SecretSearch | TooManyInstances {
    return (this.#search ??= orTooMany(() => new SecretSearch(this.project, this.tops())));
  }

  #unmarkedValues(search: SecretSearch): UnmarkedValues | TooManyInstances {
    return (this.#unmarked ??= orTooMany(() => new UnmarkedValues(this.project, this.tops(), search)));
  }
}

/** The marked place that all of the text reaches from which this one was cut. */
function cutOutOf(leaf: Leaf, search: SecretSearch): string | undefined {
  const pending = derivationOf(leaf.value)?.making === 'cut' ? [leaf] : [];
  for (const { value, marks } of pending) {
    const derivation = derivationOf(value);
    for (const input of derivation && derivation.making !== 'joined' ? derivation.inputs : []) {
      for (const source of leavesOf(input, marks)) {
        const place = search.found.secret.causeOf(source);
        if (place !== undefined) return place;
        pending.push(source);
      }
    }
  }
  return undefined;
}

function orTooMany<Result>(make: () => Result): Result | TooManyInstances {
  try {
    return make();
  } catch (error) {
    if (error instanceof TooManyInstances) return error;
    throw error;
  }
}
