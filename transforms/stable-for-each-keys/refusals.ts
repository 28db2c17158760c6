import type { Block, Node, Refusal } from 'tf-codemod';
import { deepMarks, describeOrigins, isKnownAfterApply, siteRefusal, type Value } from '#analysis';

/** Thrown to end a trace with a refusal, from however many expressions down. */
export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.reason);
  }
}

const KEY_BY_HAND = 'Give the for_each a map whose keys are written in the configuration, with the ids as its values.';
const NAME_EACH = 'Give each producer a name of its own, or write the map by hand with a distinct key for each id.';

export function refused(code: string, at: Node | undefined, reason: string, hint: string = KEY_BY_HAND): Refused {
  return new Refused({ code, reason, hint, at });
}

export function untraceable(at: Node, why: string): Refused {
  return refused('untraceable', at, `The ids cannot be followed back to what makes them: ${why}.`);
}

export function unknownFilter(at: Node, origins: string): Refused {
  return refused(
    'unknown-filter',
    at,
    `This condition filters on ${origins || 'a value'}, which is known only after apply, so no choice of key tells Terraform which instances exist.`,
    'Filter on something that is written in the configuration, such as a name or a flag, and run again.',
  );
}

export function keysCollide(at: Node, why: string, hint: string = NAME_EACH): Refused {
  return refused('keys-collide', at, `The new keys could collide: ${why}.`, hint);
}

export function noKey(list: Node): Refused {
  return refused(
    'no-key',
    list,
    'Nothing but its position tells an element of this list from the others. As a key, that would shift whenever an element before it is removed, and replace objects that stay today.',
    'Give each element a name, as a map or in a `name` attribute, and run again.',
  );
}

export function undeclared(at: Node, addresses: string): Refused {
  return refused(
    'undeclared',
    at,
    `The keys come from ${addresses}, which the module does not declare.`,
    'Add the missing declaration, or run on the whole module.',
  );
}

const PAIR_BY_HAND =
  'Pair the ids with the names that you give that module, as in zipmap(var.zones, IDS), and move the instances.';

/** `wayToRead` says why its code is not read, and how it can be. */
export function unreadProducer(at: Node, call: string, wayToRead: string | undefined): Refused {
  return refused(
    'remote-producer',
    at,
    `The ids come from ${call}, whose code is not read, so what identifies them is not known.`,
    wayToRead === undefined ? PAIR_BY_HAND : `${wayToRead} ${PAIR_BY_HAND.replace('Pair', 'Or pair')}`,
  );
}

export function remoteProducer(at: Node, call: Block): Refused {
  const { module, address } = call;
  if (!module.calleeToRead(call)) return unreadProducer(at, address, module.whyUnread(call));
  return refused(
    'remote-producer',
    at,
    `The ids come from ${address}, and no output of it is found to name them. It is a remote module, so none can be added.`,
    `${PAIR_BY_HAND} Or give that module an output that maps names to ids, in its own repository.`,
  );
}

export function positionRead(at: Node): Refused {
  return refused(
    'position-read',
    at,
    "This loop reads each element's old position or key, which the map that replaces its collection does not hold.",
    'Look the other values up by name instead, or put them beside the ids, and run again.',
  );
}

export function sharedIds(at: Node, where: string = ''): Refused {
  return refused(
    'shared-ids',
    at,
    `Several producers${where} may give the same value here. Such values collide into one instance today, and would get one each.`,
    'Loop over the things that the ids identify, so that each id comes up once, and run again.',
  );
}

export function requireEditable(block: Block): void {
  const refusal = siteRefusal(block);
  if (refusal) throw new Refused(refusal);
}

export function requireKnownCondition(condition: Node, values: readonly Value[]): void {
  const late = values.find(isKnownAfterApply);
  if (late) throw unknownFilter(condition, describeOrigins(deepMarks(late), 'resource', 'data', 'remote-module'));
}
