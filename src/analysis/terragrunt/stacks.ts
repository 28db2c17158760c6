// The units that `terragrunt stack generate` makes.
import { blocksIn } from '../../model/body.js';
import { discover, type Discovery } from '../../model/discovery.js';
import { STACK_FILE, STACK_FOLDER } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import type { Unreadable } from '../../model/module.js';
import { parentOf, pathIn, relativePath, resolvePath } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { type Place, Source } from '../../syntax/source.js';
import { textOf } from '../../values/convert.js';
import { ANY_TEXT, isExactOutline, outlinesOf } from '../../values/outlines.js';
import { Evaluation, type Setting, TerragruntConfig } from './config.js';
import type { Copy, Disk } from './disk.js';
import { type Unread, unreadFile } from './includes.js';
import { entryOf } from './inputs.js';
import { mappedSources, targetsOf } from './sources.js';

/** Why it is not sure that a stack generates something, or where. */
export interface Doubt {
  /** Such as `unit "app" in live/terragrunt.stack.hcl, whose source is not known`. */
  readonly what: string;
  readonly hint: string;
  readonly place: Place | undefined;
}

/** A unit or a stack that a stack generates. */
export interface Generated {
  readonly dir: string;
  /** The real folder that it is a copy of. */
  readonly template: string;
  /** The folder of the stack that is run. */
  readonly stackDir: string;
  /** The copies that make its folder, outermost first. */
  readonly copies: readonly Copy[];
  /** The files that were read on the way. */
  readonly readBy: readonly Evaluation[];
  readonly unread: readonly Unread[];
  readonly doubt: Doubt | undefined;
  /** Whether it only lies somewhere inside the template that was named. */
  readonly isIncidental: boolean;
}

/** How often a template may come up inside itself. */
const MAX_NESTING = 2;

/** What some stacks generate, through all the stacks inside them. */
export class StackExpansion {
  readonly units: Generated[] = [];
  /** The copies that are sure to be made. */
  readonly copies: Copy[] = [];
  /** The real folders that a `source` is sure to name. */
  readonly templates = new Set<string>();
  /** The real folders of the stack files that are evaluated as copies. */
  readonly nestedStacks = new Set<string>();
  /** The sources that lead out of the tree. */
  readonly remoteSources: string[] = [];
  /** The blocks that may generate any unit at all. */
  readonly open: Doubt[] = [];
  readonly unreadable: Unreadable[] = [];
  readonly #contents = new Map<string, Discovery>();

  constructor(
    private readonly disk: Disk,
    /** The real folders that hold a unit's file or a stack's. */
    private readonly folders: Readonly<Record<'unit' | 'stack', readonly string[]>>,
    stackDirs: readonly string[],
    /** The folders that are only templates, so that their copies inside other templates are never run. */
    private readonly skipped: ReadonlySet<string>,
  ) {
    for (const dir of stackDirs) {
      const stack = { dir, template: dir, stackDir: dir, copies: [], readBy: [], unread: [] };
      this.#expand({ ...stack, doubt: undefined, isIncidental: false });
    }
  }

  #expand(stack: Generated): void {
    const disk = this.disk.with(stack.copies);
    const path = pathIn(stack.dir, STACK_FILE);
    const source = disk.read(path);
    if (!(source instanceof Source)) return this.#addUnreadable(stack, source);
    const isTop = stack.copies.length === 0;
    const evaluation = new Evaluation(disk, stack.dir, isTop && !disk.options.allCallersHere);
    const position = { path, dir: stack.dir, workingDir: stack.stackDir, hasIncludes: false };
    const own = new TerragruntConfig(evaluation, source, position);
    own.evaluateAll();
    // Where no stack out of sight may use it, a stack that fails for want of `values` is deployed nowhere.
    if (isTop && own.readsValues && own.hasFailed && !evaluation.mayGetValues) return;
    for (const include of own.blocks('include')) {
      const what = `the file that ${own.name} includes, which is not read`;
      const hint = 'Move its blocks into the stack file, if only for this run.';
      this.open.push({ what, hint, place: own.placeOf(include) });
    }
    for (const type of ['unit', 'stack'] as const)
      for (const block of own.blocks(type))
        this.#addBlock({ ...stack, readBy: [...stack.readBy, evaluation] }, own, block);
  }

  #addBlock(stack: Generated, config: TerragruntConfig, block: Block): void {
    const { disk } = config.evaluation;
    const type = block.type as 'unit' | 'stack';
    const argument = (name: string): Setting | undefined => config.setting(name, block);
    const name = `${type} "${block.labels[0]?.value}" in ${config.name}`;
    const doubtAbout = (key: string, hint: string = `Write that ${key} out, if only for this run.`): Doubt => ({
      what: `${name}, whose ${key} is not known`,
      hint,
      place: argument(key)?.place ?? config.placeOf(block),
    });

    const outlinesOfArgument = (key: string): readonly string[] => {
      const value = argument(key)?.value;
      return value ? outlinesOf(value) : [ANY_TEXT];
    };
    const written = outlinesOfArgument('source');
    const [mapped] = mappedSources(disk.options.environment ?? {}, written);
    const { only, folders, remote } = targetsOf([...written, ...(mapped?.outlines ?? [])], {
      disk,
      from: [stack.dir, stack.template],
      holds: (dir) => disk.project.snapshot.list(dir).length > 0,
      all: () => this.folders[type].filter((dir) => dir !== stack.template),
    });
    this.remoteSources.push(...remote);
    if (only !== undefined) this.templates.add(only);

    const [path = ANY_TEXT, ...otherPaths] = outlinesOfArgument('path');
    const flat = argument('no_dot_terragrunt_stack')?.value;
    const flatText = flat ? textOf(flat) : 'false';
    const base = flatText === 'true' ? stack.dir : pathIn(stack.dir, flatText === undefined ? ANY_TEXT : STACK_FOLDER);
    const dir = resolvePath(base, `./${otherPaths.length > 0 ? ANY_TEXT : path}`);
    const unsetMap = mapped && `Unset ${mapped.variable}, and run again.`;
    const own =
      only === undefined ? doubtAbout('source', unsetMap) : isExactOutline(dir) ? undefined : doubtAbout('path');
    const doubt = stack.doubt ?? own;

    const autoIncludes = blocksIn(block, 'autoinclude');
    const isEndless = stack.copies.filter(({ template }) => template === only).length >= MAX_NESTING;
    const isTooOpen = stack.doubt !== undefined && own !== undefined && folders.length > 1;
    if (isEndless || (type === 'stack' && (isTooOpen || autoIncludes.length > 0))) {
      const hint = 'Write the units of that stack out, if only for this run.';
      this.open.push(doubt ?? { what: `${name}, whose units are not known`, hint, place: config.placeOf(block) });
      return;
    }
    const unread = autoIncludes.map((each) => unreadAutoInclude(config, each, name));
    for (const template of folders) {
      if (stack.copies.some((copy) => copy.template === template) && doubt) continue;
      this.#addCopy({ ...stack, unread, doubt }, { dir, template, values: argument('values')?.value });
    }
  }

  /** Terragrunt copies the whole template, and then runs every unit and stack that it finds in the copy. */
  #addCopy(parent: Generated, copy: Copy): void {
    const { snapshot } = this.disk.project;
    if (!parent.doubt) this.copies.push(copy);
    const contents = cached(this.#contents, copy.template, () => discover(snapshot, copy.template));
    const generatedFrom = (files: readonly string[]): Generated[] =>
      [...new Set(files.map(parentOf))]
        .filter((template) => template === copy.template || !this.skipped.has(template))
        .map((template) => ({
          ...parent,
          dir: resolvePath(copy.dir, relativePath(copy.template, template)),
          template,
          copies: [...parent.copies, copy],
          isIncidental: template !== copy.template,
        }));
    this.units.push(...generatedFrom(contents.terragruntFiles));
    for (const stack of generatedFrom(contents.stackFiles)) {
      if (parent.copies.some(({ template }) => template === copy.template) && stack.isIncidental) continue;
      if (!stack.doubt) this.nestedStacks.add(stack.template);
      if (stack.dir !== parent.dir) this.#expand(stack);
    }
  }

  /** A stack that does not parse may generate each template that its text names. */
  #addUnreadable(stack: Generated, file: Unreadable): void {
    this.unreadable.push(file);
    const { what, hint, place, sources } = unreadFile(this.disk, file);
    const doubt = stack.doubt ?? { what, hint, place };
    const { folders } = targetsOf(sources, {
      disk: this.disk.with(stack.copies),
      from: [stack.dir, stack.template],
      holds: (dir) => this.disk.project.snapshot.list(dir).length > 0,
      all: () => [...this.folders.unit, ...this.folders.stack].filter((dir) => dir !== stack.template),
    });
    if (stack.doubt && folders.length > 0) this.open.push(doubt);
    else
      for (const template of folders) {
        const dir = pathIn(pathIn(stack.dir, STACK_FOLDER), ANY_TEXT);
        this.#addCopy({ ...stack, doubt }, { dir, template, values: undefined });
      }
  }
}

/** Terragrunt evaluates an `autoinclude` block partly in the stack and partly in the unit, so only its shape counts. */
function unreadAutoInclude(config: TerragruntConfig, block: Block, owner: string): Unread {
  const has = (name: string): boolean =>
    block.items.some((item) => (item.kind === 'block' ? item.type : item.kind === 'attribute' && item.name) === name);
  const inputs = config.setting('inputs', block)?.value;
  return {
    what: `the autoinclude block of ${owner}`,
    hint: 'Pass --pull-state or --state, or give that value to the unit in `values`.',
    place: config.placeOf(block),
    sources: blocksIn(block, 'terraform').flatMap((each) => (config.setting('source', each) ? ANY_TEXT : [])),
    maySet: (name) =>
      has('terraform') || has('generate') || (inputs !== undefined && entryOf(inputs, name) !== undefined),
  };
}
