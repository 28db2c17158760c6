// After the split a table learns of its routes only at the next refresh, so what reads them would be an apply behind.
import type { Block, Reference, Refusal } from 'tf-codemod';
import { type ast, attributeReads, whyLibrary } from '#analysis';
import { usesOf } from './routes.js';
import { isTrigger } from './triggers.js';

const LAG = 'After the split that attribute shows a change only at the next refresh, and nothing on a first apply.';

export function routesAreRead(table: Block): Refusal | undefined {
  const references = [...table.references()].filter((each) => !isTrigger(each));
  const readers = references.flatMap((each) => attributeReads(each).names.get('route') ?? []);
  const at = readers[0] ?? usesOf(table, 'self', 'route')[0]?.node;
  return (
    at && {
      code: 'routes-are-read',
      reason: `${at.top?.address ?? at.file.path} reads the routes of ${table.address}. ${LAG}`,
      hint: 'Make it read the values that the routes are made from, and run again.',
      at,
    }
  );
}

/** Code that takes the table whole takes its routes too, though the user may know that nothing depends on them. */
export function takenWhole(table: Block): Refusal | undefined {
  const at = table
    .references()
    .filter((each) => attributeReads(each).isWhole && !isOnlyPickedFrom(each))
    .first();
  return (
    at && {
      code: 'routes-are-read',
      reason: `${at.top?.address ?? at.file.path} takes ${table.address} whole, with its route attribute. ${LAG}`,
      hint: `Make it name the attributes that it needs. If nothing depends on the routes there, pass --only ${table.address}.`,
      at,
    }
  );
}

/** Whether a value only passes to other modules in the tree, where each reader names an attribute or passes it on. */
function isOnlyPickedFrom(reference: Reference): boolean {
  const { top, module } = reference;
  const argument = reference.closest('attribute');
  if (!top || argument?.value !== reference.wrapped) return false;
  const picks = (reader: Reference, steps: readonly ast.Step[]): boolean =>
    steps.some(({ kind }) => kind === 'attribute-step') || isOnlyPickedFrom(reader);
  const allPick = (readers: Iterable<Reference>): boolean => [...readers].every((each) => picks(each, each.rawSteps));
  if (top.keyword === 'locals') return allPick(module.references(`local.${argument.name}`));
  if (top.keyword === 'module') {
    const callee = module.callee(top);
    return callee !== undefined && allPick(callee.references(`var.${argument.name}`));
  }
  if (top.keyword !== 'output' || whyLibrary(module) || module.analysis.roots.of(module.model).length > 0) return false;
  const isCallTakenWhole = module
    .callers()
    .some((call) => call.references().some((each) => attributeReads(each).isWhole));
  const afterOutput = ({ rawSteps: steps }: Reference): readonly ast.Step[] =>
    steps.slice(steps.findIndex(({ kind }) => kind === 'attribute-step') + 1);
  return !isCallTakenWhole && [...top.references()].every((each) => picks(each, afterOutput(each)));
}
