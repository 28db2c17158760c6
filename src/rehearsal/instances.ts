import { type Bindings, NO_BINDINGS } from '../analysis/evaluator/evaluate.js';
import { identified } from '../analysis/evaluator/identities.js';
import { expandCount, expandEnabled, expandForEach, type Repetition } from '../analysis/expansion.js';
import { LazyValue } from '../analysis/lazy.js';
import { MAX_INSTANCES } from '../analysis/limits.js';
import { cached } from '../model/groups.js';
import { providerKeysIn } from '../model/references.js';
import type { Step } from '../syntax/ast.js';
import { type InstanceKey, joinAddress, keySuffix, literalKey, type Segment } from '../values/address.js';
import { BOOL, NUMBER, nullValue, objectValue, stringValue, tupleValue, unknownValue } from '../values/construct.js';
import { isCollection, isSequence, lengthOf } from '../values/contents.js';
import { convertPresent } from '../values/convert.js';
import { EvaluationError, LimitError, NullKeyError } from '../values/errors.js';
import { originsOnly, UNMARKED } from '../values/marks.js';
import { timingOf } from '../values/unknowns.js';
import type { Value } from '../values/value.js';
import { itemsValue } from './bodies.js';
import { EvaluatedModule } from './evaluation.js';
import { fingerprintOf } from './fingerprints.js';
import type { GraphNode } from './graph.js';
import { ENABLED } from './parts.js';
import { providerOf } from './providers.js';
import { orNotComputed, standInFor } from './stand-ins.js';

/** The attributes that are surely text and never empty, and so can have a stand-in. */
const IS_TEXT = /(^|_)(id|arn|name|ip|url|self_link)$/;

/** The instances of one block in one instance of its module. */
export class Instances {
  /** Where they are not known, one stands for them all. */
  readonly all: readonly Instance[];
  readonly areKnown: boolean;
  /** The value of its `count`, `for_each` or `enabled`. */
  readonly repeated: Value | undefined;
  readonly #kind: string | undefined;
  #byKey: Map<string, Instance> | undefined;

  constructor(module: EvaluatedModule, node: GraphNode) {
    const part = /^(variable|locals|output)$/.test(node.keyword) ? undefined : node.declaration.expansion;
    const expression = part?.expression;
    let repetitions: readonly Repetition[] = [{ key: undefined, bindings: NO_BINDINGS }];
    if (part && expression) {
      const repeated = module.evaluation.compute(node, part.name, () => {
        const value = module.evaluate(expression);
        if (value.kind !== 'unknown') repetitions = repetitionsOf(part.name, value);
        return value;
      });
      if (repeated.kind === 'unknown') repetitions = [representativeOf(part.name, repeated)];
      [this.#kind, this.repeated] = [part.name, repeated];
    }
    this.areKnown = this.repeated?.kind !== 'unknown';
    this.all = repetitions.map(({ key, bindings }) => new Instance(module, node, key, bindings, this.areKnown));
  }

  at(key: InstanceKey | undefined): Instance | undefined {
    return (this.#byKey ??= new Map(this.all.map((each) => [String(each.key), each]))).get(String(key));
  }

  hasKeysOf({ all }: Instances): boolean {
    return all.length === this.all.length && all.every(({ key }, index) => key === this.all[index]?.key);
  }

  /** What a reference to the block gives. */
  get value(): Value {
    const values = this.all.map((each) => each.value);
    if (!this.areKnown) return this.picked(values[0] as Value, undefined);
    if (this.#kind === undefined) return values[0] as Value;
    if (this.#kind === ENABLED) return values[0] ?? nullValue();
    const marks = originsOnly((this.repeated as Value).marks);
    if (this.#kind === 'count') return tupleValue(values, marks);
    return objectValue(
      this.all.map(({ key }, index) => [String(key), values[index] as Value]),
      marks,
    );
  }

  /** For instances that are not known: what a step picks of all their values, given that of the one that stands for them. */
  picked(value: Value, step: Step | undefined): Value {
    const key = step?.kind === 'index-step' ? keySuffix(literalKey(step.key)) : '';
    return identified(unknownValue('plan', UNMARKED), `instances${key}`, [tupleValue([this.repeated as Value, value])]);
  }
}

function repetitionsOf(kind: string, value: Value): readonly Repetition[] {
  if (kind === ENABLED) {
    if (value.marks.sensitive) throw new EvaluationError('it is sensitive');
    return expandEnabled('', convertPresent(value, BOOL, 'enabled')).instances;
  }
  if (kind === 'for_each' && value.marks.sensitive) throw new EvaluationError('its keys are sensitive');
  if (value.kind === 'set' && value.elements.some((key) => key.kind === 'null'))
    throw new NullKeyError('a key is null');
  const size = kind === 'count' ? convertPresent(value, NUMBER, 'the count') : value;
  const length = size.kind === 'number' ? size.value.toNumber() : isCollection(size) ? lengthOf(size) : 0;
  if (length > MAX_INSTANCES) throw new LimitError('too many instances');
  const { timing, instances } = (kind === 'count' ? expandCount : expandForEach)('', size);
  if (timing === undefined) return instances;
  throw new EvaluationError(kind === 'count' ? 'it is not a whole number' : 'it is not a map or a set of strings');
}

/** Its key is the same on both sides exactly if the two are repeated over the same unknown. */
function representativeOf(kind: string, repeated: Value): Repetition {
  const key = standInFor(kind + fingerprintOf(repeated, 'converted'));
  if (kind === ENABLED) return { key, bindings: NO_BINDINGS };
  const names = kind === 'count' ? ['index'] : ['key', 'value'];
  const entries = names.map(
    (name) => [name, identified(unknownValue('plan', UNMARKED), `${name} in`, [repeated])] as const,
  );
  return { key, bindings: new Map([[kind === 'count' ? 'count' : 'each', objectValue(entries)]]) };
}

/** One instance of a resource, a module call or any other block. */
export class Instance {
  /** Whether it surely exists, and does not stand for instances that are not known. */
  readonly isCertain: boolean;
  readonly #parts = new Map<string, LazyValue>();
  #callee: EvaluatedModule | undefined;
  #object: Value | undefined;
  #label: string | undefined;
  #isBeingLabelled = false;

  constructor(
    readonly module: EvaluatedModule,
    readonly node: GraphNode,
    readonly key: InstanceKey | undefined,
    readonly bindings: Bindings,
    isKnown: boolean,
  ) {
    this.isCertain = isKnown && (module.caller?.isCertain ?? true);
  }

  get address(): string {
    return joinAddress(this.module.address, this.node.address + keySuffix(this.key));
  }

  get segments(): Segment[] {
    return [...this.module.segments, { name: this.node.address, key: this.key }];
  }

  get label(): string {
    if (this.#label !== undefined) return this.#label;
    // Arguments that lead back to their own instance are a cycle, which Terraform rejects.
    if (this.#isBeingLabelled) return this.address;
    this.#isBeingLabelled = true;
    try {
      return (this.#label = this.module.evaluation.setting.labelOf(this));
    } finally {
      this.#isBeingLabelled = false;
    }
  }

  /** For the call of a module that is read, that module's instance. */
  get callee(): EvaluatedModule {
    const { evaluation } = this.module;
    return (this.#callee ??= new EvaluatedModule(evaluation, this.node.callee as EvaluatedModule['path'], this));
  }

  /** What a reference to it gives. */
  get value(): Value {
    return this.node.callee ? this.callee.outputs : (this.#object ??= this.#objectLabelled(() => this.label));
  }

  #objectLabelled(labelOf: () => string): Value {
    // The label may need the arguments, which are evaluated only if the identity is looked at.
    const identity = {
      get operation(): string {
        return `object ${labelOf()}`;
      },
      operands: [],
    };
    const attribute = (name: string): Value => this.#attribute(name, object, labelOf);
    const object: Value = unknownValue('plan', UNMARKED, { identity, attribute });
    return object;
  }

  /** The value of an argument, or a tuple of the nested blocks of one type. It is null if the block has no such part. */
  part(name: string): Value {
    const make = (): LazyValue => new LazyValue(name, undefined, () => this.#computePart(name));
    return orNotComputed(cached(this.#parts, name, make).get());
  }

  #computePart(name: string): Value {
    const { module, node } = this;
    if (name === 'value' && /^(output|locals)$/.test(node.keyword)) return module.valueOf(node.address);
    if (name === 'provider' || name === 'providers') return this.#provider(name);
    const part = node.part(name);
    if (!part) return nullValue();
    const readsSelf = part.dependencies.some(({ address }) => address === 'self');
    // The instance's own label may be made of this very part, so `self` has a fixed one. No other block reads the part.
    const bindings = readsSelf
      ? new Map(this.bindings).set(
          'self',
          this.#objectLabelled(() => 'self'),
        )
      : this.bindings;
    return module.evaluation.compute(node, name, () => itemsValue(part.items, module, bindings));
  }

  /** The configuration, and with OpenTofu the key of its instance. */
  #provider(name: string): Value {
    const { module, node, bindings } = this;
    const configuration = stringValue(providerOf(node));
    const keys = node.part(name)?.items.flatMap(providerKeysIn) ?? [];
    if (keys.length === 0) return configuration;
    return module.evaluation.compute(node, name, () =>
      tupleValue([configuration, ...keys.map((key) => module.evaluate(key, bindings))]),
    );
  }

  #attribute(name: string, object: Value, labelOf: () => string): Value {
    const { node, module } = this;
    const { setting } = module.evaluation;
    const isData = node.declaration.type === 'terraform_data';
    const argument = isData && name === 'output' ? 'input' : name;
    const isSet = node.keyword !== 'module' && node.part(argument)?.expression && !setting.changes(node, argument);
    const given = isSet || (isData && name !== 'id') ? this.part(argument) : undefined;
    // A provider may fill in what is null, and may hold a list as a set.
    const isKept = given !== undefined && (isData || (given.kind !== 'null' && !isSequence(given)));
    if (isKept && timingOf(given) === undefined) return given;
    const deployed = setting.attributeOf(this, name);
    if (deployed) return deployed;
    if (isKept) return given;
    if (node.isManaged && node.keyword !== 'module' && IS_TEXT.test(name))
      return stringValue(standInFor(`${labelOf()}.${name}`));
    return identified(unknownValue('plan', UNMARKED), `.${name}`, [object]);
  }
}
