import { posix } from 'node:path';
import { cached } from '../model/groups.js';
import { placeOf, readSource, type Unreadable } from '../model/module.js';
import type { Project } from '../model/project.js';
import type { Attribute } from '../syntax/ast.js';
import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression } from '../syntax/parser.js';
import { Source } from '../syntax/source.js';
import { stringValue } from '../values/construct.js';
import { textOf } from '../values/convert.js';
import { EvaluationError } from '../values/errors.js';
import { mark, marksOf } from '../values/marks.js';
import type { Origin, Value } from '../values/value.js';
import type { Environment } from './environments.js';
import { unknownFrom } from './lazy.js';
import type { DeploymentOptions, VariableFlag } from './options.js';
import type { Root } from './roots.js';
import { State, type StateSource } from './state.js';
import { constantValue, declaredType, inputValue, isSensitive } from './variables.js';

/** What all the deployments of one root have in common. */
export interface RootSetting {
  readonly project: Project;
  readonly options: DeploymentOptions;
  readonly root: Root;
  readonly automaticFiles: readonly string[];
  readonly hasVariableFile: boolean;
}

const assignmentsOf = new WeakMap<Source, ReadonlyMap<string, Attribute>>();

/** A root, its variable files, its workspace and, if we have it, its state. */
export class Deployment {
  readonly root: Root;
  readonly workspace: string | undefined;
  readonly state: State | undefined;
  /** Highest first. */
  readonly #layers: readonly VariableFlag[];
  #doubt: { reason: string | undefined } | undefined;

  constructor(
    private readonly setting: RootSetting,
    readonly environment: Environment,
    state?: StateSource,
  ) {
    this.root = setting.root;
    this.workspace = environment.workspace ?? state?.workspace;
    this.state = state && new State(setting.project, setting.root, state);
    this.#layers = [...setting.automaticFiles.map((file) => ({ file })), ...environment.flags].reverse();
  }

  /** The variable files that need a flag. */
  get files(): string[] {
    return this.environment.flags.flatMap((flag) => ('file' in flag ? flag.file : []));
  }

  /** Such as `live/app@prod with live/app/prod.tfvars`. It tells the deployment from every other. */
  get name(): string {
    const { snapshot } = this.setting.project;
    const dir = snapshot.display(this.root.dir);
    const parts = this.files.map((file) => snapshot.display(file));
    if (this.workspace === undefined && this.state?.source.path !== undefined) parts.push(this.state.source.name);
    const where = this.workspace === undefined ? (dir === '.' ? './' : dir) : `${dir}@${this.workspace}`;
    return parts.length > 0 ? `${where} with ${parts.join(', ')}` : where;
  }

  /** The same for a comment in a file in `dir`, which must hold wherever the tree is checked out. */
  nameFrom(dir: string): string {
    const files = this.files.map((file) => posix.relative(this.root.dir, file));
    const workspace = this.workspace === undefined ? '' : `, workspace ${this.workspace}`;
    return `${posix.relative(dir, this.root.dir) || 'this folder'}${workspace}${files.length > 0 ? `, with ${files.join(' and ')}` : ''}`;
  }

  /** A word for the environment, such as `prod`. */
  get label(): string {
    const file = this.files.at(-1);
    const stem = file && posix.basename(file).replace(/(\.auto)?\.tfvars(\.json)?$|\.\w+$/, '');
    return this.workspace ?? (file && stem === 'terraform' ? posix.basename(posix.dirname(file)) : stem) ?? 'default';
  }

  get unreadable(): Unreadable[] {
    const files = this.#layers.flatMap((layer) =>
      'file' in layer ? [readSource(this.setting.project.snapshot, layer.file)] : [],
    );
    return files.filter((file): file is Unreadable => !(file instanceof Source));
  }

  /** The required variables that have no value. */
  get unset(): string[] {
    const { module } = this.root;
    const required = module.blocks('variable').filter(({ address }) => !module.argument(address, 'default'));
    return required.map(({ address }) => address).filter((address) => this.#given(address) === undefined);
  }

  /** The value of one of the root's variables. */
  input(address: string): Value {
    const { module } = this.root;
    const given = this.#given(address);
    const fallback = module.argument(address, 'default');
    const doubt = given || !fallback ? undefined : this.#whyDefaultsAreDoubtful();
    const origin: Origin = {
      kind: doubt === undefined ? 'default' : 'doubtful-default',
      description: `the default of ${address}${doubt === undefined ? '' : `, which may be overridden out of sight (${doubt})`}`,
      ...(fallback && { place: placeOf(fallback) }),
    };
    return inputValue(module, address, given?.(), marksOf(origin));
  }

  #whyDefaultsAreDoubtful(): string | undefined {
    const find = (): string | undefined => {
      const { module, unit } = this.root;
      const unset = this.unset.find((address) => !isSensitive(module, address));
      if (unset !== undefined) return `${unset} is required and has no value here`;
      const backend = unit?.backend ?? module.backend;
      if (backend === 'cloud' || backend === 'remote') return 'a remote workspace has variables of its own';
      if (backend === undefined || backend === 'local' || unit || this.setting.hasVariableFile) return undefined;
      return `the root has the ${backend} backend and no variable file`;
    };
    return (this.#doubt ??= { reason: this.setting.options.trustDefaults ? undefined : find() }).reason;
  }

  /** Finds who sets a variable, without evaluating anything yet. */
  #given(address: string): (() => Value) | undefined {
    const { project, options } = this.setting;
    const { unit } = this.root;
    const name = address.slice('var.'.length);
    for (const layer of this.#layers) {
      if ('assignment' in layer) {
        if (layer.assignment.startsWith(`${name}=`))
          return () => this.#typed(address, layer.assignment.slice(name.length + 1), `--var ${name}`);
        continue;
      }
      const source = readSource(project.snapshot, layer.file);
      const file = project.snapshot.display(layer.file);
      if (!(source instanceof Source))
        return () => unknownFrom('plan', 'invalid', `${file}, which cannot be read`, source.place);
      const index = (): Map<string, Attribute> =>
        new Map(source.file.items.flatMap((item) => (item.kind === 'attribute' ? [[item.name, item]] : [])));
      const attribute = cached(assignmentsOf, source, index).get(name);
      if (attribute)
        return () =>
          mark(constantValue(attribute.value), marksOf({ kind: 'given', description: `${address} in ${file}` }));
    }
    if (unit && !unit.variableFiles)
      return () =>
        unknownFrom(
          'plan',
          'unset',
          `${address}, which extra_arguments in ${project.snapshot.display(unit.path)} may set`,
        );
    const text = options.environment?.[`TF_VAR_${name}`];
    if (text !== undefined) return () => this.#typed(address, text, `TF_VAR_${name}`);
    const input = unit?.input(name);
    return input && input.kind !== 'null' ? () => this.#passedAsText(address, input) : undefined;
  }

  /** On the command line and in the environment, only a variable of a complex type is read as HCL. */
  #typed(address: string, text: string, description: string): Value {
    const marks = marksOf({ kind: 'given', description });
    if (this.#takesText(address)) return stringValue(text, marks);
    try {
      return mark(constantValue(parseExpression(text)), marks);
    } catch (error) {
      if (error instanceof ParseError) throw new EvaluationError(`${description} is not valid HCL: ${error.message}`);
      throw error;
    }
  }

  /** Terragrunt passes its inputs in the environment, so a variable with no type gets them as JSON text. */
  #passedAsText(address: string, input: Value): Value {
    if (!this.#takesText(address) || input.kind === 'unknown') return input;
    const text = textOf(input);
    if (text !== undefined) return stringValue(text, input.marks);
    return unknownFrom(
      'plan',
      'unsupported',
      `${address}, which has no type and so gets its Terragrunt input as JSON text`,
    );
  }

  #takesText(address: string): boolean {
    const kind = declaredType(this.root.module, address)?.kind;
    return kind === undefined || kind === 'string' || kind === 'number' || kind === 'bool';
  }
}
