import { hcl } from '../../edit/hcl.js';
import { folderOfSource } from '../../model/calls.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { siteRefusal } from '../../tree/guards.js';
import { checkedName } from '../../tree/names.js';
import { testRunsOf } from '../../tree/readers.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { nameTaken } from '../name-taken.js';
import { followInRemovedBlocks } from '../removed-blocks.js';
import { postponedRead, Waits } from './dependencies.js';
import { findTarget, sourceBetween, type WantedModule } from './find-target.js';
import { passInputs } from './inputs.js';
import { addressOf, Moving } from './moving.js';
import { cycleThrough, passOutputs } from './outputs.js';
import { carryProviders } from './providers.js';
import type { Target } from './target.js';

/** Whether a declaration can move into another module: a resource, a data source, a module call or a local value. */
export function isMovable(declaration: Block | Attribute): boolean {
  if (declaration.kind !== 'block')
    return declaration.parent === declaration.top && declaration.top?.keyword === 'locals';
  return declaration.top === declaration && /^(resource|data|ephemeral|module)$/.test(declaration.keyword);
}

/** Moves declarations of one module into a module that it calls, with a variable or an output for each value that crosses. */
export function moveIntoModule(
  change: Change,
  declarations: readonly (Block | Attribute)[],
  wanted: WantedModule,
): void {
  const [first] = declarations;
  if (!first) return;
  if (
    !declarations.every(
      (each) => isMovable(each) && each.module === first.module && addressOf(each) !== `module.${wanted.name}`,
    )
  )
    throw new TypeError(
      'Only resources, data sources, other module calls and local values of one module can move into a module.',
    );
  checkedName(wanted.name);
  const target = declarations.map(siteRefusal).find(Boolean) ?? findTarget(change, first.module, wanted);
  if (isRefusal(target)) return change.refuse(target);

  const moving = new Moving(declarations);
  const waits = new Waits();
  const refusal =
    obstacleIn(change, moving, target) ??
    rebaseSources(moving, target) ??
    carryProviders(moving, target) ??
    passInputs(change, moving, target, waits) ??
    passOutputs(change, moving, target, waits);
  if (refusal) return change.refuse(refusal);
  waits.write();
  target.writeCall(moving.blocks[0] ?? (first.top as Block));
  carry(change, moving, target);
}

function obstacleIn(change: Change, moving: Moving, target: Target): Refusal | undefined {
  if (!target.existing) return undefined;
  const { call, module } = target.existing;
  const closesCycle = ({ address, declaration }: Parameters<typeof cycleThrough>[0]): boolean =>
    moving.has(address) ||
    moving.declarations.some((each) => declaration && moving.awaits(declaration, addressOf(each)));
  const entry = call.find('reference', { role: 'dependency' }).filter(closesCycle).first();
  if (entry) return cycleThrough(entry, target);
  const postponed = postponedRead(call, moving.blocks);
  if (postponed) return postponed;
  if (testRunsOf(module.analysis.project, module.model).length > 0)
    change.warn(`The tests of ${module.path} now plan these blocks too, and must set any new variable.`);
  const anchor = module.files().first() ?? call;
  return moving.declarations.map((each) => nameTaken(change, anchor, addressOf(each))).find(Boolean);
}

/** The path to a local module starts from the folder of its call. */
function rebaseSources({ blocks }: Moving, { caller, dir }: Target): Refusal | undefined {
  for (const source of blocks.flatMap(
    (block) => (block.keyword === 'module' && block.attribute('source')?.value) || [],
  )) {
    const { literal } = source;
    if (typeof literal !== 'string') {
      return {
        code: 'computed-source',
        reason: `The source of ${source.top?.address} is an expression, which may be a path from this folder.`,
        hint: 'Write the source out, and run again.',
        at: source,
      };
    }
    const folder = folderOfSource(caller.analysis.snapshot, caller.model.dir, literal);
    if (folder !== undefined) source.replaceWith(hcl`${sourceBetween(dir, folder)}`);
  }
  return undefined;
}

function carry(change: Change, { declarations, blocks }: Moving, target: Target): void {
  const locals = declarations.filter((each) => each.kind !== 'block');
  const whole = [...new Set(locals.map(({ top }) => top as Block))].filter(({ children }) =>
    children.every((each) => locals.includes(each as Attribute)),
  );
  for (const holder of whole) target.add('resource', change.take(holder).whole);
  const lines = locals.filter(({ top }) => !whole.includes(top as Block)).map((local) => change.take(local).whole);
  if (lines.length > 0)
    target.add(
      'resource',
      hcl.body`locals {
        ${lines}
      }`,
    );

  for (const block of blocks) {
    target.add('resource', change.take(block).whole);
    const address = `${target.address}.${block.address}`;
    if (block.keyword === 'module') followInRemovedBlocks(block, address);
    if (block.keyword === 'resource' || block.keyword === 'module') change.move(block, address);
  }
}
