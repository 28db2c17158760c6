// What rules a split out, whatever it makes of the parent's items.
import { EXPRESSION_SYNTAX } from '../../analysis/language-features.js';
import { Iteration } from '../../flow/iterations.js';
import { notKnown, tooOldFor } from '../../migrate/evidence.js';
import { whyNoImports } from '../../migrate/imports/place.js';
import { fileRefusal } from '../../tree/guards.js';
import { withCallers, withOpenInputs } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import { admitsProvider, constraintBelow } from '../../tree/provider-releases.js';
import type { Refusal } from '../../tree/refusal.js';
import { deepMarks } from '../../values/marks.js';
import { keysTimingOf, timingOf } from '../../values/unknowns.js';
import { ignores } from '../ignore-changes.js';
import { sensitiveKey } from './instance-keys.js';
import type { Layout } from './layout.js';
import type { Origin } from './origin.js';
import { oldAttributeIsRead } from './readers.js';
import type { Split } from './split.js';

/** Why the item cannot leave its parent. */
export function whyItStays(split: Split): Refusal | undefined {
  return fileRefusal(split.parent.file) ?? oldAttributeIsRead(split);
}

/** Why no new resource can take the item over. */
export function whyNoResource(split: Split): Refusal | undefined {
  const { module } = split.parent;
  return tooOldFor(module, EXPRESSION_SYNTAX) ?? whyNoImports(module) ?? providerTooOld(split) ?? keptOnDestroy(split);
}

export function providerTooOld({ parent: { module }, extraction: { type, needs } }: Split): Refusal | undefined {
  if (!needs || admitsProvider(module, needs.provider, needs.since)) return undefined;
  const at = constraintBelow(needs.provider, needs.since, withCallers(module));
  return {
    code: 'provider-too-old',
    reason: `The split into ${type} needs ${needs.provider} ${needs.since}, and ${at ? 'a constraint' : 'a constraint or the lock file of a root'} holds it below that.`,
    hint: `Upgrade the provider, apply, and run again. ${needs.otherwise ?? ''}`.trim(),
    at,
  };
}

/** With OpenTofu's `destroy = false`, a parent that leaves the code keeps what is nested in it, while a resource goes. */
function keptOnDestroy({ parent, parentNoun, noun, nouns }: Split): Refusal | undefined {
  const at = parent.blocks('lifecycle').first()?.attribute('destroy');
  if (!at || at.value.literal === true) return undefined;
  return {
    code: 'kept-on-destroy',
    reason: `With destroy = false, this ${parentNoun} keeps its ${nouns} when it is removed or disabled. Split ${nouns} would be destroyed then.`,
    hint: `Take that argument out and run again. Then put it back, and on each ${noun} that must outlive the ${parentNoun}.`,
    at,
  };
}

/** What is live may then differ from the code, and a new resource would put it back. */
export function changesAreIgnored({ parent, parentNoun, nested }: Split): Refusal | undefined {
  if (!ignores(parent, nested)) return undefined;
  return {
    code: 'changes-ignored',
    reason: `The ${parentNoun} ignores changes to ${nested}, so what is live may differ from the code. The new resources would change it, or fail to import.`,
    hint: `Take ${nested} out of ignore_changes, bring the code in line with what is live until the plan is empty, and run again.`,
    at: parent.blocks('lifecycle').first()?.attribute('ignore_changes'),
  };
}

/** State records which attributes are sensitive, and Terraform plans an update when that alone changes. */
export function sensitiveValue({ aNoun, noun, parentNoun, parent }: Split, at: Node): Refusal | undefined {
  if (!parent.module.isDeployed) return undefined;
  return {
    code: `sensitive-${noun}`,
    reason: `${aNoun} holds a sensitive value. The plan would update the ${parentNoun} and the imported ${noun}, since state marks other attributes as sensitive afterwards.`,
    hint: 'If the value is no secret, wrap it in nonsensitive(), apply that, and run again.',
    at,
  };
}

/** An argument may wait for the apply, and the `count` or `for_each` that is made from it may not. */
export function unplannableLayout(origin: Origin, { forEach, count, enabled }: Layout): Refusal | undefined {
  const { parent, nouns } = origin.split;
  const { module } = parent;
  const code = forEach ?? count ?? enabled;
  for (const instance of code ? [...module.instances, withOpenInputs(module)] : []) {
    // If the parent's own instances may come late, the new resource's are no later.
    if ((instance.expand(parent.address).timing ?? 'plan') !== 'plan') continue;
    const value = new Iteration(instance).valueOf(code as NonNullable<typeof code>);
    const timing = forEach ? keysTimingOf(value) : timingOf(value);
    if (timing && timing !== 'plan')
      return { ...notKnown(module, instance, `the set of ${nouns}`, timing, deepMarks(value)), at: origin.nodes[0] };
    if (!count && value.marks.sensitive) return sensitiveKey(origin);
  }
  return undefined;
}
