import { possibleReadersOf } from '../analysis/file-readers.js';
import { addTo, cached } from '../model/groups.js';
import type { Module as ModelModule } from '../model/module.js';
import type { Project } from '../model/project.js';
import type { Source } from '../syntax/source.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { File } from '../tree/file.js';
import type { Module } from '../tree/module.js';
import { testRunBlocks } from '../tree/modules.js';
import { testRunsOf } from '../tree/readers.js';
import type { Session } from '../tree/session.js';

/** A place that gives a variable a value. */
export interface Assignment {
  readonly attribute: Attribute;
  /** The other modules that get the same line, and declare a variable of that name too. */
  readonly alsoFor: () => readonly Module[];
}

/** Where the code sets a module's variable: in calls, variable files, Terragrunt's `inputs` and tests. It need not be declared. */
export function assignmentsOf(module: Module, name: string): Assignment[] {
  const inCalls = [...module.callers()].flatMap((call) =>
    call.module.model
      .declarations(call.address)
      .flatMap((each) => call.module.nodeOf<Block>(each).attribute(name) ?? []),
  );
  const inFiles = [...module.variableFiles()].flatMap((file) => attributesIn(file, name));
  const inUnits = [...module.terragruntFiles()].flatMap((file) =>
    attributesIn(file, 'inputs').flatMap(({ value }) => inputsIn(value, name)),
  );
  const isOther = (other: Module): boolean => other !== module;
  return [
    ...inCalls.map((attribute) => ({ attribute, alsoFor: () => [] })),
    ...[...inFiles, ...inUnits].map((attribute) => ({
      attribute,
      alsoFor: () => modulesGiven(attribute.file, name).filter(isOther),
    })),
    ...inTests(module, name).map((attribute) => ({
      attribute,
      alsoFor: () => modulesTestedWith(attribute).filter((other) => isOther(other) && other.block(`var.${name}`)),
    })),
  ];
}

function attributesIn(holder: File | Block, name: string): Attribute[] {
  return holder.children.filter((child): child is Attribute => child.kind === 'attribute' && child.name === name);
}

/** The properties of the objects that make up an `inputs`, where those are written out in its file. */
function inputsIn(value: Expression, name: string, seen: Set<Expression> = new Set()): Attribute[] {
  const node = value.unwrapped;
  if (seen.has(node)) return [];
  seen.add(node);
  if (node.kind === 'object') return [...node.properties().filter({ name })];
  if (node.kind === 'conditional') return [node.whenTrue, node.whenFalse].flatMap((each) => inputsIn(each, name, seen));
  if (node.kind === 'call') return node.name === 'merge' ? node.args.flatMap((each) => inputsIn(each, name, seen)) : [];
  if (node.kind !== 'reference' || !node.address.startsWith('local.') || node.steps.length > 0) return [];
  // A local value that other code reads too must keep its keys.
  if (node.file.find('reference', { address: node.address }).length > 1) return [];
  const local = node.file.find('local', { name: node.address.slice('local.'.length) }).first();
  return local ? inputsIn(local.value, name, seen) : [];
}

const readersByVariable = new WeakMap<Session, Map<string, ReadonlyMap<Source, readonly Module[]>>>();

/** The modules that declare a variable, and whose roots read a variable file or a Terragrunt file. */
export function modulesGiven({ module: { session }, model }: File, variable: string): readonly Module[] {
  const few = possibleReadersOf(session.analysis, model.source.path);
  const isReader = (module: Module): boolean =>
    module.readableInputFiles.some((file) => file.model.source === model.source);
  if (few)
    return deployed(
      session,
      few.filter((module) => module.block(`var.${variable}`)),
    ).filter(isReader);
  const byVariable = cached(readersByVariable, session, () => new Map<string, Map<Source, Module[]>>());
  return cached(byVariable, variable, () => indexOfReaders(session, variable)).get(model.source) ?? [];
}

/** It takes an evaluation to find the files that a root reads, so only the modules with the variable are asked. */
function indexOfReaders(session: Session, variable: string): Map<Source, Module[]> {
  const index = new Map<Source, Module[]>();
  for (const module of deployed(session, modulesDeclaring(session.analysis.project, `var.${variable}`))) {
    for (const { model } of module.readableInputFiles) addTo(index, model.source, module);
  }
  return index;
}

function deployed(session: Session, modules: readonly ModelModule[]): Module[] {
  const { roots } = session.analysis;
  return modules
    .filter((each) => roots.of(each).length > 0 || roots.presumed(each))
    .map((each) => session.moduleOf(each));
}

const modulesByVariable = new WeakMap<Project, Map<string, ModelModule[]>>();

function modulesDeclaring(project: Project, address: string): readonly ModelModule[] {
  const index = cached(modulesByVariable, project, () => {
    const byAddress = new Map<string, ModelModule[]>();
    const dirs = [...project.inside.modules, ...project.surroundings.modules];
    for (const module of dirs.flatMap((dir) => project.moduleAt(dir) ?? []))
      for (const variable of module.blocks('variable')) addTo(byAddress, variable.address, module);
    return byAddress;
  });
  return [...new Set(index.get(address))];
}

/** The lines of `variables` blocks in the runs that test a module, and at the top of their files. */
function inTests(module: Module, name: string): Attribute[] {
  const runs = testRunBlocks(module);
  const holders = new Set([...runs, ...runs.map(({ file }) => file)]);
  return [...holders]
    .flatMap((holder) =>
      holder.children.filter((child): child is Block => child.kind === 'block' && child.keyword === 'variables'),
    )
    .flatMap((variables) => attributesIn(variables, name));
}

/** A line at the top of a test file holds for each of its runs, whichever module that tests. */
function modulesTestedWith({ file, top, module: { analysis, session } }: Attribute): Module[] {
  if (top?.keyword === 'run') return [];
  const { project } = analysis;
  return project.modulesWithTests
    .filter((each) => testRunsOf(project, each).some((run) => run.file === file.model))
    .map((each) => session.moduleOf(each));
}
