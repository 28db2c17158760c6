// For each variable of each unit of some generated trees, our value is the one that real Terragrunt gives Terraform,
// or is not known. TREES is the number of trees, SEED picks them, and ONLY keeps to the one with that number.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { jsonText } from '../../src/values/json.js';
import { timingOf } from '../../src/values/unknowns.js';
import { MODULE, randomTree, type Tree, VARIABLE_NAMES } from './generated/terragrunt-trees.js';
import { type Sandbox, withSandbox } from './harness/sandbox.js';

const SEED = Number(process.env.SEED ?? 20270102);
const TREES = Number(process.env.TREES ?? 24);

/** The JSON text of each variable, or undefined for one that is not known. */
type Values = Record<string, string | undefined>;

/** By the folder of each deployment. No stack has been generated yet. */
function ourValues({ files, environment }: Tree, top: string): Map<string, Values> {
  const texts = Object.entries({ ...files, '.git/HEAD': '' }).map(([path, text]) => [`${top}/${path}`, text] as const);
  const analysis = new Analysis(new Snapshot(memoryReader(new Map(texts)), top, top), { environment });
  const instances = analysis.instancesOf(analysis.project.moduleAt(`${top}/${MODULE}`));
  return new Map(
    instances
      .filter(({ deployment }) => deployment?.unit && deployment.files.length === 0)
      .map((instance) => {
        const values = VARIABLE_NAMES.map((name) => {
          const value = instance.valueOf(`var.${name}`);
          return [name, timingOf(value) ? undefined : jsonText(value)];
        });
        return [instance.deployment.dir.slice(top.length + 1), Object.fromEntries(values)];
      }),
  );
}

/** Undefined if Terragrunt or Terraform rejects the unit. */
async function realValues(sandbox: Sandbox, dir: string): Promise<Values | undefined> {
  const { stdout, stderr } = await sandbox.run('terragrunt', ['run', '--', 'apply', '-auto-approve', '-json'], dir);
  const events = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
  const outputs = events.findLast(({ type }) => type === 'outputs')?.outputs;
  if (outputs?.name.value !== undefined)
    return Object.fromEntries(VARIABLE_NAMES.map((name) => [name, outputs[name].value]));
  if (process.env.ONLY) console.log(dir, stdout, stderr);
  return undefined;
}

test(`the units of ${TREES} generated trees get the values that Terragrunt gives them`, async () => {
  const streams = fc.sample(fc.noBias(fc.infiniteStream(fc.nat())), { seed: SEED, numRuns: TREES });
  const pending = streams
    .map((stream, number) => ({ number, tree: randomTree(stream) }))
    .filter(({ number }) => String(number) === (process.env.ONLY ?? String(number)));
  const tally = { units: 0, rejected: 0, equal: 0, unknown: 0 };
  const faults: string[] = [];

  const compare = async (sandbox: Sandbox, tree: Tree, number: number): Promise<void> => {
    if (process.env.ONLY) console.log(tree);
    const ours = ourValues(tree, sandbox.code);
    if ([...ours.keys()].sort().join() !== tree.units.toSorted().join())
      faults.push(`tree ${number}: its units are ${tree.units}, and not ${[...ours.keys()]}`);
    sandbox.write(tree.files);
    Object.assign(sandbox.env, tree.environment, { TG_TF_PATH: 'terraform', TG_TF_FORWARD_STDOUT: 'true' });
    await sandbox.succeed('git init -q');
    if (tree.stack) await sandbox.succeed('terragrunt stack generate', tree.stack);
    for (const dir of tree.units) {
      const real = await realValues(sandbox, dir);
      tally[real ? 'units' : 'rejected']++;
      for (const [name, value] of Object.entries(real ?? {})) {
        const own = ours.get(dir)?.[name];
        if (own === undefined) tally.unknown++;
        else if (own === value) tally.equal++;
        else faults.push(`tree ${number}, ${dir}: var.${name} is ${value}, and not ${own}`);
      }
    }
  };
  const work = async (): Promise<void> => {
    for (let next = pending.shift(); next; next = pending.shift())
      await withSandbox((sandbox) => compare(sandbox, next.tree, next.number));
  };
  await Promise.all([work(), work()]);

  const { units, rejected, equal, unknown } = tally;
  const summary =
    `seed ${SEED}: ${units} units applied, ${rejected} rejected; ` +
    `${equal} values equal, ${unknown} not known, ${faults.length} faults`;
  console.log(['', summary, ...faults].join('\n'));
  assert.equal(faults, [], summary);
  assert.ok(units > 4 * rejected, `Too many units are rejected. ${summary}`);
  assert.ok(equal > 3 * unknown, `Too few values are known. ${summary}`);
});

test.run();
