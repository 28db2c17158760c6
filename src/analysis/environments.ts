import { cached } from '../model/groups.js';
import { ancestorsOf, isWithin, parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { ReadError } from '../model/reader.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { FilePool } from './file-pool.js';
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

/** Which variable files make up each environment of a root: those that flags name, and those found unasked. */
export class Environments {
  readonly #flags: readonly VariableFlag[];
  readonly #declared: { root: Root | undefined; workspace: string | undefined; files: string[] }[];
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
    this.#flags = variableFlagsOf(options).map((flag) => {
      if ('file' in flag) return { file: this.#namedFile('--var-file', flag.file) };
      if (/^[^=\s]+=/.test(flag.assignment)) return flag;
      throw new UsageError('--var takes NAME=VALUE, with no space around the equals sign.');
    });
    this.#declared = listOf(options.env).map((typed) => {
      const { root, workspace, value } = this.parse('--env', typed);
      const files = value
        .split(',')
        .filter(Boolean)
        .map((file) => this.#namedFile('--env', file, root));
      return { root: root ?? files.map((file) => this.enclosingRoot(file)).findLast(Boolean), workspace, files };
    });
  }

  /** `plain` is the environment with no flags, which is absent where `--env` says what is deployed. The root has at most one unit. */
  of(root: Root): { plain: Environment | undefined; others: Environment[] } {
    const flags = this.#flags.filter((flag) => !('file' in flag) || covers(this.enclosingRoot(flag.file), root));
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

  parse(flag: string, typed: string): Addressed {
    const { snapshot } = this.project;
    const match = /^([^=]*?)(?:@([^=@/\\]+))?=(.*)$/s.exec(typed);
    if (!match || snapshot.reader.realPath(snapshot.resolve(typed)))
      return { root: undefined, workspace: undefined, value: typed };
    const [, dir = '', workspace, value = ''] = match;
    if (dir === '') return { root: undefined, workspace, value };
    const dirs = [snapshot.resolve(dir), snapshot.resolve(dir, snapshot.folder)];
    const root = dirs.flatMap((each) => this.#rootAt(each) ?? [])[0];
    if (root) return { root, workspace, value };
    const advice = dirs.some((each) => this.project.moduleAt(each))
      ? ` If it is deployed, add --root ${dir}.`
      : suggestion(
          dir,
          [...this.roots.inside.keys()].map((each) => snapshot.display(each)),
        );
    throw new UsageError(`${flag} ${typed}: ${dir} is not a root.${advice}`);
  }

  enclosingRoot(file: string): Root | undefined {
    const dir = ancestorsOf(parentOf(file)).find((each) => this.#rootAt(each));
    return dir === undefined ? undefined : this.#rootAt(dir);
  }

  /** The files that are no environment, since a root loads them without a flag or its unit says what they are for. */
  #filesAccountedFor(root: Root): string[] {
    return [...this.valuesWithoutFlags(root).files, ...(root.unit?.filesNamed ?? [])];
  }

  #rootAt(dir: string): Root | undefined {
    return isWithin(this.project.snapshot.folder, dir) ? this.roots.at(dir) : undefined;
  }

  #namedFile(flag: string, typed: string, root?: Root): string {
    const { snapshot } = this.project;
    const paths = [snapshot.cwd, root?.dir ?? snapshot.folder].map((dir) => snapshot.resolve(typed, dir));
    const path = paths.find((each) => snapshot.source(each) !== undefined);
    if (path === undefined) {
      const near = suggestion(
        typed,
        this.project.inside.variableFiles.map((each) => snapshot.display(each)),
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

/** Whether what a flag says of one root, or of all, holds for a root that has at most one unit. */
function covers(named: Root | undefined, root: Root): boolean {
  return !named || unitByUnit(named).some((alone) => runFolderOf(alone) === runFolderOf(root));
}
