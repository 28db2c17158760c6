import { libraryRefusal } from '../../migrate/evidence.js';
import { localFolder } from '../../model/calls.js';
import { isWithin, relativePath } from '../../model/paths.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { offLimitsRefusal, siteRefusal } from '../../tree/guards.js';
import type { Module } from '../../tree/module.js';
import type { Refusal } from '../../tree/refusal.js';
import { nameTaken } from '../name-taken.js';
import { Target } from './target.js';

/** The call that some blocks move into. */
export interface WantedModule {
  /** The name of its `module` block. */
  readonly name: string;
  /** For a new one: its folder, from that of the blocks. */
  readonly source?: string | undefined;
}

/** A path from one folder to another, as a `source` must have it. */
export function sourceBetween(from: string, to: string): string {
  const path = relativePath(from, to) || '.';
  return /^\.\.?(\/|$)/.test(path) ? path.replace(/^\.\.?$/, '$&/') : `./${path}`;
}

export function findTarget(change: Change, caller: Module, { name, source }: WantedModule): Target | Refusal {
  const { analysis, model } = caller;
  const call = caller.block(`module.${name}`);
  const named = localFolder(analysis.snapshot, model.dir, source ?? `./modules/${name}`);
  if (!call) {
    const refusal =
      nameTaken(change, caller.files().first() as Block['file'], `module.${name}`) ?? whyNoNewModule(caller, named);
    return refusal ?? new Target(change, caller, name, named, sourceBetween(model.dir, named), undefined);
  }
  const module = caller.callee(call);
  if (!module) return unsuitable(call, 'calls a module that is not in this tree');
  if (source !== undefined && named !== module.model.dir)
    return unsuitable(call, `already calls the module in ${module.path}`);
  return whyNotInto(call, module) ?? new Target(change, caller, name, module.model.dir, '', { call, module });
}

function unsuitable(call: Block, predicate: string): Refusal {
  return {
    code: 'unsuitable-module',
    reason: `${call.address} ${predicate}.`,
    hint: 'Move the blocks to a new module, with a name and a folder of its own.',
    at: call,
  };
}

function whyNoNewModule({ analysis, model }: Module, dir: string): Refusal | undefined {
  const { project, snapshot } = analysis;
  const name = snapshot.display(dir);
  if (project.moduleAt(dir) || analysis.roots.terragrunt.holdsUnit(dir)) {
    return {
      code: 'unsuitable-module',
      reason: `${name} already holds code, and a new call of it would create all that it declares.`,
      hint: 'Name another folder with --source, or name an existing call of that module with --to.',
    };
  }
  const unit = analysis
    .reachOf(model)
    .roots.flatMap(({ units = [] }) => units)
    .find((each) => !isWithin(each.copiedFolder, dir) && !isWithin(model.dir, dir));
  if (unit) {
    return {
      code: 'unsuitable-module',
      reason: `${unit.name} copies only ${snapshot.display(unit.copiedFolder)} for Terraform, and ${name} is outside that.`,
      hint: 'Name a folder inside it with --source.',
    };
  }
  return offLimitsRefusal(analysis, dir);
}

/** Every other use of the module would get the blocks too, and create their objects anew. */
function whyNotInto(call: Block, module: Module): Refusal | undefined {
  const { roots } = module.analysis;
  const repetition =
    call.attribute('count') ?? call.attribute('for_each') ?? call.blocks('lifecycle').first()?.attribute('enabled');
  if (repetition) return unsuitable(call, `has ${repetition.name}, which would then decide how often the blocks exist`);
  const other = module
    .callers()
    .filter((each) => each !== call)
    .first();
  if (other)
    return {
      ...unsuitable(
        call,
        `is not the only call of ${module.path}: ${other.address} in ${other.file.path} would get the blocks too`,
      ),
      at: other,
    };
  if (roots.of(module.model).length > 0)
    return unsuitable(call, `calls ${module.path}, which is also deployed by itself`);
  const why = roots.whyLibrary(module.model);
  if (why === undefined) return siteRefusal(call) ?? siteRefusal(module.files().first() ?? call);
  return libraryRefusal(
    module,
    `${module.path} ${why}. Callers that are out of sight would get the blocks too.`,
    'Otherwise move them to a new module.',
  );
}
