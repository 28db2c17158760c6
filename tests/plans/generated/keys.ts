// Blocks whose for_each is keyed by the ids of other blocks.
import fc from 'fast-check';
import { block, type Generator, inputsReadBy, oneOf, resource, type Sample, SWITCH, someOf, words } from './sample.js';

const P = 'terraform_data.producer';
const C = 'terraform_data.consumer';

/** A block that makes ids, and the ways to list them. */
interface Producer {
  readonly lines: readonly string[];
  readonly ids: readonly string[];
}

const OF_COUNTED = [`${P}[*].id`, `${P}.*.id`, `[for p in ${P} : p.id]`];
const OF_KEYED = [`values(${P})[*].id`, `[for p in ${P} : p.id]`, `[for k, p in ${P} : p.id if k != "oak"]`];

const PRODUCERS: Producer[] = [
  { lines: ['count = length(var.zones)', 'triggers_replace = var.zones[count.index]'], ids: OF_COUNTED },
  { lines: ['count = var.on ? length(var.zones) : 0', 'triggers_replace = var.zones[count.index]'], ids: OF_COUNTED },
  {
    lines: ['count = var.zones == null ? 0 : length(var.zones)', 'triggers_replace = var.zones[count.index]'],
    ids: OF_COUNTED,
  },
  { lines: ['count = var.n', 'triggers_replace = count.index'], ids: OF_COUNTED },
  { lines: ['count = var.n', 'triggers_replace = [count.index, element(var.zones, count.index)]'], ids: OF_COUNTED },
  {
    lines: [
      'count = max(length(var.zones), var.n)',
      'triggers_replace = [count.index, element(var.zones, count.index)]',
    ],
    ids: OF_COUNTED,
  },
  { lines: ['count = var.on ? length(var.zones) : 1', 'triggers_replace = count.index'], ids: OF_COUNTED },
  { lines: ['count = length(var.rules)', 'triggers_replace = var.rules[count.index]'], ids: OF_COUNTED },
  { lines: ['for_each = toset(var.zones)', 'triggers_replace = each.key'], ids: OF_KEYED },
  {
    lines: ['for_each = var.on ? var.nets : {}', 'triggers_replace = each.key', 'input = each.value'],
    ids: [...OF_KEYED, `[for p in ${P} : p.id if p.input == "a"]`],
  },
  // Two nets may come to share one id.
  {
    lines: ['for_each = toset(["a", "b", "c"])', 'triggers_replace = each.key'],
    ids: [`[for net, table in var.nets : ${P}[table].id]`],
  },
];

/** `IDS` stands for the list. */
const FOR_EACHES = [
  'toset(IDS)',
  'toset(IDS)',
  '{ for id in IDS : id => id }',
  'toset(concat(IDS, [terraform_data.extra.id]))',
  'toset(flatten([IDS, terraform_data.extra.id]))',
  'var.used ? toset(IDS) : toset([])',
  'toset(var.used ? IDS : [])',
  '{ for id in IDS : "to-${id}" => id }',
  '{ for pair in setproduct(IDS, var.ports) : "${pair[0]}:${pair[1]}" => pair }',
];

const READERS = [
  `length(${C})`,
  `{ for id, one in ${C} : id => one.id }`,
  `contains(keys(${C}), terraform_data.extra.id)`,
];
/** These are sorted by ids, which differ from one run to the next. */
const SORTED_READERS = [`keys(${C})`, `values(${C})[*].id`, `[for one in ${C} : one.triggers_replace]`];

const samples = fc
  .record({
    names: words,
    producer: oneOf(PRODUCERS),
    listing: fc.nat(11),
    way: oneOf(['direct', 'direct', 'local', 'input', 'output']),
    forEach: oneOf(FOR_EACHES),
    content: oneOf(['each.key', 'each.value', '[each.key, each.value]', '"on ${each.key}"']),
    hasFollower: fc.boolean(),
    readers: someOf(READERS, 1, 2),
    sortedReaders: someOf(SORTED_READERS, 0, 2),
  })
  .map(({ names, producer, listing, way, forEach, content, hasFollower, readers, sortedReaders }): Sample => {
    const listed = producer.ids[listing % producer.ids.length];
    const ids = { direct: listed, local: 'local.ids', input: 'var.ids', output: 'module.child.ids' }[way] as string;
    const making = resource('producer', ...producer.lines);
    const using =
      resource('extra', 'triggers_replace = "extra"') +
      resource('consumer', `for_each = ${forEach.replace('IDS', ids)}`, `triggers_replace = ${content}`) +
      (hasFollower ? resource('follower', `for_each = ${C}`, 'triggers_replace = [each.key, each.value.id]') : '');
    const inputs = {
      zones: { type: 'list(string)', value: names.slice(0, 3), spare: names.slice(3) },
      nets: { type: 'map(string)', value: { one: 'a', two: 'b' }, spare: { three: 'a', four: 'c' } },
      rules: {
        type: 'list(object({ port = number, protocol = string }))',
        value: [
          { port: 53, protocol: 'udp' },
          { port: 80, protocol: 'tcp' },
        ],
        spare: [
          { port: 53, protocol: 'tcp' },
          { port: 443, protocol: 'udp' },
        ],
      },
      ports: { type: 'list(number)', value: [443, 80], spare: [22, 8080] },
      n: { type: 'number', value: 3 },
      on: SWITCH,
      used: SWITCH,
    };
    const common = { inputs: inputsReadBy([making, using, listed], inputs) };
    if (way === 'direct' || way === 'local') {
      return {
        ...common,
        files: { 'main.tf': making + (way === 'local' ? block('locals', `ids = ${listed}`) : '') + using },
        outputs: readers,
        reorderedOutputs: sortedReaders,
        targets: [P, 'terraform_data.extra'],
      };
    }

    const inner =
      way === 'output'
        ? making + block('output "ids"', `value = ${listed}`)
        : block('variable "ids"', 'type = list(string)') +
          using +
          block('output "read"', `value = [${readers.join(', ')}]`);
    const handed = Object.entries(inputsReadBy([inner], inputs));
    const call = block(
      'module "child"',
      'source = "./child"',
      way === 'input' && `ids = ${listed}`,
      ...handed.map(([name]) => `${name} = var.${name}`),
    );
    const declared = handed.map(([name, { type }]) => block(`variable "${name}"`, `type = ${type}`)).join('');
    return {
      ...common,
      files: { 'main.tf': call + (way === 'output' ? using : making), 'child/main.tf': declared + inner },
      outputs: way === 'output' ? [...readers, ids] : ['module.child.read'],
      reorderedOutputs: way === 'output' ? sortedReaders : [],
      targets:
        way === 'output' ? [`module.child.${P}`, 'terraform_data.extra'] : [P, 'module.child.terraform_data.extra'],
    };
  });

export const keys: Generator = { transform: 'stable-for-each-keys', needsState: true, floor: 0.6, samples };
