// Faults in code that parses, and that Terraform rejects whatever the providers and the values are.
import type { Block, Span } from '../syntax/ast.js';
import { isIdentifier } from '../syntax/quote.js';
import { attributeIn } from './body.js';
import { addressOfBlock, type Module, type ModuleFile } from './module.js';
import type { Project } from './project.js';
import { forEachReference, stepsOf, targetOf } from './references.js';

/** The arguments that a `module` block keeps for itself, and one name that Terraform keeps in reserve. */
export const RESERVED_VARIABLES: ReadonlySet<string> = new Set([
  'source',
  'version',
  'providers',
  'count',
  'for_each',
  'lifecycle',
  'depends_on',
  'locals',
]);

const LABELS: ReadonlyMap<string, number> = new Map([
  ['resource', 2],
  ['data', 2],
  ['ephemeral', 2],
  ['module', 1],
  ['variable', 1],
  ['output', 1],
  ['provider', 1],
  ['check', 1],
  ['locals', 0],
  ['terraform', 0],
  ['moved', 0],
  ['import', 0],
  ['removed', 0],
]);

export interface Fault {
  readonly file: ModuleFile;
  readonly at: Span;
  /** A clause. */
  readonly text: string;
  /** Equal for the same fault before and after an edit. */
  readonly id: string;
  /** The address that is read, if the fault is that nothing declares it. */
  readonly undeclared?: string;
}

/** The first fault that some modules have, and that none of them had in `earlier`, the project before some edits. */
export function newFaultIn(project: Project, modules: readonly Module[], earlier: Project): Fault | undefined {
  // What the old code did not declare either may be in a file that is generated.
  const wasDeclared = (address: string, { dir }: Module): boolean =>
    (earlier.moduleAt(dir)?.declarations(address).length ?? 0) > 0;
  const faults = modules
    .filter(({ unreadable }) => unreadable.length === 0)
    .flatMap((module) =>
      faultsOf(project, module).filter(({ undeclared }) => undeclared === undefined || wasDeclared(undeclared, module)),
    );
  if (faults.length === 0) return undefined;
  const old = modules.flatMap(({ dir }) => earlier.moduleAt(dir) ?? []).flatMap((module) => faultsOf(earlier, module));
  const known = new Set(old.map(({ id }) => id));
  return faults.find(({ id }) => !known.has(id));
}

/** A call that does not fit its module has the same fault once it is renamed, or moved to another module. */
function misfit(call: string, callee: Module, how: string): Pick<Fault, 'text' | 'id'> {
  return { text: `${call} ${how}`, id: `a call of ${callee.dir} ${how}` };
}

function faultsOf(project: Project, module: Module): Fault[] {
  const faults: Fault[] = [];
  const own = (text: string): Pick<Fault, 'text' | 'id'> => ({ text, id: `${module.dir}: ${text}` });
  for (const file of module.files.filter(({ role }) => role === 'primary')) {
    for (const block of file.source.file.items.filter((item) => item.kind === 'block')) {
      for (const fault of [
        ...[...labelFaults(block), ...declarationFaults(module, block), ...removalFaults(module, block)].map(own),
        ...callFaults(project, module, block),
      ])
        faults.push({ file, at: block, ...fault });
      if (block.type === 'moved' || block.type === 'removed') continue;
      forEachReference(block, (reference, root) => {
        const { address, used } = targetOf(root, stepsOf(reference));
        if (module.declarations(address).length === 0)
          return void faults.push({
            file,
            at: reference,
            ...own(`${address} is read, and no longer declared`),
            undeclared: address,
          });
        const step = stepsOf(reference)
          .slice(used)
          .find(({ kind }) => kind === 'attribute-step');
        const callee = root === 'module' && block.type !== 'import' ? project.calleeOf(module, address) : undefined;
        const isOutput =
          step?.kind === 'attribute-step' && (!module.repetition(address) || step !== stepsOf(reference)[used]);
        if (callee?.unreadable.length === 0 && isOutput && !callee.block(`output.${step.name}`))
          faults.push({ file, at: reference, ...misfit(address, callee, `has no output ${step.name}`) });
      });
    }
  }
  return faults;
}

function labelFaults({ type, labels }: Block): string[] {
  const wanted = LABELS.get(type);
  if (wanted === undefined) return [];
  if (labels.length !== wanted) return [`a ${type} block takes ${wanted} labels, and one has ${labels.length}`];
  const isValid = (name: string): boolean =>
    isIdentifier(name) && !(type === 'variable' && RESERVED_VARIABLES.has(name));
  return labels
    .filter(({ value }) => !isValid(value))
    .map(({ value }) => `${JSON.stringify(value)} is no valid label for a ${type} block`);
}

function declarationFaults(module: Module, block: Block): string[] {
  const addresses =
    block.type === 'locals'
      ? block.items.flatMap((item) => (item.kind === 'attribute' ? `local.${item.name}` : []))
      : /^(resource|data|ephemeral|module|variable|output)$/.test(block.type)
        ? [addressOfBlock(block)]
        : [];
  // A `.tofu` file replaces its `.tf` twin.
  const isTwice = (address: string): boolean =>
    module.declarations(address).filter(({ file }) => file.role === 'primary' && !/\.tofu(\.json)?$/.test(file.path))
      .length > 1;
  const hasBoth = attributeIn(block, 'count') && attributeIn(block, 'for_each') && block.type !== 'locals';
  return [
    ...addresses.filter(isTwice).map((address) => `${address} is declared twice`),
    ...(hasBoth ? [`${addressOfBlock(block)} has both count and for_each`] : []),
  ];
}

function removalFaults(module: Module, block: Block): string[] {
  const from = block.type === 'removed' ? attributeIn(block, 'from') : undefined;
  const faults: string[] = [];
  if (from)
    forEachReference(from.value, (reference, root) => {
      const steps = stepsOf(reference);
      const { address, used } = targetOf(root, steps);
      if (used === steps.length && module.declarations(address).length > 0)
        faults.push(`${address} is named in a removed block, and still declared`);
    });
  return faults;
}

function callFaults(project: Project, module: Module, block: Block): Pick<Fault, 'text' | 'id'>[] {
  const address = addressOfBlock(block);
  const callee = block.type === 'module' ? project.calleeOf(module, address) : undefined;
  if (!callee || callee.unreadable.length > 0) return [];
  const given = block.items.flatMap((item) =>
    item.kind === 'attribute' && !RESERVED_VARIABLES.has(item.name) ? item.name : [],
  );
  const required = callee.blocks('variable').filter((variable) => !callee.argument(variable.address, 'default'));
  return [
    ...given
      .filter((name) => !callee.block(`var.${name}`))
      .map((name) => misfit(address, callee, `sets ${name}, which its module does not declare`)),
    ...required
      .filter((variable) => !module.argument(address, variable.address.slice('var.'.length)))
      .map((variable) => misfit(address, callee, `does not set ${variable.address}, which its module requires`)),
  ];
}
