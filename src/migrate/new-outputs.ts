import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { isImportsFile } from '../model/file-names.js';
import { cached } from '../model/groups.js';
import { attributeReads } from '../flow/attribute-reads.js';
import type { Change } from '../tree/change.js';
import { fileRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import type { Reference } from '../tree/reference.js';
import type { Refusal } from '../tree/refusal.js';

const guarded = new WeakMap<Change, Set<Module>>();

/**
 * Keeps a new output of `module` from changing the readers that take the module whole, such as `jsonencode(module.m)`:
 * each is narrowed to the outputs that it has now. A narrowed reader is no longer whole, so later changes leave it.
 */
export function guardNewOutput(change: Change, module: Module): Refusal | undefined {
  const done = cached(guarded, change, () => new Set<Module>());
  if (done.has(module)) return undefined;
  done.add(module);
  // A call with no instance in any deployment has no value to change.
  const live = new Set(module.instances.map(({ link }) => link?.call.syntax));
  const calls = module.callers().filter(({ syntax }) => live.has(syntax));
  const references = [...calls.map((call) => call.references())];
  const changing = lastingOutputs(module).length === 0 ? references.find(readsSwitchedCall) : undefined;
  if (changing) {
    return {
      code: 'module-read-whole',
      reason: `The rewrite needs a new output. ${changing.address} has none, so OpenTofu gives null for it even where it is enabled, and this value would change.`,
      hint: 'Test the condition of its lifecycle.enabled in place of the call, apply, and run again.',
      at: changing,
    };
  }
  const readers = references.filter((each) => attributeReads(each).isWhole);
  for (const reader of readers) {
    const obstacle = fileRefusal(reader.file);
    if (obstacle) {
      return {
        code: 'module-read-whole',
        reason: `The rewrite needs a new output, which would change this value, since it takes ${reader.address} whole. ${obstacle.reason}`,
        hint: 'Make it name the outputs that it needs, and run again.',
        at: reader,
      };
    }
    reader.replaceWith(narrowed(reader, lastingOutputs(module)));
  }
  return undefined;
}

function readsSwitchedCall(reference: Reference): boolean {
  const namesOnly = reference.closest('attribute', { name: ['depends_on', 'from', 'to', 'target'] }) !== undefined;
  return !namesOnly && reference.module.model.enabled(reference.address) !== undefined;
}

/** The outputs of an imports file go when it is deleted. */
function lastingOutputs({ model }: Module): string[] {
  const outputs = model.blocks('output').filter(({ file }) => !isImportsFile(file.path));
  return [...new Set(outputs.map(({ address }) => address.slice('output.'.length)))];
}

function narrowed(reader: Reference, outputs: readonly string[]): Fragment {
  const objectOf = (instance: Fragment): Fragment => {
    const lines = outputs.map(
      (name) => hcl`${hcl.raw(name === 'for' ? '"for"' : name)} = ${instance}.${hcl.raw(name)}`,
    );
    if (lines.length <= 1) return lines[0] ? hcl`{ ${lines[0]} }` : hcl`{}`;
    return hcl.body`{
        ${lines}
      }`;
  };
  const repetition = reader.module.model.repetition(reader.address)?.syntax.name;
  const isSplat = reader.steps.some(({ kind }) => kind === 'splat');
  if (!isSplat && reader.module.model.enabled(reader.address))
    return hcl`${reader} == null ? null : ${objectOf(reader.toFragment())}`;
  if (!isSplat && (reader.steps.length > 0 || !repetition)) return objectOf(reader.toFragment());
  const each = objectOf(hcl`instance`);
  return repetition === 'for_each'
    ? hcl`{ for key, instance in ${reader} : key => ${each} }`
    : hcl`[for instance in ${reader} : ${each}]`;
}
