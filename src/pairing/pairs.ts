// Pairs a destroyed object with a created one where neither has another that it agrees with.
import { blockAddress } from '../migrate/one-time-files.js';
import { addTo, cached } from '../model/groups.js';
import { listed, PULL_STATE, type Refusal } from '../tree/refusal.js';
import { formatAddress } from '../values/address.js';
import { differingNames, factsOf, hasUnknown, signatureOf, textsIn } from './arguments.js';
import type { Configuration } from './configuration.js';
import type { Candidate, Objects } from './objects.js';
import type { Providers } from './providers.js';

export interface Pair {
  readonly old: Candidate;
  readonly fresh: Candidate;
}

export interface Leftover {
  readonly old: Candidate;
  readonly nearest: Candidate | undefined;
  readonly refusal: Refusal;
}

/** New objects that nothing tells apart, with the old ones that agree with them. */
interface Group {
  readonly fresh: readonly [Candidate, ...Candidate[]];
  readonly old: readonly Candidate[];
}

/** How many new objects are compared with one that is left over, to find the nearest. */
const MAX_COMPARED = 12;

const BY_HAND = 'write its `moved` block by hand';

/** Candidates by their type and by each of their facts, so that an object is compared with few. */
class Index {
  readonly #groups = new Map<string, Candidate[]>();

  constructor(candidates: readonly Candidate[]) {
    for (const each of candidates) for (const key of Index.#keysOf(each)) addTo(this.#groups, key, each);
  }

  /** Those of an object's type, and those that share each of its facts, the smallest group first. */
  around(candidate: Candidate): (readonly Candidate[])[] {
    return Index.#keysOf(candidate)
      .map((key) => this.#groups.get(key) ?? [])
      .sort((a, b) => a.length - b.length);
  }

  static #keysOf({ type, values }: Candidate): string[] {
    return [type, ...factsOf(values, type)];
  }
}

export function pairUp(
  { destroyed, created }: Objects,
  configuration: Configuration,
  providers: Providers,
): { pairs: Pair[]; leftovers: Leftover[] } {
  const differences = (old: Candidate, fresh: Candidate): string[] => [
    // Terraform's own provider stores each value as it was given.
    ...differingNames(old.values, fresh.values, old.change.provider === 'terraform.io/builtin/terraform'),
    ...(providers.reaches(old, fresh) === false ? ['provider'] : []),
  ];
  const argumentsOf = ({ address }: Candidate): readonly string[] =>
    configuration.resources.get(blockAddress(address))?.arguments ?? [];
  const unknownsOf = (fresh: Candidate): string[] =>
    argumentsOf(fresh).filter((name) => hasUnknown(fresh.values[name]));

  const alike = new Map<string, Candidate[]>();
  for (const each of created) addTo(alike, `${each.type} ${providers.keyOf(each)} ${signatureOf(each.values)}`, each);
  const index = new Index(destroyed);
  const groupsOf = new Map<Candidate, Group[]>();
  for (const fresh of alike.values() as Iterable<[Candidate, ...Candidate[]]>) {
    const old = (index.around(fresh[0])[0] ?? []).filter((each) => differences(each, fresh[0]).length === 0);
    for (const each of old) addTo(groupsOf, each, { fresh, old });
  }

  const refusals = new Map<Candidate, Leftover>();
  const unique: Pair[] = [];
  for (const [old, groups] of groupsOf) {
    const [{ fresh: all, old: rivals }] = groups as [Group];
    const [fresh] = all;
    if (groups.length > 1 || all.length > 1 || rivals.length > 1)
      refusals.set(old, { old, nearest: fresh, refusal: ambiguous(old, groups, unknownsOf(fresh)) });
    else if (providers.reaches(old, fresh)) unique.push({ old, fresh });
    else refusals.set(old, { old, nearest: fresh, refusal: unknownProvider(fresh) });
  }

  // An object whose arguments are all unknown agrees with anything. It takes one that held what another pair has.
  const isBlind = ({ fresh }: Pair): boolean =>
    unknownsOf(fresh).length > 0 && factsOf(argumentsOf(fresh).map((name) => fresh.values[name])).size === 0;
  const pairs = unique.filter((pair) => !isBlind(pair));
  const paired = new Set(pairs.flatMap(({ old }) => textsIn(old.values)));
  for (const { old, fresh } of unique.filter(isBlind)) {
    const held = textsIn(unknownsOf(fresh).map((name) => old.values[name]));
    if (held.length > 0 && held.every((text) => paired.has(text))) pairs.push({ old, fresh });
    else refusals.set(old, { old, nearest: fresh, refusal: allUnknown(fresh, unknownsOf(fresh)) });
  }

  const taken = new Set(pairs.flatMap(({ old, fresh }) => [old, fresh]));
  const free = new Index(created.filter((each) => !taken.has(each)));
  const unmatched = (old: Candidate): Leftover => {
    const near = new Set(free.around(old).flatMap((group) => group.slice(0, MAX_COMPARED)));
    const [nearest] = [...near]
      .slice(0, MAX_COMPARED)
      .map((fresh) => ({ fresh, names: differences(old, fresh) }))
      .sort((a, b) => a.names.length - b.names.length);
    return { old, nearest: nearest?.fresh, refusal: noMatch(nearest) };
  };
  const left = destroyed.filter((old) => !taken.has(old));
  return { pairs, leftovers: left.map((old) => cached(refusals, old, () => unmatched(old))) };
}

function ambiguous(old: Candidate, groups: readonly Group[], unknowns: readonly string[]): Refusal {
  const some = (all: readonly Candidate[], count: number): string => {
    const names = all.slice(0, 3).map(({ address }) => formatAddress(address));
    return listed(count > names.length ? [...names, `${count - names.length} more`] : names, 4);
  };
  const count = groups.reduce((sum, { fresh }) => sum + fresh.length, 0);
  const targets = some(
    groups.slice(0, 3).flatMap(({ fresh }) => fresh.slice(0, 3)),
    count,
  );
  const rivals = (groups[0] as Group).old;
  const others = some(
    rivals.slice(0, 4).filter((each) => each !== old),
    rivals.length - 1,
  );
  return {
    code: 'ambiguous',
    reason: `Its known arguments agree with those of ${targets}${count === 1 ? `, and so do those of ${others}` : ''}.`,
    hint: unknowns.length > 0 ? planAgain(unknowns) : `Only you know which is which, so ${BY_HAND}.`,
  };
}

function allUnknown({ address }: Candidate, unknowns: readonly string[]): Refusal {
  return {
    code: 'ambiguous',
    reason: `It could be ${formatAddress(address)}, but the plan knows none of the arguments of that.`,
    hint: planAgain(unknowns),
  };
}

function planAgain(unknowns: readonly string[]): string {
  return `The plan does not know all of ${listed(unknowns)}. Once the objects that it reads have their moves, plan and run again. Or ${BY_HAND}.`;
}

function unknownProvider({ address }: Candidate): Refusal {
  return {
    code: 'no-value',
    reason: `It agrees with ${formatAddress(address)}, but the plan does not show that both have the same provider configuration.`,
    hint: `Pass --pull-state, or --state with the output of \`terraform state pull\`. Or ${BY_HAND}.`,
    flag: PULL_STATE,
  };
}

function noMatch(nearest: { fresh: Candidate; names: readonly string[] } | undefined): Refusal {
  return {
    code: 'no-match',
    reason: nearest
      ? `The plan destroys it. The nearest new object, ${formatAddress(nearest.fresh.address)}, differs in ${listed(nearest.names, 10)}.`
      : 'The plan destroys it, and creates no object of its type that is not paired.',
    hint: nearest
      ? `If they are one object, put those arguments back and plan again, or ${BY_HAND}.`
      : 'If it is to stay, declare it again, or forget it with a `removed` block.',
  };
}
