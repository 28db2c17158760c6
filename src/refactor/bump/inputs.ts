// Gives the inputs of one call their new names.
import { entryOf } from '../../analysis/terragrunt/inputs.js';
import type { Unit } from '../../analysis/terragrunt/unit.js';
import {
  alternativesOf,
  isScopedExpression,
  looseFile,
  type Scoped,
  valueOfCode,
  type Written,
} from '../../flow/written-code.js';
import { isVariableFile } from '../../model/file-names.js';
import { readSource } from '../../model/module.js';
import { Source } from '../../syntax/source.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Node } from '../../tree/node.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import type { Session } from '../../tree/session.js';
import type { Call } from './calls.js';
import type { Plan } from './plan.js';

/** What a call passes to its module. */
export interface Inputs {
  /** The lines that each give one input. */
  readonly lines: readonly Scoped<Attribute>[];
  /** The maps whose keys are not written out. */
  readonly computed: readonly Written[];
}

export function inputsOf({ kind, site, blocks, unit }: Call): Inputs {
  if (unit) return inputsOfUnit(site.module.session, unit);
  const holders = kind === 'run' ? [...(site.top as Block).blocks('variables')] : blocks;
  return { lines: holders.flatMap((block) => [...block.attributes()]).map((node) => ({ node })), computed: [] };
}

function attributesIn(holder: Node): Attribute[] {
  return holder.children.filter((child): child is Attribute => child.kind === 'attribute');
}

function inputsOfUnit(session: Session, unit: Unit): Inputs {
  const lines: Scoped<Attribute>[] = [];
  const computed: Written[] = [];
  const add = (code: Scoped, seen: ReadonlySet<Node>): void => {
    for (const written of alternativesOf(code)) {
      const { node, config } = written;
      if (node.kind === 'call' && node.name === 'merge' && !seen.has(node))
        for (const argument of node.args) add({ node: argument, config }, new Set([...seen, node]));
      else if (node.kind === 'object') lines.push(...Array.from(node.properties(), (each) => ({ node: each, config })));
      else computed.push(written);
    }
  };
  for (const config of new Set(unit.variants.flatMap(({ settings }) => settings.layers.map((each) => each.config)))) {
    const inputs = attributesIn(looseFile(session, config.source)).find(({ name }) => name === 'inputs');
    if (inputs) add({ node: inputs.value, config }, new Set());
  }
  for (const path of unit.filesNamed.filter(isVariableFile)) {
    const source = readSource(unit.snapshot, path);
    if (source instanceof Source)
      lines.push(...attributesIn(looseFile(session, source, 'variables')).map((node) => ({ node })));
  }
  return { lines, computed };
}

export function planInputs(plan: Plan, call: Call, renames: ReadonlyMap<string, string>): void {
  if (renames.size === 0) return;
  const { lines, computed } = inputsOf(call);
  const setting = (name: string): Attribute[] => lines.flatMap(({ node }) => (node.name === name ? node : []));
  for (const [old, name] of renames) {
    const taken = renames.has(name) ? [] : setting(name);
    const isOwn = ({ file }: Node): boolean => !call.unit || file === call.site.file;
    // A unit that sets the new name itself may go on inheriting the old one, which the new release ignores.
    if (taken.some(isOwn) && !setting(old).some(isOwn)) continue;
    const elsewhere = [...computed.filter((map) => holds(map, old)).map(({ node }) => node), ...forAllRuns(call, old)];
    if (elsewhere[0] && !setting(old).some(isOwn)) plan.refuse(setElsewhere(elsewhere[0], old, name));
    for (const node of setting(old)) {
      if (taken[0]) plan.refuse(nameTaken(taken[0], old));
      plan.add({ node, text: name, ifShared: sharedInput(node, name), apply: () => node.rename(name) });
    }
    if (call.kind !== 'run' || setting(old).length === 0) continue;
    const asserts = [...(call.site.top as Block).blocks('assert')];
    for (const node of asserts.flatMap((block) => [...block.find('reference', { address: `var.${old}` })]))
      plan.add({ node, text: name, apply: () => node.retarget(`var.${name}`) });
  }
}

function holds(map: Written, name: string): boolean {
  if (!isScopedExpression(map)) return attributesIn(map.node).some((each) => each.name === name);
  return entryOf(valueOfCode(map), name) !== undefined;
}

/** The variables at the top of a test file hold for each of its runs, whichever module that tests. */
function forAllRuns({ kind, site }: Call, name: string): Attribute[] {
  const blocks = kind === 'run' ? [...site.file.find('block', { keyword: 'variables' })] : [];
  return blocks.flatMap((block) => (block.parent === site.file && block.attribute(name)) || []);
}

function setElsewhere(at: Node, old: string, name: string): Refusal {
  return {
    code: 'set-elsewhere',
    reason: `${old} may come from ${fileAndLine(at)}, where its name cannot be changed for this call alone.`,
    hint: `Set ${name} on a line of its own in this unit's inputs or this run's variables, and run again.`,
    at,
  };
}

function nameTaken(at: Attribute, old: string): Refusal {
  return {
    code: 'name-taken',
    reason: `${fileAndLine(at)} already sets ${at.name}, and ${old} is set too.`,
    hint: 'Keep the one that is right, and run again.',
    at,
  };
}

function sharedInput(line: Attribute, name: string): (reader: Node) => Refusal {
  return (reader) => ({
    code: 'shared-input',
    reason: `${fileAndLine(line)} sets ${line.name} for ${fileAndLine(reader)} too, which needs the old name.`,
    hint: `Set ${name} in this unit's own inputs, and run again.`,
    at: line,
  });
}
