import type { Block } from '../../../tree/block.js';
import type { Change } from '../../../tree/change.js';
import { isRefusal, type Refusal } from '../../../tree/refusal.js';
import { keepDependentsWaiting, type NewResources } from '../dependents.js';
import { expectExtraction } from '../effects.js';
import type { Setting } from '../extraction.js';
import { checkFacts } from '../facts.js';
import { changesAreIgnored, unplannableLayout, whyItStays, whyNoResource } from '../obstacles.js';
import { keepTriggering } from '../readers.js';
import { addResource, takeOut } from '../resource.js';
import { singleLayout } from '../single-layout.js';
import { Split } from '../split.js';
import { switchedByCallers } from './caller-switch.js';
import { generatedValues } from './generated.js';
import { leaveInParent } from './left-in-parent.js';
import { repointReaders } from './moved-attributes.js';
import { OldBody, type OldItem } from './old-body.js';
import { holdsSecret, readSetting, type WrittenSetting } from './read.js';
import { type Generated, Reshaper } from './reshape.js';
import { declaredStandalone } from './standalone.js';

/**
 * Turns some of a resource's arguments and nested blocks into one resource each, and imports those. `settings` has the
 * provider's facts for each. It refuses the change where the result would not keep the plan.
 */
export function extractSettings(change: Change, parent: Block, settings: Readonly<Record<string, Setting>>): void {
  checkFacts('extractSettings', parent, settings, 'body');
  change.keepsToVersions = true;
  const groups: NewResources[] = [];
  for (const [nested, facts] of Object.entries(settings).filter(([name]) => parent.has(name))) {
    const split = new Split(change, parent, nested, facts, 'setting');
    const setting = readSetting(split);
    const group = isRefusal(setting) ? setting : extract(setting, groups);
    if (isRefusal(group)) return change.refuse(group);
    groups.push(group);
  }
  keepDependentsWaiting(groups);
}

function extract(setting: WrittenSetting, earlier: readonly NewResources[]): NewResources | Refusal {
  const { split, isOff, isTakenAsSet } = setting;
  const { when, body, isOneBlock = false, attributes = [], needOnlyParent = [] } = split.extraction;
  const generated =
    (isOff ? undefined : (whyNoResource(split) ?? changesAreIgnored(split) ?? holdsSecret(setting))) ??
    whyItStays(split) ??
    generatedValues(split);
  if (isRefusal(generated)) return generated;
  const switched = isOff ? undefined : switchedByCallers(setting);
  const written = isOff ? drop(setting) : write(setting, switched, generated, earlier);
  if (isRefusal(written)) return written;
  leaveInParent(setting);
  if (isTakenAsSet) {
    split.change.warn(
      `Each caller passes a ${split.nested}, and one is known only after apply, so no count can test it. From now on every caller must pass one.`,
    );
  }
  const group = { split, needOnlyParent, ...written };
  const form = {
    body,
    isOneBlock,
    isTakenAsSet,
    isSwitchedByCallers: switched !== undefined,
    attributes,
    generated: [...generated.values()],
    ...(when !== undefined && { when }),
  };
  expectExtraction(group, { kind: 'one-setting', ...form });
  return keepTriggering(split, group.resources, setting.conditions.length > 0) ?? group;
}

type Written = Pick<NewResources, 'resources' | 'repointed'>;

function drop({ split, nodes }: WrittenSetting): Written {
  for (const node of nodes) node.remove({ keepComments: true });
  split.change.note(`${split.nested} is dropped: with this value it needs no ${split.extraction.type}.`);
  return { resources: [] };
}

/** `switched` is the same setting with a condition that can be planned, where its own cannot. */
function write(
  setting: WrittenSetting,
  switched: WrittenSetting | undefined,
  generated: Generated,
  earlier: readonly NewResources[],
): Written | Refusal {
  const { split, written, holder, conditions } = setting;
  const { change, parent, nested, extraction } = split;
  const plain = singleLayout(setting, nested);
  const refusal = (switched ? undefined : unplannableLayout(setting, plain)) ?? declaredStandalone(split, plain);
  if (refusal) return refusal;
  const layout = switched ? singleLayout(switched, nested) : plain;

  // The comments of blocks that stay blocks go above those, and any others above the resource.
  const staysBlocks = holder === parent && !parent.attribute(nested);
  const above = new Map(
    written.map((each) => {
      const node = each.node as OldItem;
      return [node, staysBlocks ? [change.take(node).comments] : takeOut(change, each)];
    }),
  );
  const old = new OldBody(holder, layout.substitutes, holder === parent ? above : undefined);
  const body = new Reshaper(generated).bodyOf(extraction.body, old);
  const left = old.takeRest();
  const added = addResource(split, layout, {
    name: parent.name,
    comments: [...(staysBlocks ? [] : [...above.values()].flat()), ...(left ? [left] : [])],
    ...body,
    operands: old.operands,
    dependsOn: earlier.flatMap((group) => (extraction.after?.includes(group.split.nested) ? group.resources : [])),
  });
  const repointed = repointReaders(split, added, conditions.length > 0);
  return isRefusal(repointed) ? repointed : { resources: [added], repointed };
}
