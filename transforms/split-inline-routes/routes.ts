import type { Attribute, Block, Expression, Node, Refusal } from 'tf-codemod';
import { type ast, contentOf, forEachOf, isRefusal, iteratorOf } from '#analysis';
import { usesOfName } from '../shared/traversals.js';

/** A place that reads a loop's key or value, or the table's `each` or `count`: the `route.value` of `route.value.id`. */
export interface Use {
  readonly node: Expression;
  readonly span: ast.Span;
  /** The steps after the span. */
  readonly steps: readonly ast.Step[];
}

/** What repeats a route: a dynamic block, a `for`, or a list of routes that is made elsewhere. */
export interface Loop {
  readonly collection: Expression;
  /** The dynamic block or the `for`; undefined for a list that is made elsewhere. */
  readonly binder: ast.Block | ast.For | undefined;
  /** The name that the code gives to an element, or to a dynamic block's iterator. */
  readonly name: string;
  readonly keyUses: readonly Use[];
  readonly valueUses: readonly Use[];
  readonly filter: Expression | undefined;
}

/** One route as the table writes it. */
export interface Route {
  readonly node: Node;
  /** The items whose comments go above the new resource. */
  readonly commented: readonly Node[];
  /** The block or object that has its arguments; undefined for a list that is made elsewhere. */
  readonly body: Block | Expression | undefined;
  readonly attributes: readonly Attribute[];
  readonly loop?: Loop;
  /** The conditional whose branch it is in. */
  readonly branch?: { readonly condition: Expression; readonly negated: boolean };
}

/** `route = []` says that there are no routes, which no `aws_route` can say. */
export function hasInlineRoutes(table: Block): boolean {
  const value = table.attribute('route')?.value.unwrapped;
  const isEmpty = !value || value.literal === null || (value.syntax.kind === 'tuple' && value.elements().length === 0);
  return !isEmpty || table.blocks('route').length > 0;
}

export function routesOf(table: Block): Route[] | Refusal {
  const list = table.attribute('route');
  const routes = list && list.value.literal !== null ? routesIn(list.value) : [];
  for (const block of table.blocks('route')) {
    const route = block.keyword === 'dynamic' ? dynamicRoute(block) : staticRoute(block);
    if (isRefusal(route)) return route;
    routes.push(route);
  }
  const [first] = routes;
  if (list && first?.node.closest('attribute') === list)
    routes[0] = { ...first, commented: [list, ...first.commented] };
  return routes;
}

/** The places in `scope` that read `ROOT.NAME`, where `binder` declares the root, or nothing does. */
export function usesOf(scope: Node, root: string, name?: string, binder?: Loop['binder']): Use[] {
  return usesOfName(scope, root, binder).flatMap((node): Use[] => {
    const { syntax } = node;
    const [head, steps] = syntax.kind === 'traversal' ? [syntax.source, syntax.steps] : [syntax, []];
    if (name === undefined) return [{ node, span: head, steps }];
    const [step, ...rest] = steps;
    const picked =
      step?.kind === 'index-step' ? node.child(step.key).literal : step?.kind === 'attribute-step' && step.name;
    return step && picked === name ? [{ node, span: { start: syntax.start, end: step.end }, steps: rest }] : [];
  });
}

function staticRoute(block: Block): Route | Refusal {
  const nested = block.blocks().first();
  if (nested) return malformed(nested, `A route has a nested ${nested.type} block, which aws_route does not take.`);
  return { node: block, commented: [block], body: block, attributes: [...block.attributes()] };
}

function dynamicRoute(dynamic: Block): Route | Refusal {
  const collection = forEachOf(dynamic);
  const content = contentOf(dynamic);
  if (!collection || !content) return malformed(dynamic, 'A dynamic block lacks its for_each or its content.');
  const route = staticRoute(content);
  if (isRefusal(route)) return route;
  const binder = dynamic.syntax;
  const name = iteratorOf(binder) ?? 'route';
  const [keyUses, valueUses] = [usesOf(content, name, 'key', binder), usesOf(content, name, 'value', binder)];
  if (keyUses.length + valueUses.length < usesOf(content, name, undefined, binder).length)
    return malformed(content, `The dynamic block reads its iterator other than as ${name}.key and ${name}.value.`);
  const loop = { collection, binder, name, keyUses, valueUses, filter: undefined };
  return { ...route, node: dynamic, commented: [dynamic, ...dynamic.children], loop };
}

function routesIn(value: Expression): Route[] {
  const list = value.unwrapped;
  const { syntax } = list;
  const objects = objectsIn(list);
  if (objects) return objects;
  if (syntax.kind === 'call' && syntax.name === 'concat' && !syntax.expands)
    return [...list.elements()].flatMap(routesIn);
  if (syntax.kind === 'conditional') {
    const condition = list.child(syntax.condition);
    const [whenTrue, whenFalse] = [syntax.whenTrue, syntax.whenFalse].map((branch) => objectsIn(list.child(branch)));
    const inBranch = (routes: Route[], negated: boolean): Route[] =>
      routes.map((route) => ({ ...route, branch: { condition, negated } }));
    if (whenTrue && whenFalse) return [...inBranch(whenTrue, false), ...inBranch(whenFalse, true)];
  }
  const body = syntax.kind === 'for' && !syntax.key ? list.child(syntax.value) : undefined;
  if (syntax.kind === 'for' && body?.syntax.kind === 'object') {
    const loop = {
      collection: list.child(syntax.collection),
      binder: syntax,
      name: syntax.valueVariable.name,
      keyUses: syntax.keyVariable ? usesOf(list, syntax.keyVariable.name, undefined, syntax) : [],
      valueUses: usesOf(list, syntax.valueVariable.name, undefined, syntax),
      filter: syntax.condition && list.child(syntax.condition),
    };
    return [{ node: list, commented: [], body, attributes: [...body.properties()], loop }];
  }
  const loop = { collection: list, binder: undefined, name: 'route', keyUses: [], valueUses: [], filter: undefined };
  return [{ node: list, commented: [], body: undefined, attributes: [], loop }];
}

/** The routes of a list that holds only objects written in place. */
function objectsIn(value: Expression): Route[] | undefined {
  const elements = [...value.elements()];
  if (value.unwrapped.syntax.kind !== 'tuple' || elements.some(({ syntax }) => syntax.kind !== 'object'))
    return undefined;
  return elements.map((node) => ({ node, commented: [node], body: node, attributes: [...node.properties()] }));
}

export function malformed(at: Node, reason: string): Refusal {
  return { code: 'malformed-route', reason, hint: 'Correct the route, and run again.', at };
}
