import { resolve } from 'node:path';
import { UPGRADE } from '../../engine/upgrade.js';
import { statsOf } from '../../host/paths.js';
import { UsageError } from '../../model/usage-error.js';
import type { CheckOptions } from '../../workspace/check.js';
import { parse, rejectExtraWords, rejectUndeclared, scan } from '../arguments.js';
import { ALL, ALL_CHECKS, CHECKED } from '../built-ins.js';
import { type Chosen, choose, chosenOf, flagsWith, stepFrom } from '../chosen-transform.js';
import { type Command, DONE, NEEDS_A_PERSON } from '../command.js';
import { CommandLine } from '../command-line.js';
import { flagsOf, FORMATS, JSON_FLAG, ONLY_FLAG, PUBLISH_FLAG, WORKSPACE_FLAGS } from '../flags.js';
import { open } from '../open.js';
import { ownVersion } from '../own-package.js';
import { printableJson } from '../printable.js';
import { baselineLines } from '../reporters/baseline.js';
import { findingsOf, PROBLEM_RULES, type Report } from '../reporters/findings.js';
import { annotationLines } from '../reporters/github.js';
import { jsonReport } from '../reporters/json.js';
import { findingsTable } from '../reporters/markdown.js';
import { searchProgress } from '../reporters/progress.js';
import { sarifLog } from '../reporters/sarif.js';
import { reportLines } from '../reporters/sites.js';
import { checkHeadline, checkSummary, leftOutLines } from '../reporters/summary.js';
import { settingsAt, withSettings } from '../settings.js';
import type { Terminal } from '../terminal.js';

const FLAGS = new Map([
  ...flagsOf({
    json: JSON_FLAG,
    format: { type: 'string', description: 'The kind of report', choices: FORMATS },
    only: ONLY_FLAG,
    publish: PUBLISH_FLAG,
    transform: { type: 'array', description: 'NAME  Run just these: a built-in one, a .ts or .js file, or all' },
    since: { type: 'string', description: 'REF  Only what the changes since that commit can reach', canBeOff: true },
    baseline: { type: 'string', description: 'FILE  Hide the findings that this file holds', canBeOff: true },
    updateBaseline: { type: 'boolean', description: 'Write the findings to the baseline, and exit with 0' },
  }),
  ...WORKSPACE_FLAGS,
]);

export const check: Command = {
  usage: 'check [dir]',
  summary: 'Report what the built-in transforms, or your own, find; write nothing',
  flags: async (args) => flagsWith(FLAGS, await transformsNamed(namesIn(args))),

  async run(args, terminal, written) {
    const { stdout, stderr, progress } = terminal;
    const typedNames = namesIn(args);
    const names = typedNames.length > 0 ? typedNames : namesInSettings(args);
    const transforms = await transformsNamed(names);
    const takesFiles = transforms.some(({ options }) => !options);
    const flags = flagsWith(FLAGS, transforms);
    const typed = parse(args, flags);
    if (!takesFiles) rejectUndeclared(typed, flags, 'check');
    rejectExtraWords(typed, check.usage);
    const given = withSettings(typed, FLAGS, typed.words[0]);
    const { format } = given;

    const [dir = '.'] = given.words;
    const steps = transforms.map((transform) => stepFrom(transform, given, given.words[0]));
    if (
      !given.values.has('only') &&
      !given.settings?.places.get('only')?.size &&
      (names.length === 0 || names.includes(ALL))
    )
      steps.push(UPGRADE);
    const workspace = await open(
      { dir, args, given, dryRun: true, checkOnly: true, takesFiles, takesPublish: true },
      terminal,
    );
    const baseline = given.values.get('baseline') as CheckOptions['baseline'];
    const updateBaseline = given.values.get('update-baseline') === true;
    const annotate = format === 'sarif' || format === 'github';
    const report = await workspace.check(steps, {
      ...searchProgress(progress),
      ...sinceOf(given.values.get('since') as CheckOptions['since'], terminal.env),
      ruleFiles: transforms.flatMap(({ file }) => file ?? []),
      baseline,
      updateBaseline,
      annotate,
    });
    if (updateBaseline) written.record(1);
    progress.clear();

    const remarks = [...leftOutLines(report), ...baselineLines(report, baseline || undefined)];
    const commandLine = new CommandLine('check', args, given, workspace);
    if (format === 'json') stdout.write(jsonReport({ ...report, files: [] }));
    else if (format === 'markdown') {
      const summary = [...checkHeadline(report, dir), ...remarks];
      stdout.write(findingsTable(report, summary, dryRunsFor(report, transforms, commandLine), commandLine));
    } else if (format === 'text') {
      stdout.print([
        ...reportLines(report, { occasion: 'check', commandLine }, stdout.colors),
        ...checkSummary(report, remarks, dryRunsFor(report, transforms, commandLine), dir, stdout.colors),
      ]);
    } else if (report.annotations) {
      const findings = findingsOf(report, transforms, report.annotations);
      if (format === 'sarif') stdout.write(printableJson(sarifLog(findings, transforms, ownVersion())));
      else stdout.print(annotationLines(findings));
      stderr.print(remarks);
    }
    return !updateBaseline && report.sites.length + report.problems.length > 0 ? NEEDS_A_PERSON : DONE;
  },
};

/** Under pre-commit, HEAD stands for what is being committed or pushed, or else for all files. */
function sinceOf(since: CheckOptions['since'], env: Terminal['env']): Pick<CheckOptions, 'since' | 'hook'> {
  if (since !== 'HEAD' || env.PRE_COMMIT !== '1') return { since };
  return env.PRE_COMMIT_FROM_REF ? { since: env.PRE_COMMIT_FROM_REF, hook: 'pushed' } : { since, hook: 'staged' };
}

/** The command that shows the diff of each transform that can rewrite something. */
function dryRunsFor({ sites }: Report, transforms: readonly Chosen[], commandLine: CommandLine): string[] {
  const names = new Set(sites.flatMap(({ status, transform }) => (status === 'rewritten' ? transform : [])));
  return Array.from(names, (wanted) => commandLine.dryRunOf(transforms.find(({ name }) => name === wanted)));
}

/** What --transform names. The other flags depend on that. */
function namesIn(args: readonly string[]): string[] {
  const typed = [scan(args, FLAGS).values.get('transform') ?? []].flat();
  return [...new Set(typed.filter((name): name is string => typeof name === 'string' && name !== ''))];
}

/** The same from the settings file. That names only built-in transforms, so their flags show which word is the folder. */
function namesInSettings(args: readonly string[]): string[] {
  const [dir] = scan(args, flagsWith(FLAGS, ALL_CHECKS.map(chosenOf))).words;
  const settings = dir === undefined || statsOf(dir)?.isDirectory() ? settingsAt(dir) : undefined;
  return [...new Set(settings?.values.get('transform') as string[] | undefined)];
}

/** A transform that is named twice runs once. Reports know it by its name, so two cannot share one. */
async function transformsNamed(names: readonly string[]): Promise<Chosen[]> {
  if (names.length === 0) return CHECKED.map(chosenOf);
  const byName = new Map<string, Chosen>();
  const originOf = ({ file }: Chosen): string | undefined => file && resolve(file);
  for (const word of names) {
    for (const chosen of word === ALL ? ALL_CHECKS.map(chosenOf) : [await choose(word)]) {
      const other = byName.get(chosen.name) ?? chosen;
      if (originOf(other) !== originOf(chosen) || PROBLEM_RULES.some(({ name }) => name === chosen.name))
        throw new UsageError(`Two rules are named ${chosen.name}. Rename the one in ${chosen.file ?? other.file}.`);
      byName.set(chosen.name, other);
    }
  }
  return [...byName.values()];
}
