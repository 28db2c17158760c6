import { AllowedUpdates } from '../../verify/allowed-updates.js';
import { countMovesAndImports, readPlan } from '../../verify/plan.js';
import { surprisesIn } from '../../verify/surprises.js';
import { parseStrictly } from '../arguments.js';
import { type Command, DONE, NEEDS_A_PERSON } from '../command.js';
import { ALLOW_UPDATE_FLAG, flagsOf, JSON_FLAG } from '../flags.js';
import { planInput } from '../plan-input.js';
import { printableJson } from '../printable.js';
import { planLines } from '../reporters/plans.js';
import { withSettings } from '../settings.js';

const FLAGS = flagsOf({
  json: JSON_FLAG,
  allowForget: { type: 'boolean', description: 'The plan may also forget objects, as after undo' },
  allowUpdate: ALLOW_UPDATE_FLAG,
});

export const verify: Command = {
  usage: 'verify <plan>',
  summary: 'Does this plan only move and import? Give its `show -json`, or - for standard input',
  flags: () => FLAGS,

  async run(args, terminal) {
    const given = withSettings(parseStrictly(args, FLAGS, verify.usage), FLAGS);
    const [path] = given.words;
    const plan = readPlan(await planInput('verify', path, terminal));
    const allowsForget = given.values.get('allow-forget') === true;
    const globs = given.values.get('allow-update') as string[] | undefined;
    const allowed = new AllowedUpdates(globs);
    const updated = new Set([...plan.resources, ...plan.outputs].filter((change) => allowed.covers(change)));
    const all = surprisesIn(plan, (change) => updated.has(change));
    const surprises = all.filter(({ action }) => !allowsForget || action !== 'forget');
    const forgets = allowsForget ? all.length - surprises.length : undefined;
    const { partial } = plan;
    const report = {
      ok: surprises.length === 0 && !partial,
      ...countMovesAndImports(plan),
      forgets,
      updates: globs && updated.size,
      surprises,
      partial,
    };
    const { stdout } = terminal;
    if (given.values.get('json')) stdout.write(printableJson(report));
    else stdout.print(planLines(report, stdout.colors));
    return report.ok ? DONE : NEEDS_A_PERSON;
  },
};
