// Callers that no move or import can be written for: their target is not known, or they are no Terraform root.
import { isComputedSource, isLocalSource, localFolder, moduleSourcesInText, sourcesInText } from '../model/calls.js';
import { type Declaration, type Module, placeOf } from '../model/module.js';
import { parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import type { Block } from '../syntax/ast.js';
import type { Place } from '../syntax/source.js';
import { ANY_TEXT } from '../values/outlines.js';
import type { ComputedSources } from './computed-sources.js';
import { foldersFitting, isRemoteOutline } from './source-outlines.js';

/** Something that may deploy a module of the tree, and that cannot be served. */
export interface PossibleCaller {
  /** The end of a sentence about the module, such as "may be called by module.net in main.tf, whose source is computed". */
  readonly why: string;
  /** The way forward, as a sentence. */
  readonly hint: string;
  readonly place?: Place | undefined;
  readonly mayCall: (module: Module) => boolean;
}

const WRITE_OUT =
  'Write that source out, if only for this run, or give the values that it depends on with --var-file or --env.';

const CALL_ARGUMENTS = new Set(['source', 'version', 'count', 'for_each', 'providers', 'depends_on']);

/** The `module` blocks, anywhere in the work tree, whose source is not known to be one text. */
export function callsWithUnknownTarget(project: Project, sources: ComputedSources): PossibleCaller[] {
  const { snapshot } = project;
  const fitting = (caller: Module, outlines: readonly string[]): ((module: Module) => boolean) => {
    const tests = outlines.filter(mayBeLocal).map((outline) => foldersFitting(snapshot, caller.dir, outline));
    return (module) => module !== caller && tests.some((fits) => fits(module.dir));
  };
  const outside = project.surroundings.computingSources.flatMap((dir) => project.moduleAt(dir) ?? []);
  return [...project.modulesWhere(({ computesSource }) => computesSource), ...outside].flatMap((caller) => [
    ...caller.blocks('module').flatMap((call): PossibleCaller[] => {
      const source = caller.argument(call.address, 'source');
      if (!source || project.sourceOf(caller, call.address) !== undefined) return [];
      const fits = fitting(caller, sources.outlinesOf(caller, call.address));
      return [
        {
          why: `may be called by ${call.address} in ${snapshot.display(source.file.path)}, whose source is not known`,
          hint: WRITE_OUT,
          place: placeOf(source),
          mayCall: (module) => fits(module) && accepts(module, caller, call),
        },
      ];
    }),
    ...caller.unreadable.map(({ path, place }) => ({
      why: `may be called from ${snapshot.display(path)}, which computes a source and cannot be read`,
      hint: 'Repair that file, and run again.',
      place,
      mayCall: fitting(caller, moduleSourcesInText(snapshot.skim(path)).filter(isComputedSource).map(outlineOfCode)),
    })),
  ]);
}

/** Terraform Stacks take no `moved` or `import` block for what is inside a component. */
export function stackComponents({ snapshot, inside, surroundings }: Project): PossibleCaller[] {
  return [...inside.componentFiles, ...surroundings.componentFiles].map((path) => {
    const sources = sourcesInText(snapshot.skim(path)).filter(isLocalSource);
    const dirs = new Set(sources.map((source) => localFolder(snapshot, parentOf(path), source)));
    return {
      why: `is a component of the Terraform Stack in ${snapshot.display(path)}`,
      hint: 'Write the moves for its deployments by hand, inside the module, or point the component at a copy of the module.',
      mayCall: ({ dir }) => dirs.has(dir),
    };
  });
}

/** Terraform takes a source for a local path only if it starts with `./`, `../` or `/`. */
function mayBeLocal(outline: string): boolean {
  return !isRemoteOutline(outline) && (/^([./]|[A-Za-z]:[/\\])/.test(outline) || outline.startsWith(ANY_TEXT));
}

/** A call fails unless the module declares each of its arguments, and gets each variable that it requires. */
function accepts(module: Module, caller: Module, { address, syntax }: Declaration<Block>): boolean {
  if (module.unreadable.length > 0) return true;
  const isDeclared = (name: string): boolean => CALL_ARGUMENTS.has(name) || module.block(`var.${name}`) !== undefined;
  const isSatisfied = (variable: string): boolean =>
    Boolean(module.argument(variable, 'default') ?? caller.argument(address, variable.slice('var.'.length)));
  return (
    syntax.items.every((item) => item.kind !== 'attribute' || isDeclared(item.name)) &&
    module.blocks('variable').every((variable) => isSatisfied(variable.address))
  );
}

function outlineOfCode(code: string): string {
  const template = /^"([^"]*)"[^"]*$/.exec(code)?.[1];
  return template?.replace(/[$%]\{.*\}/, ANY_TEXT) ?? ANY_TEXT;
}
