import { openWorkspace } from 'tf-codemod';
import { countToForEach, splitInlineRoutes } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const TABLES = `variable "zones" {
  default = ["a", "b"]
}

variable "token" {
  sensitive = true
}

resource "aws_route_table" "t" {
  count  = length(var.zones)
  vpc_id = "vpc-1"
  tags   = { Name = var.zones[count.index] }

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-1"
  }
}
`;

const orders = {
  'routes first': [splitInlineRoutes, countToForEach],
  'routes last': [countToForEach, splitInlineRoutes],
};

for (const [name, steps] of Object.entries(orders)) {
  test(`a script moves what is deployed, and then imports at the last addresses: ${name}`, async () => {
    const workspace = await openWorkspace(
      { 'main.tf': TABLES },
      { root: '.', stateCommands: true, var: { token: 'hush' } },
    );
    const { files } = await workspace.migrate(steps);
    assert.equal(
      files.map(({ path }) => path),
      ['main.tf', 'tf-codemod-state-default.sh'],
    );
    const script = files[1].text;
    assert.equal(script.match(/^ {2}(move|adopt) \S+ \S+/gm), [
      `  move 'aws_route_table.t[0]' 'aws_route_table.t["a"]'`,
      `  move 'aws_route_table.t[1]' 'aws_route_table.t["b"]'`,
      ...['a', 'b'].map(
        (key) =>
          `  adopt 'aws_route.t_default["${key}"]' '[{"address":"aws_route_table.t[\\"${key}\\"]","attribute":"id"},"_0.0.0.0/0"]'`,
      ),
    ]);
    assert.not.match(script, 'hush');
  });
}

test.run();
