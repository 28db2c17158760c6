// Where a root keeps its state, and whether the code alone says which state that is.
import { attributeIn, blocksIn } from '../model/body.js';
import { type Module, readSource } from '../model/module.js';
import { isAbsolute, resolvePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Block } from '../syntax/ast.js';
import { Source } from '../syntax/source.js';
import { literalKey } from '../values/address.js';
import { textOf } from '../values/convert.js';
import { addedFlags, type CommandFlag, unitFlags } from './added-flags.js';
import { ModuleInstance } from './module-instance.js';
import type { Root } from './roots.js';
import { entryOf } from './terragrunt/inputs.js';
import type { Unit } from './terragrunt/unit.js';
import type { EnvironmentVariables } from './value-sources.js';

export interface Backend {
  /** `local` where none is declared, and `cloud` for that block. */
  readonly type: string;
  /** Why the root may be set up for another state on another day or machine, as a clause. */
  readonly whyOneOfSeveral: string | undefined;
  readonly hasWorkspaces: boolean;
  /** Absent unless the backend is `local`, and its place is known. */
  readonly local: LocalState | undefined;
}

export interface LocalState {
  /** The state of the default workspace. */
  readonly path: string;
  /** The folder that has a folder for each other workspace. */
  readonly workspaceDir: string | undefined;
  /** Whether its paths start from a folder of the tree, so that a copy of the tree finds a copy of the state. */
  readonly followsCopy: boolean;
}

interface Selectors {
  /** A backend that lacks one of these in the code is completed at `init`. */
  readonly required: readonly string[];
  /** These have a default, or say only how to connect, so they count only if `init` is known to have got them. */
  readonly optional?: readonly string[];
}

/** The arguments that select the state. Credentials, regions and locks select nothing. */
const SELECTORS: ReadonlyMap<string, Selectors> = new Map([
  ['local', { required: [], optional: ['path', 'workspace_dir'] }],
  ['s3', { required: ['bucket', 'key'], optional: ['workspace_key_prefix'] }],
  ['azurerm', { required: ['storage_account_name', 'container_name', 'key'] }],
  ['gcs', { required: ['bucket'], optional: ['prefix'] }],
  ['cos', { required: ['bucket'], optional: ['prefix', 'key'] }],
  ['oss', { required: ['bucket'], optional: ['prefix', 'key'] }],
  ['oci', { required: ['bucket', 'namespace'], optional: ['key', 'workspace_key_prefix'] }],
  ['consul', { required: ['path'] }],
  ['http', { required: ['address'] }],
  ['kubernetes', { required: ['secret_suffix'], optional: ['namespace', 'config_context'] }],
  ['pg', { required: ['conn_str'], optional: ['schema_name', 'table_name'] }],
  ['remote', { required: ['organization'] }],
  ['cloud', { required: [] }],
  ['etcdv3', { required: ['endpoints'], optional: ['prefix'] }],
  ['artifactory', { required: ['repo', 'subpath'] }],
  ['swift', { required: ['container'], optional: ['state_name'] }],
  ['manta', { required: ['path'], optional: ['object_name'] }],
]);

/** The settings that tell one state of a backend from another, with the most particular one last. */
export function selectorsOf(type: string): readonly string[] {
  if (type === 'remote') return ['organization', 'workspaces.name'];
  const { required = [], optional = [] } = SELECTORS.get(type) ?? {};
  return [...required, ...optional.filter((name) => /^(path|prefix|key)$/.test(name))];
}

/** The root has at most one unit. */
export function backendOf(project: Project, root: Root, environment: EnvironmentVariables): Backend {
  if (root.unit) return backendOfUnit(project, root.module, root.unit);
  const { snapshot } = project;
  const type = root.module.backend ?? 'local';
  const block = backendBlock(root.module);
  const atInit = block ? settingsAtInit(snapshot, root.dir, type, environment) : new Map<string, string>();
  const written = (name: string): string | undefined => block && constantIn(project, root.module, block, name);
  const isWritten = (name: string): boolean => block !== undefined && attributeIn(block, name) !== undefined;
  const { required, optional = [] } = SELECTORS.get(type) ?? { required: ['settings'] };
  const open = [...required, ...optional].find((name) =>
    written(name) === undefined
      ? required.includes(name) || isWritten(name) || atInit.has(name)
      : atInit.has(name) && atInit.get(name) !== written(name),
  );
  const why = open && `its ${type} backend gets its ${open} at init`;

  if (type !== 'local') {
    const [workspaces] = block ? blocksIn(block, 'workspaces') : [];
    const isHosted = type === 'remote' || type === 'cloud';
    const hasOneName = workspaces !== undefined && attributeIn(workspaces, 'name') !== undefined;
    const isPicked =
      isHosted && !(workspaces && ['name', 'prefix', 'tags'].some((name) => attributeIn(workspaces, name)));
    return {
      type,
      whyOneOfSeveral: why ?? (isPicked ? `its ${type} backend gets its workspace at init` : undefined),
      hasWorkspaces: !(type === 'http' || type === 'artifactory' || hasOneName || isPicked),
      local: undefined,
    };
  }

  const flag = ['apply', 'plan']
    .flatMap((command) => addedFlags(environment, command))
    .findLast(({ name }) => name === 'state');
  if (flag?.value) {
    const local = { path: resolvePath(root.dir, flag.value), workspaceDir: undefined, followsCopy: false };
    return { type, whyOneOfSeveral: 'TF_CLI_ARGS names the file of its local backend', hasWorkspaces: false, local };
  }
  const setting = (name: string, usual: string): string | undefined =>
    atInit.get(name) ?? (isWritten(name) ? written(name) : usual);
  const local = localState(
    root.dir,
    setting('path', 'terraform.tfstate'),
    setting('workspace_dir', 'terraform.tfstate.d'),
  );
  return { type, whyOneOfSeveral: why, hasWorkspaces: true, local };
}

/** Terragrunt completes the backend itself, with one state for each unit, unless it takes the name from outside the tree. */
function backendOfUnit(project: Project, module: Module, unit: Unit): Backend {
  const type = unit.backend ?? module.backend ?? 'local';
  const isOpen = (name: string): boolean =>
    unit.variants.some(({ settings: { remoteState } }) => {
      const config = remoteState && entryOf(remoteState.value, 'config');
      return config?.kind !== 'unknown' && config && entryOf(config, name)?.kind === 'unknown';
    });
  // The name of a bucket often holds the id of the account, which does not make a unit several.
  const open = ['key', 'prefix', 'path'].find(isOpen);
  return {
    type,
    whyOneOfSeveral: open && `its ${type} backend gets its ${open} from outside the tree`,
    hasWorkspaces: !['http', 'remote', 'cloud'].includes(type),
    local: type === 'local' ? localStateOfUnit(project, module, unit) : undefined,
  };
}

/** A relative path starts from a folder in Terragrunt's cache, into which only the unit's own files are copied. */
function localStateOfUnit(project: Project, module: Module, unit: Unit): LocalState | undefined {
  const { dir, snapshot } = unit;
  const flagged = ['apply', 'plan']
    .flatMap((command) => unitFlags(unit, command))
    .findLast(({ name }) => name === 'state');
  const atInit = new Map(settingsInFlags(snapshot, dir, unitFlags(unit, 'init'))).get('path');
  const computed = flagged?.value ?? (typeof atInit === 'string' ? atInit : unit.localState);
  if (computed !== undefined)
    return isAbsolute(computed, dir)
      ? { path: resolvePath(dir, computed), workspaceDir: undefined, followsCopy: true }
      : undefined;
  if (unit.backend !== undefined) return undefined;
  const block = backendBlock(module);
  const written = block && constantIn(project, module, block, 'path');
  if (written === undefined) return localState(dir, 'terraform.tfstate', 'terraform.tfstate.d');
  return isAbsolute(written, dir) ? { path: written, workspaceDir: undefined, followsCopy: false } : undefined;
}

function localState(dir: string, path: string | undefined, workspaceDir: string | undefined): LocalState | undefined {
  if (path === undefined) return undefined;
  return {
    path: resolvePath(dir, path || 'terraform.tfstate'),
    workspaceDir: workspaceDir && resolvePath(dir, workspaceDir),
    followsCopy: ![path, workspaceDir ?? ''].some((each) => isAbsolute(each, dir)),
  };
}

/** A block in an override file replaces the first one whole. */
export function backendBlock(module: Module): Block | undefined {
  return module
    .blocks('terraform')
    .flatMap(({ syntax }) => [...blocksIn(syntax, 'backend'), ...blocksIn(syntax, 'cloud')])
    .at(-1);
}

/** The text of an argument that is the same whatever the variables are. An empty one is a placeholder for `init`. */
function constantIn(project: Project, module: Module, body: Block, name: string): string | undefined {
  const attribute = attributeIn(body, name);
  return (attribute && textOf(new ModuleInstance(project, module, undefined).evaluate(attribute.value))) || undefined;
}

/** The folder in which `init` records the backend and installs modules. */
export function dataFolderOf(dir: string, environment: EnvironmentVariables): string {
  return resolvePath(dir, environment.TF_DATA_DIR || '.terraform');
}

/** The settings that `init` recorded for a backend of this type or, failing that, those that it would be given. */
function settingsAtInit(
  snapshot: Snapshot,
  dir: string,
  type: string,
  environment: EnvironmentVariables,
): Map<string, string> {
  const recorded = recordedSettings(snapshot.skim(`${dataFolderOf(dir, environment)}/terraform.tfstate`), type);
  const given = settingsInFlags(snapshot, dir, addedFlags(environment, 'init'));
  return new Map(
    (recorded ?? given).filter((entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== ''),
  );
}

function recordedSettings(text: string, type: string): [string, unknown][] | undefined {
  try {
    const { backend } = JSON.parse(text) as { backend: { type: string; config: object } };
    return backend.type === type ? Object.entries(backend.config) : undefined;
  } catch {
    // Terraform cannot use a damaged record either, and asks for a new `init`.
    return undefined;
  }
}

/** Each `-backend-config` is `NAME=VALUE` or a file. */
function settingsInFlags(snapshot: Snapshot, dir: string, flags: readonly CommandFlag[]): [string, unknown][] {
  return flags.flatMap((flag): [string, unknown][] => {
    if (flag.name !== 'backend-config' || !flag.value) return [];
    const [, name, value] = /^([^=]*)=(.*)$/s.exec(flag.value) ?? [];
    if (name !== undefined) return [[name, value]];
    const file = readSource(snapshot, snapshot.resolve(flag.value, dir));
    const items = file instanceof Source ? file.file.items : [];
    return items.flatMap((item) => (item.kind === 'attribute' ? [[item.name, literalKey(item.value)]] : []));
  });
}
