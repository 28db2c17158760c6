import { posix } from 'node:path';
import { attributeIn, blocksIn, unwrap } from '../../model/body.js';
import { cached } from '../../model/groups.js';
import { readSource, type Unreadable } from '../../model/module.js';
import type { Project } from '../../model/project.js';
import { ancestorsOf } from '../../model/snapshot.js';
import type { Block, Expression, Item, Step } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { objectValue, stringValue, unknownValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { UNMARKED } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import { type Context, evaluate } from '../evaluator/evaluate.js';
import { fileAccess } from '../file-access.js';
import { LazyValue, orInvalid, unknownFrom } from '../lazy.js';

/** Functions whose answer lies outside the tree. */
const OUT_OF_SIGHT = /^(get_env|run_cmd|sops_decrypt_file|get_aws_.*|get_terraform_.*|get_platform|get_working_dir)$/;

export interface Include {
  readonly name: string;
  readonly strategy: string;
  readonly config: TerragruntConfig | Unreadable;
}

/** One Terragrunt file, evaluated for the unit in `dir`. */
export class TerragruntConfig implements Context {
  readonly readFile: Required<Context>['readFile'];
  readonly listFiles: Required<Context>['listFiles'];
  readonly #locals = new Map<string, LazyValue | undefined>();
  #includes: Include[] | undefined;

  constructor(
    private readonly project: Project,
    readonly source: Source,
    private readonly dir: string,
    /** The files that led here, by `include` or `read_terragrunt_config`. */
    private readonly trail: readonly string[] = [],
    /** The real paths of what has been read so far, shared by all the files of a unit. */
    readonly paths: Set<string> = new Set(),
  ) {
    const { readFile, listFiles } = fileAccess(project, dir);
    const noted = (path: string): string => {
      paths.add(project.snapshot.resolve(path, dir));
      return path;
    };
    this.readFile = (path) => readFile(noted(path));
    this.listFiles = listFiles;
    paths.add(source.path);
  }

  blocks(type: string): Block[] {
    return blocksIn(this.source.file, type);
  }

  /** The value of an argument of a block, or of the file. */
  argument(name: string, body: { readonly items: readonly Item[] } = this.source.file): Value | undefined {
    const attribute = attributeIn(body, name);
    return attribute && this.#evaluate(attribute.value);
  }

  text(name: string, body?: Block): string | undefined {
    const value = this.argument(name, body);
    return value && textOf(value);
  }

  /** `inputs`, with each argument of a `merge()` apart, so that an unreadable one hides only those before it. */
  get inputs(): Value[] {
    const attribute = attributeIn(this.source.file, 'inputs');
    if (!attribute) return [];
    const value = unwrap(attribute.value);
    const parts = value.kind === 'call' && value.name === 'merge' && !value.expands ? value.args : [value];
    return parts.map((part) => this.#evaluate(part));
  }

  /** Evaluates every argument, so that `paths` is complete. */
  readAll(body: { readonly items: readonly Item[] } = this.source.file): void {
    for (const item of body.items) {
      if (item.kind === 'block') this.readAll(item);
      else if (item.kind === 'attribute') this.#evaluate(item.value);
    }
  }

  get includes(): readonly Include[] {
    if (this.#includes) return this.#includes;
    // An include's path may call functions that ask for the includes.
    this.#includes = [];
    this.#includes = this.blocks('include').map((block) => ({
      name: block.labels[0]?.value ?? '',
      strategy: this.text('merge_strategy', block) ?? 'shallow',
      config: this.#open(this.text('path', block), () => this.dir),
    }));
    return this.#includes;
  }

  reference(_node: unknown, root: string, steps: readonly Step[]): { value: Value; used: number } {
    const name = steps[0]?.kind === 'attribute-step' ? steps[0].name : undefined;
    const local = root === 'local' && name !== undefined ? this.#local(name) : undefined;
    if (local) return { value: local, used: 1 };
    const include =
      root === 'include' ? this.includes.find((each) => each.name === name || each.name === '') : undefined;
    if (include?.config instanceof TerragruntConfig)
      return { value: include.config.#exposed(), used: include.name ? 1 : 0 };
    return { value: this.#outOfSight(name === undefined ? root : `${root}.${name}`), used: steps.length };
  }

  call(name: string, args: readonly Value[]): Value | undefined {
    if (OUT_OF_SIGHT.test(name)) return this.#outOfSight(`${name}()`);
    const [first] = args.map((arg) => textOf(arg));
    if (name === 'read_terragrunt_config') {
      const config = this.#open(first, posix.dirname);
      return config instanceof TerragruntConfig ? config.#exposed() : this.#outOfSight(`${name}()`);
    }
    if (name === 'find_in_parent_folders') {
      const wanted = args.length === 0 ? 'terragrunt.hcl' : first;
      if (wanted === undefined) return this.#outOfSight(`${name}()`);
      const paths = ancestorsOf(this.dir)
        .slice(1)
        .map((dir) => posix.join(dir, wanted));
      const found = paths.find((path) => this.project.snapshot.realPath(path) !== undefined);
      if (found !== undefined) this.paths.add(this.project.snapshot.resolve(found));
      return found === undefined ? (args[1] ?? this.#outOfSight(`${name}()`)) : stringValue(found);
    }
    const path = this.#pathFunction(name, first);
    return path === undefined ? undefined : stringValue(path || '.');
  }

  #pathFunction(name: string, includeName: string | undefined): string | undefined {
    const { workTree } = this.project;
    switch (name) {
      case 'get_terragrunt_dir':
        return this.dir;
      case 'get_original_terragrunt_dir':
        return posix.dirname(this.trail[0] ?? this.source.path);
      case 'get_parent_terragrunt_dir':
        return this.#parentDir(includeName);
      case 'path_relative_to_include':
        return posix.relative(this.#parentDir(includeName), this.dir);
      case 'path_relative_from_include':
        return posix.relative(this.dir, this.#parentDir(includeName));
      case 'get_repo_root':
        return workTree;
      case 'get_path_to_repo_root':
        return workTree && posix.relative(this.dir, workTree);
      case 'get_path_from_repo_root':
        return workTree && posix.relative(workTree, this.dir);
      default:
        return undefined;
    }
  }

  #parentDir(includeName: string | undefined): string {
    const config = this.includes.find(({ name }) => includeName === undefined || name === includeName)?.config;
    return posix.dirname((config instanceof TerragruntConfig ? config : this).source.path);
  }

  #open(path: string | undefined, dirOf: (path: string) => string): TerragruntConfig | Unreadable {
    const { snapshot } = this.project;
    if (path === undefined)
      return { path: this.source.path, message: 'The path of a file that it includes is not known.' };
    const source = readSource(snapshot, snapshot.resolve(path, this.dir));
    if (!(source instanceof Source)) return source;
    const trail = [...this.trail, this.source.path];
    if (trail.includes(source.path)) return { path: source.path, message: 'This file includes itself.' };
    return new TerragruntConfig(this.project, source, dirOf(source.path), trail, this.paths);
  }

  #exposed(): Value {
    const names = this.blocks('locals').flatMap(({ items }) =>
      items.flatMap((item) => (item.kind === 'attribute' ? item.name : [])),
    );
    const attribute = (name: string): Value => {
      if (name === 'locals') return objectValue(names.map((local) => [local, this.#local(local) as Value]));
      return (
        (name === 'inputs' && this.includes.length === 0 ? this.argument('inputs') : undefined) ??
        this.#outOfSight(name)
      );
    };
    return unknownValue('plan', UNMARKED, { attribute, wholeTiming: 'plan' });
  }

  #local(name: string): Value | undefined {
    return cached(this.#locals, name, () => {
      const attribute = this.blocks('locals').flatMap((block) => attributeIn(block, name) ?? [])[0];
      return (
        attribute && new LazyValue(`local.${name} in ${this.#name}`, undefined, () => evaluate(attribute.value, this))
      );
    })?.get();
  }

  #evaluate(expression: Expression): Value {
    const place = { source: this.source, start: expression.start, end: expression.end };
    return orInvalid(`an expression in ${this.#name}`, place, () => evaluate(expression, this));
  }

  #outOfSight(what: string): Value {
    return unknownFrom('plan', 'unset', `${what} in ${this.#name}`);
  }

  get #name(): string {
    return this.project.snapshot.display(this.source.path);
  }
}
