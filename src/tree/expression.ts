import type { ModuleInstance } from '../analysis/module-instance.js';
import { deepMarks, originsOf } from '../values/marks.js';
import { bindingsAt } from '../analysis/scopes.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { unwrap } from '../model/body.js';
import { namesBound } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import { toJson } from '../values/json.js';
import { timingOf } from '../values/unknowns.js';
import type { Value } from '../values/value.js';
import { Collection } from './collection.js';
import type { Attribute } from './attribute.js';
import type { For } from './for.js';
import type { Literal, ObjectExpression, Template, Tuple } from './literals.js';
import { Node } from './node.js';
import type { Binary, Call, Conditional, Parentheses, Unary } from './operations.js';
import type { Reference } from './reference.js';
import type { Name, Traversal } from './traversal.js';

/** The value of an expression for one instance of its block, in one deployment. */
export interface Evaluation {
  /** Undefined where the module's callers are out of sight. */
  readonly deployment: string | undefined;
  /** The module instance, such as `module.vpc["blue"]`; empty in a root, and undefined if its key is not known or is secret. */
  readonly module: string | undefined;
  /** `known-at-plan` is known to Terraform when it plans, but not to us. */
  readonly status: 'known' | 'sensitive' | 'known-at-plan' | 'known-after-apply' | 'unknown-timing';
  /** As JSON; present only when the status is `known`. */
  readonly value?: unknown;
}

const STATUS = { plan: 'known-at-plan', apply: 'known-after-apply', unsure: 'unknown-timing' } as const;

/** A value in code, or a part of one. Its `kind` tells which members it has. */
export type Expression =
  | Literal
  | Template
  | Tuple
  | ObjectExpression
  | Reference
  | Name
  | Traversal
  | Call
  | For
  | Conditional
  | Unary
  | Binary
  | Parentheses;

/** What every expression has. */
export abstract class ExpressionNode extends Node {
  /** @internal */
  declare readonly syntax: ast.Expression;

  /** @internal */
  constructor(syntax: ast.Expression, parent: Node, between: readonly ast.Node[]) {
    super(parent, between);
    this.syntax = syntax;
  }

  /** The string, number, boolean or null that it spells out; undefined for anything else. */
  get literal(): string | number | boolean | null | undefined {
    const inner = unwrap(this.syntax);
    if (inner.kind === 'keyword') return inner.value;
    if (inner.kind === 'unary' && inner.operator === '-' && inner.operand.kind === 'number')
      return -Number(inner.operand.text);
    return literalKey(inner);
  }

  /** For a call, the function's name. */
  get name(): string | undefined {
    return this.syntax.kind === 'call' ? this.syntax.name : undefined;
  }

  /** A list's elements, or a call's arguments. */
  elements(): Collection<Expression> {
    const inner = this.unwrapped;
    const hasElements = inner.syntax.kind === 'tuple' || inner.syntax.kind === 'call';
    return new Collection(hasElements ? (inner.children as Expression[]) : [], this.module);
  }

  /** An object's properties. */
  properties(): Collection<Attribute> {
    const inner = this.unwrapped;
    return new Collection(inner.syntax.kind === 'object' ? (inner.children as Attribute[]) : [], this.module);
  }

  /** Its value in each deployment, for each instance of its module and its block. */
  evaluate(): Evaluation[] {
    const gate = gateOf(this.module);
    return this.module.instances.flatMap((instance) =>
      this.valuesIn(instance).map((value): Evaluation => {
        const where = {
          deployment: instance.deployment?.name,
          module: gate.hasSecretKey(instance.address ?? '') ? undefined : instance.address,
        };
        const timing = timingOf(value);
        if (timing === 'plan' && lacksInput(value)) this.module.lacksValue();
        if (gate.whySecret(value)) return { ...where, status: 'sensitive' };
        return timing ? { ...where, status: STATUS[timing] } : { ...where, status: 'known', value: toJson(value) };
      }),
    );
  }

  /** @internal Its value for each instance of its block and each turn of the loops around it. */
  valuesIn(instance: ModuleInstance): Value[] {
    return bindingsAt(instance, this.syntaxPath).map((bindings) => instance.evaluate(this.syntax, bindings));
  }

  /** Without the parentheses and the `"${...}"` around it. */
  get unwrapped(): Expression {
    const inner = unwrap(this.syntax);
    return this.descend(inner);
  }

  /** With the parentheses and the `"${...}"` around it. */
  get wrapped(): Expression {
    const { parent } = this;
    const isWrapper = parent instanceof ExpressionNode && unwrap(parent.syntax) === unwrap(this.syntax);
    return isWrapper ? parent.wrapped : (this as Node as Expression);
  }
}

export function isExpression(node: Node | undefined): node is Expression {
  return node instanceof ExpressionNode;
}

/** @internal The innermost loop or dynamic block that declares a name for the last node of a path. */
export function binderOf(name: string, path: readonly ast.Node[]): ast.For | ast.ForDirective | ast.Block | undefined {
  const binder = path.findLast(
    (parent, i) => i < path.length - 1 && namesBound(parent, path[i + 1] as ast.Node)?.includes(name),
  );
  return binder as ast.For | ast.ForDirective | ast.Block | undefined;
}

/** Whether a value rests on a variable that is not set, or on a file or an expression that is at fault. */
function lacksInput(value: Value): boolean {
  return originsOf([deepMarks(value)]).some(({ kind }) => kind === 'unset' || kind === 'invalid');
}
