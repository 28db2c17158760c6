import { attributeAt } from '../../values/access.js';
import { objectValue, stringValue } from '../../values/construct.js';
import type { Extraction } from '../effects.js';
import { fingerprintOf } from '../fingerprints.js';
import type { NodePair, Side } from '../impact.js';
import type { Instance } from '../instances.js';
import type { PlannedObject } from '../objects.js';
import type { Trial } from '../trial.js';
import { bodiesOfBlocks, bodiesOfList, inOneOrder } from './blocks.js';
import { type Entries, type NewBody, withoutBlanks } from './bodies.js';
import { bodiesOfSetting, withoutGenerated } from './settings.js';

/**
 * Where nested blocks become resources: an object for each that the facts make of an old parent, or one for an instance of
 * a new resource. Both have the same form, so that they are equal if the resource says what the nested block said.
 */
export function extractedObjects(trial: Trial, pair: NodePair, instance: Instance, side: Side): PlannedObject[] {
  const { effects } = trial.stage.impact;
  const { node } = instance;
  const parent = side === 'old' ? node.address : effects.parentOf(node);
  if (parent === undefined) return [];
  return effects
    .extractionsFrom({ dir: node.dir, address: parent })
    .filter(({ into }) => side === 'old' || into.includes(node.address))
    .flatMap((extraction) => {
      const { nested, form } = extraction;
      const what = form.kind === 'list-of-all' ? `list of ${nested}` : nested;
      const inherited = ['provider', ...extraction.inherited].map((name) => [name, instance.part(name)] as const);
      const bodies = side === 'old' ? oldBodies(extraction, trial, instance) : [ownArguments(instance, inherited)];
      return bodies.map((body): PlannedObject => {
        const values = new Map(inCommonForm([...inherited, ...(body ?? [])], extraction));
        return {
          pair,
          unit: `${what} of ${trial.stage.units.idOf(pair)}`,
          label: `${what} with ${fingerprintOf(objectValue(values), 'converted')}`,
          isKnownByArguments: true,
          address: side === 'old' ? `a ${what} of ${instance.address}` : instance.address,
          isCertain: instance.isCertain && body !== undefined,
          typing: 'converted',
          arguments: values,
        };
      });
    });
}

function ownArguments(instance: Instance, inherited: Entries): Entries {
  return instance.node.partNames
    .filter((name) => !/^(count|for_each|depends_on|lifecycle\..*)$/.test(name))
    .filter((name) => !inherited.some(([each]) => each === name))
    .map((name) => [name, instance.part(name)]);
}

function oldBodies({ nested, form, parent, constants }: Extraction, trial: Trial, instance: Instance): NewBody[] {
  // A caller that stops passing the value takes its switch out too, which a change of one input does not show.
  const hasSwitch = form.kind === 'one-setting' && form.isSwitchedByCallers && trial.deployed === undefined;
  if (hasSwitch && withoutBlanks(instance.part(nested)).kind === 'null') return [undefined];
  if (instance.part(nested).kind === 'null' && !(form.kind === 'one-setting' && form.isTakenAsSet)) return [];
  const added: Entries = [
    ...Object.entries(parent).map(([name, attribute]) => [name, attributeAt(instance.value, attribute)] as const),
    ...Object.entries(constants).map(([name, value]) => [name, stringValue(String(value))] as const),
  ];
  const bodies =
    form.kind === 'each-block'
      ? bodiesOfBlocks(form, instance, nested, trial.deployed !== undefined)
      : form.kind === 'list-of-all'
        ? bodiesOfList(form, instance, nested)
        : bodiesOfSetting(form, instance, nested);
  return bodies.map((body) => body && [...added, ...body]);
}

/** Without what is unset, and with one name for arguments that stand for one another. */
function inCommonForm(entries: Entries, { form }: Extraction): Entries {
  const set = entries
    .map(([name, value]) => [name, withoutBlanks(value)] as const)
    .filter(([, value]) => value.kind !== 'null');
  if (form.kind === 'one-setting') return set.map(([name, value]) => [name, withoutGenerated(value, form)]);
  if (form.kind === 'list-of-all') return set.map(([name, value]) => [name, inOneOrder(value)]);
  const nameOf = (name: string): string => form.synonyms.find((names) => names.includes(name))?.[0] ?? name;
  const taken = new Map<string, number>();
  return set.map(([own, value]) => {
    const name = nameOf(own);
    const earlier = taken.get(name) ?? 0;
    taken.set(name, earlier + 1);
    return [earlier === 0 ? name : `${name} (${earlier + 1})`, value];
  });
}
