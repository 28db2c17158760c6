import type { ModuleInstance } from '../../analysis/module-instance.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import { itemsOf } from '../../flow/values.js';
import { whereIs } from '../../migrate/evidence.js';
import type { PinsInput } from '../../migrate/publishing/record.js';
import { cached } from '../../model/groups.js';
import { addressesIn } from '../../model/references.js';
import type { Change } from '../../tree/change.js';
import { listed } from '../../tree/refusal.js';
import { textOf } from '../../values/convert.js';
import { timingOf } from '../../values/unknowns.js';
import type { Pins } from '../pin-positions/pins.js';
import { PinSupply } from '../pin-positions/supply.js';
import type { RecordedInstance } from './recorded-instance.js';

/** The variable of a module instance through which its caller gives some pins, and the one that has their list. */
interface Input {
  readonly instance: ModuleInstance;
  readonly name: string;
  readonly beside: string | undefined;
}

/** Gives the items of these instances the positions that they are deployed at. Without pins the plan is the same. */
export function addPins(change: Change, instances: readonly RecordedInstance[]): void {
  const wanted = new Map<string, { input: Input; byInstance: Map<ModuleInstance, Pins> }>();
  const gaps: string[] = [];
  for (const instance of instances) {
    for (const recorded of instance.entry.pins) {
      const pins = pinsOf(change, instance, recorded);
      const input = inputAtSite(change, {
        instance: instance.installed,
        name: recorded.variable,
        beside: recorded.beside,
      });
      if (pins?.size === 0 || input === 'set') continue;
      if (!pins || !input) gaps.push(`var.${recorded.variable}${whereIs(instance)} cannot be worked out or reached`);
      else cached(wanted, input.name, () => ({ input, byInstance: new Map() })).byInstance.set(input.instance, pins);
    }
  }
  const supply = new PinSupply(change);
  for (const { input, byInstance } of wanted.values())
    gaps.push(...supply.giveTo(change.site, input.name, input.beside, byInstance));
  supply.write();
  if (gaps.length > 0) change.warn(`Positions are not pinned everywhere: ${listed(gaps)}.`);
}

function pinsOf({ site }: Change, instance: RecordedInstance, { keys }: PinsInput): Pins | undefined {
  const value = (instance.deployed ?? instance).evaluate(keys);
  if (timingOf(value) || gateOf(site.module).whySecret(value)) return undefined;
  const texts = itemsOf(value).map((item) => textOf(item));
  const pins = new Map(texts.flatMap((text, position) => (text === undefined ? [] : [[text, position] as const])));
  return pins.size === texts.length ? pins : undefined;
}

/** Follows an input up through the published modules that hand it on. It is `set` if something gives it a value already. */
function inputAtSite(change: Change, input: Input): Input | 'set' | undefined {
  const { instance, name, beside } = input;
  const { link, module, deployment } = instance;
  if (!module.block(`var.${name}`)) return undefined;
  if (!link) return deployment?.sets(`var.${name}`) ? 'set' : input;
  const variablesIn = (argument: string | undefined): string[] | undefined => {
    const value = link.parent.module.argument(link.call.address, argument ?? '')?.syntax.value;
    return value && [...addressesIn(value)].flatMap((address) => /^var\.(.*)/.exec(address)?.[1] ?? []);
  };
  const given = variablesIn(name);
  if (link.call.syntax === change.site.syntax) return given ? 'set' : input;
  if (!given) return undefined;
  if (given[0] === undefined) return 'set';
  return inputAtSite(change, { instance: link.parent, name: given[0], beside: variablesIn(beside)?.[0] });
}
