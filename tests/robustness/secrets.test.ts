import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { within } from '../cli/running.js';
import { counted, everyReport, listed, stateOf } from './reports.js';

const sensitive = (type: string) => `variable "s" {\n  type      = ${type}\n  sensitive = true\n}\n\n`;
const LIST = { 'main.tf': sensitive('list(string)') + counted('var.s') };
const OPEN = { 'main.tf': `variable "names" {}\n\n${counted('var.names')}` };
const reading = (list: string) => ({
  'main.tf': sensitive('string') + listed(list),
  'terraform.tfvars': 's = "hunter2"',
});
const MARKED = '"sensitive_attributes":[[{"type":"get_attr","value":"input"}]],"attributes"';

/** `shown` proves that the report is about the secret. */
const CASES: [name: string, files: Record<string, string>, shown: string, flags?: string[]][] = [
  ['a list', { ...LIST, 'terraform.tfvars': 's = ["hunter2"]' }, 'sensitive-keys'],
  ['a default', { 'main.tf': LIST['main.tf'].replace('  sensitive', '  default = ["hunter2"]\n$&') }, 'sensitive-keys'],
  ['a variable file that does not parse', { ...LIST, 'terraform.tfvars': 's = ["a" hunter2]' }, 'unreadable'],
  ['JSON that does not parse', { ...LIST, 'terraform.tfvars.json': '{"s": [hunter2]}' }, 'unreadable'],
  ['a value of the wrong type', { ...LIST, 'terraform.tfvars': 's = { hunter2 = [] }' }, 'cannot convert'],
  ['a flag that does not parse', LIST, 'not valid HCL', ['--var', 's=["hunter2']],
  ['a flag that lost its quotes', LIST, 'only a constant', ['--var', 's=[hunter2]']],
  ['a repeated item in state', { ...OPEN, 'terraform.tfstate': stateOf(['hunter2', 'hunter2']) }, 'duplicate-keys'],
  ['a flag without a name', LIST, 'NAME=VALUE', ['--var', 'hunter2']],
  ['a failing function', reading('[tonumber(var.s)]'), 'skipped'],
  ['a missing key', reading('[{ a = 1 }[var.s]]'), 'skipped'],
  ['a flag for another variable', reading('["a"]'), 'would be rewritten', ['--var', 's=hunter2']],
  ['a state that differs', { 'main.tf': listed('["a"]'), 'terraform.tfstate': stateOf(['hunter2']) }, 'state-mismatch'],
  ['a state that is not JSON', { ...OPEN, state: '{"a": hunter2}' }, 'not JSON', ['--state', 'state']],
  ['the rest of a state', { ...OPEN, 'terraform.tfstate': stateOf(['a'], { output: 'hunter2' }) }, 'each["a"]'],
  [
    'a sensitive attribute in state',
    { ...OPEN, 'terraform.tfstate': stateOf(['hunter2']).replace('"attributes"', MARKED) },
    'sensitive-keys',
  ],
];

for (const [name, files, shown, flags = []] of CASES) {
  test(`no report shows the secret in ${name}`, () =>
    within(files, async () => {
      const text = await everyReport(...flags);
      assert.match(text, shown);
      assert.not.match(text, 'hunter2');
    }));
}

test.run();
