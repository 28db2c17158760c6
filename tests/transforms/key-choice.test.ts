import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { render } from '../../src/edit/resolve.js';
import { type Expression, defineTransform } from '../../src/index.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { stepOf } from '../../src/workspace/steps.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { chooseKey } from '../../src/refactor/keys/choose.js';
import { keyOf } from '../../src/refactor/keys/rule.js';
import { withOpenInputs } from '../../src/tree/modules.js';

/** The key of an item `x` of the list that the code counts, or the cause for which there is none. */
async function keyFor(code: string, child = ''): Promise<string> {
  let answer = 'no list';
  const probe = defineTransform<Expression>({
    name: 'probe',
    summary: 'Ask for a key',
    select: (module) =>
      module.find('call', { name: 'length' }).filter((call) => call.closest('attribute')?.name === 'count'),
    rewrite(call, change) {
      const node = call.elements().first() as Expression;
      const values = [...node.module.instances, withOpenInputs(node.module)].map((each) => each.evaluate(node.syntax));
      const rule = chooseKey([{ node }], values);
      answer = rule.kind === 'none' ? rule.cause : rule.kind === 'object' ? render(keyOf(rule, 'x')) : rule.kind;
      change.refuse({ code: 'probed', reason: 'Nothing is to change.', hint: 'None.' });
    },
  });
  const files = new Map([['/w/main.tf', code], ...(child ? [['/w/m/main.tf', child] as const] : [])]);
  await new Workspace(new Analysis(new Snapshot(memoryReader(files), '/w', '/w'), {})).migrate([stepOf(probe, {})]);
  return answer;
}

const input = (name: string, value: string, type = 'any') =>
  `variable "${name}" {\n type = ${type}\n default = ${value}\n}\n`;
const local = (name: string, value: string) => `locals {\n ${name} = ${value}\n}\n`;
/** `@` stands for the item. */
const counted = (list: string, body = 'input = @', head = 'resource "terraform_data" "this"') =>
  `${head} {\n count = length(${list})\n ${body.replaceAll('@', `${list}[count.index]`)}\n}\n`;
const given = (name: string, value: string, type?: string, body?: string, head?: string) =>
  input(name, value, type) + counted(`var.${name}`, body, head);
const made = (value: string, body?: string) =>
  input('as', '["a"]', 'list(string)') +
  input('bs', '["p", "q"]', 'list(string)') +
  input('m', '{ k = { size = 1, ports = [1] } }') +
  local('things', value) +
  counted('local.things', body) +
  'resource "terraform_data" "late" {}\n';
const list = (attributes: string) => `list(object({ ${attributes} }))`;
const toModule = input('rules', '[]', 'list(any)') + counted('var.rules', 'source = "./m"\n rule = @', 'module "m"');

const CASES: Record<string, [code: string, key: string, child?: string]> = {
  names: [given('zones', '["a"]'), 'string'],
  numbers: [given('ports', '[80]'), 'primitive'],
  'a name': [given('things', '[{ name = "a", port = 1 }]'), 'x.name'],
  'a name that repeats': [
    given('things', '[{ name = "a", port = 1 }, { name = "a", port = 2 }]'),
    '"${x.name}/${x.port}"',
  ],
  'the name of what the list holds': [given('buckets', '[{ bucket_name = "a", acl = "b" }]'), 'x.bucket_name'],
  'the name of what the block makes': [
    given('l', '[{ cidr = "a", az = "b" }]', 'any', 'x = @.az', 'resource "aws_subnet" "a"'),
    'x.cidr',
  ],
  'the name of something else': [given('grants', '[{ role_name = "a", arn = "b" }]'), '"${x.arn}/${x.role_name}"'],
  'a list of pairs of things': [given('user_roles', '[{ role_name = "a", user = "b" }]'), '"${x.role_name}/${x.user}"'],
  'a block that ties two things': [
    given('users', '[{ group = "a", user = "b" }]', 'any', 'x = @', 'resource "aws_iam_group_membership" "a"'),
    '"${x.group}/${x.user}"',
  ],
  'DNS records': [given('l', '[{ name = "a", type = "A", ttl = 1 }]'), '"${x.name}/${x.type}"'],
  'one rule today': [
    given('rules', '[{ protocol = "tcp", port = 1, description = "d", enabled = true }]'),
    '"${x.port}/${x.protocol}"',
  ],
  'a description that alone differs': [
    given('rules', '[{ port = 1, description = "d" }, { port = 1, description = "e" }]'),
    '"${x.port}/${x.description}"',
  ],
  'ranges of a rule': [
    given('rules', '[]', list('port = number, cidr_blocks = list(string), tags = map(string)')),
    '"${x.port}/${join(",", sort(x.cidr_blocks))}"',
  ],
  'contents of an item': [given('l', '[{ topic = "t", subscribers = ["a"], size = 1 }]'), 'x.topic'],
  'an optional name': [
    given('rules', '[{ name = "a", port = 1 }]', list('name = optional(string), port = number')),
    'join("/", compact([x.port, x.name]))',
  ],
  'a name with a default': [
    given('rules', '[]', list('name = optional(string, "a"), port = number')),
    '"${x.port}/${x.name}"',
  ],
  'an optional name under another name': [
    input('l', '[{ label = "a", port = 1 }]', list('label = optional(string), port = number')) +
      local('things', '[for x in var.l : { name = x.label, port = x.port }]') +
      counted('local.things'),
    'join("/", compact([x.port, x.name]))',
  ],
  'a name that the code does without': [
    given('rules', '[{ name = "a", port = 1 }]', 'any', 'a = lookup(@, "name", "")'),
    'join("/", compact([x.port, try(x.name, null)]))',
  ],
  'only optional attributes': [given('l', '[{ name = "a" }]', list('name = optional(string)')), 'unnamed'],
  'only settings': [given('l', '[{ size = 1, ttl = 2 }]'), 'unnamed'],
  'an id that tells items apart': [made('[{ port = 1, source_id = terraform_data.late.id }]'), 'unnamed'],
  'a password beside a name': [given('l', '[{ dbPassword = "p", login = "a" }]'), 'x.login'],
  'a password by its use': [given('l', '[{ value = "p", login = "a" }]', 'any', 'password = @.value'), 'x.login'],
  passwords: [given('db_passwords', '["a"]'), 'secret'],
  'passwords under another name': [
    input('tokens', '["a"]') + local('l', '[for t in var.tokens : "Bearer ${t}"]') + counted('local.l'),
    'secret',
  ],
  'the names of secrets': [given('secrets', '["a"]', 'any', 'name = @'), 'string'],
  'the keys of a map of passwords': [
    input('passwords', '{ a = "b" }') + local('l', 'keys(var.passwords)') + counted('local.l'),
    'string',
  ],
  'encoded documents': [made('[for a in var.as : yamlencode(a)]'), 'document'],
  'files that are not there yet': [
    input('paths', '[]', 'list(string)') + local('l', '[for p in var.paths : trimspace(file(p))]') + counted('local.l'),
    'document',
  ],
  'documents as text': [given('l', '["{\\"a\\": 1}"]'), 'document'],
  'documents by their use': [given('l', '[]', 'list(string)', 'policy = @'), 'document'],
  'the lines of a file': [local('l', 'split("\\n", templatestring("a", {}))') + counted('local.l'), 'string'],
  chunks: [made('chunklist(var.bs, 2)', 'input = @[0]'), 'chunk'],
  'lists of any length': [given('l', '[["a"], ["b"]]', 'list(list(string))'), 'chunk'],
  combinations: [made('setproduct(var.as, var.bs)'), 'pair'],
  'combinations of objects': [made('setproduct([{ name = "n", size = 1 }], var.bs)'), '"${x[0].name}/${x[1]}"'],
  'an item that may be null': [made('["a", var.as[0] == "a" ? "b" : null]'), 'nullable'],
  'nulls that are dropped': [made('compact(["a", var.as[0] == "a" ? "b" : null])'), 'string'],
  'two loops, with a name from one': [
    made('flatten([for a in var.as : [for b in var.bs : { name = b, group = a, port = 1 }]])'),
    '"${x.group}/${x.name}"',
  ],
  'two loops, with a name from both': [
    made('flatten([for a in var.as : [for b in var.bs : { name = "${a}-${b}", group = a }]])'),
    'x.name',
  ],
  'two loops behind a third': [
    made('[for e in flatten([for a in var.as : [for b in var.bs : { g = a, u = b }]]) : { name = e.u, group = e.g }]'),
    '"${x.name}/${x.group}"',
  ],
  'a loop over a map and its lists': [
    made('flatten([for k, v in var.m : [for p in v.ports : { app = k, level = v.size, port = p }]])'),
    '"${x.app}/${x.port}"',
  ],
  'a position beside the item': [made('[for i, b in var.bs : { order = i, zone = b }]'), 'x.zone'],
  'a loop that only an id shows': [
    made('flatten([for a in var.as : [for b in var.bs : { name = b, id = "${a}${terraform_data.late.id}" }]])'),
    'unnamed',
  ],
  'two loops side by side': [
    made('concat([for a in var.as : { side = "in", host = a }], [for b in var.bs : { side = "out", host = b }])'),
    '"${x.host}/${x.side}"',
  ],
  'nothing that shows the items': [given('l', '[]', 'list(any)'), 'untyped'],
  'items that are read as text': [given('l', '[]', 'any', 'input = "a-${@}"'), 'primitive'],
  'items that are read as objects': [
    given('l', '[]', 'any', 'a = @.port\n b = @.cidrs'),
    '"${x.port}/${join(",", sort(flatten([x.cidrs])))}"',
  ],
  'an attribute that may be anything': [given('l', '[]', 'any', 'a = @.port\n b = @.config'), 'untyped'],
  'the type of a module input': [
    toModule,
    'x.port',
    'variable "rule" {\n type = object({ port = number, size = optional(number) })\n}\n',
  ],
  'the reads in a module': [toModule, 'x.name', 'variable "rule" {}\noutput "o" {\n value = var.rule.name\n}\n'],
};

for (const [name, [code, key, child]] of Object.entries(CASES))
  test(`the key for ${name}`, async () => assert.is(await keyFor(code, child), key));

test.run();
