import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { within } from '../cli/running.js';
import { apply, BACKEND } from '../robustness/reports.js';

const moved = (from: string, to: string) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`;
const CALL = `${BACKEND}locals {\n  names = ["a", "b"]\n}
module "m" {
  source = "./m"
  count  = length(local.names)
  name   = local.names[count.index]
}
`;
const CALLED = 'variable "name" {}\nresource "terraform_data" "new" {\n  for_each = toset(["k"])\n}\n';
const RENAMED = moved('terraform_data.old', 'terraform_data.new');
const REKEYED = moved('terraform_data.new[0]', 'terraform_data.new["k"]');

/** Whether Terraform 1.15 reports a cycle once the instances of the call are moved too. */
const CASES: [inner: string, from: string, to: string, isCycle: boolean][] = [
  [RENAMED, 'terraform_data.x[0]', 'module.m[0].terraform_data.new["k"]', true],
  [RENAMED, 'terraform_data.x', 'module.m[0].terraform_data.new', false],
  [RENAMED, 'terraform_data.x[0]', 'module.m[0].terraform_data.old[0]', false],
  [RENAMED, 'module.m[0].terraform_data.new', 'terraform_data.q', true],
  [REKEYED, 'terraform_data.x[0]', 'module.m[0].terraform_data.new["k"]', false],
  [REKEYED, 'terraform_data.x', 'module.m[0].terraform_data.new', false],
  [REKEYED, 'module.m[0].terraform_data.new', 'terraform_data.q', true],
];

test('a module call is not given new keys where Terraform would find a cycle of moves', async () => {
  for (const [inner, from, to, isCycle] of CASES) {
    await within({ 'main.tf': CALL + moved(from, to), 'm/main.tf': CALLED + inner }, async () => {
      const outcome = async (...flags: string[]) =>
        (await apply('--dry-run', ...flags)).sites.map(({ code, status }) => code ?? status);
      assert.equal(await outcome(), [isCycle ? 'existing-move' : 'rewritten'], `${from} to ${to}`);
      assert.equal(await outcome('--state-commands'), ['rewritten']);
    });
  }
});

test.run();
