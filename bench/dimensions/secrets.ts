// More secrets for the keys and the scripts to be held against.
import { countedQueue, names, rootWith, type Tree, times } from '../trees.js';
import { environments } from './deployments.js';
import { type Dimensions, DRY_RUN } from './dimension.js';
import { queues, resource, stateOf } from './states.js';

function database(index: number): string {
  return `variable "password_${index}" {
  default   = "correct-horse-${index}"
  sensitive = true
}

resource "aws_db_instance" "db_${index}" {
  password = var.password_${index}
}
`;
}

function storedPassword(index: number): string {
  const instance = {
    attributes: { result: `correct-horse-${index}` },
    sensitive_attributes: [[{ type: 'get_attr', value: 'result' }]],
  };
  return resource('random_password', `p${index}`, [instance]);
}

export const SECRETS: Dimensions = {
  'secrets-in-code': {
    name: 'sites and sensitive variables',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) =>
      rootWith([names(3), ...times(size, (index) => countedQueue(`q${index}`)), ...times(size, database)]),
  },
  'secrets-in-state': {
    name: 'sensitive values in a state',
    size: 5000,
    command: DRY_RUN,
    treeOf: (size) => [
      ...rootWith([names(3), countedQueue('jobs')]),
      [
        'terraform.tfstate',
        stateOf([queues('jobs', (index) => ({ name: `jobs-name-${index}` })), ...times(size, storedPassword)]),
      ],
    ],
  },
  'secret-environments': {
    name: 'environments with a password each, with `--state-commands`',
    size: 100,
    command: [...DRY_RUN, '--state-commands'],
    treeOf: (size) => [
      ['database.tf', database(0)],
      ...environments(size).map(([path, text], index): Tree[number] => [
        path,
        path.endsWith('.tfvars') ? `${text}password_0 = "battery-staple-${index}"\n` : text,
      ]),
    ],
  },
};
