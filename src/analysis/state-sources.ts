import { posix } from 'node:path';
import { type Document, documentOfText } from '../model/document.js';
import { addTo, cached } from '../model/groups.js';
import type { Unreadable } from '../model/module.js';
import { isWithin, parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { ReadError, type Reader } from '../model/reader.js';
import type { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { backendOf, type LocalState } from './backend.js';
import type { Environments } from './environments.js';
import { topBlockAfterMoves } from './moved-blocks.js';
import { FlagScope } from './flag-scope.js';
import { type DeploymentOptions, listOf } from './options.js';
import { keyOfRoot, type Root, type Roots, runFolderOf, unitByUnit } from './roots.js';
import type { SavedPlan } from './saved-plan.js';
import type { StateSource } from './state.js';
import {
  EncryptedStateError,
  FEWER_STATES,
  OversizedStateError,
  StateError,
  type StateInstance,
  StateReader,
} from './state-file.js';

type StateContents = Pick<StateSource, 'instances' | 'sensitiveOutputs' | 'isUtf16' | 'plan'>;
type StatePlace = Omit<StateSource, keyof StateContents>;

/** States that have been read, by path or by the pulled state. A state can be large, so it is read once in a run. */
export class StateCache {
  readonly #reader = new StateReader();
  readonly #states = new Map<unknown, StateContents | StateError | ReadError>();

  read(key: unknown, name: string, read: () => Document): StateContents | StateError | ReadError {
    return cached(this.#states, key, () => {
      try {
        const { bytes, isUtf16 } = read();
        return { ...this.#reader.read(bytes, name), isUtf16 };
      } catch (error) {
        if (error instanceof StateError || error instanceof ReadError) return error;
        throw error;
      }
    });
  }
}

/** The plans that fitted their roots before any rewrite. */
const fittingPlans = new WeakSet<SavedPlan>();

export interface UnreadableState extends Unreadable {
  /** The way forward. */
  readonly hint: string;
  /** OpenTofu has encrypted it. Like a state in another backend, it is read only on request. */
  readonly isEncrypted?: boolean;
}

/** The states of each root: named by `--state`, pulled, or lying where a local backend keeps them. */
export class StateSources {
  readonly #named = new Map<string, StateSource[]>();
  readonly #found = new Map<string, { states: StateSource[]; unreadable: UnreadableState[] }>();

  constructor(
    private readonly project: Project,
    private readonly roots: Roots,
    private readonly environments: Environments,
    private readonly options: DeploymentOptions,
    private readonly cache: StateCache,
  ) {
    const scope = new FlagScope(project.snapshot, options, 'state');
    for (const typed of listOf(options.state)) {
      const subject = (): string | undefined => environments.subjectOf(typed, scope) ?? scope.candidates(typed)[0];
      for (const [root, source] of scope.read(typed, () => this.#readNamed(typed, scope), subject))
        addTo(this.#named, runFolderOf(root), source);
    }
  }

  /** An empty state is left out: it is more often the wrong workspace than proof that nothing is deployed. */
  of(root: Root): { states: StateSource[]; unreadable: UnreadableState[] } {
    return cached(this.#found, keyOfRoot(root, runFolderOf(root)), () => this.#find(root));
  }

  /** The state that one `--state` names, with its root. */
  #readNamed(typed: string, scope: FlagScope): [Root, StateSource][] {
    const { snapshot } = this.project;
    const { root: given, workspace, value } = this.environments.parse('--state', typed, scope);
    const path = snapshot.resolve(value, scope.base);
    const owner = given ?? this.environments.enclosingRoot(path, scope);
    if (owner && !this.#reachesFolder(owner)) return [];
    const contents = this.cache.read(path, value, () => readFile(snapshot.reader, path));
    if (contents instanceof OversizedStateError)
      throw new UsageError(`--state ${value}: ${contents.message} ${FEWER_STATES}`);
    if (contents instanceof Error) throw new UsageError(`--state ${value}: ${contents.message}`);
    const all = (owner ? [owner] : [...this.roots.inside.values()]).flatMap(unitByUnit);
    const root = all.length === 1 ? all[0] : undefined;
    if (!root) {
      const advice = all[0]
        ? `Name its root, as in --state ${scope.display(runFolderOf(all[0]))}=${value}.`
        : 'Name the deployed folder with --root.';
      throw new UsageError(
        `--state ${value}: the tree has ${all.length} roots, so it is not clear whose state this is. ${advice}`,
      );
    }
    if (contents.plan && !this.#wasMadeFor(root, contents.plan)) {
      throw new UsageError(
        `--state ${value} is a plan of other code than ${snapshot.display(root.dir)} has. Is it another root's plan?`,
      );
    }
    if (contents.instances.length > 0 && !this.#belongsTo(root, contents.instances)) {
      throw new UsageError(
        `--state ${value} holds nothing that ${snapshot.display(root.dir)} declares. Is it another root's state?`,
      );
    }
    return [[root, { name: snapshot.display(path), path, workspace, isNamed: true, ...contents }]];
  }

  /** The settings file may name the states of a whole repository, of which a run on a subfolder needs few. */
  #reachesFolder(root: Root): boolean {
    const isInside = ({ dir }: { readonly dir: string }): boolean => isWithin(this.project.snapshot.folder, dir);
    return [root, ...(root.units ?? [])].some(isInside) || [...this.project.withCallees(root.module)].some(isInside);
  }

  #find(root: Root): { states: StateSource[]; unreadable: UnreadableState[] } {
    const { snapshot } = this.project;
    const states = [...(this.#named.get(runFolderOf(root)) ?? [])];
    const unreadable: UnreadableState[] = [];
    const pulledStates = this.options.pulledStates?.filter(({ dir }) => dir === runFolderOf(root)) ?? [];
    const { local, whyOneOfSeveral } = backendOf(this.project, root, this.options.environment ?? {});
    const isSame = (a: string | undefined, b: string | undefined): boolean => (a ?? 'default') === (b ?? 'default');
    const add = (source: StatePlace, key: unknown, read: () => Document): void => {
      if (states.some(({ workspace }) => isSame(workspace, source.workspace))) return;
      const contents = this.cache.read(key, source.name, read);
      if (contents instanceof Error) unreadable.push(this.#unreadable(root, source, contents));
      else if (this.#belongsTo(root, contents.instances)) states.push({ whyOneOfSeveral, ...source, ...contents });
    };
    for (const pulled of pulledStates) {
      const name = `the pulled state of ${snapshot.display(runFolderOf(root))}`;
      add(
        { name, workspace: pulled.workspace, whyOneOfSeveral: whyOneOfSeveral ?? pulled.whyOneOfSeveral },
        pulled,
        () => (typeof pulled.text === 'string' ? documentOfText(pulled.text) : { bytes: pulled.text, isUtf16: false }),
      );
    }
    for (const { workspace, path } of local ? filesOf(snapshot, local) : []) {
      if (pulledStates.some((pulled) => isSame(pulled.workspace, workspace))) continue;
      add({ name: snapshot.display(path), path, workspace }, path, () => readFile(snapshot.reader, path));
    }
    // A plan reads data sources even where nothing is deployed.
    const isUseful = ({ instances, plan }: StateSource): boolean =>
      plan
        ? this.options.undeployed === true || instances.some(({ resource }) => !resource.name.startsWith('data.'))
        : instances.length > 0;
    return { states: states.filter(isUseful), unreadable };
  }

  /** A state may be the only record of what is deployed, so no hint is to remove one. */
  #unreadable(root: Root, { path, workspace }: StatePlace, error: Error): UnreadableState {
    const whose = this.project.snapshot.display(runFolderOf(root)) + (workspace === undefined ? '' : `@${workspace}`);
    const flag = `--state ${whose}=FILE`;
    const place = path ?? runFolderOf(root);
    if (error instanceof OversizedStateError) return { path: place, message: error.message, hint: FEWER_STATES };
    if (!(error instanceof EncryptedStateError))
      return {
        path: place,
        message: error.message,
        hint: `Restore it from a backup, or give a sound copy with ${flag}.`,
      };
    const hint = `Pass --pull-state --terraform tofu, so that OpenTofu reads it, or give the output of \`tofu state pull\` with ${flag}.`;
    return { path: place, message: 'It is encrypted.', hint, isEncrypted: true };
  }

  /** The code may have changed since, so it is enough that the root has more than half of what the plan's had. */
  #wasMadeFor(root: Root, plan: SavedPlan): boolean {
    const kept = plan.declared.filter((name) => root.module.block(topBlockAfterMoves(this.project, root, [{ name }])));
    if (plan.declared.length === 0 || 2 * kept.length > plan.declared.length) fittingPlans.add(plan);
    return fittingPlans.has(plan);
  }

  #belongsTo(root: Root, instances: readonly StateInstance[]): boolean {
    return instances.some(({ segments }) => root.module.block(topBlockAfterMoves(this.project, root, segments)));
  }
}

/** The state files of a local backend that exist. */
function filesOf(
  snapshot: Snapshot,
  { path, workspaceDir }: LocalState,
): { workspace: string | undefined; path: string }[] {
  const exists = (file: string): boolean => snapshot.has(parentOf(file), posix.basename(file));
  if (workspaceDir !== undefined) snapshot.restsOnFiles(workspaceDir, /^[^/]+\/terraform\.tfstate$/);
  const named = workspaceDir !== undefined && exists(workspaceDir) ? snapshot.list(workspaceDir) : [];
  return [
    { workspace: undefined, path },
    ...named.map(({ name }) => ({ workspace: name, path: `${workspaceDir}/${name}/terraform.tfstate` })),
  ].filter((file) => exists(file.path));
}

function readFile(reader: Reader, path: string): Document {
  const document = reader.readDocument(path);
  if (document === undefined) throw new ReadError('There is no such file.');
  return document;
}
