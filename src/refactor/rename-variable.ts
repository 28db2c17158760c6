import { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { assignmentsOf } from '../flow/assignments.js';
import { describeOrigins, libraryRefusal } from '../migrate/evidence.js';
import { Source } from '../syntax/source.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import { fileRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import { RESERVED_VARIABLES } from '../model/validity.js';
import type { Refusal } from '../tree/refusal.js';
import { deepMarks } from '../values/marks.js';
import { nameTaken } from './name-taken.js';

/** Renames variables of one name in some modules, with all that reads and sets them. */
export function renameVariables(change: Change, variables: readonly Block[], name: string): void {
  if (RESERVED_VARIABLES.has(name))
    throw new TypeError(`Terraform reserves the name ${name}, so no variable can have it.`);
  const modules = new Set(variables.map(({ module }) => module));
  const edited = new Set<unknown>();
  for (const variable of variables) {
    const { module } = variable;
    const refusal = nameTaken(change, variable, `var.${name}`) ?? setOutOfSight(variable) ?? alreadySet(module, name);
    if (refusal) return change.refuse(refusal);
    variable.rename(name);
    for (const reference of variable.references()) reference.retarget(`var.${name}`);
    for (const { attribute, alsoFor } of assignmentsOf(module, variable.name)) {
      const other = alsoFor().find((each) => !modules.has(each));
      if (other) return change.refuse(sharedAssignment(variable, other, attribute));
      if (!edited.has(attribute.syntax)) attribute.rename(name);
      edited.add(attribute.syntax);
    }
    change.expect('renames', variable, { to: `var.${name}` });
  }
  const refusal = [...change.files].map(fileRefusal).find(Boolean) ?? stillSet(change, variables);
  if (refusal) change.refuse(refusal);
}

function deploymentsOf(analysis: Analysis, dir: string): readonly Deployment[] {
  const { roots } = analysis;
  const module = analysis.project.moduleAt(dir);
  const presumed = module && roots.presumed(module);
  return (presumed ? [presumed] : module ? roots.of(module) : []).flatMap((root) => analysis.deploymentsOf(root));
}

/** Callers in other repositories, and pipelines that give a root its values, would go on using the old name. */
function setOutOfSight({ module, address }: Block): Refusal | undefined {
  const { analysis, model } = module;
  const { allCallersHere, trustDefaults, undeployed } = analysis.options;
  if (undeployed) return undefined;
  const why = analysis.roots.whyLibrary(model);
  if (why !== undefined && !(allCallersHere && !analysis.roots.possibleCallerOf(model)))
    return libraryRefusal(
      module,
      `This module ${why}. Callers that are out of sight may set ${address} by its old name.`,
      'Otherwise rename it in a new major version.',
    );
  for (const deployment of trustDefaults ? [] : deploymentsOf(analysis, model.dir)) {
    if (deployment.setOnlyInPlan.includes(address)) {
      return {
        code: 'no-value',
        reason: `The plan of ${deployment.name} shows that something out of sight sets ${address}, by its old name.`,
        hint: 'Name its variable files with --var-file or --env, so that they are edited too. Or set both names wherever it is set out of sight, and run without that plan.',
      };
    }
    if (deployment.sets(address)) continue;
    const doubt = describeOrigins(deepMarks(deployment.input(address)), 'doubtful-default');
    if (!doubt && !deployment.unset.includes(address)) continue;
    return {
      code: 'no-value',
      reason: doubt
        ? `${deployment.name} would fall back on ${doubt}, if a pipeline goes on setting the old name.`
        : `${address} is required and nothing here sets it for ${deployment.name}, so something out of sight sets it by its old name.`,
      hint: 'Name its variable files with --var-file or --env, so that they are edited too. Or set both names wherever it is set out of sight, and pass --trust-defaults.',
    };
  }
  return undefined;
}

/** A value that is given today under the new name, and has no effect, would start to count. */
function alreadySet(module: Module, name: string): Refusal | undefined {
  const at = assignmentsOf(module, name)[0]?.attribute;
  const address = `var.${name}`;
  const deployment = deploymentsOf(module.analysis, module.model.dir).find(
    (each) => each.sets(address) && each.input(address).kind !== 'unknown',
  );
  if (!at && !deployment) return undefined;
  return {
    code: 'name-taken',
    reason: `${at ? at.file.path : deployment?.name} already sets ${name}, which would start to count.`,
    hint: 'Pick another name, or remove that value first.',
    at,
  };
}

function sharedAssignment(variable: Block, other: Module, at: Refusal['at']): Refusal {
  return {
    code: 'shared-file',
    reason: `${at?.file.path} sets ${variable.name} for the module in ${other.path} too.`,
    hint: `Rename it in all modules at once, with --from '*:${variable.address}', or give each module a file of its own.`,
    at,
  };
}

/** Whatever gives the old name a value once the edits are made is something that they could not reach. */
function stillSet(change: Change, variables: readonly Block[]): Refusal | undefined {
  const before = change.site.module.analysis;
  const sources = [...change.files].map((file) => new Source(file.model.source.path, change.preview(file)));
  const after = new Analysis(before.snapshot.with(sources), before.options, before);
  for (const { module, address } of variables) {
    const deployment = deploymentsOf(after, module.model.dir).find((each) => each.sets(address));
    if (!deployment) continue;
    const origin = describeOrigins(deepMarks(deployment.input(address)), 'given', 'unset', 'invalid');
    return {
      code: 'set-elsewhere',
      reason: `${deployment.name} gets ${address} from ${origin || 'a value that is computed'}, where the name cannot be changed.`,
      hint: `Set it on a line of its own in a variable file or in \`inputs\`, and run again. For a flag or an environment variable, set both names, and run without it and with --trust-defaults.`,
    };
  }
  return undefined;
}
