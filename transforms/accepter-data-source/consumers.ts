import { type Attribute, type Block, type Change, type Expression, type Fragment, hcl, type Module } from 'tf-codemod';
import { addTo, cached, copyOf, guardNewOutput } from '#analysis';
import { argumentOf, isReference, sourcesOf } from '../shared/sources.js';
import { addDependency, dependenciesOf } from './dependencies.js';
import { ACCEPTER, ATTACHMENT_ID, isIdOf, REQUESTER, type ResourceSource } from './names.js';
import { codeOf, isFixedKey, isOwnKey, localValue, ownKeyOf, type Picked, pickedBy, repetitionOf } from './picks.js';
import { whereFrom } from './placement.js';
import { type Side, sideOf } from './sides.js';
import type { Request } from './topology.js';

const CONSUMER_TYPES = ['route', 'route_table_association', 'prefix_list_reference', 'policy_table_association'].map(
  (name) => `aws_ec2_transit_gateway_${name}`,
);

/** An accepter and what it accepts. */
export interface Peering {
  readonly accepter: Block;
  readonly requests: readonly Request[];
  /** The requester as the accepter names it, if it can. */
  readonly requester: Picked | undefined;
  /** The requester's id as the accepter was given it. */
  readonly given: Expression | undefined;
}

interface Consumer {
  readonly block: Block;
  readonly id: Expression;
  readonly source: ResourceSource;
}

const consumersIn = new WeakMap<Module, readonly Consumer[]>();
const consumersBelow = new WeakMap<Module, ReadonlyMap<string, readonly Consumer[]>>();

const keyOf = (module: Module, address: string): string => `${module.model.dir}:${address}`;

/** Gives each route and association the id of its own gateway's end, and makes it wait for the acceptance. */
export function rewireConsumers(peering: Peering, change: Change): void {
  const { accepter, requests } = peering;
  const { analysis, session, model } = accepter.module;
  const indexes = [...analysis.project.withCallers(model)].map((each) => indexBelow(session.moduleOf(each)));
  const readersOf = (module: Module, address: string): Set<Consumer> =>
    new Set(indexes.flatMap((index) => index.get(keyOf(module, address)) ?? []));
  const rewiring = new Rewiring(peering, change);
  for (const request of new Map(requests.map((each) => [keyOf(each.module, each.address), each])).values())
    for (const consumer of readersOf(request.module, request.address)) rewiring.fromRequester(consumer, request);
  for (const consumer of readersOf(accepter.module, accepter.address)) rewiring.fromAccepter(consumer);
  rewiring.finish();
}

/** The consumers in a module and in those that it calls, by the requester or accepter whose id they have. */
function indexBelow(top: Module): ReadonlyMap<string, readonly Consumer[]> {
  return cached(consumersBelow, top, () => {
    const index = new Map<string, Consumer[]>();
    for (const model of top.analysis.project.withCallees(top.model)) {
      const module = top.session.moduleOf(model);
      for (const consumer of cached(consumersIn, module, () => consumersOf(module)))
        addTo(index, keyOf(consumer.source.at.module, consumer.source.at.address), consumer);
    }
    return index;
  });
}

function consumersOf(module: Module): Consumer[] {
  return [...module.find('resource', { type: CONSUMER_TYPES })].flatMap((block) => {
    const id = argumentOf(block, ATTACHMENT_ID)?.value;
    const sources = id ? sourcesOf(id).filter((each) => isIdOf(REQUESTER, each) || isIdOf(ACCEPTER, each)) : [];
    return sources.map((source) => ({ block, id: id as Expression, source: source as ResourceSource }));
  });
}

class Rewiring {
  /** For each expression that is to give the accepter's id, the consumers that want it to. */
  readonly #wanted = new Map<Expression, Set<Block>>();
  readonly #waiting = new Set<Block>();
  #output: string | undefined;

  constructor(
    private readonly peering: Peering,
    private readonly change: Change,
  ) {}

  fromRequester(consumer: Consumer, request: Request): void {
    const { block, id, source } = consumer;
    const key = pickedBy(id, REQUESTER)?.key ?? pickedBy(source.at, REQUESTER)?.key;
    if (isFixedKey(key) && isFixedKey(request.key) && key !== request.key && key && request.key) return;
    const side = this.#sideOf(consumer, request, source.through);
    if (side === 'accepting') {
      cached(this.#wanted, this.#entryOf(consumer), () => new Set()).add(block);
      return;
    }
    if (side === undefined)
      this.#warn(
        block,
        "is in a table whose gateway the tree does not show. If that is the peer gateway, give it the accepter's id",
      );
    this.#wait(block);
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
    const key = pickedBy(id, ACCEPTER);
    let code: Fragment | undefined;
    if (requester && key && (isFixedKey(requester.key) || isOwnKey(requester.key)))
      code = codeOf(isFixedKey(requester.key) ? requester : { ...requester, key: key.key }, 'id');
    else if (key && given && !repetitionOf(accepter)) code = copyOf(given.unwrapped);
    if (!code)
      return this.#warn(
        block,
        "is on the requester's gateway, and needs the requester's id in place of the accepter's",
      );
    id.unwrapped.replaceWith(code);
    this.#wait(block);
  }

  finish(): void {
    for (const [entry, blocks] of this.#wanted) {
      const code = servesOnly(entry, blocks) ? this.#acceptedId(entry) : undefined;
      if (code) entry.unwrapped.replaceWith(code);
      else
        for (const block of blocks)
          this.#warn(block, "is on the peer gateway, and needs the accepter's id in place of the requester's");
    }
  }

  #sideOf({ block }: Consumer, request: Request, through: ResourceSource['through']): Side | undefined {
    const requester = request.module.block(request.address);
    return requester && sideOf(block, requester, (instance) => whereFrom(through, instance));
  }

  /** The last expression on the id's way to a consumer that stands in the accepter's module or in one that calls it. */
  #entryOf({ id, source }: Consumer): Expression {
    const passed = (source.through ?? []).filter(
      (holder): holder is Attribute => holder.parent === holder.top && holder.top?.keyword === 'module',
    );
    const { module } = this.peering.accepter;
    return (
      [id, ...passed.toReversed().map(({ value }) => value)].find(
        (each) => each.module === module || this.#callIn(each.module),
      ) ?? id
    );
  }

  /** The one call in a module of the accepter's module. */
  #callIn(module: Module): Block | undefined {
    const [call, another] = this.peering.accepter.module.callers().filter((each: Block) => each.module === module);
    return another ? undefined : call;
  }

  /** Code for the accepter's id in place of an expression that gives the requester's. */
  #acceptedId(entry: Expression): Fragment | undefined {
    const { accepter, requester, given } = this.peering;
    const call = entry.module === accepter.module ? undefined : this.#callIn(entry.module);
    if (sourcesOf(entry).length > 1 && entry.module !== accepter.module) return undefined;
    if (call) return this.#throughCall(call, entry);
    if (entry.module !== accepter.module || dependenciesOf([accepter]).has(entry.top?.address ?? '')) return undefined;
    const picked = pickedBy(entry, REQUESTER);
    const [own, theirs] = [accepter, entry.top].map((block) => block && repetitionOf(block)?.value.unwrapped.source);
    if (requester && picked && isOwnKey(requester.key) && (!requester.isFiltered || own === theirs))
      return codeOf({ address: accepter.address, key: picked.key }, 'id');
    const isSame = requester
      ? requester.key === picked?.key && picked !== undefined
      : plainly(entry) === plainly(given);
    if (!isSame) return undefined;
    if (own === undefined) return accepter.ref('id');
    if (own === theirs) return codeOf({ address: accepter.address, key: ownKeyOf(accepter) }, 'id');
    // Accepters that share one id can only be a switch.
    const isSwitched = accepter.has('count') && !/\bcount\./.test(given?.source ?? '');
    return isSwitched ? codeOf({ address: accepter.address, key: '0' }, 'id') : undefined;
  }

  #throughCall(call: Block, entry: Expression): Fragment | undefined {
    const { accepter } = this.peering;
    if (repetitionOf(accepter) || dependenciesOf([call]).has(entry.top?.address ?? '') || entry.top === call)
      return undefined;
    const [own, theirs] = [call, entry.top].map((block) => block && repetitionOf(block)?.value.unwrapped.source);
    if (own !== undefined && own !== theirs) return undefined;
    this.#output ??= outputOf(accepter, this.change);
    return codeOf({ address: call.address, key: ownKeyOf(call) }, this.#output);
  }

  #wait(block: Block): void {
    const { accepter } = this.peering;
    const awaited = block.module === accepter.module ? accepter : this.#callIn(block.module);
    if (this.#waiting.size === this.#waiting.add(block).size) return;
    if (awaited && !dependenciesOf([awaited]).has(block.address)) addDependency(block, awaited.address);
    else
      this.#warn(
        block,
        'cannot be made to wait for the accepter from where it is. If the first apply fails there, apply again',
      );
  }

  #warn(block: Block, problem: string): void {
    this.change.warn(`${block.address} (${block.file.path}:${block.line}) ${problem}.`);
  }
}

/** The code that an expression comes to once locals that only rename are seen through. */
function plainly(expression: Expression | undefined): string | undefined {
  const seen = new Set([expression?.unwrapped]);
  for (const node of seen) {
    const local = node && isReference(node) && node.steps.length === 0 ? localValue(node) : undefined;
    if (!local) return node?.source;
    seen.add(local.unwrapped);
  }
  return undefined;
}

/** Whether nothing but these consumers reads what an expression gives. */
function servesOnly(entry: Expression, consumers: ReadonlySet<Block>): boolean {
  const { top, module } = entry;
  if (top?.keyword !== 'module') return true;
  const readers = module.callee(top)?.references(`var.${(entry.parent as Attribute).name}`);
  return readers !== undefined && !readers.some((reader) => !consumers.has(reader.top as Block));
}

/** The name of an output with the accepter's id, which is added if the module has none. */
function outputOf(accepter: Block, change: Change): string {
  const { module } = accepter;
  const outputs = module.find('output');
  const givesId = (output: Block): boolean =>
    argumentOf(output, 'value')?.value.unwrapped.source === `${accepter.address}.id`;
  const existing = outputs.filter(givesId).first();
  if (existing) return existing.name;
  const obstacle = guardNewOutput(change, module);
  if (obstacle) change.refuse(obstacle);
  const name = change.freshName('output', 'accepted_attachment_id', module);
  ([...outputs].at(-1) ?? accepter).insertAfter(hcl.body`output ${name} {
      value = ${accepter.ref('id')}
    }`);
  return name;
}
