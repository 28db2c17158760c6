import { isDeepStrictEqual } from 'node:util';
import type { Move } from '../tree/state-changes.js';
import { canonical, withoutKeys } from '../values/address-text.js';
import { AllowedUpdates } from './allowed-updates.js';
import { Moves } from './moves.js';
import { describeOmissions } from './omissions.js';
import type { Plan, PlannedChange, ResourceChange } from './plan.js';
import { marksAny, surpriseOf } from './surprises.js';

/** What a rewrite says that it does to one deployment's plan. All but `moves` are addresses without instance keys. */
export interface Expectation {
  readonly moves: readonly Move[];
  /** Each instance is imported, and needs no change. */
  readonly imports: readonly string[];
  /** Instances may be created. */
  readonly creates: readonly string[];
  /** These drifted before, and now need no change. */
  readonly settles: readonly string[];
  /** What the user lets any resource or output change in place. */
  readonly updates?: AllowedUpdates;
}

/** Sentences that hold no value. */
export interface Comparison {
  readonly failures: string[];
  /** What the plan would do with or without the rewrite. */
  readonly drift: string[];
  /** The allowed updates. Absent if there are none. */
  readonly updates?: string[];
}

/** Compares the plans of the old code and the new. `before` is undefined if the old code could not be planned. */
export function compare(before: Plan | undefined, after: Plan, expected: Expectation): Comparison {
  const partial = after.partial ?? before?.partial;
  if (partial) {
    const advice = 'Take -target, -exclude and -refresh-only out of extra_arguments, or of the wrapper that adds them.';
    return { failures: [`${describeOmissions(partial)} ${advice}`], drift: [] };
  }
  const hasState = after.resources.some(({ action, isImport }) => action !== 'create' && !isImport);
  if (!hasState && expected.moves.length + expected.imports.length > 0) {
    const failure =
      'The state is empty, so nothing can be moved or adopted. Check the backend and the workspace, or pass --undeployed.';
    return { failures: [failure], drift: [] };
  }
  const review = new Review(before, after, expected);
  for (const change of after.resources) review.resource(change);
  for (const change of after.outputs) review.output(change);
  review.extras();
  review.omissions();
  const { failures, drift, updates } = review;
  return { failures, drift, ...(updates.length > 0 && { updates }) };
}

class Review {
  readonly failures: string[] = [];
  readonly drift: string[] = [];
  readonly updates: string[] = [];
  readonly #allowed: AllowedUpdates;
  readonly #moves: Moves;
  readonly #imports: ReadonlySet<string>;
  readonly #creates: ReadonlySet<string>;
  readonly #settles: ReadonlySet<string>;
  readonly #earlierByOrigin = new Map<string, ResourceChange>();
  readonly #earlierByDestination = new Map<string, ResourceChange>();
  readonly #earlierOutputs: ReadonlyMap<string, PlannedChange>;
  readonly #paired = new Set<ResourceChange>();
  readonly #taken = new Set<Move>();
  /** Moves with an instance at their destination that was there all along. */
  readonly #occupied = new Set<Move>();

  constructor(
    private readonly before: Plan | undefined,
    private readonly after: Plan,
    expected: Expectation,
  ) {
    this.#allowed = expected.updates ?? new AllowedUpdates();
    this.#moves = new Moves(expected.moves);
    this.#imports = new Set(expected.imports);
    this.#creates = new Set(expected.creates);
    this.#settles = new Set(expected.settles);
    this.#earlierOutputs = new Map(before?.outputs.map((change) => [change.address, change]));
    for (const change of before?.resources ?? []) {
      this.#earlierByOrigin.set(objectKey(originOf(change), change), change);
      this.#earlierByDestination.set(objectKey(this.#moves.follow(change.address).destination, change), change);
    }
  }

  resource(change: ResourceChange): void {
    // What is still to be created or imported is not in state, so only its destination ties the two plans together.
    const earlier =
      this.#earlierByOrigin.get(objectKey(originOf(change), change)) ??
      this.#earlierByDestination.get(objectKey(canonical(change.address), change));
    if (earlier) this.#paired.add(earlier);
    const block = withoutKeys(change.address);
    const isMoved = this.#checkMove(change, earlier);
    this.#checkImport(change, earlier, block);
    if (change.action === 'no-op' || this.#takeAllowed(change)) return;

    const sentence = describe(change);
    // What is not deployed yet has no drift to end.
    const isNew = change.action === 'create' && earlier?.action === 'create';
    // State alone asks for these, wherever the instance lives.
    const isDoomed = change.deposed !== undefined || (change.isTainted && earlier?.isTainted === true);
    if (isMoved && isDoomed) this.#checkDrift(change, earlier);
    else if (isMoved) this.failures.push(`${sentence}, but should only move.`);
    else if (this.#imports.has(block)) this.failures.push(`${sentence}, but should only be imported.`);
    else if (this.#settles.has(block) && !isNew)
      this.failures.push(`${sentence}, but the rewrite should have ended that.`);
    else if (change.action !== 'create' || !this.#creates.has(block)) this.#checkDrift(change, earlier);
  }

  output(change: PlannedChange): void {
    if (change.action === 'no-op' || this.#takeAllowed(change)) return;
    const earlier = this.#earlierOutputs.get(change.address);
    // A wrong variable file changes an output alike in both plans, and may show nowhere else.
    if (earlier && change.action === 'update' && !marksAny(change.afterUnknown) && isSameChange(earlier, change)) {
      this.failures.push(`${describe(change)}, even without the rewrite. Check the variables, or apply that first.`);
    } else this.#checkDrift(change, earlier);
  }

  extras(): void {
    const earlier = new Set(this.before?.extras.map(({ action, address }) => `${action} ${address}`));
    for (const { action, address } of this.after.extras) {
      const list = earlier.has(`${action} ${address}`) ? this.drift : this.failures;
      list.push(`The plan would ${action} ${address}.`);
    }
  }

  omissions(): void {
    // A move with nothing at either end, as for a resource that is switched off here, has nothing to do.
    for (const move of this.#occupied) {
      if (!this.#taken.has(move)) this.failures.push(`${move.from} would not move to ${move.to}.`);
    }
    const planned = new Set(this.after.resources.map(({ address }) => withoutKeys(address)));
    for (const block of this.#imports) {
      if (!planned.has(block) && !this.after.declared.has(block)) this.failures.push(`${block} would not be imported.`);
    }
    for (const earlier of this.before?.resources ?? []) {
      if (this.#paired.has(earlier) || this.#creates.has(withoutKeys(earlier.address))) continue;
      this.failures.push(`${earlier.address} is in the plan of the old code, but not in that of the new.`);
    }
  }

  /** Lists a change among the allowed updates, and returns whether it is one. */
  #takeAllowed(change: PlannedChange): boolean {
    const isAllowed = this.#allowed.covers(change);
    if (isAllowed) this.updates.push(`${describe(change)}.`);
    return isAllowed;
  }

  /** Returns whether the rewrite was to move this instance. */
  #checkMove(change: ResourceChange, earlier: ResourceChange | undefined): boolean {
    const start = earlier?.address ?? change.previousAddress ?? change.address;
    const { destination, taken } = this.#moves.follow(start);
    const arrivals = this.#moves.into(change.address);
    for (const move of taken) this.#taken.add(move);
    if (destination === canonical(change.address)) {
      if (change.action === 'no-op') for (const move of arrivals) this.#occupied.add(move);
    } else if (taken.size > 0) {
      this.failures.push(`${start} would not move to ${destination}.`);
    } else if (this.before) {
      // Without a first plan, this may be a move that was waiting in the old code.
      this.failures.push(`${start} would move to ${change.address}, which the rewrite did not declare.`);
    }
    return taken.size + arrivals.length > 0;
  }

  #checkImport(change: ResourceChange, earlier: ResourceChange | undefined, block: string): void {
    if (this.#imports.has(block)) {
      const isMissing = change.action === 'no-op' && !change.isImport && !earlier;
      if (isMissing) this.failures.push(`${change.address} would not be imported.`);
    } else if (change.isImport && this.before && !earlier?.isImport) {
      this.failures.push(`${change.address} would be imported, which the rewrite did not declare.`);
    }
  }

  #checkDrift(change: PlannedChange, earlier: PlannedChange | undefined): void {
    const sentence = describe(change);
    // Declared creations take over parts of others, as routes do of a new table, so those may differ in detail.
    const wasToBeCreated = !this.before || (earlier?.action === 'create' && this.#creates.size > 0);
    if ((change.action === 'create' && wasToBeCreated) || (earlier && isSameChange(earlier, change))) {
      this.drift.push(`${sentence}.`);
    } else if (earlier && this.#allowed.coversBesides(earlier, change)) {
      this.drift.push(`${sentence}, as without the rewrite but for the allowed attributes.`);
    } else if (earlier && earlier.action !== 'no-op') {
      this.failures.push(`${sentence}, and not as it would without the rewrite.`);
    } else this.failures.push(`${sentence}.`);
  }
}

/** Its address in state. */
function originOf({ previousAddress, address }: ResourceChange): string {
  return canonical(previousAddress ?? address);
}

/** An instance may have deposed objects beside its current one. */
function objectKey(address: string, { deposed }: ResourceChange): string {
  return deposed ? `${address} ${deposed}` : address;
}

function isSameChange(a: PlannedChange, b: PlannedChange): boolean {
  return (
    a.action === b.action && isDeepStrictEqual(a.after, b.after) && isDeepStrictEqual(a.afterUnknown, b.afterUnknown)
  );
}

function describe(change: PlannedChange): string {
  const { address, action, attributes } = surpriseOf(change);
  return `The plan would ${action} ${address}${attributes.length > 0 ? ` (${attributes.join(', ')})` : ''}`;
}
