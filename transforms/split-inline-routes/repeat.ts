import { type Attribute, type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import { addressesIn, copyOf, type ModuleInstance } from '#analysis';
import { forEachOf } from '../shared/blocks.js';
import { branchesOf, isMultiline, isReference } from '../shared/expressions.js';
import { isInvalid } from '../shared/values.js';
import { type Route, type Use, usesOf } from './routes.js';

/** The table's `count` or `for_each`, and the places in it that read them. */
export class Repeat {
  readonly count: Expression | undefined;
  readonly forEach: Expression | undefined;
  readonly keyUses: readonly Use[];
  readonly valueUses: readonly Use[];

  constructor(
    readonly table: Block,
    route: Route,
  ) {
    this.count = table.attribute('count')?.value;
    this.forEach = forEachOf(table);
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
    return hcl`${this.table.ref()}[${key}].id`;
  }

  /** The `c` of `count = c ? 1 : 0`. */
  get condition(): Expression | undefined {
    const count = this.count?.unwrapped;
    if (count?.syntax.kind !== 'conditional') return undefined;
    const [whenTrue, whenFalse] = branchesOf(count) ?? [];
    return whenTrue?.literal === 1 && whenFalse?.literal === 0 ? count.child(count.syntax.condition) : undefined;
  }

  /** Whether code may fail where the count is 0, where the table never evaluated it. */
  guards(code: Expression): boolean {
    if (!this.count || this.count.literal !== undefined) return false;
    const { module } = this.table;
    const counted = addressesIn(this.count.syntax);
    const inner = code.unwrapped;
    const onlyCompares = (reference: Reference): boolean => {
      const around = reference.wrapped.parent?.syntax;
      return around?.kind === 'binary' && (around.operator === '==' || around.operator === '!=');
    };
    const mayFail = (reference: Reference): boolean => {
      if (reference.steps.length > 0) return true;
      if (onlyCompares(reference) || reference.address === 'count.index') return false;
      const fallback = module.block(reference.address)?.attribute('default')?.value.literal;
      const isNull = module.instances.some((instance) => instance.valueOf(reference.address).kind === 'null');
      return isNull || fallback === null || counted.has(reference.address);
    };
    const fails = (instance: ModuleInstance): boolean => isInvalid(instance.evaluate(code.syntax).marks);
    return (
      [...(isReference(inner) ? [inner] : []), ...inner.find('reference')].some(mayFail) || module.instances.some(fails)
    );
  }
}

/** What a table's routes take over from it. */
function sharedArguments(table: Block): (Attribute | Block)[] {
  return [...['provider', 'region'].flatMap((name) => table.attribute(name) ?? []), ...table.blocks('timeouts')];
}
