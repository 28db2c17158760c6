import { cached } from '../model/groups.js';
import { ancestorsOf, isWithin, parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { ReadError } from '../model/reader.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { FilePool } from './file-pool.js';
import { FlagScope } from './flag-scope.js';
import { type DeploymentOptions, listOf, type VariableFlag, variableFlagsOf } from './options.js';
import { valuesWithoutFlags } from './root-values.js';
import { keyOfRoot, type Root, type Roots, runFolderOf, unitByUnit } from './roots.js';
import type { ValueSource } from './value-sources.js';
import { VariableFiles } from './variable-files.js';

/** What is added to the command line for one deployment of a root. Files are real paths. */
export interface Environment {
  readonly workspace: string | undefined;
  readonly flags: readonly VariableFlag[];
  /** Whether the user has said which files it has, with `--env` or `--var-file`. */
  readonly isNamed?: boolean;
  /** The files that its one variable file stands for. */
  readonly pool?: FilePool;
}

/** A flag of the form `[ROOT[@WORKSPACE]=]VALUE`, taken apart. */
export interface Addressed {
  readonly root: Root | undefined;
  readonly workspace: string | undefined;
  readonly value: string;
}

/** A `--var` or `--var-file`, with the root that it is for, if it is not for all. */
interface OwnedFlag {
  readonly flag: VariableFlag;
  readonly root?: Root | undefined;
}

/** What one `--env` says. */
interface Declared extends Omit<Addressed, 'value'> {
  readonly files: readonly string[];
}

/** Which variable files make up each environment of a root: those that flags name, and those found unasked. */
export class Environments {
  readonly #flags: readonly OwnedFlag[];
  readonly #declared: readonly Declared[];
  readonly #values = new Map<string, ValueSource>();
  readonly #found: VariableFiles;

  constructor(
    private readonly project: Project,
    private readonly roots: Roots,
    private readonly options: DeploymentOptions,
  ) {
    this.#found = new VariableFiles(
      project,
      (dir) => roots.at(dir),
      (root) => unitByUnit(root).flatMap((alone) => this.#filesAccountedFor(alone)),
    );
    const scopeOf = (option: string): FlagScope => new FlagScope(project.snapshot, options, option);
    this.#flags = variableFlagsOf(options).flatMap((flag) =>
      'file' in flag ? this.#variableFile(flag.file, scopeOf('varFile')) : checked(flag.assignment, scopeOf('var')),
    );
    this.#declared = listOf(options.env).flatMap((typed) => this.#environment(typed, scopeOf('env')));
  }

  /** `plain` is the environment with no flags, which is absent where `--env` says what is deployed. The root has at most one unit. */
  of(root: Root): { plain: Environment | undefined; others: Environment[] } {
    const flags = this.#flags.filter((each) => covers(each.root, root)).map(({ flag }) => flag);
    const declared = this.#declared.filter((each) => covers(each.root, root));
    if (declared.length > 0) {
      const others = declared.map(({ workspace, files }) => ({
        workspace,
        flags: [...files.map((file) => ({ file })), ...flags],
        isNamed: true,
      }));
      return { plain: undefined, others };
    }
    const assignments = flags.filter((flag) => 'assignment' in flag);
    const named = flags.flatMap((flag) => ('file' in flag ? flag.file : []));
    const loaded = new Set([...named, ...this.#filesAccountedFor(root)]);
    const { files, pools } = this.#found.of(root);
    const found = files.filter((file) => !loaded.has(file) && !this.roots.terragrunt.isCopiedFile(file));
    return {
      plain: { workspace: undefined, flags: named.length > 0 ? [] : assignments },
      others: [
        ...(named.length > 0 ? [{ workspace: undefined, flags, isNamed: true }] : []),
        ...found.map((file) => ({ workspace: undefined, flags: [{ file }, ...assignments] })),
        ...pools.map((pool) => ({ workspace: undefined, flags: [{ file: pool.files[0] }, ...assignments], pool })),
      ],
    };
  }

  valuesWithoutFlags(root: Root): ValueSource {
    return cached(this.#values, keyOfRoot(root, runFolderOf(root)), () =>
      valuesWithoutFlags(this.project.snapshot, root, this.options.environment ?? {}),
    );
  }

  parse(flag: string, typed: string, scope: FlagScope): Addressed {
    const { dir, workspace, value } = this.#split(typed, scope);
    if (dir === '') return { root: undefined, workspace, value };
    const dirs = scope.candidates(dir);
    const root = dirs.flatMap((each) => this.#rootAt(each, scope) ?? [])[0];
    if (root) return { root, workspace, value };
    const advice = dirs.some((each) => this.project.moduleAt(each))
      ? ` If it is deployed, add --root ${dir}.`
      : suggestion(
          dir,
          [...this.roots.inside.keys()].map((each) => scope.display(each)),
        );
    throw new UsageError(`${flag} ${typed}: ${dir} is not a root.${advice}`);
  }

  /** The folder that such a flag speaks of: the one that it names, or else the root around one of its files. */
  subjectOf(typed: string, scope: FlagScope): string | undefined {
    const { dir, value } = this.#split(typed, scope);
    if (dir !== '') return scope.candidates(dir)[0];
    const files = value.split(',').flatMap((file) => scope.candidates(file));
    const root = files.map((file) => this.enclosingRoot(file, scope)).findLast(Boolean);
    return root && runFolderOf(root);
  }

  enclosingRoot(file: string, scope: FlagScope): Root | undefined {
    const dir = ancestorsOf(parentOf(file)).find((each) => this.#rootAt(each, scope));
    return dir === undefined ? undefined : this.#rootAt(dir, scope);
  }

  #split(typed: string, { base }: FlagScope): { dir: string; workspace: string | undefined; value: string } {
    const { snapshot } = this.project;
    const match = /^([^=]*?)(?:@([^=@/\\]+))?=(.*)$/s.exec(typed);
    const isPath = !match || snapshot.reader.realPath(snapshot.resolve(typed, base));
    const [, dir = '', workspace, value = typed] = isPath ? [] : match;
    return { dir, workspace, value };
  }

  #variableFile(typed: string, scope: FlagScope): OwnedFlag[] {
    const read = (): OwnedFlag[] => {
      const file = this.#namedFile('--var-file', typed, scope);
      return [{ flag: { file }, root: this.enclosingRoot(file, scope) }];
    };
    return scope.read(typed, read, () => this.subjectOf(typed, scope));
  }

  #environment(typed: string, scope: FlagScope): Declared[] {
    const read = (): Declared[] => {
      const { root, workspace, value } = this.parse('--env', typed, scope);
      const files = value
        .split(',')
        .filter(Boolean)
        .map((file) => this.#namedFile('--env', file, scope, root));
      const owner = root ?? files.map((file) => this.enclosingRoot(file, scope)).findLast(Boolean);
      return [{ root: owner, workspace, files }];
    };
    return scope.read(typed, read, () => this.subjectOf(typed, scope));
  }

  /** The files that are no environment, since a root loads them without a flag or its unit says what they are for. */
  #filesAccountedFor(root: Root): string[] {
    return [...this.valuesWithoutFlags(root).files, ...(root.unit?.filesNamed ?? [])];
  }

  #rootAt(dir: string, { top }: FlagScope): Root | undefined {
    return isWithin(top, dir) ? this.roots.at(dir) : undefined;
  }

  #namedFile(flag: string, typed: string, scope: FlagScope, root?: Root): string {
    const { snapshot } = this.project;
    const paths = scope.candidates(typed, root?.dir);
    const path = paths.find((each) => snapshot.source(each) !== undefined);
    if (path === undefined) {
      const near = suggestion(
        typed,
        this.project.inside.variableFiles.map((each) => scope.display(each)),
      );
      throw new UsageError(`${flag} ${typed}: there is no such file.${near}`);
    }
    const file = snapshot.source(path);
    if (file instanceof ReadError) throw new UsageError(`${flag} ${typed}: ${file.message}`);
    if (file?.error)
      throw new UsageError(`${flag} ${typed}, line ${file.positionOf(file.error.offset).line}: ${file.error.message}`);
    return path;
  }
}

function checked(assignment: string, scope: FlagScope): OwnedFlag[] {
  const read = (): OwnedFlag[] => {
    if (/^[^=\s]+=/.test(assignment)) return [{ flag: { assignment } }];
    throw new UsageError('--var takes NAME=VALUE, with no space around the equals sign.');
  };
  return scope.read(assignment, read);
}

/** Whether what a flag says of one root, or of all, holds for a root that has at most one unit. */
function covers(named: Root | undefined, root: Root): boolean {
  return !named || unitByUnit(named).some((alone) => runFolderOf(alone) === runFolderOf(root));
}
