// Blocks that are counted by a list, or by a number that equals its length today, with siblings and readers.
import fc from 'fast-check';
import { block, type Generator, inputsReadBy, oneOf, resource, type Sample, SWITCH, someOf, words } from './sample.js';

interface Items {
  readonly type?: string;
  /** Three to deploy, and two to add. */
  readonly items: (names: string[]) => unknown[];
  readonly text: (item: string) => string;
}

const ITEMS: Items[] = [
  { type: 'list(string)', items: (names) => names, text: (item) => item },
  { type: 'list(string)', items: (names) => names, text: (item) => `"item \${${item}}!"` },
  { items: (names) => names, text: (item) => item },
  { type: 'list(number)', items: () => [443, 80, 8080, 22, 9], text: (item) => item },
  {
    type: 'list(object({ name = string, size = optional(number, 1) }))',
    items: (names) => names.map((name, i) => (i % 2 ? { name, size: 2 } : { name })),
    text: (item) => `[${item}.name, ${item}.size]`,
  },
  {
    items: (names) => names.map((host, i) => ({ host, extra: i % 2 ? 'x' : [1] })),
    text: (item) => `lookup(${item}, "host")`,
  },
  // Either attribute alone is unique today, and neither is once an item is added.
  {
    type: 'list(object({ port = number, protocol = string }))',
    items: () =>
      [
        [53, 'udp'],
        [80, 'tcp'],
        [8, 'icmp'],
        [53, 'tcp'],
        [443, 'udp'],
      ].map(([port, protocol]) => ({ port, protocol })),
    text: (item) => `"\${${item}.port}:\${${item}.protocol}"`,
  },
  {
    type: 'list(object({ name = optional(string), port = number }))',
    items: (names) => names.map((name, i) => (i < 3 ? { name, port: 80 + i } : { port: 80 + i })),
    text: (item) => `coalesce(${item}.name, "port-\${${item}.port}")`,
  },
];

const INDEXED = 'var.list[count.index]';
const WRAPPED = 'element(var.list, count.index)';

/** A count, and what an instance makes of its item. */
interface Count {
  readonly code: string;
  readonly content?: (text: Items['text']) => string;
  readonly rekeyedBy?: readonly string[];
}

const orElse = (fallback: string) => (text: Items['text']) =>
  `length(var.list) > 0 ? jsonencode(${text(INDEXED)}) : ${fallback}`;

const COUNTS: Count[] = [
  { code: 'length(var.list)' },
  { code: '"${length(var.list)}"', content: (text) => text(WRAPPED) },
  { code: 'var.on ? length(var.list) : 0' },
  { code: '!var.on ? 0 : local.length' },
  { code: 'var.on && length(var.list) > 0 ? length(var.list) : 0' },
  { code: 'var.list == null ? 0 : length(var.list)' },
  { code: 'try(length(var.list), 0)' },
  { code: 'var.n' },
  { code: 'var.n', content: (text) => text(WRAPPED) },
  { code: 'var.n', content: orElse('null') },
  { code: 'length(var.list) * var.each', content: (text) => text(WRAPPED) },
  { code: 'min(2, local.length)' },
  { code: 'max(local.length, 1)', content: (text) => `try(${text(INDEXED)}, "none")` },
  { code: 'max(length(var.list), length(var.other))', content: (text) => text(WRAPPED) },
  { code: 'length(var.list) > 0 ? length(var.list) : 1', content: orElse('"any"') },
  { code: 'var.single ? 1 : length(var.list)', rekeyedBy: ['single'] },
  {
    code: 'var.on ? length(var.list) : 1',
    content: (text) => `var.on ? jsonencode(${text(INDEXED)}) : "shared"`,
  },
];

const POSITIONAL = [
  '{ for i, item in var.list : i => item }',
  'var.list != null ? { for i, item in var.list : i => item } : {}',
  '{ for i, item in var.list : i => item if var.on }',
];

const OTHER_USES = [
  'count.index * 10 + 1',
  '["p", "q", "r", "s", "t", "u"][count.index % 6]',
  'element(["x", "y"], count.index)',
  'try(var.other[count.index], null)',
  '[for each in [1, 2] : each + count.index]',
  '"$${count.index} is ${count.index}"',
];

/** `R` stands for the block. Each sibling also holds what it is counted by, so that it belongs to one item. */
const SIBLINGS = [
  { count: 'length(R)', own: 'R[count.index].id' },
  { count: 'length(R[*].id)', own: 'element(R[*].id, count.index)' },
  { count: 'SAME', own: 'R[count.index].id' },
  { count: 'length(var.list)', own: 'var.list[count.index]' },
  { count: 'length(var.other)', own: 'var.other[count.index]' },
];
const SIBLING_USES = [
  'R[count.index].id',
  'R.*.id[count.index]',
  'element(R.*.id, count.index)',
  'element(R[*].id, count.index + 1)',
  'element(R, count.index).id',
];

const READERS = [
  'R[*].id',
  'R.*.id',
  'try(R.*.id[0], "none")',
  'R.0.id',
  'try(R[length(R) - 1].id, "none")',
  'try(R[3].id, "none")',
  'element(concat(R[*].id, [""]), 5)',
  'length(R[*])',
  '{ for i, each in R : each.id => i + 1 }',
  '"%{for one in R}${one.id},%{endfor}"',
  '["${R.*.id}"]',
  'slice(R, 0, min(1, length(R)))[*].id',
  'length(R) > 0 ? R[0].id : null',
];

const CHILD = `variable "content" {}\n${resource('inner', 'triggers_replace = var.content')}${block('output "id"', 'value = terraform_data.inner.id')}`;

const choices = fc.record({
  names: words,
  kind: oneOf(ITEMS),
  isEmpty: oneOf([false, false, false, false, false, false, true]),
  count: oneOf(COUNTS),
  positional: oneOf([...POSITIONAL, ...Array<undefined>(15)]),
  isCall: oneOf([false, false, false, true]),
  argument: oneOf(['triggers_replace', 'triggers_replace', 'input']),
  otherUses: someOf(OTHER_USES, 0, 1),
  counted: oneOf([...SIBLINGS, undefined]),
  siblingUse: oneOf(SIBLING_USES),
  waits: fc.boolean(),
  readers: someOf(READERS),
});

const samples = choices.map((chosen): Sample => {
  const { names, kind, isEmpty, count, positional, isCall, otherUses, counted, siblingUse } = chosen;
  const all = kind.items(names);
  const items = isEmpty ? [] : all.slice(0, 3);
  const address = isCall ? 'module.main' : 'terraform_data.main';
  const on = (code: string, target: string = address): string => code.replace(/\bR\b/g, target);

  const repeat = positional ? `for_each = ${positional}` : `count = ${count.code}`;
  const uses = positional
    ? [kind.text('each.value')]
    : [count.content?.(kind.text) ?? kind.text(INDEXED), ...otherUses];
  const content = `[${uses.join(', ')}]`;
  const main = isCall
    ? block('module "main"', 'source = "./child"', repeat, `content = ${content}`)
    : resource('main', repeat, `${chosen.argument} = ${content}`);
  const sibling =
    counted &&
    resource(
      'sibling',
      `count = ${on(positional ? 'length(R)' : counted.count.replace('SAME', count.code))}`,
      `triggers_replace = ${on(positional ? 'values(R)[count.index].id' : `[${counted.own}, ${siblingUse}]`)}`,
      chosen.waits && `depends_on = [${address}]`,
    );
  const outputs = [
    ...(positional ? ['[for one in R : one.id]', 'length(R)'] : chosen.readers).map((reader) => on(reader)),
    ...(sibling ? chosen.readers.map((reader) => on(reader, 'terraform_data.sibling')) : []),
  ];
  const blocks = `${main}${sibling ?? ''}`;
  const code = (blocks.includes('local.length') ? block('locals', 'length = length(var.list)') : '') + blocks;
  return {
    inputs: inputsReadBy([code], {
      list: { ...(kind.type && { type: kind.type }), value: items, spare: all.slice(3) },
      other: { type: 'list(string)', value: ['k', 'j', 'l'].slice(0, items.length), spare: ['m', 'i'] },
      n: { type: 'number', value: items.length },
      each: { type: 'number', value: 1 },
      on: SWITCH,
      single: { type: 'bool', value: names[0] < names[1] },
    }),
    files: { 'main.tf': code, ...(isCall && { 'child/main.tf': CHILD }) },
    outputs,
    ...(count.rekeyedBy && { rekeyedBy: count.rekeyedBy }),
  };
});

// Pinned positions differ from the old code's on purpose, so stability.plan.ts tries those.
export const count: Generator = { transform: 'count-to-for-each', flags: ['--no-pin'], floor: 0.6, samples };
