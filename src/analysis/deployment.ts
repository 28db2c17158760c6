import { posix } from 'node:path';
import { cached } from '../model/groups.js';
import { placeOf } from '../model/module.js';
import { parentOf, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { marksOf } from '../values/marks.js';
import type { Origin, Value } from '../values/value.js';
import { whyDefaultIsDoubtful, whyDefaultsAreDoubtful } from './doubtful-defaults.js';
import type { Environment } from './environments.js';
import type { DeploymentOptions } from './options.js';
import type { Root } from './roots.js';
import { State, type StateSource } from './state.js';
import type { Unit } from './terragrunt/unit.js';
import { assignment, type Given, layered, type ValueSource, variableFile } from './value-sources.js';
import { declaredType, inputValue } from './variables.js';

/** What all the deployments of one root have in common. */
export interface RootSetting {
  readonly project: Project;
  readonly options: DeploymentOptions;
  readonly root: Root;
  /** Each unit of a root has a setting of its own. */
  readonly unit: Unit | undefined;
  /** What it gets when no flag is typed. */
  readonly values: ValueSource;
  readonly hasVariableFile: boolean;
  /** Whether the state of any of its environments is at hand. */
  readonly hasState: boolean;
}

/** A root, its variable files, its workspace and, if we have it, its state. */
export class Deployment {
  readonly root: Root;
  readonly workspace: string | undefined;
  readonly state: State | undefined;
  readonly #values: ValueSource;
  readonly #inputs = new Map<string, Value>();
  #doubt: { reason: string | undefined } | undefined;

  constructor(
    private readonly setting: RootSetting,
    readonly environment: Environment,
    state?: StateSource,
  ) {
    this.root = setting.root;
    this.workspace = environment.workspace ?? state?.workspace;
    this.state = state && new State(setting.project, setting.root, state);
    const typed = environment.flags.map((flag) =>
      'file' in flag
        ? (environment.pool ?? variableFile(setting.project.snapshot, flag.file))
        : assignment(flag.assignment, (name) => `--var ${name}`),
    );
    this.#values = layered([setting.values, ...typed]);
  }

  /** The Terragrunt unit that deploys it. The units that stacks make from one template share a root. */
  get unit(): Unit | undefined {
    return this.setting.unit;
  }

  /** Where Terraform or Terragrunt is run. */
  get dir(): string {
    return this.unit?.dir ?? this.root.dir;
  }

  /** The variable files that need a flag. */
  get files(): string[] {
    return this.environment.flags.flatMap((flag) => ('file' in flag ? flag.file : []));
  }

  /** Every variable file that it reads, with a flag or without. */
  get variableFiles(): readonly string[] {
    return this.#values.files;
  }

  /** Such as `live/app@prod with live/app/prod.tfvars`. It tells the deployment from every other. */
  get name(): string {
    const { snapshot } = this.setting.project;
    const dir = snapshot.display(this.dir);
    const { pool } = this.environment;
    const parts = pool ? [pool.name] : this.files.map((file) => snapshot.display(file));
    if (this.workspace === undefined && this.state?.source.path !== undefined) parts.push(this.state.source.name);
    const where = this.workspace === undefined ? (dir === '.' ? './' : dir) : `${dir}@${this.workspace}`;
    return parts.length > 0 ? `${where} with ${parts.join(', ')}` : where;
  }

  /** The same for a comment in a file in `dir`, which must hold wherever the tree is checked out. */
  nameFrom(dir: string): string {
    const { pool } = this.environment;
    const files = pool ? ['each variable file beside it'] : this.files.map((file) => relativePath(this.dir, file));
    const workspace = this.workspace === undefined ? '' : `, workspace ${this.workspace}`;
    return `${relativePath(dir, this.dir) || 'this folder'}${workspace}${files.length > 0 ? `, with ${files.join(' and ')}` : ''}`;
  }

  /** A word for the environment, such as `prod`. */
  get label(): string {
    const file = this.files.at(-1);
    const stem = file && posix.basename(file).replace(/(\.auto)?\.tfvars(\.json)?$|\.\w+$/, '');
    return (
      this.workspace ??
      (file && stem === 'terraform' ? posix.basename(parentOf(file)) : stem) ??
      (this.unit?.stackDir === undefined ? 'default' : posix.basename(this.dir))
    );
  }

  /** The required variables that have no value. */
  get unset(): string[] {
    const { module } = this.root;
    const required = module.blocks('variable').filter(({ address }) => !module.argument(address, 'default'));
    return required.map(({ address }) => address).filter((address) => !this.#isSet(address));
  }

  /** Whether anything but its default gives a variable a value, or may do so. It need not be declared. */
  sets(address: string): boolean {
    return this.#isSet(address);
  }

  /** The value of one of the root's variables. It is computed once, so that every reader gets the same lineage. */
  input(address: string): Value {
    return cached(this.#inputs, address, () => this.#input(address));
  }

  #input(address: string): Value {
    const { module } = this.root;
    const given = this.#given(address);
    const fallback = module.argument(address, 'default');
    const doubt = given || !fallback ? undefined : this.#whyDoubtful(address);
    const origin: Origin = {
      kind: doubt === undefined ? 'default' : 'doubtful-default',
      description: `the default of ${address}${doubt === undefined ? '' : `, which may be overridden out of sight (${doubt})`}`,
      ...(fallback && { place: placeOf(fallback) }),
    };
    return inputValue(module, address, given?.(this.#takesText(address)), marksOf(origin));
  }

  #whyDoubtful(address: string): string | undefined {
    if (this.setting.options.trustDefaults) return undefined;
    this.#doubt ??= { reason: whyDefaultsAreDoubtful(this, this.setting) };
    return this.#doubt.reason ?? whyDefaultIsDoubtful(this, this.setting, address);
  }

  /** Finds who sets a variable, without evaluating anything yet. */
  #given(address: string): Given | undefined {
    return this.#values.given(address.slice('var.'.length));
  }

  #isSet(address: string): boolean {
    const name = address.slice('var.'.length);
    const { pool } = this.environment;
    if (pool?.given(name) && !pool.alwaysSets(name)) return this.setting.values.given(name) !== undefined;
    return this.#given(address) !== undefined;
  }

  #takesText(address: string): boolean {
    const kind = declaredType(this.root.module, address)?.kind;
    return kind === undefined || kind === 'string' || kind === 'number' || kind === 'bool';
  }
}
