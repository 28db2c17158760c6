import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { render } from '../edit/resolve.js';
import type * as ast from '../syntax/ast.js';
import { copyOf } from '../tree/copy.js';
import type { Expression } from '../tree/expression.js';
import type { TraversalStep } from '../tree/steps.js';
import { isIdentifier } from '../syntax/quote.js';
import { ANY, type PathStep } from './paths.js';

/** A step that the code has, or one that it could have: the name of an attribute, or `ANY` for a splat. */
export type Step = TraversalStep | string | typeof ANY;

/** The steps of a reference, a name or a traversal. No other expression has any. */
export function stepsIn(node: Expression): readonly TraversalStep[] {
  return 'steps' in node ? node.steps : [];
}

/** Code that takes these steps from `base`. */
export function withSteps(base: Fragment, steps: readonly Step[]): Fragment {
  return steps.reduce<Fragment>((code, step) => {
    if (typeof step === 'string') return hcl`${code}.${hcl.raw(step)}`;
    if (step === ANY || step.kind === 'splat') return hcl`${code}[*]`;
    return step.kind === 'index' ? hcl`${code}[${copyOf(step.key)}]` : hcl`${code}.${hcl.raw(step.name)}`;
  }, base);
}

export function syntaxOfStep(step: Step): ast.Step {
  if (typeof step === 'string') return { kind: 'attribute-step', name: step, start: 0, end: 0 };
  return step === ANY ? { kind: 'splat-step', legacy: false, start: 0, end: 0 } : step.span;
}

/**
 * An expression with only its first `kept` steps, and then some others: `var.net.ids` for the `var.net` in the code, or
 * `aws_subnet.a` for `aws_subnet.a[*].id`. It has no node, but it can be evaluated and written.
 */
export class Selection {
  constructor(
    readonly node: Expression,
    readonly kept: number = stepsIn(node).length,
    readonly added: readonly Step[] = [],
  ) {}

  /** The steps after the address, the name or the operand that it starts with. */
  get steps(): Step[] {
    return [...stepsIn(this.node).slice(0, this.kept), ...this.added];
  }

  /** Whether it is just its node. */
  get isWhole(): boolean {
    return this.kept === stepsIn(this.node).length && this.added.length === 0;
  }

  /** @internal */
  get syntax(): ast.Expression {
    const { syntax } = this.node;
    if (this.isWhole) return syntax;
    const [source, own] = syntax.kind === 'traversal' ? [syntax.source, syntax.steps] : [syntax, []];
    const steps = [...own.slice(0, own.length - stepsIn(this.node).length), ...this.steps.map(syntaxOfStep)];
    return steps.length > 0 ? { start: source.start, end: source.end, kind: 'traversal', source, steps } : source;
  }

  /** A copy, which takes none of the change's edits. */
  toFragment(): Fragment {
    const { node, kept, added } = this;
    return withSteps(hcl.raw(render('upTo' in node ? node.upTo(kept) : node)), added);
  }
}

/** The names in `.a["b"]`; undefined if a step is anything else. */
export function attributeNames(steps: readonly Step[]): string[] | undefined {
  const names = steps.map((step) => (typeof step === 'object' ? step.name : step));
  return names.every((name): name is string => typeof name === 'string' && isIdentifier(name)) ? names : undefined;
}

/** Goes into objects that are written out, as far as they have these properties. It gives the rest of the path too. */
export function writtenPart<Item extends PathStep>(
  value: Expression,
  path: readonly Item[],
): { value: Expression; path: readonly Item[] } {
  const property = path.length === 0 ? undefined : [...value.properties()].findLast(({ name }) => name === path[0]);
  return property ? writtenPart(property.value, path.slice(1)) : { value, path };
}

/** Whether an expression is this loop variable, with no steps. */
export function isBareName(node: Expression | undefined, name: string | undefined): boolean {
  return node?.kind === 'name' && node.root === name && node.steps.length === 0;
}
