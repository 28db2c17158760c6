// Larger states, more states, and more sites to hold against a state.
import { countedQueue, NAMES_INPUT, names, rootWith, type Tree, times } from '../trees.js';
import { type Dimensions, DRY_RUN } from './dimension.js';

const MEGABYTES_IN_A_STATE = 20;

export function resource(type: string, name: string, instances: readonly object[]): string {
  const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
  return JSON.stringify({ mode: 'managed', type, name, provider, instances });
}

export function queues(name: string, attributesAt: (index: number) => object): string {
  const instance = (index: number): object => ({ index_key: index, attributes: attributesAt(index) });
  return resource('aws_sqs_queue', name, times(3, instance));
}

export function stateOf(resources: readonly string[]): string {
  return `{"version":4,"terraform_version":"1.9.0","serial":1,"lineage":"bench","resources":[${resources.join(',')}]}`;
}

/** A root whose state has no white space and is mostly empty lists and objects, which cost the most memory for a byte. */
function rootWithDenseState(megabytes: number, dir: string): Tree {
  const rule = times(40, (priority) => ({ allow: [], block: [{}], and: [], or: [], not: [], priority }));
  const acl = (index: number): string => resource('aws_wafv2_web_acl', `acl_${index}`, [{ attributes: { rule } }]);
  const acls = times(Math.round((megabytes * 1e6) / acl(10_000).length), acl);
  const jobs = queues('jobs', (index) => ({ name: `jobs-name-${index}` }));
  return [...rootWith([names(3), countedQueue('jobs')], dir), [`${dir}/terraform.tfstate`, stateOf([jobs, ...acls])]];
}

export const STATES: Dimensions = {
  'dense-state': {
    name: 'megabytes in one dense state',
    size: 8.9,
    command: DRY_RUN,
    treeOf: (size) => rootWithDenseState(size, '.'),
  },
  'many-states': {
    name: `megabytes in dense states of ${MEGABYTES_IN_A_STATE} MB`,
    size: 48,
    command: DRY_RUN,
    treeOf: (size) =>
      times(Math.ceil(size / MEGABYTES_IN_A_STATE), (index) =>
        rootWithDenseState(Math.min(MEGABYTES_IN_A_STATE, size - index * MEGABYTES_IN_A_STATE), `root-${index}`),
      ).flat(),
  },
  workspaces: {
    name: 'workspaces, each with a state and a variable file',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) => [
      ...rootWith([
        NAMES_INPUT,
        'variable "stage" {}\n',
        countedQueue('jobs', 'var.names').replace('jobs-', '${var.stage}-'),
      ]),
      ...times(
        size,
        (index): Tree => [
          [`s${index}.tfvars`, `stage = "s${index}"\nnames = ["a", "b", "c"]\n`],
          [
            `terraform.tfstate.d/s${index}/terraform.tfstate`,
            stateOf([queues('jobs', (at) => ({ name: `s${index}-${'abc'[at]}` }))]),
          ],
        ],
      ).flat(),
    ],
  },
  'keys-in-state': {
    name: 'sites over one list that only state shows',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) => [
      ...rootWith([NAMES_INPUT, ...times(size, (index) => countedQueue(`q${index}`, 'var.names'))]),
      [
        'terraform.tfstate',
        stateOf(times(size, (index) => queues(`q${index}`, (at) => ({ name: `q${index}-${'abc'[at]}` })))),
      ],
    ],
  },
  unconfirmed: {
    name: 'sites over one list that state cannot confirm, for `check`',
    size: 50,
    command: ['check'],
    statuses: [1],
    treeOf: (size) => [
      ...rootWith([names(3), ...times(size, (index) => countedQueue(`q${index}`))]),
      ['terraform.tfstate', stateOf(times(size, (index) => queues(`q${index}`, (at) => ({ id: `${index}-${at}` }))))],
    ],
  },
};
