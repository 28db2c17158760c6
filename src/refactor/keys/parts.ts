// What is known of a list's items, and of each attribute of them, from their values, their origins and their uses.
import { type Gate, gateOf } from '../../analysis/secrets/gate.js';
import { namesSecret, takesSecret } from '../../analysis/secrets/provider-secrets.js';
import { factsOf } from '../../flow/functions.js';
import { isKnownAfterApply, itemsOf } from '../../flow/values.js';
import { cached } from '../../model/groups.js';
import type { Expression } from '../../tree/expression.js';
import type { TemplatePart } from '../../tree/literals.js';
import { textOf } from '../../values/convert.js';
import { typeOf } from '../../values/types.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Type, Value } from '../../values/value.js';
import { itemOrigins, type ItemOrigins } from './item-origins.js';
import { type ItemRead, itemReads } from './item-reads.js';
import type { ListCode } from './list-code.js';
import { isPlural, namesDocument, namesName, namesScalar, namesText } from './vocabulary.js';

/** `scalar` is a string or a number, and `unknown` may be anything. */
export type Shape = 'string' | 'scalar' | 'bool' | 'list' | 'object' | 'unknown';

/** Why a value can be no part of a key. */
export type Flaw = 'late' | 'sensitive' | 'secret' | 'document';

const DOCUMENT_ATTRIBUTES = /^(json|minified_json|rendered|content|response_body)$/;
/** Text that is made of lines, is JSON or XML, or is too long for a name. */
const DOCUMENT_TEXT = /\n$|(\n.*){3}|^\s*(\{\s*["}]|\[\s*["{]|<\?xml|<\w.*<\/)|^.{257}/i;

/** Some lists that are to have one kind of key, with the values that they have wherever they are evaluated. */
export class Items {
  readonly #parts = new Map<string, Part>();
  #reads: readonly ItemRead[] | undefined;

  constructor(
    readonly lists: readonly ListCode[],
    readonly values: readonly Value[],
  ) {}

  get gate(): Gate | undefined {
    const [list] = this.lists;
    return list && gateOf(list.node.module);
  }

  get reads(): readonly ItemRead[] {
    return (this.#reads ??= itemReads(this.lists));
  }

  /** The items themselves, or one attribute or position in them. */
  at(...path: readonly string[]): Part {
    return cached(this.#parts, JSON.stringify(path), () => new Part(this, path));
  }
}

/** One part of every item. */
export class Part {
  /** Its value in each item of each list; undefined where an item lacks it. */
  readonly columns: readonly (readonly (Value | undefined)[])[];
  readonly values: readonly Value[];
  #origins: ItemOrigins | undefined;
  #shape: Shape | undefined;
  #flaw: { readonly found: Flaw | undefined } | undefined;
  #within: readonly ItemRead[] | undefined;

  constructor(
    private readonly items: Items,
    readonly path: readonly string[],
  ) {
    this.columns = items.values.map((list) =>
      itemsOf(list).map((item) => path.reduce<Value | undefined>(childOf, item)),
    );
    this.values = this.columns.flat().filter((value) => value !== undefined);
  }

  get name(): string {
    return this.path.at(-1) ?? '';
  }

  get origins(): ItemOrigins {
    return (this.#origins ??= itemOrigins(this.items.lists, this.path));
  }

  /** The uses of this very part. */
  get reads(): ItemRead[] {
    return this.#readsWithin().filter(({ path }) => path.length === this.path.length);
  }

  /** The names of its attributes or positions, first those that the code reads. */
  get children(): string[] {
    const read = this.#readsWithin().flatMap(({ path }) => path[this.path.length] ?? []);
    const seen = this.values.flatMap((value) => ('entries' in value ? [...value.entries.keys()] : []));
    const declared = this.#types().flatMap((type) => (type.kind === 'object' ? [...type.attributes.keys()] : []));
    const written = this.origins.makers.flatMap((maker) => Array.from(maker.properties(), ({ name }) => name));
    return [...new Set([...read, ...seen, ...declared, ...written])];
  }

  get shape(): Shape {
    return (this.#shape ??=
      shapeOfKinds(this.#types().map(({ kind }) => kind)) ??
      shapeOfKinds(this.origins.types.map(({ kind }) => kind)) ??
      shapeOfKinds(this.origins.makers.map(kindMadeBy)) ??
      this.#shapeFromUses());
  }

  /** For a list, whether its elements may be other than strings and numbers. */
  get isNested(): boolean {
    const elements = this.#types().flatMap((type) =>
      'element' in type ? type.element : 'elements' in type ? type.elements : [],
    );
    return elements.some(({ kind }) => !/^(any|string|number|bool)$/.test(kind));
  }

  /** Whether an item may lack it altogether, so that reading it fails. */
  get mayBeAbsent(): boolean {
    if (this.columns.some((column) => column.includes(undefined))) return true;
    const owner = this.items.at(...this.path.slice(0, -1));
    if (owner.origins.types.some(({ attributes }) => attributes.includes(this.name))) return false;
    const reads = this.#readsWithin();
    return reads.length > 0 && reads.every(({ allowsAbsence }) => allowsAbsence);
  }

  get mayBeNull(): boolean {
    return (
      this.values.some(({ kind }) => kind === 'null') ||
      this.origins.mayBeNull ||
      this.origins.types.some(({ presence }) => presence === 'nullable') ||
      this.reads.some(({ allowsNull }) => allowsNull)
    );
  }

  /** Whether the items that leave it out all get one default. */
  get hasDefault(): boolean {
    return this.origins.types.some(({ presence }) => presence === 'defaulted');
  }

  get flaw(): Flaw | undefined {
    return (this.#flaw ??= { found: this.#findFlaw() }).found;
  }

  #findFlaw(): Flaw | undefined {
    if (this.#hasSecretValue()) return 'sensitive';
    if (this.values.some(isKnownAfterApply)) return 'late';
    if (this.#isSecret()) return 'secret';
    return this.#isDocument() ? 'document' : undefined;
  }

  #readsWithin(): readonly ItemRead[] {
    return (this.#within ??= this.items.reads.filter(({ path }) => this.path.every((name, i) => path[i] === name)));
  }

  /** The types of its values, and the type that an empty list declares for it. */
  #types(): Type[] {
    const declared = this.items.values.flatMap(
      (list) => this.path.reduce(childType, childType(typeOf(list), '')) ?? [],
    );
    const seen = this.values.map((value) => (value.kind === 'unknown' && value.attribute ? OBJECT : typeOf(value)));
    return [...seen, ...declared];
  }

  #arguments(): string[] {
    return this.reads.map(({ argument }) => argument).filter((name) => name !== undefined);
  }

  #shapeFromUses(): Shape {
    const { reads } = this;
    const [child] = this.children;
    const declared = shapeOfKinds(reads.flatMap(({ type }) => type?.kind ?? []));
    if (child !== undefined) return /^\d+$/.test(child) ? 'list' : 'object';
    // An input converts a number to the string that it declares, but toset() would not.
    if (declared) return declared === 'string' ? 'scalar' : declared;
    if (reads.some(({ needs }) => needs === 'collection')) return 'unknown';
    const names = [this.name, ...this.#arguments()].filter((name) => !isPlural(name));
    if (names.some(namesText)) return 'string';
    if (!names.some(namesScalar) && !reads.some(({ needs }) => needs === 'scalar')) return 'unknown';
    return this.origins.names.some(namesText) ? 'string' : 'scalar';
  }

  #hasSecretValue(): boolean {
    const { gate, values: lists } = this.items;
    const isSecret = (value: Value | undefined, list: number): boolean =>
      value !== undefined && gate?.whySecret(value, lists[list]?.marks) !== undefined;
    // An item that we have no value for is known by where it goes.
    const isMarked = ({ at, argument }: ItemRead): boolean =>
      argument !== undefined &&
      at.parent === at.top &&
      !namesSecret(argument) &&
      takesSecret(at.top?.type ?? '', [argument]);
    if (this.columns.some((column, list) => column.some((value) => isSecret(value, list)))) return true;
    return this.values.every(({ kind }) => kind === 'unknown') && this.reads.some(isMarked);
  }

  /** A key is written into moves and shown in every plan, so what is named as a secret is one even if nothing marks it. */
  #isSecret(): boolean {
    const [names, uses] = [[this.name, ...this.origins.names], this.#arguments()];
    if (uses.some((name) => name !== 'secret' && namesSecret(name))) return true;
    // A list called `secrets` as often holds their names, and then the code uses them as names.
    const holdsNames = (name: string): boolean => /secrets$/i.test(name) && uses.some(namesName);
    return names.some((name) => namesSecret(name) && !holdsNames(name));
  }

  #isDocument(): boolean {
    const texts = this.values.flatMap((value) => textOf(value) ?? []);
    if (texts.some((text) => DOCUMENT_TEXT.test(text)) || this.origins.makers.some(makesDocument)) return true;
    // `policy` may as well hold a policy's name, so the word decides only where no value shows.
    const uses = this.#arguments();
    return texts.length === 0 && [this.name, ...uses].some(namesDocument) && !uses.some(namesName);
  }
}

const OBJECT: Type = { kind: 'object', attributes: new Map() };

function childOf(value: Value | undefined, name: string): Value | undefined {
  if (value && 'elements' in value) return value.elements[Number(name)];
  return value && attributeOf(value, name);
}

function childType(type: Type | undefined, name: string): Type | undefined {
  if (type?.kind === 'object') return type.attributes.get(name);
  if (type?.kind === 'tuple') return name === '' ? undefined : type.elements[Number(name)];
  return type && 'element' in type ? type.element : undefined;
}

/** Undefined if none of these kinds of type says anything. */
function shapeOfKinds(kinds: readonly string[]): Shape | undefined {
  const has = (...wanted: readonly string[]): boolean => kinds.some((kind) => wanted.includes(kind));
  if (has('object', 'map')) return 'object';
  if (has('list', 'set', 'tuple')) return 'list';
  if (has('bool')) return has('string', 'number') ? 'scalar' : 'bool';
  if (has('number')) return 'scalar';
  return has('string') ? 'string' : undefined;
}

/** A call that makes a list is a maker of its elements too. */
function kindMadeBy(maker: Expression): string {
  const { gives, givesElements } = factsOf(maker);
  if (maker.kind === 'template' || gives === 'string') return 'string';
  if (maker.kind === 'literal' && typeof maker.literal === 'number') return 'number';
  return maker.kind === 'object' || maker.kind === 'tuple' ? maker.kind : (givesElements ?? 'any');
}

function makesDocument(maker: Expression): boolean {
  const node = maker.unwrapped;
  if (node.kind === 'reference') return DOCUMENT_ATTRIBUTES.test(node.attribute ?? '');
  if (node.kind === 'template') return node.isHeredoc || node.parts.some(isDocumentPart);
  const { text } = factsOf(node);
  const isDocument = (argument: Expression): boolean => argument.literal === undefined && makesDocument(argument);
  return text === 'document' || (text === 'edited' && node.elements().some(isDocument));
}

function isDocumentPart(part: TemplatePart): boolean {
  if (part.kind === 'text') return part.text.includes('\n') || DOCUMENT_TEXT.test(part.text);
  return part.kind === 'interpolation' && makesDocument(part.expression);
}
