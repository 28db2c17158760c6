// The lists of ids that a remote module returns. Its other outputs give the name at each position.
import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  hasKeysKnownAfterApply,
  Iteration,
  listOutputOf,
  type NamedList,
  namesFor,
  pairsOf,
  prefixed,
  repetitionOf,
  type Value,
  withSteps,
} from '#analysis';
import { clauseOverMap, listByClause } from './clauses.js';
import type { Clause, Entry, Keyed, Scope } from './keyed.js';

/** One such output of a module call. Each method takes an instance of the call, as code or as a value. */
class RegistryList {
  constructor(
    private readonly name: string,
    private readonly facts: NamedList,
  ) {}

  keyAt(instance: Fragment, index: Fragment): Fragment {
    const [first = index, ...rest] = this.facts.namesIn(instance).map((names) => hcl`${names}[${index}]`);
    return rest.reduce(prefixed, first);
  }

  clause(instance: Fragment, taken: ReadonlySet<string>): Clause {
    const clause = clauseOverMap(withSteps(instance, [this.name]), 'i', 'id', taken);
    return { ...clause, key: this.keyAt(instance, clause.key) };
  }

  entries(iteration: Iteration, instance: Value): Entry[] {
    const key = this.keyAt(hcl`instance`, hcl`i`);
    return pairsOf(iteration.follow(instance, [this.name])).map(({ key: i, value }) => {
      return { key: iteration.with({ instance, i }).valueOf(key), value, oldKey: i, madeOf: [value] };
    });
  }

  /** The output of one instance, which `at` reads. */
  of(at: Expression, instance: Fragment, scope: Scope): Keyed {
    return {
      ...listByClause(scope, (taken) => this.clause(instance, taken)),
      names: [this.name, ...namesFor(at)],
      noun: this.facts.noun,
      entries: (iteration) => this.entries(iteration, iteration.valueOf(instance)),
      inLoop: { variable: 'i', key: (index) => this.keyAt(instance, index) },
    };
  }
}

/** Undefined unless the output is known, and the call's arguments are in each instance such that the facts hold. */
export function registryList(call: Block, name: string): RegistryList | undefined {
  const facts = listOutputOf(call, name);
  if (!facts) return undefined;
  const lists = call.module.instances.flatMap((instance) => {
    const value = instance.valueOf(call.address);
    const all = repetitionOf(call) ? pairsOf(value).map((pair) => pair.value) : [value];
    return all.map((each) => new Iteration(instance).follow(each, [name]));
  });
  return lists.some(hasKeysKnownAfterApply) ? undefined : new RegistryList(name, facts);
}
