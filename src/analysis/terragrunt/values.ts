// The values that Terragrunt gives a unit's module.
import { isAbsolute } from '../../model/paths.js';
import { nullValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { joinMarks, mark, marksOf } from '../../values/marks.js';
import { unknownFrom } from '../../values/unknowns.js';
import { cliArgumentSources, type Command, forPlanAndApply } from '../command-line.js';
import {
  type EnvironmentVariables,
  givenAsText,
  layered,
  NO_VALUES,
  oneOf,
  perhaps,
  prefixedVariables,
  unreadSource,
  type ValueSource,
  variableFile,
} from '../value-sources.js';
import { ExtraArguments } from './extra-arguments.js';
import { hooksOf } from './hooks.js';
import type { Unread } from './includes.js';
import { entryOf, givenAsInput } from './inputs.js';
import type { Settings } from './settings.js';
import type { Unit, Variant } from './unit.js';
import type { Content, WorkingFolder } from './working-folder.js';

/** A null cannot be passed in the environment, so Terragrunt writes the null inputs to this file. */
const NULL_INPUTS_FILE = '.terragrunt-null-vars.auto.tfvars.json';

export function unitValues(unit: Unit, environment: EnvironmentVariables): ValueSource {
  const what = `a file that ${unit.name} includes, whose path or merge strategy is not known,`;
  return oneOf(
    unit.variants.map((variant) => valuesOf(unit, variant, environment)),
    what,
    { hint: 'Write that include block out, or pass --pull-state or --state.' },
  );
}

function valuesOf(unit: Unit, { settings, folder, code }: Variant, environment: EnvironmentVariables): ValueSource {
  const blocks = settings.extraArguments.map((block) => new ExtraArguments(block));
  const hooks = hooksOf(settings, [unit.dir, ...(unit.module ? [unit.module.dir] : [])]);
  const writtenByHook = (path: string): ValueSource | undefined => hooks.find((hook) => hook.mayWrite(path))?.values;
  const files = {
    at: (path: string): ValueSource => writtenByHook(path) ?? fileAt(unit, folder, path, missingFile(unit, path)),
    writtenByHook,
    startDirs: [unit.dir, ...(unit.stackDir === undefined ? [] : [unit.stackDir])],
  };
  const ofBlocks = (command: Command, sourceOf: (block: ExtraArguments) => ValueSource): ValueSource[] =>
    blocks.flatMap((block) => {
      const applies = block.appliesTo(command);
      if (applies === false) return [];
      return applies ? sourceOf(block) : perhaps(sourceOf(block), block.name, block.details);
    });
  return layered([
    code.defaults,
    inputsOf(unit, settings),
    prefixedVariables(environment),
    forPlanAndApply((command) => layered(ofBlocks(command, environmentVariablesOf))),
    ...folder
      .automaticFiles([NULL_INPUTS_FILE])
      .map((name) => (name === NULL_INPUTS_FILE ? nullInputsOf(settings) : fileAt(unit, folder, name, NO_VALUES))),
    ...folder.unnamedVariableFiles
      .filter((file) => file.actions(false).includes('write'))
      .map((file) => perhaps(file.valuesAs(file.paths[0] as string), file.name, { place: file.place })),
    ...hooks.flatMap((hook) => (hook.writesAutomaticFile ? hook.values : [])),
    forPlanAndApply((command) =>
      layered([
        cliArgumentsOf(blocks, command, environment, files.at),
        ...ofBlocks(command, (block) => block.flags(files)),
      ]),
    ),
    ...settings.unread.map(unreadValues),
  ]);
}

function inputsOf(unit: Unit, settings: Settings): ValueSource {
  return {
    files: [],
    given(name) {
      const input = entryOf(settings.inputs, name);
      if (!input || input.kind === 'null') return undefined;
      const description = `inputs.${name} in ${unit.name}`;
      return givenAsInput(mark(input, marksOf({ kind: 'given', description })), description);
    },
  };
}

/** As an automatic variable file, a null input wins over the environment and over `terraform.tfvars`. */
function nullInputsOf(settings: Settings): ValueSource {
  return {
    files: [],
    given(name) {
      const input = entryOf(settings.inputs, name);
      const marks = marksOf({ kind: 'given', description: `inputs.${name}` });
      if (input?.kind === 'null') return () => nullValue(undefined, joinMarks(input.marks, marks));
      const mayBeNull = input?.kind === 'unknown' && (input.type.kind === 'any' || input.mayBeNull);
      return mayBeNull ? () => unknownFrom([input]) : undefined;
    },
  };
}

/** `env_vars` win over the environment that Terragrunt is run in. */
function environmentVariablesOf(block: ExtraArguments): ValueSource {
  return {
    files: [],
    given(name) {
      const value = block.environmentVariable(`TF_VAR_${name}`);
      if (!value) return undefined;
      const text = textOf(value);
      if (text === undefined) return () => unknownFrom([value]);
      return (takesText) => mark(givenAsText(text, `TF_VAR_${name} in ${block.name}`)(takesText), value.marks);
    },
  };
}

/** The values of `TF_CLI_ARGS`, which `env_vars` may replace. */
function cliArgumentsOf(
  blocks: readonly ExtraArguments[],
  command: Command,
  environment: EnvironmentVariables,
  fileNamed: (path: string) => ValueSource,
): ValueSource {
  const names = ['TF_CLI_ARGS', `TF_CLI_ARGS_${command}`];
  const variables = Object.fromEntries(names.map((name) => [name, environment[name]]));
  for (const block of blocks.filter((each) => each.appliesTo(command) !== false)) {
    for (const name of names) {
      const value = block.environmentVariable(name);
      const text = value && textOf(value);
      if (value && (text === undefined || !block.appliesTo(command)))
        return unreadSource(`${name} in ${block.name}`, block.details);
      if (text !== undefined) variables[name] = text;
    }
  }
  return cliArgumentSources(variables, command, fileNamed);
}

/** The values of the variable file at a path from the folder that Terraform is run in. */
function fileAt(unit: Unit, folder: WorkingFolder, path: string, ifAbsent: ValueSource): ValueSource {
  const sourceOf = (content: Content): ValueSource => {
    if (content === undefined) return ifAbsent;
    return typeof content === 'string' ? variableFile(unit.snapshot, content) : content.valuesAs(path);
  };
  const contents = folder.contentsAt(path);
  const generated = contents.find((content) => typeof content === 'object');
  const what = generated?.name ?? `${path}, which Terragrunt may or may not copy for ${unit.name},`;
  return oneOf(contents.map(sourceOf), what, { place: generated?.place });
}

function missingFile({ snapshot, dir }: Unit, path: string): ValueSource {
  const name = isAbsolute(path, dir) ? snapshot.display(snapshot.resolve(path)) : path;
  return unreadSource(`the missing file ${name}`, { hint: 'Put that file in place, or pass --pull-state or --state.' });
}

/** What we cannot read may hold `extra_arguments`, which win over everything else. */
function unreadValues({ what, place, hint, maySet }: Unread): ValueSource {
  const any = unreadSource(`${what},`, { place, hint });
  return maySet ? { files: [], given: (name) => (maySet(name) ? any.given(name) : undefined) } : any;
}
