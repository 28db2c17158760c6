// The object that one setting of a parent stands for, made from the old values by the provider's facts.
import { type Body, formulasIn, type NewBlock, newBlocksIn } from '../../model/formula.js';
import { addTo } from '../../model/groups.js';
import { attributeAt } from '../../values/access.js';
import { nullValue, objectValue, tupleValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';
import type { Effects, OneSetting } from '../effects.js';
import { fingerprintOf } from '../fingerprints.js';
import type { Side } from '../impact.js';
import type { Instance } from '../instances.js';
import { NOT_COMPUTED } from '../stand-ins.js';
import { type Entries, formulaValue, type NewBody, withoutBlanks } from './bodies.js';

export function bodiesOfSetting(form: OneSetting, parent: Instance, nested: string): NewBody[] {
  // A condition that is not known counts as true. The new code has one instance that stands for all there.
  const holds = ({ when }: Pick<NewBlock, 'when'>, old: Entries): boolean =>
    when === undefined || textOf(formulaValue(when, old, parent, nested)) !== 'false';
  const made = (body: Body, old: Entries): Entries => {
    const blocks = new Map<string, Value[]>();
    for (const [type, block] of newBlocksIn(body)) {
      const sources = block.from === undefined ? [old].filter(() => holds(block, old)) : blocksIn(old, block.from);
      for (const source of sources) addTo(blocks, type, source ? objectValue(made(block.body, source)) : NOT_COMPUTED);
    }
    return [
      ...formulasIn(body).map(([name, formula]) => [name, formulaValue(formula, old, parent, nested)] as const),
      ...Array.from(
        blocks,
        ([type, all]) => [type, all.includes(NOT_COMPUTED) ? NOT_COMPUTED : tupleValue(all)] as const,
      ),
    ];
  };
  const whole: Entries = [[nested, parent.part(nested)]];
  const sources = form.isOneBlock ? blocksIn(whole, nested) : [whole];
  if (sources.length > 1)
    parent.module.evaluation.fail(parent.node, nested, `the provider takes one ${nested} at most`);
  return sources
    .filter((old) => !old || form.isTakenAsSet || holds(form, old))
    .map((old) => old && made(form.body, old));
}

function blocksIn(holder: Entries, type: string): NewBody[] {
  const blocks = holder.find(([name]) => name === type)?.[1] ?? nullValue();
  if (blocks.kind === 'null') return [];
  return isSequence(blocks)
    ? blocks.elements.map((each) => (isMapping(each) ? [...each.entries] : undefined))
    : [undefined];
}

/** With "" as unset at every depth, and without the values that the old code left to the provider. */
export function withoutGenerated(value: Value, form: OneSetting): Value {
  if (isSequence(value)) return tupleValue(value.elements.map((each) => withoutGenerated(each, form)));
  if (isMapping(value))
    return objectValue(Array.from(value.entries, ([name, each]) => [name, withoutGenerated(each, form)] as const));
  return value.kind === 'string' && form.generated.includes(value.value) ? nullValue() : withoutBlanks(value);
}

/** An attribute that a new resource has in the place of its parent is the parent's, which has it only with that setting. */
export function movedAttribute(effects: Effects, instance: Instance, name: string, side: Side): Value | undefined {
  if (!effects.hasAny('extracts')) return undefined;
  const { node, module } = instance;
  const address = side === 'old' ? node.address : effects.parentOf(node);
  const extraction = (address === undefined ? [] : effects.extractionsFrom({ dir: node.dir, address })).find(
    ({ form, into }) =>
      form.kind === 'one-setting' && form.attributes.includes(name) && (side === 'old' || into.includes(node.address)),
  );
  if (!extraction) return undefined;
  if (side === 'old') return instance.part(extraction.nested).kind === 'null' ? nullValue() : undefined;
  const parent = module.path.node(address as string);
  const isOwner = ({ value }: Instance): boolean =>
    Object.entries(extraction.parent).every(
      ([own, attribute]) =>
        fingerprintOf(instance.part(own), 'converted') === fingerprintOf(attributeAt(value, attribute), 'converted'),
    );
  const owner = parent && module.instancesOf(parent).all.find(isOwner);
  return owner && attributeAt(owner.value, name);
}
