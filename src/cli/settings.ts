// The settings that the commands themselves take. The workspace takes those of deployments and transforms.
import { suggestion, UsageError } from '../model/usage-error.js';
import { atPlaceOf, baselineOf } from '../workspace/settings.js';
import { type Settings, settingsOf } from '../workspace/settings-file.js';
import { snapshotOfFolder } from '../workspace/snapshots.js';
import type { Arguments } from './arguments.js';
import { ALL, builtIn } from './built-ins.js';
import { type Flags, FORMATS, flagName } from './flags.js';

const OF_COMMANDS = ['dryRun', 'json', 'format', 'allowUpdate', 'allowForget', 'transform', 'baseline', 'since'];

/** A command line, with what the settings file adds to it. */
export interface Invocation extends Arguments {
  /** The kind of report that `--json` or `--format` asks for. */
  readonly format: string;
  readonly typed: Arguments;
  readonly settings: Settings | undefined;
}

/** The settings for a folder. Throws UsageError. */
export function settingsAt(dir: string = '.'): Settings | undefined {
  const settings = settingsOf(snapshotOfFolder(dir, false));
  if (settings) checkNames(settings);
  return settings;
}

/** Adds the settings for a folder that are among `flags` and were not typed. Throws UsageError. */
export function withSettings(typed: Arguments, flags: Flags, dir: string = '.'): Invocation {
  const settings = settingsAt(dir);
  if (!settings) return { ...typed, typed, settings, format: formatOf(typed.values) };
  const values = new Map(typed.values);
  // Both flags choose the kind of report.
  const isReportChosen = typed.values.get('json') === true || typed.values.has('format');
  for (const option of OF_COMMANDS) {
    const [name, value] = [flagName(option), settings.values.get(option)];
    const flag = flags.get(name);
    if (value === undefined || !flag || values.has(name)) continue;
    if (isReportChosen && (name === 'json' || name === 'format')) continue;
    if (flag.choices && !flag.choices.includes(value as string)) continue;
    values.set(name, name === 'baseline' ? baselineOf(settings, snapshotOfFolder(dir, false)) : value);
  }
  return { ...typed, values, typed, settings, format: formatOf(values) };
}

/** Every command checks these, so that a mistake shows at once. */
function checkNames(settings: Settings): void {
  const format = settings.values.get('format') as string | undefined;
  atPlaceOf(settings, 'format', () => {
    if (format !== undefined && !FORMATS.includes(format))
      throw new UsageError(`format takes ${FORMATS.join(', ')}; not ${format}.${suggestion(format, FORMATS)}`);
    if (settings.values.get('json') === true && (format ?? 'json') !== 'json')
      throw new UsageError('Give json or format, not both.');
  });
  for (const name of (settings.values.get('transform') ?? []) as string[])
    if (name !== ALL) atPlaceOf(settings, 'transform', () => builtIn(name), name);
}

function formatOf(values: Arguments['values']): string {
  const isJson = values.get('json') === true;
  const format = (values.get('format') as string | undefined) ?? (isJson ? 'json' : 'text');
  if (isJson && format !== 'json') throw new UsageError(`Give --json or --format ${format}, not both.`);
  return format;
}
