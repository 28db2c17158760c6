import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { documentOf } from '../../host/disk.js';
import { causeOf } from '../../host/system-errors.js';
import { requireFile } from '../../host/typed-paths.js';
import { ReadError } from '../../model/reader.js';
import { UsageError } from '../../model/usage-error.js';
import { AllowedUpdates } from '../../verify/allowed-updates.js';
import { countMovesAndImports, readPlan } from '../../verify/plan.js';
import { surprisesIn } from '../../verify/surprises.js';
import { parseStrictly } from '../arguments.js';
import { type Command, DONE, NEEDS_A_PERSON } from '../command.js';
import { ALLOW_UPDATE_FLAG, flagsOf, JSON_FLAG } from '../flags.js';
import { printableJson } from '../printable.js';
import { planLines } from '../reporters/plans.js';
import type { Terminal } from '../terminal.js';

const FLAGS = flagsOf({
  json: JSON_FLAG,
  allowForget: { type: 'boolean', description: 'The plan may also forget objects, as after undo' },
  allowUpdate: ALLOW_UPDATE_FLAG,
});

const NO_PLAN =
  'verify needs the output of `terraform show -json tfplan`: name a file that holds it, or pipe it to `tf-codemod verify -`.';

export const verify: Command = {
  usage: 'verify <plan>',
  summary: 'Does this plan only move and import? Give its `show -json`, or - for standard input',
  flags: () => FLAGS,

  async run(args, terminal) {
    const given = parseStrictly(args, FLAGS, verify.usage);
    const [path] = given.words;
    if (path === undefined) throw new UsageError(NO_PLAN);
    const plan = readPlan(asUtf8(path === '-' ? await piped(terminal) : saved(path)));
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

function asUtf8(bytes: Uint8Array): Uint8Array {
  try {
    return documentOf(bytes).bytes;
  } catch (error) {
    throw error instanceof ReadError ? new UsageError(`The plan cannot be read. ${error.message}`) : error;
  }
}

async function piped({ stdin }: Terminal): Promise<Uint8Array> {
  if (stdin.isTTY) throw new UsageError(NO_PLAN);
  return buffer(stdin);
}

/** Any readable path will do, so that `<(terraform show -json tfplan)` works. */
function saved(path: string): Uint8Array {
  requireFile(path);
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${causeOf(error)}.`);
  }
}
