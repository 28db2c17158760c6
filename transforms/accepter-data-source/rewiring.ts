import type { Attribute, AttributeStep, Block, Change, Expression, Fragment } from 'tf-codemod';
import {
  areWrittenAlike,
  argumentAround,
  argumentOf,
  behindLocals,
  cached,
  callsOn,
  choicesIn,
  copyOf,
  copyWith,
  expectUpdateAt,
  factsOf,
  feeds,
  fileAndLine,
  forEachOf,
  haveSameInstances,
  instanceCode,
  isFixedKey,
  isOutput,
  isOwnKey,
  mentions,
  otherReaders,
  ownKeyOf,
  type PickedInstance,
  pickedBy,
  repetitionOf,
  type ResourceSource,
  sourcesOf,
} from '#analysis';
import { Acceptance } from './acceptance.js';
import { type Consumer, consumersOf } from './consumers.js';
import { ACCEPTER, REQUESTER } from './names.js';
import { type Side, sideOf } from './sides.js';
import type { Request } from './topology.js';

/** An accepter and what it accepts. */
interface Peering {
  readonly accepter: Block;
  readonly requests: readonly Request[];
  /** The requester as the accepter names it, if it can. */
  readonly requester: PickedInstance | undefined;
  /** The requester's id as the accepter was given it. */
  readonly given: Expression | undefined;
}

/** The consumers that need an expression to give the accepter's id in place of the requester's. */
interface Redirection {
  readonly calls: readonly Block[];
  readonly source: ResourceSource;
  readonly blocks: Set<Block>;
}

/** Gives each route and association the id of its own gateway's end, and makes it wait for the acceptance. */
export function rewireConsumers(peering: Peering, change: Change): void {
  const { accepter, requests } = peering;
  const rewiring = new Rewiring(peering, change);
  for (const request of requests)
    for (const consumer of consumersOf(accepter, request)) rewiring.fromRequester(consumer, request);
  const accepted = { module: accepter.module, address: accepter.address, key: undefined };
  for (const consumer of consumersOf(accepter, accepted)) rewiring.fromAccepter(consumer);
  rewiring.finish();
}

class Rewiring {
  readonly #redirections = new Map<Expression, Redirection>();
  readonly #warnings = new Set<string>();
  readonly #acceptance: Acceptance;

  constructor(
    private readonly peering: Peering,
    private readonly change: Change,
  ) {
    this.#acceptance = new Acceptance(peering.accepter, change);
  }

  fromRequester(consumer: Consumer, request: Request): void {
    const { block, id, source } = consumer;
    const key = pickedBy(id, REQUESTER)?.key ?? pickedBy(source.at, REQUESTER)?.key;
    if (isFixedKey(key) && isFixedKey(request.key) && key !== request.key && key && request.key) return;
    const side = this.#sideOf(consumer, request, source.through);
    if (side === 'accepting') {
      const calls = callsFor(consumer, request);
      expectUpdateAt(id, this.change);
      for (const entry of choicesFrom(this.#entryOf(consumer, calls), source))
        cached(this.#redirections, entry, () => ({ calls, source, blocks: new Set<Block>() })).blocks.add(block);
      return;
    }
    if (side === undefined)
      this.#warn(
        block,
        "is in a table whose gateway the tree does not show. If that is the peer gateway, give it the accepter's id",
      );
    this.#wait(consumer, request);
  }

  /** The accepter's id orders a route after the acceptance, but within one region it is no attachment of the requester's gateway. */
  fromAccepter(consumer: Consumer): void {
    const { accepter, requester, requests, given } = this.peering;
    const { block, id, source } = consumer;
    const [request] = requests;
    if (
      !request ||
      this.#sideOf(consumer, request, [...(request.through ?? []), ...(source.through ?? [])]) !== 'requesting'
    )
      return;
    for (const choice of choicesFrom(id, source)) {
      const key = pickedBy(choice, ACCEPTER);
      let code: Fragment | undefined;
      if (requester && key && (isFixedKey(requester.key) || isOwnKey(requester.key)))
        code = instanceCode(isFixedKey(requester.key) ? requester : { ...requester, key: key.key }, 'id');
      else if (key && given && !repetitionOf(accepter)) code = copyOf(given.unwrapped);
      else if (requester) code = this.#outputForOtherEnd(choice, source, requester.address);
      if (!code) return this.#refuse(block, 'requester');
      choice.replaceWith(code);
      expectUpdateAt(id, this.change);
    }
    this.#wait(consumer, request);
  }

  finish(): void {
    const edits = new Map<Expression, Fragment>();
    for (const [entry, redirection] of this.#redirections) {
      const edit = servesOnly(entry, redirection.blocks) ? this.#editFor(entry, redirection) : undefined;
      if (edit) edits.set(...edit);
      else for (const block of redirection.blocks) this.#refuse(block, 'accepter');
    }
    for (const [node, code] of edits) node.replaceWith(code);
    for (const warning of this.#warnings) this.change.warn(warning);
  }

  /** The edit is at the entry or, if that picks from a collection of ids, where the id goes into the collection. */
  #editFor(entry: Expression, { calls, source }: Redirection): [Expression, Fragment] | undefined {
    const { at, through = [] } = source;
    const { accepter, requester } = this.peering;
    const atSource = (): [Expression, Fragment] | undefined => {
      const wanting = new Set(
        [...this.#redirections].flatMap(([{ top }, redirection]) => (redirection.source.at === at ? top : [])),
      );
      const isPrivate =
        at.module === entry.module &&
        at.attribute === 'id' &&
        otherReaders(through).every(({ top }) => wanting.has(top));
      if (!isPrivate || feeds(entry, accepter)) return undefined;
      const isSplat = at.steps.some(({ kind }) => kind === 'splat');
      if (!isSplat) return pair(at, this.#acceptedId(at, calls));
      const isParallel = at.module === accepter.module && isOwnKey(requester?.key) && !requester?.isFiltered;
      return pair(at, isParallel ? copyWith(at, at.upTo(0), accepter.ref()) : undefined);
    };
    // `one` and `join` give nothing where there is no peering, and an index would fail.
    const { passes } = factsOf(entry);
    const takesAll = passes === 'joined' || (passes === 'one-element' && entry.elements().length === 1);
    const mayBeAbsent = takesAll && entry.contains(at);
    const fromOutput = pair(entry, this.#outputForOtherEnd(entry, source, accepter.address));
    return (
      fromOutput ?? (mayBeAbsent ? atSource() : undefined) ?? pair(entry, this.#acceptedId(entry, calls)) ?? atSource()
    );
  }

  /** For an expression that reads one end's id from an output of the accepter's module: the same, for the other end. */
  #outputForOtherEnd(reader: Expression, { at, through = [] }: ResourceSource, end: string): Fragment | undefined {
    const { accepter, requester } = this.peering;
    const [output, another] = through.filter(isOutput);
    const value = output && argumentOf(output, 'value')?.value.unwrapped;
    if (!value || another || output.module !== accepter.module || !value.contains(at) || !requester) return undefined;
    const isParallel = isOwnKey(requester.key) ? !requester.isFiltered : requester.key === '0' && accepter.has('count');
    const haveSameKeys = repetitionOf(accepter)
      ? isParallel
      : requester.key === undefined && haveSameInstances(accepter, accepter.module.block(requester.address));
    const givesOnlyIds = [value, ...value.find('expression')].every((each) =>
      attributeSteps(each).every(({ name }) => name === 'id'),
    );
    // A local or a loop on the way may have taken the output already, and the name is then that of something else.
    const start =
      reader.kind === 'reference' && reader.address === 'each.value' ? forEachOf(reader.top)?.unwrapped : reader;
    const isCall = start?.kind === 'reference' && start.address.startsWith('module.');
    const step = isCall ? attributeSteps(reader).findLast(({ name }) => name === output.name) : undefined;
    if (!step || !haveSameKeys || !givesOnlyIds || sourcesOf(reader).length > 1) return undefined;
    const otherValue = copyWith(value, at.upTo(0), end);
    const wanted = `${end === accepter.address ? 'accepted' : 'requested'}_attachment_id${output.name.endsWith('s') ? 's' : ''}`;
    return copyWith(reader, step, `.${this.#acceptance.outputOf(otherValue, wanted)}`);
  }

  #sideOf({ block }: Consumer, request: Request, through: ResourceSource['through']): Side | undefined {
    const requester = request.module.block(request.address);
    return requester && sideOf(block, requester, through);
  }

  /** The last expression on the id's way to a consumer that stands in the accepter's module or in one that calls it. */
  #entryOf({ id, source }: Consumer, calls: readonly Block[]): Expression {
    const passed = (source.through ?? []).filter(
      (holder): holder is Attribute => holder.parent === holder.top && holder.top?.keyword === 'module',
    );
    const way = [id, ...passed.toReversed().map(({ value }) => value)];
    return way.find(({ module }) => this.#acceptance.seenFrom(module, calls)) ?? id;
  }

  /** Code for the accepter's id in place of an expression that gives the requester's. */
  #acceptedId(entry: Expression, calls: readonly Block[]): Fragment | undefined {
    const { accepter, requester, given } = this.peering;
    if (entry.module !== accepter.module) {
      const call = this.#acceptance.seenFrom(entry.module, calls);
      return call && sourcesOf(entry).length === 1 ? this.#throughCall(call, entry) : undefined;
    }
    if (feeds(entry, accepter)) return undefined;
    const picked = pickedBy(entry, REQUESTER);
    const isParallel = haveSameInstances(entry.top, accepter);
    if (requester && picked && isOwnKey(requester.key) && (!requester.isFiltered || isParallel))
      return instanceCode({ address: accepter.address, key: picked.key }, 'id');
    const isSame = requester
      ? requester.key === picked?.key && picked !== undefined
      : given !== undefined && areWrittenAlike(behindLocals(entry), behindLocals(given));
    if (!isSame) return undefined;
    if (!repetitionOf(accepter)) return accepter.ref('id');
    if (isParallel) return instanceCode({ address: accepter.address, key: ownKeyOf(accepter) }, 'id');
    // Accepters that share one id can only be a switch.
    const isSwitched = accepter.has('count') && !(given && mentions(given, ['count']));
    return isSwitched ? instanceCode({ address: accepter.address, key: '0' }, 'id') : undefined;
  }

  #throughCall(call: Block, entry: Expression): Fragment | undefined {
    const { accepter } = this.peering;
    if (repetitionOf(accepter) || feeds(entry, call) || entry.top === call) return undefined;
    return !repetitionOf(call) || haveSameInstances(entry.top, call) ? this.#acceptance.idThrough(call) : undefined;
  }

  #wait(consumer: Consumer, request: Request): void {
    const { block } = consumer;
    if (this.#acceptance.keepWaiting(block, callsFor(consumer, request))) return;
    this.#warn(
      block,
      'cannot be made to wait for the accepter from where it is. If the first apply fails there, apply again',
    );
  }

  /** The apply would fail at a block that keeps the other end's id. */
  #refuse(block: Block, end: 'requester' | 'accepter'): void {
    this.change.refuse({
      code: 'wrong-attachment',
      reason: `${block.address} is on the ${end}'s gateway and gets the other end's id, and the right one cannot be passed to it from here.`,
      hint: `Give it the ${end}'s id, and run again.`,
      at: block,
    });
  }

  #warn(block: Block, problem: string): void {
    this.#warnings.add(`${block.address} (${fileAndLine(block)}) ${problem}.`);
  }
}

function callsFor({ source }: Consumer, request: Request): Block[] {
  return [...callsOn(source.through), ...callsOn(request.through)];
}

/** The attributes that an expression picks, after any address. */
function attributeSteps(node: Expression): AttributeStep[] {
  return 'steps' in node ? node.steps.filter((step) => step.kind === 'attribute') : [];
}

function pair(node: Expression, code: Fragment | undefined): [Expression, Fragment] | undefined {
  return code && [node, code];
}

/** The branches of an expression that give a source's id. The others, such as the null of a blackhole, stay. */
function choicesFrom(expression: Expression, source: ResourceSource): Expression[] {
  const choices = choicesIn(expression);
  if (!choices) return [expression.unwrapped];
  return choices
    .filter((choice) => sourcesOf(choice).some(({ at }) => at === source.at))
    .flatMap((choice) => choicesFrom(choice, source));
}

/** Whether nothing but these consumers reads what an expression gives. */
function servesOnly(entry: Expression, consumers: ReadonlySet<Block>): boolean {
  const { top, module } = entry;
  if (top?.keyword !== 'module') return true;
  const readers = module.callee(top)?.references(`var.${argumentAround(entry)}`);
  return readers !== undefined && !readers.some((reader) => !consumers.has(reader.top as Block));
}
