import type { Node } from 'tf-codemod';
import { areDistinctKeys, Fingerprints, gateOf, isKnownAfterApply, type Iteration, whereIs } from '#analysis';
import type { Entry, Keyed } from './keyed.js';
import { keysCollide, refused, sharedIds, untraceable } from './refusals.js';

/** Equal ids make one instance today, and would make one for each producer. */
export function requireDistinctIds(at: Node, keyed: Keyed, iterations: readonly Iteration[]): void {
  // With its inputs left open, all the instances of a block look alike.
  const deployed = iterations.filter(({ instance }) => instance.deployment);
  for (const iteration of deployed.length > 0 ? deployed : iterations) {
    const prints = new Fingerprints();
    const all = keyed.entries(iteration).map(({ madeOf }) => JSON.stringify(madeOf.map((each) => prints.of(each))));
    if (new Set(all).size < all.length) throw sharedIds(at, whereIs(iteration.instance));
  }
}

/** Refuses new keys that Terraform would reject, or that would merge two instances. */
export function requireUsableKeys(at: Node, entries: readonly Entry[], where: string): void {
  const keys = entries.map(({ key }) => key);
  if (keys.some(isKnownAfterApply))
    throw untraceable(at, 'the identity of their producer is also known only after apply');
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
