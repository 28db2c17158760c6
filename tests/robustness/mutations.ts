// Small edits that leave a file's syntax valid, and mostly make it code that Terraform rejects.
import { Source } from '../../src/syntax/source.js';
import { walk } from '../../src/syntax/walk.js';

const VALUES = [
  ...'null "" "x" "1" 0 -1 1.5 true [] {} [null] [["a"]] ["a","b"] {a=1} [{name="a"}]'.split(' '),
  ...'var.missing local.missing module.missing.x aws_x.missing[0].id self count.index each.key each var'.split(' '),
  ...'nope() timestamp() sensitive("x") concat() toset(null) merge([]...) list(string) any'.split(' '),
];

const WRAPPERS = [
  ...'(@) [@] "${@}" (@)[0] (@)[*] try(@,null) sensitive(@) toset(@) tolist(@) flatten([@]) merge(@,{})'.split(' '),
  'true ? @ : null',
  '[for q in @ : q]',
  '{ for k, q in @ : k => q }',
];

const ARGUMENTS = [
  'count = length(var.missing)',
  'for_each = toset(["a"])',
  'depends_on = var.missing',
  'provider = "a"',
  'dynamic "x" {}',
  'sensitive = true',
  'nullable = false',
  'type = string',
  'default = null',
];

/** The text with one edit, or as it is if that edit would not parse. `pick` chooses one of some items. */
export function mutated(text, pick) {
  const source = new Source('main.tf', text);
  if (source.error) return text;
  const [items, expressions] = [[], []];
  walk(source.file, (node) => {
    if (node.kind === 'block' || node.kind === 'attribute') items.push(node);
    if (node.kind === 'attribute' || node.kind === 'property') expressions.push(node.value);
    if (node.kind === 'call') expressions.push(...node.args);
    if (node.kind === 'for') expressions.push(node.collection);
  });
  if (expressions.length === 0) return text;
  const codeOf = ({ start, end }) => text.slice(start, end);
  const put = ({ start, end }, code) => text.slice(0, start) + code + text.slice(end);
  const [item, expression] = [pick(items), pick(expressions)];
  const result = pick([
    () => put(expression, pick(VALUES)),
    () =>
      put(
        expression,
        pick(WRAPPERS).replace('@', () => codeOf(expression)),
      ),
    () => put(expression, codeOf(pick(expressions))),
    () => put(item, ''),
    () => put(item, `${codeOf(item)}\n${pick(ARGUMENTS)}`),
  ])();
  return new Source('main.tf', result).error ? text : result;
}
