import type { Expression } from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import type { GraphNode, ModulePath } from './graph.js';

/** `aws` or `aws.east`, bare or quoted, and without the instance key that OpenTofu allows. */
function nameIn(expression: Expression): string | undefined {
  if (expression.kind === 'variable' || expression.kind === 'bare-key') return expression.name;
  if (expression.kind !== 'traversal') return literalKey(expression)?.toString();
  const [alias] = expression.steps;
  return `${nameIn(expression.source)}${alias?.kind === 'attribute-step' ? `.${alias.name}` : ''}`;
}

/** The providers that a call passes: for each name in the called module, the caller's. */
function passedBy(call: GraphNode): Map<string | undefined, string | undefined> {
  const map = call.part('providers')?.expression;
  const properties = map?.kind === 'object' ? map.properties : [];
  return new Map(properties.map(({ key, value }) => [nameIn(key), nameIn(value)]));
}

/** Where the `provider` block is that a name leads to, through the calls above. The block itself may be left out. */
function configurationNamed(start: ModulePath, wanted: string): { path: ModulePath; address: string } {
  let [path, name] = [start, wanted];
  for (let { call } = path; call; { call } = path) {
    const block = path.node(`provider.${name}`);
    if (block?.partNames.some((part) => part !== 'alias' && part !== 'version')) break;
    const passed = passedBy(call).get(name) ?? (name.includes('.') ? undefined : name);
    if (passed === undefined) break;
    [path, name] = [call.path, passed];
  }
  return { path, address: `provider.${name}` };
}

/** No module is twice on one call path, so its folder tells it from the others, and stays if a call is renamed or moved. */
function idOfConfiguration(start: ModulePath, name: string): string {
  const { path, address } = configurationNamed(start, name);
  return path.call ? `${address} in ${path.module.dir}` : address;
}

function nameUsedBy(node: GraphNode): string {
  const named = node.part('provider')?.expression;
  return (named && nameIn(named)) ?? node.declaration.type.replace(/_.*/, '');
}

/** The `provider` block that a resource or data source waits for, if there is one. */
export function providerBlockOf(node: GraphNode): GraphNode | undefined {
  if (node.keyword !== 'resource' && node.keyword !== 'data') return undefined;
  const { path, address } = configurationNamed(node.path, nameUsedBy(node));
  return path.node(address);
}

/** Which provider configuration makes a resource or reads a data source; for a remote module, those that it is given. */
export function providerOf(node: GraphNode): string {
  if (node.keyword === 'module') {
    const passed = Array.from(
      passedBy(node),
      ([inner, outer]) => `${inner}=${idOfConfiguration(node.path, outer ?? '')}`,
    );
    return passed.sort().join();
  }
  return idOfConfiguration(node.path, nameUsedBy(node));
}
