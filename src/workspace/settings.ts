// Fills in the options that were not given, from the settings file.
import type { Analysis } from '../analysis/analysis.js';
import { FlagScope } from '../analysis/flag-scope.js';
import { variableFlagsOf } from '../analysis/options.js';
import { extensionsOf } from '../engine/given-files.js';
import { AddressPattern } from '../engine/selection.js';
import type { Flag, Step } from '../engine/transform.js';
import { workTreeOf } from '../model/discovery.js';
import { ancestorsOf, isWithin, pathIn, relativePath, resolvePath } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { checkOptions, OPTION_NAMES, type WorkspaceOptions } from './options.js';
import type { Settings, SettingValue } from './settings-file.js';

/** The switches that cannot be on together with this one. */
export function contradictionsOf(option: string): (keyof WorkspaceOptions)[] {
  if (option === 'publish') return ['allCallersHere', 'undeployed'];
  return option === 'allCallersHere' || option === 'undeployed' ? ['publish'] : [];
}

export function optionsWithSettings(given: WorkspaceOptions, settings: Settings | undefined): WorkspaceOptions {
  if (!settings) return given;
  // An option that is switched on also wins over the settings that contradict it.
  const isOpen = (name: string): boolean =>
    given[name as keyof WorkspaceOptions] === undefined && !contradictionsOf(name).some((other) => given[other]);
  const taken: WorkspaceOptions = Object.fromEntries(
    [...settings.values].filter(([name]) => OPTION_NAMES.includes(name) && isOpen(name)),
  );
  atPlaceOf(settings, 'extensions', () => extensionsOf(taken.extensions));
  atPlaceOf(settings, 'publish', () => checkOptions(taken));
  const places = new Map([...settings.places].filter(([name]) => Object.hasOwn(taken, name)));
  return {
    ...given,
    ...taken,
    variableFlags: [...variableFlagsOf(taken), ...variableFlagsOf(given)],
    fromFile: { folder: settings.folder, places },
  };
}

/** Puts the place of a setting, or of one of its entries, before a UsageError that `check` throws. */
export function atPlaceOf<Result>({ places }: Settings, option: string, check: () => Result, entry?: string): Result {
  try {
    return check();
  } catch (error) {
    const [first] = places.get(option)?.values() ?? [];
    const place = entry === undefined ? first : places.get(option)?.get(entry);
    throw error instanceof UsageError && place ? new UsageError(`${place}: ${error.message}`) : error;
  }
}

/** The settings that are options of transforms, with the type that a transform must have declared to get each. */
const TRANSFORM_OPTIONS: Readonly<Record<string, Flag['type']>> = {
  key: 'array',
  schema: 'string',
  pin: 'boolean',
  exclusive: 'boolean',
};

/** The step with the settings that it takes. There is none if `only` names nothing in the given folder. */
export function stepWithSettings(step: Step, settings: Settings | undefined, analysis: Analysis): Step[] {
  if (!settings) return [step];
  const declared: Readonly<Record<string, Flag | undefined>> = {
    ...(typeof step.run === 'function' ? {} : step.run.options),
  };
  const given: Readonly<Record<string, unknown>> = { ...(step.given ?? step.options) };
  const names = Object.keys(TRANSFORM_OPTIONS).filter((name) => declared[name]?.type === TRANSFORM_OPTIONS[name]);
  const taken = new Map<string, SettingValue>();
  for (const name of ['only', ...names]) {
    const value = settings.values.get(name);
    if (value === undefined || given[name] !== undefined) continue;
    if (typeof value === 'boolean') taken.set(name, value);
    else if (typeof value === 'string') taken.set(name, pathOf(settings, value, analysis.snapshot));
    else {
      const patterns = value.flatMap((entry) => patternInFolder(name, entry, settings, analysis));
      if (name === 'only' && value.length > 0 && patterns.length === 0) return [];
      taken.set(name, patterns);
    }
  }
  return [{ ...step, options: { ...step.options, ...Object.fromEntries(taken) } }];
}

/** A path of the file, from the working directory. */
export function pathOf({ folder }: Settings, path: string, snapshot: Snapshot): string {
  return snapshot.display(resolvePath(folder, path));
}

/** An entry of `only` or `key` with the whole path of its folder, unless it is meant for another part of the tree. */
function patternInFolder(option: string, entry: string, settings: Settings, analysis: Analysis): string[] {
  const [, address = '', attributes = ''] = (option === 'key' ? /^(.+?)(=[^="]*)?$/s : /^(.+)$/s).exec(entry) ?? [];
  const pattern = new AddressPattern(`--${option}`, address, settings.folder);
  const dir = pattern.folderIn(analysis.snapshot);
  const read = (): string[] => {
    if (option === 'key' && attributes.length < 2)
      throw new UsageError('key takes entries of the form ADDRESS=ATTRIBUTE.');
    pattern.check({ analysis });
    return [`${dir === undefined ? '' : `${dir}:`}${pattern.address}${attributes}`];
  };
  return new FlagScope(analysis.snapshot, { fromFile: settings }, option).read(
    entry,
    read,
    () => dir ?? settings.folder,
  );
}

/** The baseline that the file names. `--update-baseline` writes there, so it must be a file of the repository. */
export function baselineOf(settings: Settings | undefined, snapshot: Snapshot): string | undefined {
  const typed = settings?.values.get('baseline');
  if (!settings || typeof typed !== 'string') return undefined;
  const path = resolvePath(settings.folder, typed);
  const existing = ancestorsOf(path).find((each) => snapshot.realPath(each) !== undefined) ?? path;
  const real =
    existing === path ? snapshot.resolve(path) : pathIn(snapshot.resolve(existing), relativePath(existing, path));
  const workTree = workTreeOf(snapshot);
  const top = workTree !== undefined && isWithin(workTree, settings.folder) ? workTree : settings.folder;
  if (isWithin(top, real) && !/(^|\/)\.git(\/|$)/i.test(relativePath(top, real))) return snapshot.display(path);
  throw new UsageError(
    `${settings.places.get('baseline')?.get(typed)}: baseline must name a file of the repository, since --update-baseline writes it and a pull request can edit this file. Give any other with --baseline.`,
  );
}
