// Blocks over a list, with arguments that the position decides, parallel lists, siblings and readers.
import fc from 'fast-check';
import { block, oneOf, resource, someOf, words } from './sample.js';

const ARGUMENTS = [
  'var.cidrs[count.index]',
  'element(var.cidrs, count.index)',
  'try(var.cidrs[count.index], null)',
  'cidrsubnet("10.0.0.0/16", 8, count.index)',
  '"private-${count.index + 1}"',
  'element(["x", "y"], count.index)',
];

const COUNTS = ['length(var.names)', 'var.on ? length(var.names) : 0', 'length(local.names)'];

/** `R` stands for the block. */
const SIBLINGS = [
  ['length(R)', 'R[count.index].id'],
  ['length(var.names)', '[element(R[*].id, count.index), count.index * 10]'],
  ['length(var.names)', '[var.names[count.index], var.cidrs[count.index]]'],
  ['length(var.cidrs)', '[var.cidrs[count.index], R[count.index].id]'],
];

/** No rewrite keeps these as they are. */
const READERS = ['R[1].id', 'R[*].id', 'length(var.names)'];

const CHILD = `variable "content" {}\n${resource('inner', 'triggers_replace = var.content')}${block('output "id"', 'value = terraform_data.inner.id')}`;

export interface ListSample {
  /** Three to deploy, and one to add. */
  readonly names: readonly unknown[];
  /** It takes `names` and their partners in `cidrs`. Its block over `names` is called `main`. */
  readonly files: Readonly<Record<string, string>>;
}

export const listSamples: fc.Arbitrary<ListSample> = fc
  .record({
    names: words,
    areObjects: fc.boolean(),
    isCall: oneOf([false, false, true]),
    count: oneOf(COUNTS),
    others: someOf(ARGUMENTS, 0, 2),
    sibling: oneOf([...SIBLINGS, undefined]),
    reader: oneOf([...READERS, ...Array<undefined>(12)]),
  })
  .map(({ names, areObjects, isCall, count, others, sibling, reader }) => {
    const address = isCall ? 'module.main' : 'terraform_data.main';
    const on = (code: string): string => code.replace(/\bR\b/g, address);
    const content = `[${[`var.names[count.index]${areObjects ? '.name' : ''}`, ...others].join(', ')}]`;
    const blocks = [
      block('variable "names"', `type = list(${areObjects ? 'object({ name = string })' : 'string'})`),
      block('variable "cidrs"', 'type = list(string)'),
      block('variable "on"', 'default = true'),
      block('locals', 'names = var.names'),
      isCall
        ? block('module "main"', 'source = "./child"', `count = ${count}`, `content = ${content}`)
        : resource('main', `count = ${count}`, `triggers_replace = ${content}`),
      sibling && resource('sibling', `count = ${on(sibling[0])}`, `triggers_replace = ${on(sibling[1])}`),
      reader && resource('reader', `input = ${on(reader)}`),
    ];
    return {
      names: names.slice(0, 4).map((name) => (areObjects ? { name } : name)),
      files: { 'main.tf': blocks.filter(Boolean).join(''), ...(isCall && { 'child/main.tf': CHILD }) },
    };
  });
