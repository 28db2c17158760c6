import { UPGRADE } from '../../engine/upgrade.js';
import { UsageError } from '../../model/usage-error.js';
import { parseStrictly } from '../arguments.js';
import { CHECKED } from '../built-ins.js';
import { chosenOf, stepFrom } from '../chosen-transform.js';
import { type Command, DONE, NEEDS_A_PERSON } from '../command.js';
import { flagsOf, JSON_FLAG, ONLY_FLAG, WORKSPACE_FLAGS } from '../flags.js';
import { open } from '../open.js';
import { ownVersion } from '../own-package.js';
import { patchBaseOf } from '../patch-base.js';
import { printableJson } from '../printable.js';
import { findingsOf } from '../reporters/findings.js';
import { annotationLines } from '../reporters/github.js';
import { jsonReport } from '../reporters/json.js';
import { searchProgress } from '../reporters/progress.js';
import { sarifLog } from '../reporters/sarif.js';
import { reportLines } from '../reporters/sites.js';
import { checkSummary } from '../reporters/summary.js';

const DEFINITIONS = CHECKED.map(({ definition }) => definition);
const TRANSFORMS = CHECKED.map(chosenOf);

const FLAGS = new Map([
  ...flagsOf({
    json: JSON_FLAG,
    format: { type: 'string', description: 'The kind of report', choices: ['text', 'json', 'sarif', 'github'] },
    only: ONLY_FLAG,
  }),
  ...WORKSPACE_FLAGS,
  ...TRANSFORMS.flatMap(({ options }) => [...flagsOf(options)]),
]);

export const check: Command = {
  usage: 'check [dir]',
  summary: 'Report what every built-in transform finds; write nothing',
  flags: () => FLAGS,

  async run(args, terminal) {
    const { stdout, progress } = terminal;
    const given = parseStrictly(args, FLAGS, check.usage);
    const isJson = given.values.get('json') === true;
    const format = (given.values.get('format') as string | undefined) ?? (isJson ? 'json' : 'text');
    if (isJson && format !== 'json') throw new UsageError(`Give --json or --format ${format}, not both.`);

    const [dir = '.'] = given.words;
    const steps = TRANSFORMS.map((transform) => stepFrom(transform, given));
    if (!given.values.has('only')) steps.push(UPGRADE);
    const workspace = await open({ dir, args, given, dryRun: true, checkOnly: true }, terminal);
    const report = await workspace.check(steps, searchProgress(progress));
    progress.clear();

    if (format === 'json') stdout.write(jsonReport({ ...report, files: [] }));
    else if (format === 'text') {
      stdout.print([...reportLines(report, 'check', stdout.colors), ...checkSummary(report, dir, stdout.colors)]);
    } else {
      const findings = findingsOf(report, DEFINITIONS, patchBaseOf(dir).from);
      if (format === 'sarif') stdout.write(printableJson(sarifLog(findings, DEFINITIONS, ownVersion())));
      else stdout.print(annotationLines(findings));
    }
    return report.sites.length + report.problems.length > 0 ? NEEDS_A_PERSON : DONE;
  },
};
