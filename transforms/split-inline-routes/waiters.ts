import { type Block, type Change, type Declared, type Expression, hcl, type Module, type Reference } from 'tf-codemod';
import {
  addTo,
  appendTo,
  attributeReads,
  cached,
  commentsIn,
  fileRefusal,
  isDependency,
  isMultiline,
  multilineList,
  whyLibrary,
  writtenElements,
} from '#analysis';

/** These put something of their own into a table, and have no use for its other routes. */
export const NEEDS_ONLY_THE_TABLE =
  /^aws_(route|(default_)?route_table|vpc_endpoint(_route_table_association)?|vpn_gateway_route_propagation|ec2_tag)$/;

/** The characters of a new `depends_on` that still read well on one line. */
const SHORT_LIST = 80;
/** A list that its author put on one line stays there for longer. */
const LONG_LINE = 160;

const quotedByModule = new WeakMap<Module, Map<string, Expression[]>>();

/** A place where a block reads the table, or a local value that is made from it. */
interface Wait {
  readonly waiter: Block;
  readonly entry: Expression;
  /** The table's address, or the local value's. */
  readonly address: string;
}

/**
 * A table was complete only once its routes were, so whatever waited for it now waits for them too. A `depends_on` puts
 * off the reads of a module call or a data source, so one that had no such wait reads the table through a local value
 * that depends on the routes.
 */
export function keepWaiting(table: Block, routes: readonly Declared[], change: Change): void {
  if (routes.length === 0) return;
  const { waits, definitions } = waitsFor(table);
  const depending = new Set(waits.filter((wait) => takesDependsOn(wait, table)).map(({ waiter }) => waiter));
  for (const waiter of depending) addDependsOn(waiter, routes, change);

  const entries = new Set(
    waits.filter(({ waiter }) => !depending.has(waiter) && usesRoutes(waiter)).map(({ entry }) => entry as Reference),
  );
  for (const { address } of entries) for (const entry of definitions.get(address) ?? []) entries.add(entry);
  const readers = [...entries].filter((entry) => entry.address === table.address && !isDependency(entry));
  if (readers.length === 0) return;
  const local = change.declare('local', [table.name, 'table_with_routes']);
  table.insertAfter(hcl.body`locals {
      # What reads the table from here waits for its routes too.
      ${hcl.raw(local.name)} = [${[table, ...routes].map((each) => each.ref())}][0]
    }`);
  for (const reader of readers) reader.retarget(local.ref());
}

/** Also gives, for each local value on the way, the references that lead from it to the table. */
function waitsFor(table: Block): { waits: Wait[]; definitions: Map<string, Reference[]> } {
  const { module } = table;
  const waits: Wait[] = [];
  const definitions = new Map<string, Reference[]>([[table.address, []]]);
  for (const address of definitions.keys()) {
    for (const entry of [...module.references(address), ...(quotedDependencies(module).get(address) ?? [])]) {
      const { top } = entry;
      if (top?.keyword === 'locals') addTo(definitions, `local.${entry.closest('local')?.name}`, entry as Reference);
      else if (top && top !== table && /^(resource|data|module|output)$/.test(top.keyword))
        waits.push({ waiter: top, entry, address });
    }
  }
  return { waits, definitions };
}

function takesDependsOn({ waiter, entry, address }: Wait, table: Block): boolean {
  if (entry.closest('attribute') === waiter.attribute('depends_on')) return true;
  if (!usesRoutes(waiter) || fileRefusal(waiter.file) || waiter.module.model.declarations(waiter.address).length > 1)
    return false;
  // For a data source, a direct reference to a resource already counts as a `depends_on`.
  return waiter.keyword === 'data' ? address === table.address : waiter.keyword !== 'module';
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

function addDependsOn(waiter: Block, routes: readonly Declared[], change: Change): void {
  const old = waiter.attribute('depends_on')?.value;
  const added = routes.map((route) => route.ref());
  const keepsLayout = old && writtenElements(old).length > 0 && (isMultiline(old) || hasComments(old));
  if (keepsLayout) return appendTo(old, added);

  // Whether the list still fits on one line depends on what the other tables add to it.
  if (old) change.reliesOn(old);
  const entries = [...(old?.elements() ?? [])];
  const codes = [...entries.map(({ source }) => source), ...routes.map(({ address }) => address)];
  const isLong = codes.length > 1 && codes.join(', ').length > (entries.length > 0 ? LONG_LINE : SHORT_LIST);
  if (old && entries.length > 0 && !isLong) return appendTo(old, added);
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
