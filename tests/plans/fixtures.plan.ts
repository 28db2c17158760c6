import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testConcurrently } from './harness/concurrent.js';
import { assertEmptyPlan, assertSuccess, type Deployment } from './harness/deployment.js';
import { type Fixture, type NextChange, type PlanCase, selectedFixtures } from './harness/fixtures.js';
import { type Sandbox, withSandbox } from './harness/sandbox.js';
import type { Binary } from './harness/tools.js';

async function migrate(sandbox: Sandbox, { folder, plan }: Fixture, binary: Binary) {
  const places = plan.environments ?? [{}];
  const deployments = places.map((place, i) => sandbox.deployment({ ...place, binary, stateFile: `${i}.tfstate` }));
  sandbox.checkOut(join(folder, 'before'));

  if (plan.deployed === false) {
    const { errors } = await deployments[0].apply();
    assert.ok(errors.length > 0, 'before/ applies, though the case says that it cannot');
    await sandbox.undeploy();
    sandbox.checkOut(join(folder, 'after'));
    sandbox.removeImports();
    for (const deployment of deployments) assertSuccess(await deployment.apply(), 'deploying after/');
    for (const deployment of deployments) assertEmptyPlan(await deployment.plan(), 'the plan after deploying after/');
  } else {
    const outputs = [];
    for (const deployment of deployments) outputs.push(await deploy(deployment, plan));
    if (plan.drifts) {
      const { changes, errors } = await deployments[0].plan();
      assert.ok(changes.length + errors.length > 0, 'before/ does not drift, though the case says that it does');
    }
    sandbox.checkOut(join(folder, 'after'));
    for (const [i, deployment] of deployments.entries()) {
      const applied = assertEmptyPlan(await deployment.apply(), 'the plan of after/');
      assert.equal(applied.outputs, outputs[i], 'the outputs changed');
    }
    if (sandbox.removeImports()) {
      for (const deployment of deployments) assertEmptyPlan(await deployment.plan(), 'the plan without the imports');
    }
  }
  for (const change of [plan.then ?? []].flat())
    await checkNextChange(sandbox, deployments[change.environment ?? 0], change);
}

async function deploy(deployment: Deployment, { deployed }: PlanCase) {
  if (typeof deployed === 'object') {
    assertSuccess(
      await deployment.apply(...deployed.target.map((address) => `-target=${address}`)),
      'deploying the targets',
    );
  }
  return assertSuccess(await deployment.apply(), 'deploying before/').outputs;
}

async function checkNextChange(sandbox: Sandbox, deployment: Deployment, wanted: NextChange) {
  const varFile = join(sandbox.home, 'next.tfvars.json');
  sandbox.write({ [varFile]: JSON.stringify(wanted.vars) });
  const run = await deployment[wanted.outputs ? 'apply' : 'plan'](`-var-file=${varFile}`);
  const { changes, outputs } = assertSuccess(run, 'the next change');
  for (const [name, value] of Object.entries(wanted.outputs ?? {}))
    assert.equal(outputs[name], value, `output ${name}`);

  const count = (...actions: string[]) => changes.filter(({ action }) => actions.includes(action)).length;
  const listing = `the next change would ${changes.map(({ action, address }) => `${action} ${address}`).join(', ') || 'do nothing'}`;
  assert.is(count('create', 'replace'), wanted.create ?? 0, listing);
  assert.is(count('delete', 'replace'), wanted.delete ?? 0, listing);
  assert.ok(count('update') <= (wanted.update ?? 0), listing);
}

testConcurrently(
  test,
  selectedFixtures().flatMap((fixture) => {
    const binaries: Binary[] =
      fixture.plan.tofu === 'only' ? ['tofu'] : fixture.plan.tofu ? ['terraform', 'tofu'] : ['terraform'];
    return binaries.map((binary) => ({
      name: `${fixture.name} (${binary})`,
      run: () => withSandbox((sandbox) => migrate(sandbox, fixture, binary)),
    }));
  }),
);

test.run();
