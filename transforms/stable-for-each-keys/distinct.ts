import type { Node } from 'tf-codemod';
import {
  areDistinctKeys,
  type ast,
  deepMarks,
  gateOf,
  isLate,
  originsOf,
  textOf,
  type Value,
  whereIs,
} from '#analysis';
import type { Entry, Keyed } from './keyed.js';
import { keysCollide, refused, untraceable } from './refusals.js';
import { attributeStep, follow, type Turn } from './turns.js';

/** Attributes that the provider makes up for each object. */
const GENERATED =
  /(^|_)(id|arn|ip|address|name|fqdn|url|uri|link|email|endpoint|identifier|output|result|hex|dec|b64_url|b64_std)$/;

/** Those among them that name something around the object, which its siblings may share. */
const SHARED =
  /(^|_)(owner|account|tenant|subscription|project|organization|vpc|zone|subnet|region|cluster)_(id|arn|name)$/;

export function isGenerated(attribute: string): boolean {
  return GENERATED.test(attribute);
}

/** Whether the instances of a resource may have the same value in an attribute that no argument sets. */
export function isSharedAttribute(attribute: string, type: string): boolean {
  const owner = SHARED.exec(attribute)?.[2];
  return owner === undefined ? !isGenerated(attribute) && !attribute.endsWith('s') : !type.endsWith(`_${owner}`);
}

/** What a value that is reached by these steps is made of. The `output` of a `terraform_data` repeats its `input`. */
export function traitsOf(turn: Turn, start: Value, steps: readonly ast.Step[]): Value[] {
  const value = follow(turn, start, steps);
  const at = steps.findIndex((step) => step.kind === 'attribute-step' && step.name === 'output');
  const origins = at < 0 ? [] : originsOf([value.marks]);
  const echo = origins.find(({ description }) => /^terraform_data\..*\.output$/.test(description));
  if (!echo) return [value];
  const input = follow(turn, start, steps.with(at, attributeStep('input')));
  let written = turn.instance.module.argument(echo.description.slice(0, -'.output'.length), 'input')?.syntax.value;
  for (const step of steps.slice(at + 1)) {
    const properties = written?.kind === 'object' && step.kind === 'attribute-step' ? written.properties : [];
    written = properties.find(({ key }) => key.kind === 'bare-key' && 'name' in step && key.name === step.name)?.value;
  }
  // The marks of a template do not show the text around the ids in it.
  return input.kind !== 'unknown' || written?.kind === 'traversal' ? [input] : [value];
}

/** Numbers each attribute of each instance, so that two values with one fingerprint may be equal. */
export class Fingerprints {
  readonly #numbers = new Map<object, number>();

  of(value: Value): string {
    if ('entries' in value) return JSON.stringify([...value.entries].map(([name, each]) => [name, this.of(each)]));
    if ('elements' in value) return JSON.stringify(value.elements.map((each) => this.of(each)));
    if (value.kind !== 'unknown') return JSON.stringify(textOf(value) ?? null);
    if (value.attribute || !isLate(value)) return `#${this.#number(value.attribute ?? value)}`;
    const origins = originsOf([deepMarks(value)]).filter(({ kind }) => kind === 'resource' || kind === 'data');
    return origins
      .map((origin) => {
        const attribute = origin.description.slice(origin.description.lastIndexOf('.') + 1);
        return isGenerated(attribute) && !SHARED.test(attribute) ? String(this.#number(origin)) : origin.description;
      })
      .sort()
      .join();
  }

  #number(identity: object): number {
    if (!this.#numbers.has(identity)) this.#numbers.set(identity, this.#numbers.size);
    return this.#numbers.get(identity) as number;
  }
}

/** Equal ids make one instance today, and would make one for each producer. */
export function requireDistinctIds(at: Node, keyed: Keyed, turns: readonly Turn[]): void {
  // With its inputs left open, all the instances of a block look alike.
  const deployed = turns.filter(({ instance }) => instance.deployment);
  for (const turn of deployed.length > 0 ? deployed : turns) {
    const prints = new Fingerprints();
    const all = keyed.entries(turn).map(({ traits }) => JSON.stringify(traits.map((each) => prints.of(each))));
    if (new Set(all).size < all.length) throw sharedIds(at, whereIs(turn.instance));
  }
}

export function sharedIds(at: Node, where: string): Error {
  return refused(
    'shared-ids',
    at,
    `Several producers${where} may give the same value here. Such values collide into one instance today, and would get one each.`,
    'Loop over the things that the ids identify, so that each id comes up once, and run again.',
  );
}

/** Refuses new keys that Terraform would reject, or that would merge two instances. */
export function requireUsableKeys(at: Node, entries: readonly Entry[], where: string): void {
  const keys = entries.map(({ key }) => key);
  if (keys.some(isLate)) throw untraceable(at, 'the identity of their producer is also known only after apply');
  const gate = gateOf(at.module);
  const why = keys.map((key) => gate.whySecret(key)).find(Boolean);
  if (why) {
    throw refused(
      'sensitive-key',
      at,
      `The new keys${where} would come from a secret: it ${why}. A key is shown in every plan, and the moves would write it into the code.`,
      'Count or key the producer by values that are not sensitive, and run again.',
    );
  }
  if (!areDistinctKeys(keys)) throw keysCollide(at, `two producers${where} would get the same key`);
}
