import { isSwitch } from '../../analysis/expansion.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { alwaysHasValue, cannotFail, isEquality } from '../../flow/any-input.js';
import { valuesOf } from '../../flow/values.js';
import type { Block } from '../../tree/block.js';
import { enabledOf, forEachOf } from '../../tree/blocks.js';
import { copyOf } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { isMultiline, traversalsIn } from '../../tree/expressions.js';
import { withOpenInputs } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import { isSameCode } from '../../tree/same-code.js';
import type { ExistenceCondition } from './existence.js';
import { type Use, useOf } from './nested-blocks.js';
import type { Origin } from './origin.js';

export function referencesIn(node: Node): Reference[] {
  return traversalsIn(node).filter((each) => each.kind === 'reference');
}

function conjunctsOf(condition: Expression): Expression[] {
  const node = condition.unwrapped;
  const sides = node.kind === 'binary' && node.operator === '&&' ? [node.left, node.right] : [];
  return [condition, node, ...sides.flatMap(conjunctsOf)];
}

/** The parent's `count`, `for_each` or `enabled`, and the places that read them in the code that one new resource gets. */
export class ParentRepetition {
  readonly parent: Block;
  readonly count: Expression | undefined;
  readonly forEach: Expression | undefined;
  readonly enabled: Expression | undefined;
  /** Of `count.index` or `each.key`. */
  readonly keyUses: readonly Use[];
  readonly valueUses: readonly Use[];

  constructor({ split, nodes }: Origin) {
    this.parent = split.parent;
    this.count = this.parent.attribute('count')?.value;
    this.forEach = forEachOf(this.parent);
    this.enabled = enabledOf(this.parent)?.value;
    const references = [...nodes, ...split.inherited].flatMap(referencesIn);
    const usesOf = (wanted: string): Use[] =>
      references.flatMap((each) => (each.address === wanted ? useOf(each) : []));
    this.keyUses = usesOf(this.count ? 'count.index' : 'each.key');
    this.valueUses = this.forEach ? usesOf('each.value') : [];
  }

  /** A collection with the keys of the `for_each`. A long one is repeated only if the nested block reads its values. */
  get instances(): Fragment {
    const forEach = (this.forEach as Expression).unwrapped;
    return isMultiline(forEach) && this.valueUses.length === 0 ? this.parent.ref() : copyOf(forEach);
  }

  /** The parent's instance with this key, or the parent itself if it is not repeated. */
  instanceAt(key: Fragment): Fragment {
    return this.count || this.forEach ? hcl`${this.parent.ref()}[${key}]` : this.parent.ref();
  }

  /** Code for the number of instances. A sensitive value may decide a `count`, but no `for_each` of a resource or an import. */
  get size(): Fragment {
    if (this.enabled) return hcl`${this.condition} ? 1 : 0`;
    return this.#isSensitive ? hcl`length(${this.parent.ref()})` : copyOf((this.count as Expression).unwrapped);
  }

  /** Code for the `c` of `count = c ? 1 : 0`, or of `enabled = c`. */
  get condition(): Fragment | undefined {
    const own = this.#switch;
    if (!own) return undefined;
    return this.#isSensitive ? hcl`${this.size} > 0` : copyOf(own);
  }

  /** Those of some conditions that do not repeat the parent's own switch, or a side of its `&&`. */
  notImplied(conditions: readonly ExistenceCondition[]): ExistenceCondition[] {
    const own = this.#switch;
    const holding = (own ? conjunctsOf(own) : []).flatMap((each) => [
      copyOf(each),
      hcl`coalesce(${copyOf(each)}, false)`,
    ]);
    return conditions.filter(({ code }) => !holding.some((each) => isSameCode(each, code())));
  }

  /** Whether the `count` may be more than 1. */
  get countsSeveral(): boolean {
    return this.count !== undefined && !isSwitch(this.count.syntax, this.count.module.model);
  }

  /** Whether it may have several instances. */
  get isMany(): boolean {
    return this.forEach !== undefined || this.countsSeveral;
  }

  /** Whether a condition or a collection must stay unevaluated where the parent has no instance, since it may fail there. */
  guards(code: Expression): boolean {
    if (!this.#mayHaveNoInstance || alwaysHasValue(code)) return false;
    if (!this.forEach) return true;
    // Terraform tries the `if` of a loop once even over nothing, with the loop's variables unknown.
    const references = referencesIn(code.unwrapped);
    const isEach = ({ address }: Reference): boolean => address.startsWith('each.');
    const isHarmless = (reference: Reference): boolean =>
      isEach(reference) ||
      (isEquality(reference.wrapped.parent as Expression) ? cannotFail : alwaysHasValue)(reference);
    return !references.some(isEach) || !references.every(isHarmless);
  }

  get #switch(): Expression | undefined {
    if (this.enabled) return this.enabled.unwrapped;
    const count = this.count?.unwrapped;
    const isOneOrNone = count?.kind === 'conditional' && count.whenTrue.literal === 1 && count.whenFalse.literal === 0;
    return isOneOrNone ? count.condition : undefined;
  }

  get #mayHaveNoInstance(): boolean {
    const { timing, instances } = withOpenInputs(this.parent.module).expand(this.parent.address);
    return timing !== undefined || instances.length === 0;
  }

  get #isSensitive(): boolean {
    return this.count !== undefined && valuesOf(this.count).some(({ marks }) => marks.sensitive);
  }
}
