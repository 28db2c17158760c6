import type { Deployment } from '../analysis/deployment.js';
import { identified } from '../analysis/evaluator/identities.js';
import { inputValue } from '../analysis/variables.js';
import { cached } from '../model/groups.js';
import { EvaluationError } from '../values/errors.js';
import { mark, originsOf, sensitivityOnly, UNMARKED } from '../values/marks.js';
import { timingOf } from '../values/unknowns.js';
import type { Value } from '../values/value.js';
import { declaringModule } from './evaluation.js';
import type { GraphNode } from './graph.js';
import type { Impact, Side } from './impact.js';
import { sampleOf } from './samples.js';
import type { Instance } from './instances.js';
import { stringList } from '../values/construct.js';
import { NOT_COMPUTED, standInFor } from './stand-ins.js';
import type { Inputs } from './trial.js';

/** The values of a top module's variables: a deployment's, or for a library its defaults. */
export class DeployedInputs implements Inputs {
  /** Whether a value has been made up so far. */
  hasSamples = false;
  readonly #values = new Map<GraphNode, Value>();

  constructor(
    private readonly impact: Impact,
    /** The deployment as each side has it. The new one is asked for only if a variable is edited. */
    private readonly deploymentOn: (side: Side) => Deployment | undefined,
    /** Whether a variable that has no value gets one that is made from its type, in place of an unknown. */
    private readonly makesUp: boolean,
  ) {}

  /** Code counts the zones or the ids that a data source finds, and then has no instances to compare without some. */
  attributeOf(data: Instance, name: string): Value | undefined {
    if (!this.makesUp || !/(^|_)(names|ids|arns)$/.test(name)) return undefined;
    this.hasSamples = true;
    return stringList([0, 1, 2].map((position) => standInFor(`${data.label}.${name}[${position}]`)));
  }

  valueOf(variable: GraphNode, side: Side): Value {
    const pair = this.impact.pairOf(variable);
    const former = side === 'new' ? this.impact.effects.formerAddressOf(variable) : undefined;
    const predecessor = former === undefined ? undefined : this.impact.top.old.node(former);
    // A renamed variable that nothing here sets, or sets to what is not known, keeps the value that was made up for it.
    const known = predecessor && this.deploymentOn('new')?.inputOrThrow(variable.address);
    if (predecessor && (!known || timingOf(known))) return this.valueOf(predecessor, 'old');
    const [node, from] = pair.isEdited ? [variable, side] : [pair.node, 'old' as const];
    return cached(this.#values, node, () => {
      const { address } = node;
      const module = declaringModule(node);
      const deployment = this.deploymentOn(from);
      // Callers out of sight would have to pass something else, and nothing says what.
      if (!deployment && from === 'new' && pair.edited.has('type') && pair.old) return NOT_COMPUTED;
      const isOwn = deployment && module === node.path.module;
      const value = isOwn ? deployment.inputOrThrow(address) : inputValue(module, address, undefined, UNMARKED);
      if (value.kind !== 'unknown') return identified(value, address, []);
      const isUnset = originsOf([value.marks]).some(({ kind }) => kind === 'unset');
      if (!pair.old && isUnset && deployment) throw new EvaluationError('it is required, and nothing sets it');
      if (!this.makesUp || value.type.kind === 'any') return identified(value, address, []);
      this.hasSamples = true;
      const sample = sampleOf(value.type, address.slice('var.'.length));
      return inputValue(module, address, mark(sample, sensitivityOnly(value.marks)), UNMARKED);
    });
  }
}
