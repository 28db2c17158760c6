// Lists that follow the keys of a map, and partners that are paired with them by position.
import fc from 'fast-check';
import { block, type Generator, inputsReadBy, oneOf, resource, type Sample, SWITCH, someOf, words } from './sample.js';

/** `M` stands for the map. Each of these lists its keys. */
const NAMES = ['keys(M)', '[for k, v in M : k]', '[for k in keys(M) : k]', 'tolist(toset(keys(M)))'];

/** The list whose order counts. */
const LISTS = [
  'local.names',
  'local.names',
  '[for name in local.names : "${name}=${M[name]}"]',
  '[for i, v in values(M) : "${local.names[i]}=${v}"]',
  '[for i in range(length(local.names)) : "${local.names[i]}=${values(M)[i]}"]',
  '[for k, v in M : "${k}=${v}"]',
  '[for k, v in M : upper(k) if v != "B"]',
  'values(M)',
  'concat(["first"], keys(M), tolist(var.set))',
  'flatten([for k, v in M : [k, v]])',
  '[for member in var.set : "in ${member}"]',
];

/** An order that the author asked for is no accident of the map, and must stay. */
const SORTED = '[for k in sort(keys(M)) : M[k]]';

const MAPS = [
  { map: 'var.map' },
  { map: 'var.map' },
  { map: 'local.map', local: 'merge(var.map, { fixed = "F" })' },
  { map: 'local.map', local: 'var.map == null ? {} : var.map' },
  { map: 'local.map', local: '{ for k, v in var.map : k => lower(v) if var.on }' },
  { map: 'module.source.map' },
];

/** Each pairs the names with something else that follows the map, and gives what no order can change. */
const PARTNERS = [
  { output: 'zipmap(local.names, values(M))' },
  { output: 'zipmap(keys(M), [for name in local.names : upper(name)])' },
  { output: '{ for i, name in local.names : name => [for v in M : v][i] }' },
  { output: 'zipmap([for pair in setproduct(keys(M), ["x"]) : pair[0]], local.names)' },
  { output: '{ for name in local.names : name => values(M)[index(local.names, name)] }' },
  { output: 'sort(formatlist("%s=%s", local.names, values(M)))' },
  {
    output: 'zipmap(local.names, terraform_data.counted[*].output)',
    code: resource('counted', 'count = length(M)', 'input = values(M)[count.index]'),
  },
  {
    output: 'zipmap(local.names, values(terraform_data.keyed)[*].output)',
    code: resource('keyed', 'for_each = M', 'input = each.value'),
  },
  {
    output: 'module.pairs.pairs',
    code: block('module "pairs"', 'source = "./pairs"', 'names = local.names', 'map = M'),
  },
];

const FILES = {
  source: `variable "map" {}\n${block('output "map"', 'value = var.map')}`,
  pairs: `variable "names" {}\nvariable "map" {}\n${block('output "pairs"', 'value = zipmap(var.names, values(var.map))')}`,
};

const samples = fc
  .record({
    names: words,
    source: oneOf(MAPS),
    listing: oneOf(NAMES),
    list: oneOf([...LISTS, SORTED]),
    isSwitched: oneOf([false, false, true]),
    partners: someOf(PARTNERS, 0, 2),
  })
  .map(({ names, source, listing, list, isSwitched, partners }): Sample => {
    // With nothing else to read it, the map may be out of reach while the switch is off.
    const isHidden = isSwitched && partners.length === 0 && !list.includes('local.names');
    const isCall = source.map.startsWith('module.');
    const map = isCall && isHidden ? 'module.source[0].map' : source.map;
    const on = (code: string): string => code.replace(/\bM\b/g, map);
    const count = isSwitched && 'count = var.on ? 1 : 0';
    const locals = [source.local && `map = ${source.local}`, !isHidden && `names = ${listing}`];
    const code = on(
      [
        isCall ? block('module "source"', 'source = "./source"', isHidden && count, 'map = var.map') : '',
        block('locals', ...locals),
        resource('ordered', count, `input = ${list}`),
        ...partners.map((partner) => partner.code ?? ''),
      ].join(''),
    );
    const entries = names.map((name, position) => [name, 'BEADC'[position]]);
    return {
      inputs: inputsReadBy([code], {
        map: {
          type: 'map(string)',
          value: Object.fromEntries(entries.slice(0, 3)),
          spare: Object.fromEntries(entries.slice(3)),
        },
        set: { type: 'set(string)', value: ['m', 'c'], spare: ['a', 'e'] },
        on: SWITCH,
      }),
      files: {
        'main.tf': code,
        ...(isCall && { 'source/main.tf': FILES.source }),
        ...(code.includes('./pairs') && { 'pairs/main.tf': FILES.pairs }),
      },
      outputs: partners.map(({ output }) => on(output)),
      ...(list !== SORTED && { reorderedResource: 'ordered' }),
    };
  });

export const order: Generator = {
  transform: 'stable-block-order',
  flags: ['--only', 'terraform_data.ordered'],
  floor: 0.6,
  samples,
};
