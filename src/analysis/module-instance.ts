import { CallPath } from '../model/call-path.js';
import { cached } from '../model/groups.js';
import { type Declaration, type Module, placeOf } from '../model/module.js';
import { relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { targetOf } from '../model/references.js';
import type { ModuleRequest } from '../model/remote-code.js';
import type { Block, Expression, Step } from '../syntax/ast.js';
import { type InstanceKey, joinAddress, keySuffix } from '../values/address.js';
import { nullValue, STRING, stringValue, unknownValue } from '../values/construct.js';
import { textOf } from '../values/convert.js';
import { joinMarks, mark, marksOf, originsOf, SENSITIVE, UNMARKED } from '../values/marks.js';
import type { Marks, Value } from '../values/value.js';
import type { Deployment } from './deployment.js';
import { type Bindings, type Context, evaluate } from './evaluator/evaluate.js';
import { type Expansion, expandBy, isSwitch, type Repetition, SINGLE, withKeys } from './expansion.js';
import { isComputing, LazyValue, orInvalid, unknownFrom } from './lazy.js';
import { MAX_MODULE_DEPTH } from './limits.js';
import { named } from './named-values.js';
import { isPinned } from './remote/source-address.js';
import { unreadModuleObject, versionMarks } from './remote/unread-modules.js';
import { collect, resourceObject } from './resource-values.js';
import type { State } from './state.js';
import { moduleFiles } from './terragrunt/module-files.js';
import { inputValue, isSensitive } from './variables.js';

/** How an instance hangs from its caller. */
export interface Link extends Repetition {
  readonly parent: ModuleInstance;
  readonly call: Declaration<Block>;
  /** False if the call's keys are not known, and this instance stands for all of them. */
  readonly keyIsKnown: boolean;
  /** The call is behind a switch that we cannot read, so this instance, `[0]` or the only one, may not exist. */
  readonly mayNotExist: boolean;
  /** What the call's keys rest on. */
  readonly marks: Marks;
}

/** A module as one deployment has it at one call path, where its expressions have values. */
export class ModuleInstance implements Context {
  /** Such as `module.vpc["blue"]`; empty for a root. Undefined if a key on the way is not known. */
  readonly address: string | undefined;
  /** What the address rests on. */
  readonly marks: Marks;
  readonly readFile: Required<Context>['readFile'];
  readonly listFiles: Required<Context>['listFiles'];
  readonly #top: Module;
  readonly #depth: number;
  /** By address, or by the code of a `count` or `for_each`. */
  readonly #values = new Map<string | Expression, LazyValue>();
  readonly #expansions = new Map<string, Expansion>();
  readonly #children = new Map<string, Map<InstanceKey | undefined, ModuleInstance>>();
  readonly #remoteCallees = new Map<string, Module | undefined>();
  #callPath: CallPath | undefined;
  #results: Map<Expression, Value> | undefined;
  #deployed: ModuleInstance | undefined;
  #withIdentities: ModuleInstance | undefined;
  #state: { state: State | undefined } | undefined;

  constructor(
    private readonly project: Project,
    readonly module: Module,
    /** Undefined where the callers are out of sight, and the top module's inputs are unknown. */
    readonly deployment: Deployment | undefined,
    readonly link?: Link,
    /** Whether attributes of resources and data sources come from state. */
    readonly readsState: boolean = false,
    readonly identifiesUnknowns: boolean = false,
  ) {
    const above = link?.parent.address;
    if (!link) this.address = '';
    else if (above !== undefined && link.keyIsKnown)
      this.address = joinAddress(above, link.call.address + keySuffix(link.key));
    this.marks = link ? joinMarks(link.parent.marks, link.marks) : UNMARKED;
    this.#top = link ? link.parent.#top : module;
    this.#depth = link ? link.parent.#depth + 1 : 0;
    ({ readFile: this.readFile, listFiles: this.listFiles } =
      link?.parent ?? moduleFiles(project, module.dir, deployment));
  }

  /** The state of its deployment, unless that may hold this instance under a garbled key. */
  get state(): State | undefined {
    const { link } = this;
    if (!link || !this.deployment?.state) return this.deployment?.state;
    if (!this.#state) {
      const above = link.parent.state;
      const call = joinAddress(link.parent.address ?? '', link.call.address);
      this.#state = { state: above?.mayHoldGarbled(call, link.key) ? undefined : above };
    }
    return this.#state.state;
  }

  /**
   * The same instance with the attributes that state has, or undefined without state. It gives the literals for a
   * move, and says nothing of when a value is known.
   */
  get deployed(): ModuleInstance | undefined {
    if (this.readsState) return this;
    if (!this.state) return undefined;
    const { link } = this;
    if (link) return link.keyIsKnown ? link.parent.deployed?.child(link.call.address, link.key) : undefined;
    return (this.#deployed ??= new ModuleInstance(this.project, this.module, this.deployment, undefined, true));
  }

  /** The same instance where each unknown has an identity, so that two can be compared. It says nothing of timing. */
  get withIdentities(): ModuleInstance {
    if (this.identifiesUnknowns) return this;
    const link = this.link && { ...this.link, parent: this.link.parent.withIdentities };
    return (this.#withIdentities ??=
      link?.parent.child(link.call.address, link.key) ??
      new ModuleInstance(this.project, this.module, this.deployment, link, this.readsState, true));
  }

  /** The same module with its inputs unknown. */
  get withOpenInputs(): ModuleInstance {
    return new ModuleInstance(this.project, this.module, undefined);
  }

  /** Its call path, which shows the remote modules that its deployment has installed. */
  get callPath(): CallPath {
    if (this.#callPath) return this.#callPath;
    const { project, module, deployment, link } = this;
    const call = link?.call.address ?? '';
    const above = link?.parent.callPath.child(call, link.parent.requestOf(call));
    return (this.#callPath =
      above ??
      (deployment && !link ? CallPath.top(project, module, [deployment.dir]) : CallPath.anywhere(project, module)));
  }

  /** The `source` and `version` of a call, if they are known. */
  requestOf(address: string): ModuleRequest | undefined {
    const [source, version] = ['source', 'version'].map((name) => {
      const argument = this.module.argument(address, name);
      return argument && this.evaluate(argument.syntax.value);
    });
    const constraint = version?.kind === 'null' ? undefined : version;
    const [sourceText, versionText] = [source && textOf(source), constraint && textOf(constraint)];
    if (sourceText === undefined || (constraint && versionText === undefined)) return undefined;
    return { source: sourceText, version: versionText };
  }

  /** The module of a call: a local one, or a remote one whose code is at hand. */
  calleeOf(address: string): Module | undefined {
    return (
      this.project.calleeOf(this.module, address) ??
      cached(this.#remoteCallees, address, () => {
        const request = this.requestOf(address);
        return request && this.callPath.child(address, request)?.module;
      })
    );
  }

  /** Never throws: what Terraform would reject is an unknown value with an `invalid` origin. */
  evaluate(expression: Expression, bindings?: Bindings): Value {
    const compute = (): Value => orInvalid('an expression', undefined, () => evaluate(expression, this, bindings));
    // While a named value is being computed, a result may be that of a cycle, and must not outlast it.
    return bindings?.size || isComputing() ? compute() : cached((this.#results ??= new Map()), expression, compute);
  }

  /** The value of `var.x`, `local.x`, `output.x`, `module.x`, a resource or a data source. */
  valueOf(address: string): Value {
    let lazy = this.#values.get(address);
    if (!lazy) {
      const declaration = this.module.declarations(address).at(-1);
      lazy = new LazyValue(address, declaration && placeOf(declaration), () =>
        named(this.#compute(address, declaration), this, address),
      );
      this.#values.set(address, lazy);
    }
    return lazy.get();
  }

  /** The instances of a resource, data source or module call. */
  expand(address: string): Expansion {
    return cached(this.#expansions, address, () => {
      const repeat = this.module.repetition(address) ?? this.module.enabled(address);
      if (!repeat) return SINGLE;
      const { name, value } = repeat.syntax;
      const lazy = cached(
        this.#values,
        value,
        () => new LazyValue(`the ${name} of ${address}`, placeOf(repeat), () => evaluate(value, this)),
      );
      const expansion = expandBy(name, address, lazy.get());
      return this.readsState ? this.#withDeployedKeys(address, expansion) : expansion;
    });
  }

  /** The instances of a call whose module is read. State supplies the keys that the code does not. */
  children(address: string): ModuleInstance[] {
    return [...this.#childrenByKey(address).values()];
  }

  child(address: string, key: InstanceKey | undefined): ModuleInstance | undefined {
    return this.#childrenByKey(address).get(key);
  }

  reference(_node: unknown, root: string, steps: readonly Step[]): { value: Value; used: number } {
    const { address, used } = targetOf(root, steps);
    return { value: this.valueOf(address), used };
  }

  #childrenByKey(address: string): Map<InstanceKey | undefined, ModuleInstance> {
    return cached(this.#children, address, () => {
      const call = this.module.block(address);
      if (!call || !this.calleeOf(address)) return new Map();
      let expansion = this.#withDeployedKeys(address, this.expand(address));
      const count = this.module.argument(address, 'count')?.syntax.value;
      const isDoubtful = originsOf([expansion.marks]).some(({ kind }) => kind === 'doubtful-default');
      const isSwitched = count === undefined ? expansion.kind === 'single' : isSwitch(count, this.module);
      const mayNotExist = isSwitched && (expansion.timing !== undefined || isDoubtful);
      if (mayNotExist) expansion = withKeys(expansion, [0], UNMARKED);
      // That there is no instance may rest on a doubtful default too, and then one that is unknown must say so.
      else if (isDoubtful && expansion.instances.length === 0) {
        expansion = expandBy(expansion.kind, address, unknownValue('plan', expansion.marks));
      }
      return new Map(expansion.instances.map((each) => [each.key, this.#call(call, expansion, each, mayNotExist)]));
    });
  }

  #call(
    call: Declaration<Block>,
    { timing, marks }: Expansion,
    { key, bindings }: Repetition,
    mayNotExist: boolean,
  ): ModuleInstance {
    const link = { key, bindings, parent: this, call, keyIsKnown: timing === undefined, mayNotExist, marks };
    return new ModuleInstance(
      this.project,
      this.calleeOf(call.address) as Module,
      this.deployment,
      link,
      this.readsState,
      this.identifiesUnknowns,
    );
  }

  /** State confirms the keys that the code gives, or supplies those that it does not. */
  #withDeployedKeys(address: string, expansion: Expansion): Expansion {
    const { state } = this;
    if (!state || this.address === undefined || expansion === SINGLE) return expansion;
    if (expansion.kind === 'single') {
      const isDeployed = state.keys(joinAddress(this.address, address)).length > 0;
      const agrees = expansion.timing !== undefined || isDeployed === (expansion.instances[0] !== undefined);
      return agrees ? withKeys(expansion, isDeployed ? [0] : [], state.marks) : expansion;
    }
    const type = expansion.kind === 'count' ? 'number' : 'string';
    const keys = state.keys(joinAddress(this.address, address));
    if (!keys.every((key): key is InstanceKey => typeof key === type)) return expansion;
    if (expansion.timing !== undefined && keys.some((key) => state.mayBeGarbled(String(key))))
      return { ...expansion, marks: joinMarks(state.garbled(`a key of ${address}`), expansion.marks) };
    if (expansion.timing !== undefined) return withKeys(expansion, keys, state.marks);
    const deployed = new Set<unknown>(keys);
    const agrees =
      deployed.size === expansion.instances.length && expansion.instances.every(({ key }) => deployed.has(key));
    return agrees ? { ...expansion, marks: state.marks } : expansion;
  }

  #compute(address: string, declaration: Declaration | undefined): Value {
    if (!declaration) return this.#builtIn(address);
    const place = placeOf(declaration);
    if (this.module.isAmbiguous(address))
      return unknownFrom('unsure', 'unsupported', `${address}, which two files declare differently`, place);
    if (declaration.syntax.kind === 'attribute') return evaluate(declaration.syntax.value, this);
    const block = this.module.block(address) as Declaration<Block>;
    switch (block.syntax.type) {
      case 'variable':
        return this.#variable(address);
      case 'output': {
        const value = this.module.argument(address, 'value');
        if (!value) return unknownFrom('plan', 'invalid', `${address}, which has no value`, place);
        return mark(evaluate(value.syntax.value, this), isSensitive(this.module, address) ? SENSITIVE : UNMARKED);
      }
      case 'module':
        if (this.module.enabled(address) && this.#hasNoOutputs(address)) return nullValue();
        return collect(this.expand(address), (repetition) =>
          named(this.#moduleObject(block, repetition), this, address),
        );
      case 'ephemeral':
        return mark(unknownFrom('unsure', 'resource', address, place), SENSITIVE);
      default:
        return collect(this.expand(address), (repetition) =>
          named(resourceObject(this, block, repetition), this, address),
        );
    }
  }

  /** To OpenTofu, a switched call of such a module is null even where it is on. */
  #hasNoOutputs(call: string): boolean {
    const callee = this.calleeOf(call);
    return callee?.blocks('output').length === 0 && callee.unreadable.length === 0;
  }

  #variable(address: string): Value {
    const { link, module } = this;
    if (!link && this.deployment) return this.deployment.input(address);
    if (!link) return inputValue(module, address, unknownFrom('plan', 'caller', address), UNMARKED);
    const argument = link.parent.module.argument(link.call.address, address.slice('var.'.length));
    return inputValue(
      module,
      address,
      argument && evaluate(argument.syntax.value, link.parent, link.bindings),
      UNMARKED,
    );
  }

  #moduleObject(call: Declaration<Block>, repetition: Repetition): Value {
    const place = placeOf(call);
    if (!this.calleeOf(call.address)) return unreadModuleObject(this, call, repetition);
    const marks = this.#dependsOnInstall(call.address) ? versionMarks(call.address) : UNMARKED;
    let child: ModuleInstance | undefined;
    const attribute = (name: string): Value | undefined => {
      if (this.#depth >= MAX_MODULE_DEPTH)
        return unknownFrom(
          'plan',
          'invalid',
          `${call.address}, which is more than ${MAX_MODULE_DEPTH} calls deep`,
          place,
        );
      child ??=
        this.child(call.address, repetition.key) ?? this.#call(call, this.expand(call.address), repetition, false);
      if (child.module.block(`output.${name}`)) return mark(child.valueOf(`output.${name}`), marks);
      return child.module.unreadable.length > 0
        ? unknownFrom('unsure', 'invalid', `${call.address}, which cannot be read`, place)
        : undefined;
    };
    return unknownValue('plan', UNMARKED, { attribute, wholeTiming: 'apply' });
  }

  /** Whether a caller out of sight may have other code for a call than the copy that is read. */
  #dependsOnInstall(address: string): boolean {
    const request =
      this.deployment || this.project.calleeOf(this.module, address) ? undefined : this.requestOf(address);
    return request !== undefined && !isPinned(request);
  }

  #builtIn(address: string): Value {
    const marks = this.deployment ? UNMARKED : marksOf({ kind: 'caller', description: address });
    if (address === 'path.module') return stringValue(relativePath(this.#top.dir, this.module.dir) || '.', marks);
    if (address === 'path.root') return stringValue('.', marks);
    if (address === 'terraform.workspace' || address === 'tofu.workspace') {
      const name = this.deployment?.workspace;
      return name === undefined
        ? unknownValue('plan', marksOf({ kind: 'workspace', description: address }), { type: STRING })
        : stringValue(name);
    }
    if (/^(path|terraform|tofu|count|each)\./.test(address)) return unknownFrom('plan', 'unsupported', address);
    const timing = /^(var|local|data)\./.test(address) ? 'plan' : address.startsWith('module.') ? 'unsure' : 'apply';
    return unknownFrom(timing, 'undeclared', address);
  }
}
