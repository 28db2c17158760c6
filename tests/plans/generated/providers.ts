// Modules with a copy of a resource for each provider, and readers that take whichever copy is on.
import fc from 'fast-check';
import { block, type Generator, inputsReadBy, oneOf, resource, type Sample, SWITCH, someOf, words } from './sample.js';

const SIDES = ['blue', 'green'];

/** `SIDE` stands for a copy's string. */
const TESTS = ['var.side == "SIDE"', '"SIDE" == lower(var.side)', 'contains(["SIDE"], var.side)', 'local.is_SIDE'];

/** `TEST` stands for the switch. */
const COUNTED = [
  { repeat: 'count = TEST ? 1 : 0', content: ['1', '"text"', 'true'] },
  { repeat: 'count = TEST && var.on ? 1 : 0', content: ['1', '"text"', '""'] },
  { repeat: 'count = !(TEST) ? 0 : var.n', content: ['count.index'] },
  { repeat: 'count = var.on ? (TEST ? length(var.names) : 0) : 0', content: ['var.names[count.index]'] },
];
const KEYED = [
  { repeat: 'for_each = TEST ? toset(var.names) : []', content: ['each.key'] },
  { repeat: 'for_each = TEST ? ["x", "y"] : toset([])', content: ['each.key'] },
  { repeat: 'for_each = toset(TEST && var.on ? var.names : [])', content: ['each.value'] },
  { repeat: 'for_each = TEST ? var.settings : {}', content: ['each.value'] },
  { repeat: 'for_each = { for item in var.names : item => length(item) if TEST }', content: ['each.value'] },
  { repeat: 'for_each = { for key in (TEST ? var.mixed : []) : key => key }', content: ['each.value'] },
];

/** `A` and `B` stand for the copies, and `IS_A` for the first one's switch. */
const OF_COUNTED = [
  'concat(A[*].output, B[*].output)',
  'try(A[0].output, B[0].output, null)',
  'one(concat(A[*].id, B[*].id))',
  'coalesce(try(A[0].output, ""), try(B[0].output, ""))',
  'coalesce(try(A[0].output, ""), try(B[0].output, ""), 7)',
  'try(coalesce(one(A[*].output), one(B[*].output)), "none")',
  'try(coalescelist(A[*].output, B[*].output), ["none"])',
  'join("", A[*].id, B[*].id)',
  'compact([try(A[0].id, ""), try(B[0].id, "")])',
  'length(A) + length(B)',
  'length(A) > 0 ? A[0].output : B[0].output',
  'IS_A ? try(A[0].output, "") : try(B[0].output, "")',
  'IS_A ? A[*].output : B[*].output',
  'IS_A ? concat(A[*].id, ["end"]) : concat(B[*].id, ["end"])',
  'IS_A ? element(concat(A[*].output, [""]), 0) : element(concat(B[*].output, [""]), 0)',
  'A[*].id',
  'try(B[0].output, "off")',
  '[for item in ["x"] : [item, length(B)]]',
];
const OF_KEYED = [
  '{ for key, one in merge(A, B) : key => one.output }',
  'merge({ for key, one in A : key => one.output }, { for key, one in B : key => one.output })',
  'merge(tomap({ for key, one in A : key => one.id }), tomap({ for key, one in B : key => one.id }))',
  'concat(values(A)[*].output, values(B)[*].output)',
  'setunion(keys(A), keys(B))',
  'flatten([keys(A), keys(B)])',
  'IS_A ? { for key, one in A : key => one.output } : { for key, one in B : key => one.output }',
  'IS_A ? keys(A) : keys(B)',
  'keys(A)',
  '{ for key in ["x"] : key => try(B[key].id, null) }',
];

const requirement = (...aliases: string[]): string =>
  `terraform {\n  required_providers {\n    terraform = {\n      source = "terraform.io/builtin/terraform"\n${aliases.length > 0 ? `      configuration_aliases = [${aliases.map((alias) => `terraform.${alias}`).join(', ')}]\n` : ''}    }\n  }\n}\n`;

const samples = fc
  .record({
    names: words,
    test: oneOf(TESTS),
    family: fc.oneof(
      fc.record({ shape: oneOf(COUNTED), readers: someOf(OF_COUNTED) }),
      fc.record({ shape: oneOf(KEYED), readers: someOf(OF_KEYED) }),
    ),
    content: fc.nat(5),
    hasFollower: fc.boolean(),
    choices: someOf(SIDES, 1, 2),
  })
  .map(({ names, test, family: { shape, readers }, content, hasFollower, choices }): Sample => {
    const testFor = (side: string): string => test.replace('SIDE', side);
    const copies = (stem: string, contentFor: (side: string) => string): string[] =>
      SIDES.map((side) =>
        resource(
          `${stem}_${side}`,
          `provider = terraform.${side}`,
          shape.repeat.replace('TEST', testFor(side)),
          `input = ${contentFor(side)}`,
        ),
      );
    const key = shape.repeat.startsWith('count') ? 'count.index' : 'each.key';
    const read = readers.map((reader) =>
      reader
        .replace('IS_A', testFor('blue'))
        .replace(/\b[AB]\b/g, (copy) => `terraform_data.queue_${copy === 'A' ? 'blue' : 'green'}`),
    );
    const code = [
      test.startsWith('local.') ? block('locals', ...SIDES.map((side) => `is_${side} = var.side == "${side}"`)) : '',
      ...copies('queue', () => shape.content[content % shape.content.length]),
      ...(hasFollower ? copies('policy', (side) => `terraform_data.queue_${side}[${key}].id`) : []),
      block('output "read"', `value = [${read.join(', ')}]`),
    ].join('');
    const inputs = inputsReadBy([code], {
      names: { type: 'list(string)', value: names.slice(0, 3), spare: names.slice(3) },
      // These hold one type today, and several once an item is added.
      settings: { value: { a: 1, b: 2 }, spare: { c: 'text', d: 4 } },
      mixed: { value: [1, 2], spare: ['text', 4] },
      n: { type: 'number', value: 1 },
      on: SWITCH,
    });
    const declared = Object.entries(inputs).map(([name, { type }]) =>
      block(`variable "${name}"`, type && `type = ${type}`),
    );
    const calls = choices.map((side) =>
      block(
        `module "${side}"`,
        'source = "./store"',
        `side = "${side}"`,
        ...Object.keys(inputs).map((name) => `${name} = var.${name}`),
        'providers = { terraform.blue = terraform.one, terraform.green = terraform.two }',
      ),
    );
    return {
      inputs,
      files: {
        'main.tf': requirement('one', 'two') + calls.join(''),
        'store/main.tf': `${requirement(...SIDES)}variable "side" {}\n${declared.join('')}${code}`,
      },
      outputs: choices.map((side) => `module.${side}.read`),
    };
  });

export const providers: Generator = {
  transform: 'merge-provider-copies',
  root: {
    settings:
      requirement() + ['one', 'two'].map((alias) => block('provider "terraform"', `alias = "${alias}"`)).join(''),
    arguments: 'providers = { terraform.one = terraform.one, terraform.two = terraform.two }',
  },
  floor: 0.9,
  samples,
};
