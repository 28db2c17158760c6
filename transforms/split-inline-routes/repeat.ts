import { type Attribute, type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  alwaysHasValue,
  branchesOf,
  cannotFail,
  copyOf,
  enabledOf,
  forEachOf,
  isEquality,
  isMultiline,
  valuesOf,
  withOpenInputs,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { type Route, type Use, usesOf } from './routes.js';

/** The table's `count`, `for_each` or `enabled`, and the places in it that read them. */
export class Repeat {
  readonly count: Expression | undefined;
  readonly forEach: Expression | undefined;
  readonly enabled: Expression | undefined;
  readonly keyUses: readonly Use[];
  readonly valueUses: readonly Use[];

  constructor(
    readonly table: Block,
    route: Route,
  ) {
    this.count = table.attribute('count')?.value;
    this.forEach = forEachOf(table);
    this.enabled = enabledOf(table)?.value;
    const scopes = [route.node, ...(route.branch ? [route.branch.condition] : []), ...sharedArguments(table)];
    this.keyUses = scopes.flatMap((scope) =>
      this.count ? usesOf(scope, 'count', 'index') : usesOf(scope, 'each', 'key'),
    );
    this.valueUses = this.forEach ? scopes.flatMap((scope) => usesOf(scope, 'each', 'value')) : [];
  }

  /** A collection with the keys of the `for_each`. A long one is repeated only if the route reads its values. */
  get instances(): Fragment {
    const forEach = (this.forEach as Expression).unwrapped;
    return isMultiline(forEach) && this.valueUses.length === 0 ? this.table.ref() : copyOf(forEach);
  }

  idAt(key: Fragment): Fragment {
    return this.count || this.forEach ? hcl`${this.table.ref()}[${key}].id` : this.table.ref('id');
  }

  /** Code for the `count`. A sensitive value may decide that, but no `for_each` of a route or of its import. */
  get size(): Fragment {
    if (this.enabled) return hcl`${this.condition} ? 1 : 0`;
    return this.#isSensitive ? hcl`length(${this.table.ref()})` : copyOf((this.count as Expression).unwrapped);
  }

  /** Code for the `c` of `count = c ? 1 : 0`, or of `enabled = c`. */
  get condition(): Fragment | undefined {
    if (this.enabled) return copyOf(this.enabled.unwrapped);
    const count = this.count?.unwrapped;
    if (count?.syntax.kind !== 'conditional') return undefined;
    const [whenTrue, whenFalse] = branchesOf(count) ?? [];
    if (whenTrue?.literal !== 1 || whenFalse?.literal !== 0) return undefined;
    return this.#isSensitive ? hcl`${this.size} > 0` : copyOf(count.child(count.syntax.condition));
  }

  /** Whether some input leaves the table without an instance, so that none of its code is evaluated. */
  get mayBeOff(): boolean {
    const { timing, instances } = withOpenInputs(this.table.module).expand(this.table.address);
    return timing !== undefined || instances.length === 0;
  }

  /** Whether a condition or a collection must stay unevaluated where the table is off, since it may fail there. */
  guards(code: Expression): boolean {
    if (!this.mayBeOff || alwaysHasValue(code)) return false;
    if (!this.forEach) return true;
    // Terraform tries the `if` of a loop once even over nothing, with the loop's variables unknown.
    const inner = code.unwrapped;
    const references = [...(isReference(inner) ? [inner] : []), ...inner.find('reference')];
    const isEach = ({ address }: Reference): boolean => address.startsWith('each.');
    const isHarmless = (reference: Reference): boolean =>
      isEach(reference) ||
      (isEquality(reference.wrapped.parent as Expression) ? cannotFail : alwaysHasValue)(reference);
    return !references.some(isEach) || !references.every(isHarmless);
  }

  get #isSensitive(): boolean {
    return this.count !== undefined && valuesOf(this.count).some(({ marks }) => marks.sensitive);
  }
}

/** What a table's routes take over from it. */
function sharedArguments(table: Block): (Attribute | Block)[] {
  return [...['provider', 'region'].flatMap((name) => table.attribute(name) ?? []), ...table.blocks('timeouts')];
}
