import { addTo } from '../../model/groups.js';
import { Derivation, derivationOf, lineageOf } from '../../values/lineage.js';
import { originsOf } from '../../values/marks.js';
import type { Lineage, Marks, Origin, Value } from '../../values/value.js';

/** A single text, number or unknown, with the marks of the collections that it lies in. */
export interface Leaf {
  readonly value: Value;
  readonly text: string | undefined;
  readonly marks: Marks;
}

/** The places where one text was found. A state may mark very many, so they are indexed only when the text is asked for. */
class Sightings {
  readonly #leaves: Leaf[];
  #index: { lineages: Set<Lineage | undefined>; origins: Set<Origin>; untracedOrigins: Set<Origin> } | undefined;

  constructor(
    first: Leaf,
    readonly cause: string,
  ) {
    this.#leaves = [first];
  }

  add(leaf: Leaf): void {
    this.#leaves.push(leaf);
    this.#index = undefined;
  }

  /** Where the source of either is not known, it is enough that both rest on one variable or data source. */
  includes({ value, marks }: Leaf): boolean {
    const originsIn = (leaves: readonly Leaf[]): Set<Origin> => new Set(originsOf(leaves.map((leaf) => leaf.marks)));
    const { lineages, origins, untracedOrigins } = (this.#index ??= {
      lineages: new Set(this.#leaves.map((leaf) => identityOf(leaf.value))),
      origins: originsIn(this.#leaves),
      untracedOrigins: originsIn(this.#leaves.filter((leaf) => !isSource(identityOf(leaf.value)))),
    });
    const lineage = identityOf(value);
    if (lineage !== undefined && lineages.has(lineage)) return true;
    const candidates = isSource(lineage) ? untracedOrigins : origins;
    return (
      candidates.size > 0 && originsOf([marks]).some((origin) => origin.kind !== 'state' && candidates.has(origin))
    );
  }
}

/** The pieces of one document have that document as their source, however often it is decoded. */
function identityOf(value: Value): Lineage | undefined {
  const derivation = derivationOf(value);
  const document = derivation?.making === 'cut' ? derivation.inputs[0] : undefined;
  return document?.kind === 'string' ? document.value : lineageOf(value);
}

function isSource(lineage: Lineage | undefined): boolean {
  return lineage !== undefined && !(lineage instanceof Derivation);
}

/** Texts, each with where it came from. An equal text from somewhere else is not in the set. */
export class TracedTexts {
  readonly #byText = new Map<string, Sightings>();

  get isEmpty(): boolean {
    return this.#byText.size === 0;
  }

  add(leaf: Leaf, cause: string): void {
    if (!leaf.text) return;
    const sightings = this.#byText.get(leaf.text);
    if (sightings) sightings.add(leaf);
    else this.#byText.set(leaf.text, new Sightings(leaf, cause));
  }

  /** The cause that it was added with; undefined if it is not in the set. */
  causeOf(leaf: Leaf): string | undefined {
    const sightings = leaf.text === undefined ? undefined : this.#byText.get(leaf.text);
    return sightings?.includes(leaf) ? sightings.cause : undefined;
  }
}

const SHORTEST = 8;

/** A longer text is a document, which is neither a key nor an id. */
const LONGEST = 2048;

/** Words of environments and settings, numbers, addresses and regions. Unrelated values hold these all the time. */
const COMMON =
  /^((pre|non)?-?production|development|integration|(dis|en)abled|required|optional|standard|internal|external|database|postgres(ql)?|terraform|localhost|administrator|read-?only|application|secondary|\d+(\.\d+)+(\/\d+)?|[a-z]+(-gov)?-[a-z]+-?\d(-?[a-z])?)$/i;

/** Texts that are so unusual that whatever holds one has it from the same source, however it got there. */
export class UnusualTexts {
  readonly #causes = new Map<string, string>();
  /** By their first characters. */
  readonly #lengths = new Map<string, number[]>();

  get isEmpty(): boolean {
    return this.#causes.size === 0;
  }

  /** Leaves out a short or common text. A line break at the end, as a file has, is no part of it. */
  add(whole: string, cause: string): void {
    const text = whole.trim();
    if (text.length < SHORTEST || text.length > LONGEST || COMMON.test(text) || this.#causes.has(text)) return;
    this.#causes.set(text, cause);
    const start = text.slice(0, SHORTEST);
    if (!this.#lengths.get(start)?.includes(text.length)) addTo(this.#lengths, start, text.length);
  }

  /** The first of them in a text; the longest, if several start there. */
  foundIn(text: string): { text: string; cause: string } | undefined {
    for (let start = 0; !this.isEmpty && start + SHORTEST <= text.length; start++) {
      for (const length of this.#lengths.get(text.slice(start, start + SHORTEST))?.toSorted((a, b) => b - a) ?? []) {
        const found = text.slice(start, start + length);
        const cause = this.#causes.get(found);
        if (cause !== undefined) return { text: found, cause };
      }
    }
    return undefined;
  }
}
