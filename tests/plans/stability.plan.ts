// Generated modules go through count-to-for-each. Where a site is called stable, real Terraform and OpenTofu then touch
// only the objects of the item that is removed or added, and none if the items are reordered.
// MODULES is the number of modules in all, and SEED picks them.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { block } from './generated/sample.js';
import { type ListSample, listSamples } from './generated/stability.js';
import { testConcurrently } from './harness/concurrent.js';
import { type Sandbox, withSandbox } from './harness/sandbox.js';
import type { Binary } from './harness/tools.js';

const SEED = Number(process.env.SEED ?? 20261225);
const MODULES = Math.ceil(Number(process.env.MODULES ?? 32) / 2);
const CIDRS = ['k', 'j', 'l', 'i'];
const DEPLOYED = [0, 1, 2];

/** The items that the lists then hold, by their first positions. */
const EDITS = [
  [1, 2],
  [0, 2],
  [0, 1],
  [3, 0, 1, 2],
  [0, 3, 2],
  [2, 0, 1],
];

function valuesOf(samples: readonly ListSample[], items: readonly number[]) {
  return samples.flatMap(({ names }, number) => [
    [`m${number}_names`, items.map((item) => names[item])],
    [`m${number}_cidrs`, items.map((item) => CIDRS[item])],
  ]);
}

function writeRoot(sandbox: Sandbox, samples: readonly ListSample[]): void {
  const variables = valuesOf(samples, DEPLOYED).map(([name, value]) =>
    block(`variable "${name}"`, `default = ${JSON.stringify(value).replaceAll('${', () => '$${')}`),
  );
  const calls = samples.map(({ files }, number) => {
    const name = `m${number}`;
    for (const [path, text] of Object.entries(files)) sandbox.write({ [`root/${name}/${path}`]: text });
    return block(`module "${name}"`, `source = "./${name}"`, `names = var.${name}_names`, `cidrs = var.${name}_cidrs`);
  });
  sandbox.write({ 'root/main.tf': [...variables, ...calls].join('') });
}

/** What a run does, but for moves. */
async function actionsOf(sandbox: Sandbox, binary: Binary, ...args: string[]) {
  // Terraform 1.15 can crash when it plans the removal of module instances in parallel.
  const flags = ['-json', '-refresh=false', '-parallelism=1'];
  const { status, stdout, stderr } = await sandbox.run(binary, [...args, ...flags], 'root');
  const events = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
  assert.is(status, 0, JSON.stringify(events.flatMap(({ diagnostic }) => diagnostic ?? [])) + stderr);
  return events
    .filter(({ type, change }) => type === 'planned_change' && !/^(noop|move)$/.test(change.action))
    .map(({ change }) => ({ action: change.action, address: change.resource.addr }));
}

function check(binary: Binary, flags: readonly string[], seed: number, leastStable: number): Promise<void> {
  return withSandbox(async (sandbox) => {
    const samples = fc.sample(fc.noBias(listSamples), { seed, numRuns: MODULES });
    writeRoot(sandbox, samples);
    await sandbox.run(binary, ['get'], 'root');
    await actionsOf(sandbox, binary, 'apply', '-auto-approve');
    const { sites } = JSON.parse(
      (await sandbox.codemod('apply', 'count-to-for-each', 'root', '--json', ...flags)).stdout,
    );
    assert.equal(await actionsOf(sandbox, binary, 'apply', '-auto-approve'), []);

    const isStable = (number: number): boolean =>
      sites.some(
        ({ file, address, stable }) => stable && file === `root/m${number}/main.tf` && address.endsWith('.main'),
      );
    const stable = [...samples.keys()].filter(isStable);
    const faults: string[] = [];
    for (const items of EDITS) {
      sandbox.write({ 'edit.json': JSON.stringify(Object.fromEntries(valuesOf(samples, items))) });
      const actions = await actionsOf(sandbox, binary, 'plan', `-var-file=${sandbox.path('edit.json')}`);
      const changed = [
        ...DEPLOYED.filter((item) => !items.includes(item)).map((item) => ['delete', item] as const),
        ...items.filter((item) => !DEPLOYED.includes(item)).map((item) => ['create', item] as const),
      ];
      for (const number of stable) {
        const { names, files } = samples[number];
        const own = actions.filter(({ address }) => address.startsWith(`module.m${number}.`));
        const belongsTo = (address: string, item: number): boolean => {
          const key = JSON.parse(/\[(".*"|\d+)\]/.exec(address)?.[1].replace('$${', '${') ?? 'null');
          return key === CIDRS[item] || key === ((names[item] as { name?: string }).name ?? names[item]);
        };
        const isWanted = ({ action, address }): boolean =>
          changed.some(([wanted, item]) => action === wanted && belongsTo(address, item));
        const blocks = files['main.tf'].match(/count = /g)?.length ?? 0;
        if (!own.every(isWanted) || own.length !== blocks * changed.length)
          faults.push(
            `With the items ${items.join()}: ${JSON.stringify(own)}\n${sandbox.read(`root/m${number}/main.tf`)}`,
          );
      }
    }
    const summary = `${binary}, seed ${seed}: ${stable.length} of ${MODULES} modules are called stable`;
    console.log(['', summary, ...faults].join('\n'));
    assert.ok(faults.length === 0, `The plans that touch other objects are listed above. ${summary}`);
    assert.ok(stable.length >= leastStable * MODULES, `Too few sites are stable. ${summary}`);
  });
}

testConcurrently(test, [
  { name: 'a stable site with pins touches only the items that change', run: () => check('terraform', [], SEED, 0.5) },
  { name: 'so does one without pins', run: () => check('tofu', ['--no-pin'], SEED + 1, 0.15) },
]);

test.run();
