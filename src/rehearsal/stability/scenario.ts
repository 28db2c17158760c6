import type { Deployment } from '../../analysis/deployment.js';
import { identified } from '../../analysis/evaluator/identities.js';
import type { Interception } from '../../analysis/evaluator/scope.js';
import { inputValue } from '../../analysis/variables.js';
import { cached } from '../../model/groups.js';
import type { Expression } from '../../syntax/ast.js';
import { joinAddress } from '../../values/address.js';
import { objectValue, stringValue, tupleValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { deepMarks, UNMARKED } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import { declaringModule, type EvaluatedModule, Evaluation, type Setting } from '../evaluation.js';
import { digestOf, fingerprintOf } from '../fingerprints.js';
import { GIVEN, type GraphNode, type ModulePath } from '../graph.js';
import type { Instance } from '../instances.js';
import { EXPANDING_PARTS } from '../parts.js';
import { holdsValue, isArgument } from './downstream.js';
import { type Home, Lists, type Removal } from './lists.js';
import { indexIn, Lookups } from './lookups.js';

/** Functions that make a collection of a text or of files, where the user would remove an item. */
const DECODERS = new Set(['split', 'fileset', 'jsondecode', 'yamldecode', 'csvdecode']);

/** The new code of one deployment, or of a library with its defaults. */
export class World {
  readonly lists = new Lists();
  /** It has every item. */
  readonly deployed: Scenario;

  constructor(
    readonly top: ModulePath,
    readonly deployment: Deployment | undefined,
    /** Values for some unknowns, by their fingerprints. */
    readonly inventions: ReadonlyMap<string, Value> = new Map(),
  ) {
    this.deployed = new Scenario(this, new Map());
  }
}

/** An evaluation with some items removed from the lists where they are written. */
export class Scenario implements Setting {
  readonly evaluation: Evaluation;
  readonly lookups = new Lookups();
  readonly hasImportsFiles = false;
  readonly workspace: string | undefined;
  readonly deployment: Deployment | undefined;
  /** How many expressions, and items of lists, have been evaluated. */
  work = 0;
  /** The literals that are directly inside another, or that are no list of items, and the values that they gave. */
  readonly #inner = new WeakSet<Expression | Value>();
  readonly #splits = new Map<string, { separator: string; items: readonly string[] }>();
  readonly #byLabel = new Map<GraphNode, ReadonlyMap<string, Instance>>();

  constructor(
    private readonly world: World,
    readonly removal: Removal,
    /** The texts that are split into a list that loses items, and what is left of each. */
    private readonly texts: ReadonlyMap<string, string> = new Map(),
  ) {
    this.deployment = world.deployment;
    this.workspace = world.deployment?.workspace;
    this.evaluation = new Evaluation(world.top, this);
  }

  /** The same deployment without some items. */
  without(removal: Removal): Scenario {
    const texts = [...removal].flatMap(([list, positions]) => {
      const split = this.#splits.get(list.home.id);
      const left = split?.items.filter((_, position) => !positions.has(position));
      return split && left ? [[split.items.join(split.separator), left.join(split.separator)] as const] : [];
    });
    return new Scenario(this.world, removal, new Map(texts));
  }

  input(variable: GraphNode): Value {
    const { address } = variable;
    const module = declaringModule(variable);
    const own = module === variable.path.module ? this.deployment?.inputOrThrow(address) : undefined;
    return this.#invented(identified(own ?? inputValue(module, address, undefined, UNMARKED), address, []));
  }

  variation(): undefined {
    return undefined;
  }

  /** A data source finds the same for the same arguments, whatever its key. */
  labelOf(instance: Instance): string {
    const { node } = instance;
    if (node.keyword !== 'data') return instance.address;
    const values = node.partNames.filter(isArgument).map((name) => [name, instance.part(name)] as const);
    return `${node.id} with ${fingerprintOf(objectValue(values), 'converted')}`;
  }

  attributeOf(instance: Instance, name: string): Value | undefined {
    const { node } = instance;
    const state = this.deployment?.state;
    const deployed = state && node.keyword === 'data' ? this.world.deployed.#labelled(instance) : instance;
    const stored = deployed && state?.resource(joinAddress(deployed.module.address, node.address)).get(deployed.key);
    const value = stored && state?.attribute(stored, name);
    const home = { id: `${instance.label}.${name}`, name: node.id, node, isEditable: false };
    return value && node.keyword === 'data' ? this.#edited(home, value) : value;
  }

  changes(): boolean {
    return false;
  }

  isRemoved(): boolean {
    return false;
  }

  /** A variable that no call sets is where its lists are written. */
  variable(node: GraphNode, value: Value): Value {
    return node.part(GIVEN) ? value : this.#edited({ id: node.id, name: node.id, node, isEditable: true }, value);
  }

  intercept(module: EvaluatedModule, { node: expression, bindings, operands, evaluate }: Interception): Value {
    this.work++;
    const { current } = this.evaluation;
    if (!current) return evaluate();
    for (const inner of innerLiterals(expression)) this.#inner.add(inner);
    let result: Value | undefined;
    try {
      result = evaluate();
    } finally {
      const index = indexIn(expression, operands);
      if (index !== undefined) {
        const { node, part } = current;
        const key = keyIn(bindings);
        const block = key === undefined ? undefined : part === GIVEN ? node.path.call : node;
        const repeated = block && module.instancesOf(block).repeated;
        this.lookups.add(`${node.id} ${expression.start}-${expression.end}`, `${module.address} ${key}`, {
          index,
          result,
          repeated,
        });
      }
    }
    return this.#written(expression, result, operands, current.node, current.part);
  }

  /** A value as the user's edit leaves it, if it is written at this expression. */
  #written(expression: Expression, value: Value, operands: readonly Value[], node: GraphNode, part: string): Value {
    const name = nameOf(node, part);
    if (value.kind === 'string' && this.texts.has(value.value))
      return stringValue(this.texts.get(value.value) as string, value.marks);
    if (value.kind === 'unknown') {
      const invented = this.#invented(value);
      if (invented === value) return value;
      return this.#edited({ id: fingerprintOf(value, 'exact'), name, node: undefined, isEditable: false }, invented);
    }
    if (expression.kind === 'call' && DECODERS.has(expression.name))
      return this.#decoded(expression.name, value, operands, name);
    // What an argument writes out for itself is no input.
    if (!holdsValue(node) && !EXPANDING_PARTS.includes(part)) return value;
    if (this.#inner.has(expression)) {
      this.#inner.add(value);
      return value;
    }
    const isCount = node.part(part)?.expression === expression && isWrittenNumber(expression, part);
    if (!isCount && expression.kind !== 'tuple' && expression.kind !== 'object') return value;
    const home = { id: `${node.id} ${expression.start}`, name, node, isEditable: true };
    return this.#edited(home, value, (each) => this.#inner.has(each));
  }

  #decoded(decoder: string, value: Value, operands: readonly Value[], name: string): Value {
    const id = `${decoder} ${digestOf(fingerprintOf(tupleValue(operands), 'exact'))}`;
    const isComputed = this.world.lists.behind(deepMarks(value)).some(({ kind }) => kind === 'sequence');
    if (decoder === 'split' && isSequence(value)) {
      // The removal has been made in the text already.
      if (this.removal.size > 0) return value;
      const items = value.elements.map((item) => textOf(item) ?? '');
      this.#splits.set(id, { separator: textOf(operands[0] as Value) ?? '', items });
    }
    return isComputed ? value : this.#edited({ id, name, node: undefined, isEditable: true }, value);
  }

  #edited(home: Home, value: Value, isWritten?: (part: Value) => boolean): Value {
    if (isSequence(value)) this.work += value.elements.length;
    return this.world.lists.edited(home, value, this.removal, isWritten);
  }

  #invented(value: Value): Value {
    const { inventions } = this.world;
    return (inventions.size > 0 && value.kind === 'unknown' && inventions.get(fingerprintOf(value, 'exact'))) || value;
  }

  #labelled({ node, label }: Instance): Instance | undefined {
    const index = (): Map<string, Instance> =>
      new Map(this.evaluation.instancesOf(node).map((each) => [each.label, each]));
    return cached(this.#byLabel, node, index).get(label);
  }
}

function keyIn(bindings: Interception['bindings']): string | undefined {
  const repetition = bindings.get('each') ?? bindings.get('count');
  if (!repetition || !isMapping(repetition)) return undefined;
  const key = repetition.entries.get('key') ?? repetition.entries.get('index');
  return key && textOf(key);
}

/** A number, or a switch such as `count = var.on ? 1 : 0`, which is turned off to remove the id that its block gives. */
function isWrittenNumber(node: Expression, part: string): boolean {
  if (node.kind !== 'conditional') return node.kind === 'number';
  return part === 'count' && node.whenTrue.kind === 'number' && node.whenFalse.kind === 'number';
}

/** The literals in an expression that are no lists of their own: parts of it, or the `["shared"]` that replaces a list. */
function innerLiterals(node: Expression): readonly Expression[] {
  const isLiteral = ({ kind }: Expression): boolean => kind === 'tuple' || kind === 'object' || kind === 'number';
  if (node.kind === 'tuple') return node.elements.filter(isLiteral);
  if (node.kind === 'object') return node.properties.map(({ value }) => value).filter(isLiteral);
  if (node.kind !== 'conditional') return [];
  const branches = [node.whenTrue, node.whenFalse];
  if (branches.every(({ kind }) => kind === 'tuple')) return [];
  return branches.filter((branch) => branch.kind === 'tuple' && branch.elements.length === 1);
}

function nameOf(node: GraphNode, part: string): string {
  if (part === GIVEN) return `${node.address.slice('var.'.length)} of ${node.path.id}`;
  return holdsValue(node) ? node.id : `the ${part} of ${node.id}`;
}
