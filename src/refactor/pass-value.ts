// Passing one more value between modules, beside a variable or an output that already carries a related one.
import { type Code, type Fragment, fragmentOf } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { guardNewOutput } from '../migrate/new-outputs.js';
import type { Block } from '../tree/block.js';
import { argumentOf } from '../tree/blocks.js';
import type { Change, WantedName } from '../tree/change.js';
import { copyOf } from '../tree/copy.js';
import type { Module } from '../tree/module.js';
import { identifierOf } from '../tree/names.js';
import { isSameCode } from '../tree/same-code.js';

export interface NewVariable {
  readonly name: WantedName;
  /** New code uses the name already, so it is taken even if a change that overlaps this one has reserved it. */
  readonly isExact?: boolean;
  readonly description: string;
  readonly type: Fragment;
  readonly default?: Fragment | undefined;
  /** What a call passes. It is asked of each call in sight, and one that gets undefined passes nothing. */
  argumentIn(call: Block): Code | undefined;
}

/**
 * Adds a variable after another, and an argument after the other's in each call. It gives the new name. Callers out of
 * sight get no argument, so refuse first where those may exist.
 */
export function addVariable(change: Change, beside: Block, variable: NewVariable): string {
  const name = reserveName(change, 'var', variable, beside.module);
  beside.insertAfter(hcl.body`variable ${name} {
      description = ${variable.description}
      type = ${variable.type}
      ${variable.default && hcl`default = ${variable.default}`}
    }`);
  for (const call of beside.module.callers()) {
    const value = variable.argumentIn(call);
    if (value === undefined) continue;
    const neighbour = argumentOf(call, beside.name);
    if (neighbour) neighbour.insertAfter(hcl`${hcl.raw(name)} = ${fragmentOf(value)}`);
    else call.set(name, value);
  }
  return name;
}

function reserveName(change: Change, kind: string, { name, isExact }: NewVariable | NewOutput, module: Module): string {
  if (!isExact) return change.freshName(kind, name, module);
  change.reserve(module, `${kind}.${identifierOf(name)}`);
  return identifierOf(name);
}

export interface NewOutput {
  readonly name: WantedName;
  /** As for a variable. */
  readonly isExact?: boolean;
  readonly description?: string | undefined;
  readonly value: Fragment;
  /** What it waits for, beyond the `depends_on` of the output beside it. */
  readonly dependsOn?: readonly Fragment[];
}

/**
 * Adds an output after another, whose `sensitive` and `depends_on` it takes over, unless the module has it already. It
 * gives the name. Code that reads the module whole keeps its value, or the change is refused.
 */
export function addOutput(change: Change, beside: Block, output: NewOutput): string {
  const { description, value, dependsOn = [] } = output;
  const existing = existingName(beside.module, 'output', output.name, value);
  if (existing !== undefined) return existing;
  const refusal = guardNewOutput(change, beside.module);
  if (refusal) change.refuse(refusal);

  const name = reserveName(change, 'output', output, beside.module);
  const [sensitive, waits] = [beside.attribute('sensitive'), beside.attribute('depends_on')];
  const awaited = [...Array.from(waits?.value.elements() ?? [], (entry) => copyOf(entry)), ...dependsOn];
  // This edit changes nothing, but another change that needs the same output overlaps it. That one is then made anew
  // afterwards, and finds the output there.
  beside.rename(beside.name);
  beside.insertAfter(hcl.body`output ${name} {
      ${description === undefined ? undefined : hcl`description = ${description}`}
      value = ${value}
      ${[sensitive && copyOf(sensitive), dependsOn.length > 0 ? hcl`depends_on = [${awaited}]` : waits && copyOf(waits)]}
    }`);
  return name;
}

/** The local value or output that holds this code, under the wanted name or a numbered one, as an earlier change leaves it. */
export function existingName(
  module: Module,
  kind: 'local' | 'output',
  wanted: WantedName,
  code: Code,
): string | undefined {
  const stem = identifierOf(wanted);
  for (let n = 1; ; n++) {
    const name = n === 1 ? stem : `${stem}_${n}`;
    const existing = module.declaration(`${kind}.${name}`);
    if (!existing) return undefined;
    const value = existing.kind === 'block' ? existing.attribute('value')?.value : existing.value;
    if (isSameCode(value, code)) return name;
  }
}
