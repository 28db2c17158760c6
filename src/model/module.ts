import { posix } from 'node:path';
import type { Attribute, Block, Item } from '../syntax/ast.js';
import { stringsInOldGrammar } from '../syntax/old-grammar.js';
import { type Place, Source } from '../syntax/source.js';
import { attributeIn, blocksIn, enabledIn, stringIn } from './body.js';
import { localFolder } from './calls.js';
import { isConfiguration, isMock, isOverride, isTest, isTofuFile, twinOf } from './file-names.js';
import { addTo, cached } from './groups.js';
import { parentOf, pathIn } from './paths.js';
import type { Entry } from './reader.js';
import { rootOfAddress } from './references.js';
import type { Snapshot } from './snapshot.js';

export interface ModuleFile {
  /** Where the module has it. For a symlink, `source.path` is somewhere else. */
  readonly path: string;
  readonly source: Source;
  /** A mock file is part of the tests. */
  readonly role: 'primary' | 'override' | 'test' | 'variables' | 'terragrunt';
  /** For `x.tf` and `x.tofu`, the path of the other. Terraform reads only the first, and OpenTofu only the second. */
  readonly twin?: string | undefined;
  /** For a mock file: the test files that load it, whose variables and `run` blocks say what its targets mean. */
  readonly loadedBy?: readonly ModuleFile[];
}

/** Whether a file declares the module's blocks, unlike a test, a variable file or a Terragrunt file. */
export function isModuleCode({ role }: ModuleFile): boolean {
  return role === 'primary' || role === 'override';
}

/** A top-level block, or one of the attributes of a `locals` block. */
export interface Declaration<Syntax extends Block | Attribute = Block | Attribute> {
  readonly address: string;
  readonly syntax: Syntax;
  readonly file: ModuleFile;
}

/** A file that could not be read or parsed. */
export interface Unreadable {
  readonly path: string;
  readonly message: string;
  readonly place?: Place;
}

export function addressOfBlock({ type, labels }: Block): string {
  let address = type === 'variable' ? 'var' : type === 'resource' ? undefined : type;
  for (const { value } of labels) address = address === undefined ? value : `${address}.${value}`;
  return address ?? '';
}

export function placeOf({ file, syntax }: Declaration): Place {
  return { source: file.source, start: syntax.start, end: syntax.end };
}

export const BROKEN_LINK = 'It is a dangling link: this symlink leads nowhere, or back to itself. Repair or delete it.';

/** The parsed file at `path`, or why there is none. */
export function readSource(snapshot: Snapshot, path: string, mayBeLink: boolean = true): Source | Unreadable {
  const source = mayBeLink ? snapshot.follow(path) : snapshot.source(path);
  if (!(source instanceof Source)) {
    const isLink = source === undefined && snapshot.has(parentOf(path), posix.basename(path));
    return { path, message: source?.message ?? (isLink ? BROKEN_LINK : 'There is no such file.') };
  }
  const { error } = source;
  return error ? { path, message: error.message, place: { source, start: error.offset, end: error.offset } } : source;
}

const DECLARING_TYPES = new Map([
  ['var', 'variable'],
  ['local', 'locals'],
  ['module', 'module'],
  ['data', 'data'],
  ['output', 'output'],
  ['ephemeral', 'ephemeral'],
  ['action', 'action'],
]);

/** The type of block that declares an address. */
function declaringType(address: string): string {
  return DECLARING_TYPES.get(rootOfAddress(address)) ?? 'resource';
}

function isRepetition(item: Item): boolean {
  return item.kind === 'attribute' && (item.name === 'count' || item.name === 'for_each');
}

/** A fault inside a string is not a matter of that grammar. */
function isReadOnlyByOldGrammar({ path, place }: Unreadable): boolean {
  const strings = place && path.endsWith('.tf') ? stringsInOldGrammar(place.source.text) : undefined;
  return strings?.every(({ start, end }) => place && (place.start <= start || end <= place.start)) ?? false;
}

const NONE: readonly never[] = [];

/** The configuration files of one folder, and what they declare. */
export class Module {
  readonly files: ModuleFile[] = [];
  readonly unreadable: Unreadable[] = [];
  /** The top-level blocks that have a `count` or a `for_each`, overrides last. */
  readonly repeated: Declaration<Block>[] = [];
  /** The top-level blocks that OpenTofu's `lifecycle.enabled` switches on and off. */
  readonly switched: Declaration<Block>[] = [];
  /** By the type of block, since most runs ask for few. */
  readonly #declarations = new Map<string, Map<string, Declaration[]>>();
  readonly #asked = new Map<string, readonly Declaration[]>();
  readonly #blocks = new Map<string, Declaration<Block>[]>();
  /** The types of its resources and data sources. */
  readonly #types = new Set<string | undefined>();

  constructor(
    snapshot: Snapshot,
    readonly dir: string,
    /** Which of the names in the folder are read, if not all are. */
    isRead?: (name: string) => boolean,
    /** Declarations that stand in for those of the folder's files, as a record keeps them from an earlier release. */
    recorded?: { readonly source: Source; readonly items: readonly Item[] },
  ) {
    if (recorded) {
      this.#outline({ path: recorded.source.path, source: recorded.source, role: 'primary' }, recorded.items);
      return;
    }
    const entries = isRead ? snapshot.list(dir).filter(({ name }) => isRead(name)) : snapshot.list(dir);
    for (const entry of entries) {
      if (isTest(entry.name)) this.#add(snapshot, dir, entry, 'test');
      else if (isConfiguration(entry.name))
        this.#add(snapshot, dir, entry, isOverride(entry.name) ? 'override' : 'primary');
    }
    // The syntax is still in the processor's cache, which makes this far cheaper now than on demand.
    for (const file of this.files) if (file.role === 'primary') this.#outline(file);
    for (const file of this.files) if (file.role === 'override') this.#outline(file);
    if (entries.some(({ name, kind }) => name === 'tests' && kind === 'directory')) {
      const tests = snapshot.resolve('tests', dir);
      for (const entry of snapshot.list(tests)) if (isTest(entry.name)) this.#add(snapshot, tests, entry, 'test');
    }
    this.#addMocks(snapshot);
  }

  /** The top-level blocks of one type, overrides last. */
  blocks(type: string): readonly Declaration<Block>[] {
    return this.#blocks.get(type) ?? NONE;
  }

  /** Whether it has a resource or a data source of this type. */
  uses(type: string): boolean {
    return this.#types.has(type);
  }

  /** Everything declared at an address: more than one with override files and `.tofu` twins. Overrides come last. */
  declarations(address: string): readonly Declaration[] {
    let found = this.#asked.get(address);
    if (!found) {
      const type = declaringType(address);
      found = (this.#declarations.get(type) ?? this.#index(type)).get(address) ?? NONE;
      this.#asked.set(address, found);
    }
    return found;
  }

  block(address: string): Declaration<Block> | undefined {
    const first = this.declarations(address)[0];
    return first?.syntax.kind === 'block' ? (first as Declaration<Block>) : undefined;
  }

  /** An argument of a declared block, as override files leave it. */
  argument(address: string, name: string): Declaration<Attribute> | undefined {
    const declarations = this.declarations(address);
    for (let i = declarations.length - 1; i >= 0; i--) {
      const { syntax: block, file } = declarations[i] as Declaration;
      const syntax = block.kind === 'block' ? attributeIn(block, name) : undefined;
      if (syntax) return { address, syntax, file };
    }
    return undefined;
  }

  /** The `count` or `for_each` of a declared block. */
  repetition(address: string): Declaration<Attribute> | undefined {
    return this.argument(address, 'count') ?? this.argument(address, 'for_each');
  }

  /** The `lifecycle.enabled` of a declared block. OpenTofu takes none from an override file. */
  enabled(address: string): Declaration<Attribute> | undefined {
    const block = this.switched.length > 0 ? this.block(address) : undefined;
    const syntax = block && enabledIn(block.syntax);
    return syntax && { ...block, syntax };
  }

  /** Whether two ordinary files, such as `x.tf` and `x.tofu`, declare an address differently, or twins override it so. */
  isAmbiguous(address: string): boolean {
    const declarations = this.declarations(address);
    if (declarations.length < 2) return false;
    const codeOf = ({ file, syntax }: Declaration): string => file.source.text.slice(syntax.start, syntax.end);
    const twins = declarations.filter(({ file }) => file.role === 'override' && file.twin !== undefined);
    const overridesFor = (isTofu: boolean): string =>
      twins
        .filter(({ file }) => isTofuFile(file.path) === isTofu)
        .map(codeOf)
        .join();
    const primary = declarations.filter(({ file }) => file.role === 'primary');
    return new Set(primary.map(codeOf)).size > 1 || overridesFor(true) !== overridesFor(false);
  }

  /** Whether Terraform 0.11 can parse all its files, those that we cannot included. */
  get hasOldGrammar(): boolean {
    const isOld = ({ path, source }: ModuleFile): boolean =>
      !isTofuFile(path) && (source.isJson || stringsInOldGrammar(source.text) !== undefined);
    return this.files.every(isOld) && this.unreadable.every(isReadOnlyByOldGrammar);
  }

  /** The backend's type, or `cloud`. */
  get backend(): string | undefined {
    const settings = this.blocks('terraform').flatMap(({ syntax }) => [
      ...blocksIn(syntax, 'backend'),
      ...blocksIn(syntax, 'cloud'),
    ]);
    const last = settings.at(-1);
    return last && (last.labels[0]?.value ?? 'cloud');
  }

  #outline(file: ModuleFile, items: readonly Item[] = file.source.file.items): void {
    for (const syntax of items) {
      if (syntax.kind !== 'block') continue;
      const declaration = { address: addressOfBlock(syntax), syntax, file };
      addTo(this.#blocks, syntax.type, declaration);
      if (syntax.type === 'resource' || syntax.type === 'data') this.#types.add(syntax.labels[0]?.value);
      if (syntax.items.some(isRepetition)) this.repeated.push(declaration);
      if (enabledIn(syntax)) this.switched.push(declaration);
    }
  }

  #index(type: string): Map<string, Declaration[]> {
    const index = new Map<string, Declaration[]>();
    this.#declarations.set(type, index);
    for (const declaration of this.blocks(type)) {
      if (type !== 'locals') addTo(index, declaration.address, declaration);
      for (const syntax of type === 'locals' ? declaration.syntax.items : []) {
        const address = syntax.kind === 'attribute' ? `local.${syntax.name}` : undefined;
        if (address) addTo(index, address, { address, syntax, file: declaration.file });
      }
    }
    for (const { syntax: check, file } of type === 'data' ? this.blocks('check') : []) {
      for (const syntax of blocksIn(check, 'data'))
        addTo(index, addressOfBlock(syntax), { address: addressOfBlock(syntax), syntax, file });
    }
    return index;
  }

  /** The `source` of a `mock_provider` is a path from the module's folder, to a folder of mock files or to one of them. */
  #addMocks(snapshot: Snapshot): void {
    const mocks = new Map<string, { dir: string; entry: Entry; tests: Set<ModuleFile> }>();
    for (const test of this.files.filter(({ role }) => role === 'test')) {
      for (const provider of blocksIn(test.source.file, 'mock_provider')) {
        const source = stringIn(provider, 'source');
        if (source === undefined) continue;
        const path = localFolder(snapshot, this.dir, source);
        const dir = isMock(posix.basename(path)) ? parentOf(path) : path;
        for (const entry of snapshot.list(dir)) {
          const file = pathIn(dir, entry.name);
          if (isMock(entry.name) && (dir === path || file === path))
            cached(mocks, file, () => ({ dir, entry, tests: new Set<ModuleFile>() })).tests.add(test);
        }
      }
    }
    for (const { dir, entry, tests } of mocks.values()) this.#add(snapshot, dir, entry, 'test', [...tests]);
  }

  #add(
    snapshot: Snapshot,
    dir: string,
    { name, kind, isLink }: Entry,
    role: ModuleFile['role'],
    loadedBy?: readonly ModuleFile[],
  ): void {
    if (kind === 'directory') return;
    const path = pathIn(dir, name);
    const source = kind === 'broken' ? { path, message: BROKEN_LINK } : readSource(snapshot, path, isLink);
    const twin = role !== 'test' && snapshot.has(dir, twinOf(name)) ? twinOf(path) : undefined;
    if (source instanceof Source) this.files.push({ path, source, role, twin, ...(loadedBy && { loadedBy }) });
    else this.unreadable.push(source);
  }
}
