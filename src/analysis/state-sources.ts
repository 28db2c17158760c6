import { posix } from 'node:path';
import { addTo, cached } from '../model/groups.js';
import type { Unreadable } from '../model/module.js';
import type { Project } from '../model/project.js';
import { ReadError, type Reader } from '../model/reader.js';
import { UsageError } from '../model/usage-error.js';
import type { Environments } from './environments.js';
import { followMoves } from './moved-blocks.js';
import { type DeploymentOptions, listOf } from './options.js';
import { type Root, type Roots, runFolderOf, unitByUnit } from './roots.js';
import type { StateSource } from './state.js';
import { readState, StateError, type StateInstance } from './state-file.js';

/** States that have been read, by path or by the pulled state. A state can be large, so it is read once in a run. */
export type StateCache = Map<unknown, readonly StateInstance[] | StateError | ReadError>;

/** The states of each root: named by `--state`, pulled, or lying in a root that has no backend. */
export class StateSources {
  readonly #named = new Map<string, StateSource[]>();

  constructor(
    private readonly project: Project,
    roots: Roots,
    environments: Environments,
    private readonly options: DeploymentOptions,
    private readonly cache: StateCache,
  ) {
    const { snapshot } = project;
    for (const typed of listOf(options.state)) {
      const { root: given, workspace, value } = environments.parse('--state', typed);
      const path = snapshot.resolve(value);
      const instances = this.#read(path, () => readFile(snapshot.reader, path));
      if (instances instanceof Error) throw new UsageError(`--state ${value}: ${instances.message}`);
      const owner = given ?? environments.enclosingRoot(path);
      const all = (owner ? [owner] : [...roots.inside.values()]).flatMap(unitByUnit);
      const root = all.length === 1 ? all[0] : undefined;
      if (!root) {
        const advice = all[0]
          ? `Name its root, as in --state ${snapshot.display(runFolderOf(all[0]))}=${value}.`
          : 'Name the deployed folder with --root.';
        throw new UsageError(
          `--state ${value}: the tree has ${all.length} roots, so it is not clear whose state this is. ${advice}`,
        );
      }
      if (instances.length > 0 && !this.#belongsTo(root, instances)) {
        throw new UsageError(
          `--state ${value} holds nothing that ${snapshot.display(root.dir)} declares. Is it another root's state?`,
        );
      }
      addTo(this.#named, runFolderOf(root), { name: snapshot.display(path), path, workspace, instances });
    }
  }

  /** An empty state is left out: it is more often the wrong workspace than proof that nothing is deployed. */
  of(root: Root): { states: StateSource[]; unreadable: Unreadable[] } {
    const { snapshot } = this.project;
    const states = [...(this.#named.get(runFolderOf(root)) ?? [])];
    const unreadable: Unreadable[] = [];
    const add = (source: Omit<StateSource, 'instances'>, key: unknown, text: () => string): void => {
      if (states.some(({ workspace }) => (workspace ?? 'default') === (source.workspace ?? 'default'))) return;
      const instances = this.#read(key, text);
      if (instances instanceof Error) unreadable.push({ path: source.path ?? root.dir, message: instances.message });
      else if (this.#belongsTo(root, instances)) states.push({ ...source, instances });
    };
    for (const pulled of this.options.pulledStates?.filter(({ dir }) => dir === runFolderOf(root)) ?? []) {
      add(
        { name: `the pulled state of ${snapshot.display(runFolderOf(root))}`, workspace: pulled.workspace },
        pulled,
        () => pulled.text,
      );
    }
    for (const [workspace, path] of this.#localFiles(root)) {
      add({ name: snapshot.display(path), path, workspace }, path, () => readFile(snapshot.reader, path));
    }
    return { states: states.filter(({ instances }) => instances.length > 0), unreadable };
  }

  #localFiles(root: Root): [workspace: string | undefined, path: string][] {
    if (root.module.backend !== undefined || root.unit?.backend !== undefined) return [];
    const { snapshot } = this.project;
    const workspaces = posix.join(runFolderOf(root), 'terraform.tfstate.d');
    const named = snapshot.has(runFolderOf(root), 'terraform.tfstate.d')
      ? snapshot.list(workspaces).map(({ name }) => name)
      : [];
    return [undefined, ...named].flatMap((workspace) => {
      const dir = workspace === undefined ? runFolderOf(root) : posix.join(workspaces, workspace);
      return snapshot.has(dir, 'terraform.tfstate') ? [[workspace, posix.join(dir, 'terraform.tfstate')]] : [];
    });
  }

  #belongsTo(root: Root, instances: readonly StateInstance[]): boolean {
    return instances.some(({ segments }) =>
      root.module.block(followMoves(this.project, root, segments)[0]?.name ?? ''),
    );
  }

  #read(key: unknown, text: () => string): readonly StateInstance[] | StateError | ReadError {
    return cached(this.cache, key, () => {
      try {
        return readState(text());
      } catch (error) {
        if (error instanceof StateError || error instanceof ReadError) return error;
        throw error;
      }
    });
  }
}

function readFile(reader: Reader, path: string): string {
  const text = reader.readDocument(path);
  if (text === undefined) throw new ReadError('There is no such file.');
  return text;
}
