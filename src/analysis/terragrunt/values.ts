import { automaticVariableFiles, isVariableFile } from '../../model/file-names.js';
import type { Module } from '../../model/module.js';
import type { Snapshot } from '../../model/snapshot.js';
import { stringValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { unknownFrom } from '../lazy.js';
import {
  type EnvironmentVariables,
  layered,
  prefixedVariables,
  unreadSource,
  type ValueSource,
  variableFile,
} from '../value-sources.js';
import type { Unit } from './units.js';

/** The values that Terragrunt gives a unit's module. A unit's files are copied over its module's. */
export function unitValues(
  snapshot: Snapshot,
  unit: Unit,
  module: Module,
  environment: EnvironmentVariables,
): ValueSource {
  const holders = new Map<string, string>();
  for (const dir of [module.dir, unit.dir])
    for (const { name } of snapshot.list(dir)) if (isVariableFile(name)) holders.set(name, dir);
  const automatic = automaticVariableFiles([...holders.keys()]).map((name) =>
    snapshot.resolve(name, holders.get(name)),
  );
  const extra = unit.variableFiles;
  return layered([
    inputsOf(unit),
    prefixedVariables(environment),
    ...(extra ? [] : [unreadSource(`extra_arguments in ${snapshot.display(unit.path)}`)]),
    ...[...automatic, ...(extra ?? [])].map((path) => variableFile(snapshot, path)),
  ]);
}

/** Terragrunt passes its inputs in the environment, so a variable with no type gets them as JSON text. */
function inputsOf(unit: Unit): ValueSource {
  return {
    files: [],
    given(name) {
      const input = unit.input(name);
      if (!input || input.kind === 'null') return undefined;
      return (takesText) => {
        if (!takesText || input.kind === 'unknown') return input;
        const text = textOf(input);
        if (text !== undefined) return stringValue(text, input.marks);
        return unknownFrom(
          'plan',
          'unsupported',
          `var.${name}, which has no type and so gets its Terragrunt input as JSON text`,
        );
      };
    },
  };
}
