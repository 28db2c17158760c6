import type { Feature } from '../analysis/language-features.js';
import type { Repeatable } from '../analysis/options.js';
import type { Change } from '../tree/change.js';
import type { FileTransform } from './file-transform.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import type { Session } from '../tree/session.js';

/** The options that every transform takes. */
export interface CommonOptions {
  /** `[DIR:]ADDRESS`, with `*` for any text: only these blocks are rewritten. */
  readonly only?: Repeatable;
}

/** How the command line takes one of a transform's own options. `keepTags` is the flag `--keep-tags`. */
export interface Flag {
  /** `array` is a string that may be given several times. */
  readonly type: 'string' | 'number' | 'boolean' | 'array';
  readonly description: string;
  readonly default?: unknown;
  readonly required?: boolean;
}

/** What `select` and `rewrite` know of the run. */
export interface Context<Options> {
  /** The options that the transform was given, with their defaults. */
  readonly options: Options & CommonOptions;
  /** Whether `only` names a block. */
  isNamed(block: Block): boolean;
  /** Whether `only`, `exclude` and ignore comments let a node be rewritten. */
  isAllowed(node: Node): boolean;
}

export interface Definition<Site extends Node = Node, Options = object> {
  readonly name: string;
  /** One line for `tf-codemod list`. */
  readonly summary: string;
  /** Its own options. */
  readonly options?: { readonly [Name in keyof Options]: Flag };
  /** What to do after a rewrite, beyond planning and applying. The summary prints it. */
  readonly afterwards?: string;
  /** It leaves the plan as it is, but for its moves and imports. Each change is rehearsed, and refused if it does not. */
  readonly keepsPlan?: boolean;
  /** @internal `select` never gives what `rewrite` made, so a site that only a rewrite brings to light is cured in the same run. */
  readonly curesAll?: boolean;
  /** @internal Its sites are blocks that it keys by their items, and each that it rewrites gets `stable` in the report. */
  readonly reportsStability?: boolean;
  /**
   * @internal Holds it to the version constraints: whatever a change writes must be in a release that they admit.
   * `always`, if given, is what every change needs, and is checked before anything else.
   */
  readonly keepsToVersions?: { readonly always?: Feature };
  /**
   * @internal Takes the place of `select` where the sites depend on each other across folders. Such a transform
   * sees to override files itself.
   */
  selectInTree?(session: Session, context: Context<Options>): Node[];
  /** The nodes of a module that have the fault. */
  select(module: Module, context: Context<Options>): Iterable<Site>;
  /** Edits the code for one site, or refuses. It may run again on newer code, if its edits meet those of another site. */
  rewrite(site: Site, change: Change, context: Context<Options>): void;
}

/** A transform with its options, ready for `migrate`. */
export interface Step {
  /** The transform's name. */
  readonly name: string;
  /** @internal */
  readonly run: Definition | FileTransform;
  /** @internal */
  readonly options: CommonOptions;
  /** @internal Its options without their defaults, if it has any. */
  readonly given?: object;
}

/** Call it with its options to get a step. */
export interface Transform<Options = object> {
  (options?: Options & CommonOptions): Step;
  /** @internal */
  readonly definition: Definition;
}

/** Makes a transform that sees whole modules, and can refuse, move and import. */
export function defineTransform<Site extends Node, Options extends object = object>(
  definition: Definition<Site, Options>,
): Transform<Options> {
  for (const [member, type] of [
    ['name', 'string'],
    ['select', 'function'],
    ['rewrite', 'function'],
  ] as const) {
    if (typeof definition?.[member] !== type) throw new TypeError(`defineTransform() needs ${member}, a ${type}.`);
  }
  const run = definition as unknown as Definition;
  const defaults = Object.entries<Flag>(definition.options ?? {}).filter(([, flag]) => flag.default !== undefined);
  const configure = (options?: Options & CommonOptions): Step => ({
    name: definition.name,
    run,
    options: { ...Object.fromEntries(defaults.map(([name, flag]) => [name, flag.default])), ...options },
    given: options ?? {},
  });
  return Object.assign(configure, { definition: run });
}

/** @internal A transform that threw, or made invalid code. Nothing has been written. */
export class TransformError extends Error {
  override readonly name = 'TransformError';

  constructor(transform: string, where: string, cause: unknown) {
    super(`${transform} failed on ${where}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}
