import type { Code } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { type ReferenceNode, rootOf, stepsOf, targetOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import type { Module } from './module.js';
import { checkedName } from './names.js';
import type { Node } from './node.js';
import type { TraversalStep } from './steps.js';
import { TraversalNode } from './traversal.js';

/**
 * What the place of a reference takes. All but `value` take an address, whose keys must be written out: `depends_on`,
 * `replace_triggered_by`, the `to` of an import, and what a test overrides, replaces or expects to fail.
 */
export type Role = 'value' | 'dependency' | 'trigger' | 'import' | 'test-target';

/** @internal Where a reference's address is in its code. */
export interface AddressSyntax {
  readonly address: string;
  /** The code that has the address and the steps. Only in a quoted entry is it not the node's own. */
  readonly traversal: ReferenceNode;
  /** How many steps come before those that follow the address. */
  readonly used: number;
  /** Where the address starts, if that is not at the start of the traversal. */
  readonly start?: number;
}

/** An expression that starts with the address of something, with all its steps: `aws_subnet.private[0].id`. */
export class Reference extends TraversalNode {
  readonly kind = 'reference';
  /** What it refers to: `aws_subnet.private`, `var.zones`, `module.vpc`, `count.index`. */
  readonly address: string;
  readonly #at: AddressSyntax;

  /** @internal */
  constructor(
    syntax: ast.Expression,
    parent: Node,
    between: readonly ast.Node[],
    at: AddressSyntax = addressIn(syntax as ReferenceNode),
  ) {
    super(syntax, parent, between);
    this.address = at.address;
    this.#at = at;
  }

  /** The block or local value that it refers to, if the module declares one. */
  get declaration(): Block | Attribute | undefined {
    return this.scope.declaration(this.address);
  }

  /** The attribute or output that it reads, after any instance key or splat; undefined if it takes the whole object. */
  get attribute(): string | undefined {
    return this.attributeStep?.name;
  }

  /** What its place takes: a value, or an address of some kind. */
  get role(): Role {
    const { wrapped } = this;
    const holder = wrapped.parent?.kind === 'tuple' ? wrapped.parent.parent : wrapped.parent;
    if (holder?.kind !== 'attribute' || holder.parent?.kind !== 'block') return 'value';
    const { keyword } = holder.parent;
    if (holder.name === 'depends_on' && /^(resource|data|module|output|ephemeral)$/.test(keyword)) return 'dependency';
    if (holder.name === 'replace_triggered_by' && keyword === 'lifecycle') return 'trigger';
    if (holder.name === 'to' && keyword === 'import') return 'import';
    const isTest = this.file.model.role === 'test' && keyword !== 'variables';
    return isTest && /^(target|replace|expect_failures)$/.test(holder.name) ? 'test-target' : 'value';
  }

  /** Makes it refer to something else, and keeps the steps after the address. */
  retarget(address: Code): void {
    this.upTo(0).replaceWith(address);
  }

  /** Makes it read another attribute or output in place of `attribute`. */
  renameAttribute(name: string): void {
    const step = this.attributeStep;
    if (!step) throw new TypeError(`${this.source} reads no attribute, so there is none to rename.`);
    step.replaceWith(step.kind === 'index' ? hcl`[${name}]` : `.${checkedName(name)}`);
  }

  /** @internal The module in which its address counts. */
  get scope(): Module {
    return this.module;
  }

  /** @internal */
  protected get attributeStep(): TraversalStep | undefined {
    const [first, second] = this.steps;
    const picksInstance =
      first?.kind === 'splat' ||
      (first?.kind === 'index' && (this.scope.model.repetition(this.address) || !this.declaration));
    const step = picksInstance ? second : first;
    return step?.name === undefined ? undefined : step;
  }

  /** @internal */
  protected override get stepSyntax(): readonly ast.Step[] {
    return stepsOf(this.#at.traversal).slice(this.#at.used);
  }

  /** @internal */
  protected override get startSpan(): ast.Span {
    const { traversal, used, start = traversal.start } = this.#at;
    const last = stepsOf(traversal)[used - 1] ?? (traversal.kind === 'traversal' ? traversal.source : traversal);
    return { start, end: last.end };
  }
}

/** @internal */
export function addressIn(traversal: ReferenceNode): AddressSyntax {
  const { address, used } = targetOf(rootOf(traversal) as string, stepsOf(traversal));
  return { address, used, traversal };
}
