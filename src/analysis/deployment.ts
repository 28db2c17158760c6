import { posix } from 'node:path';
import { cached } from '../model/groups.js';
import { placeOf } from '../model/module.js';
import { parentOf, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { unknownValue } from '../values/construct.js';
import { equals } from '../values/equality.js';
import { attempt, EvaluationError } from '../values/errors.js';
import { deepMarks, marksOf, originsOf, UNMARKED } from '../values/marks.js';
import { timingOf } from '../values/unknowns.js';
import type { Origin, Value } from '../values/value.js';
import { whyDefaultIsDoubtful, whyDefaultsAreDoubtful } from './doubtful-defaults.js';
import type { Environment } from './environments.js';
import { orInvalid } from './lazy.js';
import type { DeploymentOptions } from './options.js';
import type { Root } from './roots.js';
import { State, type StateSource } from './state.js';
import type { Unit } from './terragrunt/unit.js';
import { assignment, type Given, layered, type ValueSource, variableFile } from './value-sources.js';
import { declaredType, inputValue, isSet } from './variables.js';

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
    /** The variables whose defaults its state shows to be overridden. */
    private readonly overridden: readonly string[] = [],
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

  /** The required variables that nothing in sight sets. */
  get unset(): string[] {
    const { module } = this.root;
    const required = module.blocks('variable').filter(({ address }) => !module.argument(address, 'default'));
    return required.map(({ address }) => address).filter((address) => !this.#isSet(address));
  }

  /** Whether anything in sight but its default gives a variable a value, or may do so. It need not be declared. */
  sets(address: string): boolean {
    return this.#isSet(address);
  }

  /** The value of one of the root's variables. One that Terraform would reject is unknown, with an `invalid` origin. */
  input(address: string): Value {
    const declaration = this.root.module.declarations(address).at(-1);
    return orInvalid(address, declaration && placeOf(declaration), () => this.inputOrThrow(address));
  }

  /** The same, but it throws where Terraform fails. It is computed once, so that every reader gets the same lineage. */
  inputOrThrow(address: string): Value {
    return cached(this.#inputs, address, () => this.#input(address));
  }

  /** The variables that have another value in its plan than anything in sight gives them. */
  get setOnlyInPlan(): string[] {
    const declared = this.state?.source.plan ? this.root.module.blocks('variable') : [];
    return declared.map(({ address }) => address).filter((address) => this.#againstPlan(address) === 'differs');
  }

  /** The same deployment where a variable has no value, since its state contradicts the default. */
  withoutDefault(address: string): Deployment {
    return new Deployment(this.setting, this.environment, this.state?.source, [...this.overridden, address]);
  }

  /** A plan shows what Terraform was really given. Where the tree agrees, its value is kept, since it tells where that is written. */
  #input(address: string): Value {
    const comparison = this.#againstPlan(address);
    if (comparison === 'differs') return this.#fromPlan(address) as Value;
    const value = this.#fromTree(address);
    const isDoubtful = (): boolean => originsOf([deepMarks(value)]).some(({ kind }) => kind === 'doubtful-default');
    return comparison === 'agrees' && isDoubtful() ? (this.#fromPlan(address) as Value) : value;
  }

  /** Undefined if no plan has the variable. For an ephemeral one, a plan shows the default whatever it was given. */
  #againstPlan(address: string): 'agrees' | 'differs' | undefined {
    const isInPlan = this.state?.source.plan?.variables.has(address.slice('var.'.length));
    if (!isInPlan || isSet(this.root.module, address, 'ephemeral')) return undefined;
    const [ours, theirs] = [attempt(() => this.#fromTree(address)), attempt(() => this.#fromPlan(address) as Value)];
    if (ours instanceof EvaluationError || theirs instanceof EvaluationError) return 'differs';
    return !timingOf(ours) && !timingOf(theirs) && equals(ours, theirs) ? 'agrees' : 'differs';
  }

  #fromPlan(address: string): Value | undefined {
    const given = this.state?.variable(address.slice('var.'.length));
    return given && inputValue(this.root.module, address, given, UNMARKED);
  }

  #fromTree(address: string): Value {
    const { module } = this.root;
    if (this.overridden.includes(address)) {
      const hint = `The default of ${address} is not what ${this.state?.source.name} shows. Give the deployed value with --var-file, --var or --env.`;
      const unknown = unknownValue('plan', marksOf({ kind: 'unset', description: address, hint }));
      return inputValue(module, address, unknown, UNMARKED);
    }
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
