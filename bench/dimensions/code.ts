// More code for count-to-for-each to rewrite.
import { countedQueue, NAMES_INPUT, names, rootWith, type Tree, times } from '../trees.js';
import { type Dimensions, DRY_RUN } from './dimension.js';

function chainOfCalls(depth: number): Tree {
  const call = (source: string, list: string): string =>
    `module "next" {\n  source = "${source}"\n  names  = ${list}\n}\n`;
  return [
    ...rootWith([names(3), call('./modules/m0', 'local.names')]),
    ...times(depth, (index): Tree[number] => {
      const body = index + 1 < depth ? call(`../m${index + 1}`, 'var.names') : countedQueue('jobs', 'var.names');
      return [`modules/m${index}/main.tf`, `${NAMES_INPUT}\n${body}`];
    }),
  ];
}

function siteWithInput(index: number): string {
  const list = `names_${index}`;
  return `variable "${list}" {\n  default = ["a", "b", "c"]\n}\n\n${countedQueue(`q${index}`, `var.${list}`)}`;
}

function queue(index: number, count: string, name: string): string {
  return `resource "aws_sqs_queue" "q${index}" {\n  count = length(${count})\n\n  name = "${name}-${index}"\n}\n`;
}

/** Sites over lists of their own, and one block with a line for each. */
function withOneReader(size: number, reader: (lines: (line: (index: number) => string) => string) => string): Tree {
  const site = (index: number): string =>
    `locals {\n  names_${index} = ["a", "b"]\n}\n\n${queue(index, `local.names_${index}`, `\${local.names_${index}[count.index]}`)}`;
  return rootWith([...times(size, site), reader((line) => times(size, line).join(''))]);
}

function link(index: number): string {
  if (index === 0) return queue(0, 'local.names', '${local.names[count.index]}');
  const previous = `aws_sqs_queue.q${index - 1}`;
  return queue(index, previous, `\${${previous}[count.index].id}`);
}

export const CODE: Dimensions = {
  files: {
    name: 'files',
    size: 300,
    command: DRY_RUN,
    treeOf: (size) => times(size, (index) => rootWith([names(3), countedQueue('jobs')], `root-${index}`)).flat(),
  },
  blocks: {
    name: 'blocks in a module',
    size: 300,
    command: DRY_RUN,
    treeOf: (size) => rootWith([names(3), ...times(size, (index) => countedQueue(`q${index}`))]),
  },
  items: {
    name: 'items in a list',
    size: 300,
    command: DRY_RUN,
    treeOf: (size) => rootWith([names(size), countedQueue('jobs')]),
  },
  inputs: {
    name: 'sites with inputs of their own',
    size: 300,
    command: DRY_RUN,
    treeOf: (size) => rootWith(times(size, siteWithInput)),
  },
  depth: { name: 'depth of module calls', size: 30, command: DRY_RUN, treeOf: chainOfCalls },
  'one-output': {
    name: 'sites that one output reads',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) =>
      withOneReader(
        size,
        (lines) =>
          `output "arns" {\n  value = concat(\n${lines((index) => `    aws_sqs_queue.q${index}[*].arn,\n`)}  )\n}\n`,
      ),
  },
  'one-dependent': {
    name: 'sites that one `depends_on` names',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) =>
      withOneReader(
        size,
        (lines) =>
          `resource "aws_sns_topic" "last" {\n  depends_on = [\n${lines((index) => `    aws_sqs_queue.q${index}[0],\n`)}  ]\n}\n`,
      ),
  },
  chain: {
    name: 'sites in a chain, each counted by the one before',
    size: 50,
    command: DRY_RUN,
    treeOf: (size) => rootWith([names(3), ...times(size, link)]),
  },
};
