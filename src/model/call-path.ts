import { literalKey } from '../values/address.js';
import { folderOfSource } from './calls.js';
import { isConfiguration } from './file-names.js';
import { cached } from './groups.js';
import type { Module } from './module.js';
import { pathIn, relativePath, resolvePath } from './paths.js';
import type { Project } from './project.js';
import {
  type AbsentCopy,
  type FoundCopy,
  GIVE_MODULE,
  type Installation,
  type ModuleCopy,
  type ModuleRequest,
  unusableCopy,
} from './remote-code.js';

/** A call path as one installation knows it. */
interface Position {
  readonly installation: Installation;
  readonly key: string;
}

/** How many call paths are followed to find what all of them have installed. */
const MAX_POSITIONS = 2000;

const tops = new WeakMap<Module, Map<string, CallPath>>();

/**
 * A module at a call path, from where its remote calls can be followed too. Each root installs its own copies, so a
 * remote call has a module only at a call path. One that stands for several has it if all of them have the same code.
 */
export class CallPath {
  readonly #copies = new Map<string, ModuleCopy>();
  readonly #children = new Map<string, CallPath>();
  #positions: readonly Position[] | undefined;

  private constructor(
    private readonly project: Project,
    readonly module: Module,
    private readonly findPositions: () => readonly Position[],
  ) {}

  /** The top of a configuration that is run in these folders. */
  static top(project: Project, module: Module, runFolders: readonly string[]): CallPath {
    const make = (): CallPath => new CallPath(project, module, () => runFolders.map((dir) => topIn(project, dir)));
    return cached(
      cached(tops, module, () => new Map()),
      runFolders.join('\0'),
      make,
    );
  }

  /** A module wherever it is used. */
  static anywhere(project: Project, module: Module): CallPath {
    return cached(
      cached(tops, module, () => new Map()),
      '',
      () => new CallPath(project, module, () => positionsOf(project, module)),
    );
  }

  /** What a call asks for, if that is written out or the same in every deployment. */
  requestOf(address: string): ModuleRequest | undefined {
    const source = this.project.sourceOf(this.module, address);
    const code = this.module.argument(address, 'version')?.syntax.value;
    const version = code && literalKey(code)?.toString();
    return source === undefined || (code && version === undefined) ? undefined : { source, version };
  }

  /** Where the code of a remote call is, which is not parsed for that. Undefined if the call is local, or may be. */
  copyOf(address: string, request: ModuleRequest | undefined = this.requestOf(address)): ModuleCopy | undefined {
    if (!request || folderOfSource(this.project.snapshot, this.module.dir, request.source) !== undefined)
      return undefined;
    return cached(this.#copies, [address, request.source, request.version].join('\0'), () =>
      commonCopy(
        this.project,
        this.#positionsOf(address).map(({ installation, key }) => installation.copyFor(key, request)),
      ),
    );
  }

  /** Each installation's own answer for a remote call, and what each has recorded below that. */
  copiesAt(address: string, request: ModuleRequest): ModuleCopy[] {
    return this.#positionsOf(address).flatMap(({ installation, key }) => [
      installation.copyFor(key, request),
      ...installation.copiesBelow(key),
    ]);
  }

  /** The module that a call leads to, local or remote. */
  child(address: string, request?: ModuleRequest): CallPath | undefined {
    const module = this.project.calleeOf(this.module, address) ?? this.#remoteCallee(address, request);
    return (
      module &&
      cached(
        this.#children,
        `${address}\0${module.dir}`,
        () => new CallPath(this.project, module, () => this.#positionsOf(address)),
      )
    );
  }

  /** Why the code of a remote call is not read. */
  whyUnread(address: string, request?: ModuleRequest): AbsentCopy | undefined {
    const copy = this.copyOf(address, request);
    return copy?.dir === undefined ? copy : whyUnreadable(this.project, copy);
  }

  #remoteCallee(address: string, request: ModuleRequest | undefined): Module | undefined {
    const dir = this.copyOf(address, request)?.dir;
    const module = dir === undefined ? undefined : this.project.moduleAt(dir);
    return module?.unreadable.length === 0 ? module : undefined;
  }

  #positionsOf(address: string): Position[] {
    return (this.#positions ??= this.findPositions()).map((position) => below(position, address));
  }
}

/** A file that does not parse may declare anything, so the rest of its module is no evidence. */
export function whyUnreadable(project: Project, { dir }: FoundCopy): AbsentCopy | undefined {
  const [file] = project.moduleAt(dir)?.unreadable ?? [];
  const hint = `Delete that copy and run \`init\` again, or ${GIVE_MODULE}.`;
  return file && unusableCopy(`has a file that cannot be read, ${project.snapshot.display(file.path)}`, hint);
}

function topIn(project: Project, runFolder: string): Position {
  return { installation: project.remote.installationIn(runFolder), key: '' };
}

function below({ installation, key }: Position, address: string): Position {
  const name = address.slice('module.'.length);
  return { installation, key: key === '' ? name : `${key}.${name}` };
}

/** None if there are too many, as there are where the calls form a cycle. */
function positionsOf(project: Project, wanted: Module): Position[] {
  const positions: Position[] = [];
  const ways = [{ module: wanted, calls: [] as string[] }];
  for (const { module, calls } of ways) {
    for (const dir of project.remote.runFoldersOf(module)) positions.push(calls.reduce(below, topIn(project, dir)));
    for (const { caller, address } of project.callersOf(module))
      if (address !== undefined) ways.push({ module: caller, calls: [address, ...calls] });
    if (ways.length > MAX_POSITIONS) return [];
  }
  return positions;
}

/** The first of some copies, if all are there and hold the same code. */
export function commonCopy(project: Project, copies: readonly ModuleCopy[]): ModuleCopy {
  const absent = copies.find(({ dir }) => dir === undefined);
  if (absent) return absent;
  const [first, ...others] = copies as FoundCopy[];
  if (!first) return unusableCopy('is called along too many paths to follow', 'Break the cycle or flatten the calls.');
  if (others.every((other) => hasSameCode(project, first, other))) return first;
  return {
    status: 'varies',
    why: 'is not the same code for all that use it',
    hint: 'Ask for one version everywhere, and run `init -upgrade` there.',
  };
}

/** A release of a registry module never changes, but a branch may have moved between two installs. */
function hasSameCode(project: Project, a: FoundCopy, b: FoundCopy): boolean {
  if (a.dir === b.dir) return true;
  if (a.version !== undefined && b.version !== undefined) return a.version === b.version;
  const { snapshot } = project;
  const codeIn = (dir: string): string =>
    snapshot
      .list(dir)
      .filter(({ name }) => isConfiguration(name) && !project.remote.isAdded(pathIn(dir, name)))
      .map(({ name }) => `${name}\0${snapshot.skim(pathIn(dir, name))}`)
      .join('\0');
  return [...project.withCallees(project.moduleAt(a.dir) as Module)].every(
    ({ dir }) => codeIn(dir) === codeIn(resolvePath(b.dir, relativePath(a.dir, dir))),
  );
}
