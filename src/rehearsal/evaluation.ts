import { targetOf } from '../model/references.js';
import type { Deployment } from '../analysis/deployment.js';
import { type Bindings, type Context, evaluate } from '../analysis/evaluator/evaluate.js';
import { identified } from '../analysis/evaluator/identities.js';
import type { Interception } from '../analysis/evaluator/scope.js';
import { LazyValue } from '../analysis/lazy.js';
import { moduleFiles } from '../analysis/terragrunt/module-files.js';
import { declaredType, inputValue, isSensitive } from '../analysis/variables.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { relativePath } from '../model/paths.js';
import type { Expression, Step } from '../syntax/ast.js';
import { formatAddress, literalKey, type Segment } from '../values/address.js';
import { ANY, nullValue, objectValue, stringValue } from '../values/construct.js';
import { convert } from '../values/convert.js';
import { EvaluationError, LimitError, NullKeyError } from '../values/errors.js';
import { mark, SENSITIVE, UNMARKED } from '../values/marks.js';
import { hasAny, listOf, mapOf } from '../values/types.js';
import type { Value } from '../values/value.js';
import { GIVEN, type GraphNode, type ModulePath } from './graph.js';
import { type Instance, Instances } from './instances.js';
import { ENABLED, outputNamedBy } from './parts.js';
import { callOnInventions, NOT_COMPUTED, orNotComputed, unknownNamed } from './stand-ins.js';

/** What one side is evaluated with. */
export interface Setting {
  readonly workspace: string | undefined;
  /** It says which files Terragrunt lays over the top module's. */
  readonly deployment: Deployment | undefined;
  /** They serve the deployed inputs, and are deleted before the next change. */
  readonly hasImportsFiles: boolean;
  /** The value of a variable of the top module. */
  input(variable: GraphNode): Value;
  /** How a nearby input changes the value of a variable or a local value, if it does. */
  variation(node: GraphNode): ((value: Value) => Value) | undefined;
  /** A text that an instance shares with the one on the other side that is the same object, and with no other. */
  labelOf(instance: Instance): string;
  /** An attribute that the code does not set, if state has it or one is made up. */
  attributeOf(instance: Instance, name: string): Value | undefined;
  /** Whether an argument differs on purpose, so that its readers must not see the difference. */
  changes(node: GraphNode, name: string): boolean;
  /** Whether only the old code declares an address. What neither declares may be in a file that is generated. */
  isRemoved(path: ModulePath, address: string): boolean;
  /** A declaration's value from another evaluation, where it is sure to be the same here. */
  reused?(module: EvaluatedModule, node: GraphNode): Value | undefined;
  /** Sees the value of each variable, and may give another of the same type. */
  variable?(node: GraphNode, value: Value): Value;
  /** Evaluates each expression, and may give another value for it. */
  intercept?(module: EvaluatedModule, interception: Interception): Value;
}

/** An error that Terraform would report. */
export interface Failure {
  readonly node: GraphNode;
  readonly part: string;
  readonly message: string;
  readonly hasNullKey: boolean;
}

/** A reused value is not free: an expression that joins a thousand of them is evaluated again in every trial. */
const WORK_OF_REUSE = 0.3;

/** The old or the new code of a configuration, with one set of inputs. Values are computed when they are asked for. */
export class Evaluation {
  /** Of what has been computed so far, by node and part. */
  readonly failures = new Map<string, Failure>();
  /** How many expressions have been evaluated, and a share for each value that was reused. */
  work = 0;
  /** The part that is being computed. */
  current: { readonly node: GraphNode; readonly part: string } | undefined;
  readonly root: EvaluatedModule;
  readonly files: ReturnType<typeof moduleFiles>;
  readonly #modules = new Map<ModulePath, readonly EvaluatedModule[]>();

  constructor(
    top: ModulePath,
    readonly setting: Setting,
  ) {
    this.files = moduleFiles(top.project, top.module.dir, setting.deployment);
    this.root = new EvaluatedModule(this, top, undefined);
  }

  /** Every instance of the module at a call path. */
  modulesAt(path: ModulePath): readonly EvaluatedModule[] {
    const { call } = path;
    return cached(this.#modules, path, () => (call ? this.instancesOf(call).map((each) => each.callee) : [this.root]));
  }

  /** Every instance of a block, in every instance of its module. */
  instancesOf(node: GraphNode): Instance[] {
    return this.modulesAt(node.path).flatMap((module) => module.instancesOf(node).all);
  }

  /** Computes a part. An error is recorded, and stops nothing: try() does not catch it in another block either. */
  compute(node: GraphNode, part: string, compute: () => Value): Value {
    this.work++;
    const outer = this.current;
    this.current = { node, part };
    try {
      return compute();
    } catch (error) {
      if (error instanceof EvaluationError) this.fail(node, part, error.message, error instanceof NullKeyError);
      else if (!(error instanceof LimitError)) throw error;
      return NOT_COMPUTED;
    } finally {
      this.current = outer;
    }
  }

  fail(node: GraphNode, part: string, message: string, hasNullKey: boolean = false): void {
    cached(this.failures, `${node.id} ${part}`, () => ({ node, part, message, hasNullKey }));
  }
}

/** One instance of a module, where its expressions have values. */
export class EvaluatedModule implements Context {
  readonly identifiesUnknowns = true;
  readonly rejectsNullOperands = true;
  readonly call = callOnInventions;
  readonly intercept: Context['intercept'];
  readonly readFile: Required<Context>['readFile'];
  readonly listFiles: Required<Context>['listFiles'];
  /** Such as `module.vpc["blue"]`; empty at the top. */
  readonly address: string;
  readonly segments: readonly Segment[];
  readonly #values = new Map<string, LazyValue>();
  readonly #instances = new Map<GraphNode, Instances>();

  constructor(
    readonly evaluation: Evaluation,
    readonly path: ModulePath,
    /** The instance of the call that it belongs to. */
    readonly caller: Instance | undefined,
  ) {
    this.segments = caller?.segments ?? [];
    this.address = formatAddress(this.segments);
    this.intercept = evaluation.setting.intercept?.bind(evaluation.setting, this);
    ({ readFile: this.readFile, listFiles: this.listFiles } = evaluation.files);
  }

  evaluate(expression: Expression, bindings?: Bindings): Value {
    return evaluate(expression, this, bindings);
  }

  instancesOf(node: GraphNode): Instances {
    return cached(this.#instances, node, () => new Instances(this, node));
  }

  valueOf(address: string): Value {
    const make = (): LazyValue => new LazyValue(address, undefined, () => this.#compute(address));
    return orNotComputed(cached(this.#values, address, make).get());
  }

  /** One output of a call is read without the others, which may well depend on its reader. */
  reference(_node: unknown, root: string, steps: readonly Step[]): { value: Value; used: number } {
    const { address, used } = targetOf(root, steps);
    const node = this.path.node(address);
    if (!node) return { value: this.#undeclared(address), used };
    const call = root === 'module' ? node : undefined;
    const [first] = steps.slice(used);
    const output = call?.callee && outputNamedBy(steps.slice(used));
    const isKeyed = first?.kind === 'index-step';
    if (!call || !output || isKeyed !== (call.declaration.repetition !== undefined))
      return { value: this.valueOf(address), used };
    const instances = this.instancesOf(call);
    const instance = instances.areKnown ? instances.at(isKeyed ? literalKey(first.key) : undefined) : instances.all[0];
    if (!instance) throw new EvaluationError(`${address} ${isKeyed ? 'has no instance with that key' : 'is disabled'}`);
    if (!call.callee?.node(`output.${output}`)) throw new EvaluationError(`${address} has no output "${output}"`);
    const value = instance.callee.valueOf(`output.${output}`);
    return { value: instances.areKnown ? value : instances.picked(value, first), used: used + (isKeyed ? 2 : 1) };
  }

  /** The object that a caller sees. To OpenTofu, a switched call is null if its module has no outputs. */
  get outputs(): Value {
    const { hasImportsFiles } = this.evaluation.setting;
    const outputs = this.path.nodes('output').filter(({ declaration }) => hasImportsFiles || !declaration.isOneTime);
    const names = outputs.map(({ address }) => address);
    if (names.length === 0 && this.path.call?.part(ENABLED)) return nullValue();
    return objectValue(names.map((address) => [address.slice('output.'.length), this.valueOf(address)]));
  }

  #compute(address: string): Value {
    const node = this.path.node(address);
    if (!node) return NOT_COMPUTED;
    const reused = this.evaluation.setting.reused?.(this, node);
    if (reused) {
      this.evaluation.work += WORK_OF_REUSE;
      return reused;
    }
    const value = this.#computeDeclared(node);
    const holdsValue = /^(variable|locals|output)$/.test(node.keyword);
    return holdsValue && this.evaluation.setting.changes(node, 'value') ? unknownNamed(node.id) : value;
  }

  #computeDeclared(node: GraphNode): Value {
    const { address } = node;
    const { evaluation } = this;
    const vary = evaluation.setting.variation(node) ?? ((value: Value): Value => value);
    const written = (): Value => {
      const expression = node.part('value')?.expression;
      return expression ? this.evaluate(expression) : NOT_COMPUTED;
    };
    switch (node.keyword) {
      case 'locals':
        return evaluation.compute(node, 'value', () => vary(written()));
      case 'output':
        return evaluation.compute(node, 'value', () => asOutput(node, written()));
      case 'variable':
        return evaluation.compute(node, GIVEN, () => {
          const value = this.#variable(node);
          const varied = vary(value);
          const result = varied === value ? value : inputValue(declaringModule(node), address, varied, UNMARKED);
          const known = identified(result, address, [NOT_COMPUTED]);
          return evaluation.setting.variable?.(node, known) ?? known;
        });
      default:
        return evaluation.compute(node, 'value', () => withCallType(node, this.instancesOf(node).value));
    }
  }

  #variable(node: GraphNode): Value {
    const { caller } = this;
    if (!caller) return this.evaluation.setting.input(node);
    const expression = node.part(GIVEN)?.expression;
    if (!expression && !node.part('default')) throw new EvaluationError('it is required, and its call does not set it');
    const given = expression && caller.module.evaluate(expression, caller.bindings);
    const value = inputValue(declaringModule(node), node.address, given, UNMARKED);
    return given ? identified(value, node.address, [given]) : value;
  }

  #undeclared(address: string): Value {
    const { evaluation, path } = this;
    if (address === 'path.module')
      return stringValue(relativePath(evaluation.root.path.module.dir, path.module.dir) || '.');
    if (address === 'path.root') return stringValue('.');
    const { workspace } = evaluation.setting;
    if (/^(terraform|tofu)\.workspace$/.test(address) && workspace !== undefined) return stringValue(workspace);
    if (/^(count|each)(\.|$)/.test(address)) throw new EvaluationError(`${address} has no meaning here`);
    if (evaluation.setting.isRemoved(path, address)) throw new EvaluationError(`${address} is no longer declared`);
    return unknownNamed(address);
  }
}

export function declaringModule({ path, address }: GraphNode): Module {
  return path.modules.findLast((module) => module.declarations(address).length > 0) ?? path.module;
}

function asOutput(output: GraphNode, value: Value): Value {
  const module = declaringModule(output);
  const converted = convert(value, declaredType(module, output.address) ?? ANY);
  return mark(
    identified(converted, output.address, [value]),
    isSensitive(module, output.address) ? SENSITIVE : UNMARKED,
  );
}

/** Where every output has an exact type, a repeated call is a list or a map, and no tuple or object. */
function withCallType(node: GraphNode, value: Value): Value {
  const outputs = node.declaration.repetition && node.callee?.nodes('output');
  const isTyped = outputs?.every((output) => !hasAny(declaredType(declaringModule(output), output.address) ?? ANY));
  if (!isTyped || value.kind === 'unknown') return value;
  return convert(value, value.kind === 'tuple' ? listOf(ANY) : mapOf(ANY));
}
