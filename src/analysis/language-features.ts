// What the language gained over time, and where a file uses it.
import type { Block, File, Node } from '../syntax/ast.js';
import { walk } from '../syntax/walk.js';

/** A feature of the language, and the first release that has it. */
export interface Feature {
  readonly name: string;
  readonly since: string;
  /** Only where it differs. OpenTofu began at 1.6, with all that Terraform had then. */
  readonly sinceOpenTofu?: string;
  /** Another way forward than upgrading. */
  readonly otherwise?: string;
  /** Whether `--state-commands` does without it. */
  readonly worksAsCommands?: boolean;
}

export const EXPRESSION_SYNTAX: Feature = { name: 'the current syntax of expressions', since: '0.12' };

const FUNCTIONS_BY_RELEASE: Readonly<Record<string, string>> = {
  '0.12': 'setintersection setproduct setunion tobool tolist tomap tonumber toset tostring',
  '0.12.2': 'range',
  '0.12.7': 'regex regexall',
  '0.12.10': 'parseint',
  '0.12.17': 'trim trimprefix trimsuffix',
  '0.12.20': 'can try',
  '0.12.21': 'setsubtract',
  '0.13': 'sum',
  '0.14': 'alltrue anytrue',
  '0.15': 'nonsensitive one sensitive',
  '1.3': 'endswith optional startswith',
  '1.5': 'strcontains',
};

const FUNCTIONS = new Map<string, Feature>(
  Object.entries(FUNCTIONS_BY_RELEASE).flatMap(([since, names]) =>
    names.split(' ').map((name) => [name, { name: `${name}()`, since }] as const),
  ),
);

/** By the type of a block, and the name of an argument or a nested block in it. */
const ITEMS = new Map<string, Feature>(
  (
    [
      ['resource for_each', 'for_each on a resource', '0.12.6'],
      ['data for_each', 'for_each on a data source', '0.12.6'],
      ['module count', 'count on a module call', '0.13'],
      ['module for_each', 'for_each on a module call', '0.13'],
      ['module depends_on', 'depends_on on a module call', '0.13'],
      ['variable validation', 'the validation of variables', '0.13'],
      ['variable sensitive', 'sensitive variables', '0.14'],
      ['variable nullable', 'nullable', '1.1'],
      ['lifecycle precondition', 'preconditions', '1.2'],
      ['lifecycle postcondition', 'postconditions', '1.2'],
      ['output precondition', 'preconditions', '1.2'],
      ['lifecycle replace_triggered_by', 'replace_triggered_by', '1.2'],
    ] as const
  ).map(([key, name, since]) => [key, { name, since }]),
);

/** The first release that has all the features above. */
export const NEWEST_RELEASE = '1.5';

/** The features that a file uses. It does not tell whether an expression stands outside a string, as 0.11 forbids. */
export function featuresIn(file: File): Set<Feature> {
  const found = new Set<Feature>();
  walk(file, (node) => {
    for (const feature of featuresOf(node)) if (feature) found.add(feature);
  });
  return found;
}

function featuresOf(node: Node): (Feature | undefined)[] {
  switch (node.kind) {
    case 'block':
      return node.type === 'dynamic' ? [EXPRESSION_SYNTAX] : featuresOfItems(node);
    case 'call':
      return [FUNCTIONS.get(node.name)];
    case 'for':
    case 'for-directive':
    case 'if-directive':
      return [EXPRESSION_SYNTAX];
    case 'splat-step':
      return node.legacy ? [] : [EXPRESSION_SYNTAX];
    case 'keyword':
      return node.value === null ? [EXPRESSION_SYNTAX] : [];
    default:
      return [];
  }
}

function featuresOfItems({ type, items }: Block): (Feature | undefined)[] {
  return items.map((item) => ITEMS.get(`${type} ${item.kind === 'block' ? item.type : item.name}`));
}
