import { type Block, type Change, type Declared, type Expression, hcl, type Module, type Reference } from 'tf-codemod';
import { addTo, attributeReads, cached, commentsIn, fileRefusal, listed } from '#analysis';
import { isMultiline } from '../shared/expressions.js';
import { appendTo, multilineList } from '../shared/lists.js';
import { whyLibrary } from '../shared/modules.js';

/** These put something of their own into a table, and have no use for its other routes. */
const NEEDS_ONLY_THE_TABLE =
  /^aws_(route|(default_)?route_table|vpc_endpoint(_route_table_association)?|vpn_gateway_route_propagation|ec2_tag)$/;

/** The characters of a new `depends_on` that still read well on one line. */
const SHORT_LIST = 80;
/** A list that its author put on one line stays there for longer. */
const LONG_LINE = 160;

const quotedByModule = new WeakMap<Module, Map<string, Expression[]>>();

/**
 * A table was complete only once its routes were, so whatever waited for it now waits for them too. A data source or a
 * module call gets no `depends_on` that it did not have: that would put its reads off until the apply.
 */
export function keepWaiting(table: Block, routes: readonly Declared[], change: Change): void {
  if (routes.length === 0) return;
  const unable: string[] = [];
  for (const [waiter, isExplicit] of waitersOf(table)) {
    if (!isExplicit && !usesRoutes(waiter)) continue;
    const mayGain = waiter.keyword === 'resource' || waiter.keyword === 'output';
    const isFixed = fileRefusal(waiter.file) || waiter.module.model.declarations(waiter.address).length > 1;
    if (!isExplicit && (isFixed || !mayGain)) unable.push(waiter.address);
    else addDependsOn(waiter, routes);
  }
  if (unable.length > 0)
    change.warn(`In a new deployment, ${listed(unable)} can now use the table before its routes exist.`);
  const whole = table
    .references()
    .filter((each: Reference) => attributeReads(each).isWhole)
    .first();
  if (whole) {
    change.warn(
      `${whole.top?.address ?? whole.file.path} takes the table whole. Its route attribute now shows a change of routes only at the next refresh.`,
    );
  }
  const triggered = table
    .references()
    .filter((each: Reference) => each.attribute === undefined)
    .closest('attribute', { name: 'replace_triggered_by' });
  for (const { top } of triggered)
    change.warn(
      `A change of routes no longer replaces ${top?.address}. Add them to its replace_triggered_by if it should.`,
    );
}

/** The blocks that refer to the table, also through local values, and whether they do so in `depends_on`. */
function waitersOf(table: Block): Map<Block, boolean> {
  const { module } = table;
  const waiters = new Map<Block, boolean>();
  const addresses = new Set([table.address]);
  for (const address of addresses) {
    for (const reference of [...module.references(address), ...(quotedDependencies(module).get(address) ?? [])]) {
      const { top } = reference;
      const argument = reference.closest('attribute');
      if (top?.keyword === 'locals') addresses.add(`local.${argument?.name}`);
      else if (top && top !== table && /^(resource|data|module|output)$/.test(top.keyword))
        waiters.set(top, waiters.get(top) === true || (argument?.name === 'depends_on' && argument.parent === top));
    }
  }
  return waiters;
}

function usesRoutes(waiter: Block): boolean {
  if (waiter.keyword === 'resource') return !NEEDS_ONLY_THE_TABLE.test(waiter.type);
  if (waiter.keyword !== 'output') return true;
  // Nothing waits for a root's output, or for one that no caller reads.
  const { module } = waiter;
  const isLibrary = whyLibrary(module) !== undefined;
  const isRead = (call: Block): boolean =>
    call.references().some((each) => {
      const { names, isWhole } = attributeReads(each);
      return isWhole || names.has(waiter.name);
    });
  return isLibrary || module.callers().some(isRead);
}

function addDependsOn(waiter: Block, routes: readonly Declared[]): void {
  const old = waiter.attribute('depends_on')?.value;
  const entries = [...(old?.elements() ?? [])];
  const added = routes.map((route) => route.ref());
  const codes = [...entries.map(({ source }) => source), ...routes.map(({ address }) => address)];
  const isLong = codes.length > 1 && codes.join(', ').length > (entries.length > 0 ? LONG_LINE : SHORT_LIST);
  if (old && entries.length > 0 && (!isLong || isMultiline(old) || hasComments(old))) return appendTo(old, added);
  const all = [...entries, ...added];
  const list = isLong ? multilineList(all) : hcl`[${all}]`;
  if (old) old.replaceWith(list);
  else waiter.append(hcl`depends_on = ${list}`, { apart: true });
}

function hasComments({ file, syntax }: Expression): boolean {
  return commentsIn(file.model.source, syntax.start, syntax.end).length > 0;
}

/** Terraform still takes the addresses in `depends_on` in quotes, as it did before 0.12. */
function quotedDependencies(module: Module): Map<string, Expression[]> {
  return cached(quotedByModule, module, () => {
    const index = new Map<string, Expression[]>();
    for (const entry of module.find('attribute', { name: 'depends_on' }).map(({ value }) => value.elements()))
      if (typeof entry.literal === 'string') addTo(index, entry.literal.replace(/\[.*/, ''), entry);
    return index;
  });
}
