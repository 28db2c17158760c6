import { posix } from 'node:path';
import { attributeIn, blocksIn, stringIn } from '../../model/body.js';
import { folderOfSource } from '../../model/calls.js';
import { isOverride } from '../../model/file-names.js';
import { addressOfBlock, type Module, readSource } from '../../model/module.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Attribute, Block } from '../../syntax/ast.js';
import { type Place, Source } from '../../syntax/source.js';
import { mark, marksOf } from '../../values/marks.js';
import { ANY_TEXT, isExactOutline } from '../../values/outlines.js';
import type { PossibleCaller } from '../possible-callers.js';
import { foldersFitting, isRemoteOutline } from '../source-outlines.js';
import { layered, unreadSource, type ValueSource } from '../value-sources.js';
import { constantValue } from '../variables.js';
import { holdsUnknown, outlineOf, partialSources } from './partial-text.js';
import type { WorkingFolder } from './working-folder.js';

/** A Terraform file that is not the module's own. */
interface AddedFile {
  readonly fileName: string;
  /** For reports. */
  readonly what: string;
  readonly source: Source;
  /** For a generated file: the block that writes it. */
  readonly generatedAt: Place | undefined;
}

/** A declaration of the module's that an added file overrides or replaces. */
export interface Redeclaration {
  /** Undefined for an override file of which nothing can be read, and which may thus declare anything. */
  readonly address: string | undefined;
  readonly what: string;
  readonly place: Place;
}

/** The Terraform files that a unit lays over its module's, or generates. */
export class AddedCode {
  /** Whether it generates a Terraform file that we cannot read. */
  readonly hasUnreadFile: boolean;
  readonly #files: AddedFile[] = [];
  readonly #unreadOverrides: Redeclaration[] = [];

  constructor(
    private readonly snapshot: Snapshot,
    folder: WorkingFolder,
    private readonly module: Module | undefined,
  ) {
    let hasUnreadFile = false;
    const own = new Set(module?.files.map(({ source }) => source.path));
    for (const fileName of folder.codeFiles) {
      for (const content of folder.contentsAt(fileName)) {
        if (typeof content === 'object') {
          const sources = partialSources(fileName, content.contents);
          hasUnreadFile ||= !sources;
          const readable = sources ?? partialSources(fileName, content.contents, true) ?? [];
          if (!sources && isOverride(fileName) && readable.every(({ file }) => file.items.length === 0))
            this.#unreadOverrides.push({ address: undefined, what: content.name, place: content.place });
          for (const source of readable)
            this.#files.push({ fileName, what: content.name, source, generatedAt: content.place });
        } else if (content !== undefined && !own.has(content)) {
          const source = readSource(snapshot, content);
          if (source instanceof Source)
            this.#files.push({ fileName, what: snapshot.display(content), source, generatedAt: undefined });
        }
      }
    }
    this.hasUnreadFile = hasUnreadFile;
  }

  /** The type of the backend that it declares, or `cloud`, and the `path` of its state if that is known. */
  get backend(): { type: string; path: string | undefined } | undefined {
    const blocks = this.#blocks('terraform').flatMap(({ block }) => [
      ...blocksIn(block, 'backend'),
      ...blocksIn(block, 'cloud'),
    ]);
    const known = (text: string | undefined): string | undefined =>
      text !== undefined && isExactOutline(outlineOf(text)) ? text : undefined;
    const agreed = (texts: (string | undefined)[]): string | undefined =>
      new Set(texts).size === 1 ? texts[0] : undefined;
    if (blocks.length === 0) return undefined;
    return {
      type: agreed(blocks.map(({ labels }) => known(labels[0]?.value ?? 'cloud'))) ?? 'remote',
      path: agreed(blocks.map((block) => known(stringIn(block, 'path')))),
    };
  }

  /** The outlines of the sources of its `module` blocks that lead out of the tree. */
  get remoteSources(): string[] {
    return this.#calls().flatMap(({ outline }) => (isRemoteOutline(outline) ? outline : []));
  }

  /** The outline of the source of each `module` block that it generates, and the block that does so. */
  get generatedCalls(): { outline: string; place: Place }[] {
    return this.#calls().flatMap(({ outline, file: { generatedAt } }) =>
      generatedAt ? { outline, place: generatedAt } : [],
    );
  }

  /** Its `module` blocks with a local source, which starts from `dir`. Their instances are in no module that we hold. */
  callers(dir: string): PossibleCaller[] {
    return this.#calls().flatMap(({ outline, block, file }) => {
      const isLocal = isExactOutline(outline)
        ? folderOfSource(this.snapshot, dir, outline) !== undefined
        : !isRemoteOutline(outline);
      if (!isLocal) return [];
      const fits = foldersFitting(this.snapshot, dir, outline);
      return {
        why: `may be called by ${addressOfBlock(block)} in ${file.what}, which Terragrunt adds to a unit's module`,
        hint: 'Move that module block into the module that the unit deploys, and run again.',
        place: placeIn(file, block),
        mayCall: (module) => module !== this.module && fits(module.dir),
      };
    });
  }

  /** The declarations, other than variables and outputs, that differ from the module's own at the same address. */
  get redeclarations(): Redeclaration[] {
    const declared = [
      ...['resource', 'data', 'module'].flatMap((type) =>
        this.#blocks(type).map(({ file, block }) => ({ file, syntax: block, address: addressOfBlock(block) })),
      ),
      ...this.#blocks('locals').flatMap(({ file, block }) =>
        block.items.flatMap((syntax) =>
          syntax.kind === 'attribute' ? { file, syntax, address: `local.${syntax.name}` } : [],
        ),
      ),
    ];
    const differs = ({ file, syntax, address }: (typeof declared)[number]): boolean => {
      const own = this.module?.declarations(address)[0];
      // A resource in a file that is replaced is never edited anyway.
      const isReplaced = own && posix.basename(own.file.path) === file.fileName && !/^(local|module)\./.test(address);
      return own !== undefined && !isReplaced && !this.#isCopy(file, syntax, address);
    };
    const read = declared
      .filter(differs)
      .map(({ file, syntax, address }) => ({ address, what: file.what, place: placeIn(file, syntax) }));
    return [...read, ...this.#unreadOverrides];
  }

  /** The defaults that it gives the module's variables in place of their own. */
  get defaults(): ValueSource {
    const sources = this.#blocks('variable').flatMap(({ file, block }): ValueSource[] => {
      const address = addressOfBlock(block);
      const fallback = attributeIn(block, 'default');
      if (this.#isCopy(file, block, address) || (!fallback && isOverride(file.fileName))) return [];
      const name = outlineOf(block.labels[0]?.value ?? '');
      const isPlain = fallback && !holdsUnknown(file.source, block) && file.generatedAt === undefined;
      if (!isPlain) return [unreadSource(`the declaration in ${file.what}`, { place: placeIn(file, block) }, name)];
      const marks = marksOf({ kind: 'default', description: `the default of ${address} in ${file.what}` });
      return [
        { files: [], given: (each) => (each === name ? () => mark(constantValue(fallback.value), marks) : undefined) },
      ];
    });
    return layered(sources);
  }

  /** Whether the module declares an address in just the same way. */
  #isCopy({ source }: AddedFile, syntax: Block | Attribute, address: string): boolean {
    const text = source.text.slice(syntax.start, syntax.end);
    return (this.module?.declarations(address) ?? []).some(
      (own) => own.file.source.text.slice(own.syntax.start, own.syntax.end) === text,
    );
  }

  #calls(): { outline: string; block: Block; file: AddedFile }[] {
    return this.#blocks('module')
      .filter(({ block }) => attributeIn(block, 'source'))
      .map(({ file, block }) => ({ outline: outlineOf(stringIn(block, 'source') ?? ANY_TEXT), block, file }));
  }

  /** Override files come last, since they win. */
  #blocks(type: string): { file: AddedFile; block: Block }[] {
    return this.#files
      .toSorted((a, b) => Number(isOverride(a.fileName)) - Number(isOverride(b.fileName)))
      .flatMap((file) => blocksIn(file.source.file, type).map((block) => ({ file, block })));
  }
}

function placeIn({ source, generatedAt }: AddedFile, { start, end }: Block | Attribute): Place {
  return generatedAt ?? { source, start, end };
}
