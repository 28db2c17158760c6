// From a value in a place that is marked, back to the texts that it was made from.
import { isCollection, isMapping } from '../../values/contents.js';
import { type Derivation, derivationOf, lineageOf } from '../../values/lineage.js';
import { deepMarks, joinMarks, originsOf, UNMARKED } from '../../values/marks.js';
import { timingOf } from '../../values/unknowns.js';
import type { Mapping, Marks, Value } from '../../values/value.js';
import { keysOf, leafOf, leavesOf, partsOf } from './leaves.js';
import { isIssuedId } from './provider-secrets.js';
import { type Leaf, TracedTexts, UnusualTexts } from './text-sets.js';

/** A place that is marked as sensitive. */
export interface MarkedPlace {
  /** Such as `the value of aws_ssm_parameter.key`. It holds no value and no instance key. */
  readonly name: string;
  /** A provider or a state marks it, and so `nonsensitive()` does not undo that. */
  readonly isMarkedByProvider: boolean;
  /** See `isPlainParameter`. */
  readonly isPlainParameter?: boolean;
  /** For an argument: whether another argument of its block shows a text. */
  readonly isShownBeside?: (text: string) => boolean;
}

/**
 * - `secret`: the marked value itself, in whatever form.
 * - `part`: one of several things in it, like the user and the password in a URL. We cannot tell which is the secret.
 * - `holder`: a text that the marked value was cut out of. Its other pieces are no secret.
 */
type Role = 'secret' | 'part' | 'holder';

type Pending = [value: Value, around: Marks, role: Role][];

/** The texts that reach a marked place. */
export class SecretTexts {
  readonly secret = new TracedTexts();
  readonly part = new TracedTexts();
  readonly holder = new TracedTexts();
  readonly unusual = new UnusualTexts();
  /** What the code passes through `nonsensitive()`. */
  readonly unmarked = new Set<string>();
  readonly #followed = { secret: new Set<Derivation>(), part: new Set<Derivation>(), holder: new Set<Derivation>() };

  get isEmpty(): boolean {
    return this.secret.isEmpty && this.part.isEmpty;
  }

  /** Call it for all such values before `add`. */
  addUnmarked(value: Value): void {
    for (const { text } of leavesOf(value)) if (text !== undefined) this.unmarked.add(text);
  }

  add(marked: Value, place: MarkedPlace, around: Marks = UNMARKED): void {
    const pending: Pending = [[marked, around, 'secret']];
    for (const [value, outer, role] of pending) {
      const parts = partsOf(value);
      const marks = joinMarks(outer, value.marks);
      if (isMapping(value)) {
        const inner = role === 'secret' && holdsOwnSecret(value) ? 'part' : role;
        // A key is often the name of an attribute, which says nothing of an equal text elsewhere.
        for (const key of keysOf(value))
          this.#addLeaf(leafOf(key, marks), inner, { ...place, isPlainParameter: true }, pending);
        for (const entry of value.entries.values()) pending.push([entry, marks, inner]);
      } else if (parts) for (const part of parts) pending.push([part, marks, role]);
      else this.#addLeaf(leafOf(value, marks), role, place, pending);
    }
  }

  #addLeaf(leaf: Leaf, role: Role, place: MarkedPlace, pending: Pending): void {
    const { text, marks, value } = leaf;
    if (text !== undefined) {
      if (place.isMarkedByProvider ? isIssuedId(text) && isFromState(leaf) : this.unmarked.has(text)) return;
      this[role].add(leaf, place.name);
      if (role === 'secret' && !place.isPlainParameter) this.unusual.add(text, place.name);
    }
    const derivation = derivationOf(value);
    if (!derivation || this.#followed[role].has(derivation)) return;
    this.#followed[role].add(derivation);
    const inner = roleOfInputs(derivation, role, place);
    if (inner)
      for (const input of derivation.inputs) pending.push([input, marks, isFixed(input, derivation) ? 'part' : inner]);
  }
}

function isFromState({ marks }: Leaf): boolean {
  return originsOf([marks]).some(({ kind }) => kind === 'state');
}

/** An object that holds a sensitive or a computed value must be marked for that one, whatever the others are. */
function holdsOwnSecret({ entries }: Mapping): boolean {
  return [...entries.values()].some((entry) => deepMarks(entry).sensitive || timingOf(entry) === 'apply');
}

/** Whether an input is a constant beside others, such as the pattern of `format()`. */
function isFixed(input: Value, { making, inputs }: Derivation): boolean {
  const isLiteral = input.kind === 'number' || (lineageOf(input) !== undefined && !derivationOf(input));
  return making === 'joined' && inputs.length > 1 && isLiteral && input.marks === UNMARKED;
}

function roleOfInputs(derivation: Derivation, role: Role, place: MarkedPlace): Role | undefined {
  if (derivation.making === 'whole') return role;
  if (derivation.making === 'cut') return role === 'part' ? undefined : 'holder';
  if (role !== 'secret') return role === 'part' ? role : undefined;
  // In "Bearer ${token}" nothing else can be the secret, unless the block is named after that value.
  const [only, other] = derivation.inputs.filter((input) => !isFixed(input, derivation));
  if (!only || other || isCollection(only) || place.isPlainParameter || !place.isShownBeside) return 'part';
  return only.kind !== 'string' || place.isShownBeside(only.value) ? 'part' : 'secret';
}
