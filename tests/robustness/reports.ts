import { cli } from '../cli/running.js';

export const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

export const counted = (list: string, name = 'each') => `resource "terraform_data" "${name}" {
  count = length(${list})
  input = ${list}[count.index]
}
`;

export const listed = (list: string) => `locals {\n  names = ${list}\n}\n\n${counted('local.names')}`;

/** A state of the block that `counted` makes. */
export function stateOf(inputs: string[], more = {}) {
  const instances = inputs.map((value, i) => ({
    index_key: i,
    attributes: { id: `id-${i}`, input: { value, type: 'string' }, ...more },
  }));
  return JSON.stringify({
    version: 4,
    resources: [{ mode: 'managed', type: 'terraform_data', name: 'each', instances }],
  });
}

/** The report of count-to-for-each, and its exit status. */
export async function apply(...args: string[]) {
  const { status, stdout, stderr } = await cli(['apply', 'count-to-for-each', '--json', ...args]);
  return { status, stderr, ...(stdout === '' ? {} : JSON.parse(stdout)) };
}

/** All that the commands print about a folder, in every format. */
export async function everyReport(...flags: string[]) {
  const commands = [
    ['apply', 'count-to-for-each', '--dry-run'],
    ['apply', 'count-to-for-each', '--dry-run', '--json'],
    ['apply', 'count-to-for-each', '--dry-run', '--state-commands'],
    ['check'],
    ['check', '--format', 'sarif'],
    ['check', '--format', 'github'],
  ];
  let text = '';
  for (const command of commands) {
    const { stdout, stderr } = await cli([...command, ...flags], { isTTY: true, env: { NO_COLOR: '1', TERM: 'dumb' } });
    text += stdout + stderr;
  }
  return text;
}
