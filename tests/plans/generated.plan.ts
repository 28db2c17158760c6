// Generated modules go through a transform. Real Terraform and OpenTofu then give the old and the new code the same
// objects and outputs, for the deployed inputs and after each of several changes to them.
// MODULES is the number of modules in all, and SEED picks them. TRANSFORM keeps to those whose name holds a word.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { count } from './generated/count.js';
import { withChanges } from './generated/inputs.js';
import { keys } from './generated/keys.js';
import { order } from './generated/order.js';
import { providers } from './generated/providers.js';
import type { Generator } from './generated/sample.js';
import { emptyTally, runBatch } from './harness/comparison.js';
import { testConcurrently } from './harness/concurrent.js';

const GENERATORS = [count, keys, order, providers];
const SEED = Number(process.env.SEED ?? 20261225);
const MODULES = Math.ceil(Number(process.env.MODULES ?? 96) / GENERATORS.length);
/** Terraform writes its whole state after each object, so a larger batch is slower for each module. */
const BATCH = 12;

async function check(generator: Generator): Promise<void> {
  const samples = fc.sample(fc.noBias(generator.samples.chain(withChanges)), { seed: SEED, numRuns: MODULES });
  const named = samples.map((sample, number) => ({ ...sample, name: `m${number}` }));
  const tally = emptyTally();
  for (let batch = 0; batch * BATCH < named.length; batch++) {
    const binary = batch % 2 === 0 ? 'terraform' : 'tofu';
    await runBatch(generator, named.slice(batch * BATCH, (batch + 1) * BATCH), binary, tally);
  }

  const { outcomes, compared, invalid, faults, stopped } = tally;
  const rewritten = outcomes.filter((outcome) => outcome === 'rewritten').length;
  const counts = [...new Set(outcomes)].map((each) => `${outcomes.filter((other) => other === each).length} ${each}`);
  const summary =
    `${generator.transform}, seed ${SEED}: ${MODULES} modules; sites: ${counts.join(', ')}; ` +
    `${compared} changes compared, ${invalid} rejected by the old code; ${faults.length} modules differ`;
  console.log(['', summary, ...stopped, ...faults].join('\n'));
  assert.ok(faults.length === 0, `The modules that differ are listed above. ${summary}`);
  assert.ok(rewritten >= generator.floor * outcomes.length, `Too few sites are rewritten. ${summary}`);
  assert.ok(compared >= MODULES && compared > invalid, `Too few changes are compared. ${summary}`);
}

testConcurrently(
  test,
  GENERATORS.filter(({ transform }) => transform.includes(process.env.TRANSFORM ?? '')).map((generator) => ({
    name: `${generator.transform} keeps the objects and outputs of ${MODULES} generated modules`,
    run: () => check(generator),
  })),
);

test.run();
