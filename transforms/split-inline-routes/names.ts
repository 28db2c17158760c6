import type { Block, Expression, Reference } from 'tf-codemod';
import { gateOf } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { type Argument, destinationOf, TARGETS } from './arguments.js';
import type { Study } from './study.js';

const SAYS_NOTHING = /^(|this|main|default|id|value|key|vpc|all|destination|route|routes|rt)$/;
const EVERYWHERE: ReadonlyMap<unknown, string> = new Map([
  ['0.0.0.0/0', 'default'],
  ['::/0', 'default_ipv6'],
]);

/** For each route, the word that follows the table's name: the first of its candidates that no neighbour would take. */
export function wordsFor(table: Block, routes: readonly Study[]): (string | undefined)[] {
  const candidates = routes.map((each) => candidatesFor(table, each, routes.length === 1));
  const takers = new Map<string | undefined, number>();
  for (const word of candidates.flatMap((words) => [...new Set(words)])) takers.set(word, (takers.get(word) ?? 0) + 1);
  return candidates.map((words) => words.find((word) => takers.get(word) === 1) ?? words[0]);
}

/** A table named with hyphens gets routes named with hyphens. */
export function nameFor({ name }: Block, word: string | undefined): string {
  if (word === undefined) return name;
  return name.includes('-') && !name.includes('_') ? `${name}-${word.replaceAll('_', '-')}` : `${name}_${word}`;
}

/** What the code calls a value: `office` for `var.office_cidr`, `shared` for `aws_vpc.shared.cidr_block`. */
export function wordFor(value: Expression): string | undefined {
  const inner = value.unwrapped;
  const reference = isReference(inner)
    ? inner
    : inner.find('reference', ({ address }) => !/^(count|each)\./.test(address)).first();
  const words = reference ? candidateNames(reference).map(withoutNoise) : [];
  return words.find((word) => !SAYS_NOTHING.test(word) && /^[a-z]/i.test(word));
}

function candidatesFor(table: Block, studied: Study, isAlone: boolean): (string | undefined)[] {
  const { route, args, gate, isMany } = studied;
  const only = (rivals: readonly Argument[]): Argument | undefined => (rivals.length === 1 ? rivals[0] : undefined);
  const codeOf = (argument: Argument | undefined): Expression | undefined => {
    const value = argument?.attribute?.value.unwrapped;
    return value && (gate?.meaningOf(value) ?? value);
  };
  const wordOf = (value: Expression | undefined): string | undefined => {
    const word = value && wordFor(value);
    return word?.startsWith(`${table.name}_`)
      ? word.slice(table.name.length + 1)
      : word === table.name
        ? undefined
        : word;
  };
  const present = (...words: (string | undefined)[]): string[] => words.flatMap((word) => word ?? []);
  const [destination, target] = [only(args.destinations), only(args.targets)];
  const kind = target && TARGETS.get(target.newName);
  const through = wordOf(codeOf(target));
  const literal = codeOf(destination)?.literal;
  const family = destination?.name === 'ipv6_cidr_block' ? 'ipv6' : undefined;
  const withFamily = (word: string | undefined): (string | undefined)[] => [
    word,
    word && family && `${word}_${family}`,
  ];
  if (isMany && isAlone) return [undefined];
  if (isMany)
    return present(EVERYWHERE.get(literal), ...withFamily(wordOf(route.loop?.collection)), through, kind, 'extra');

  const everywhere = EVERYWHERE.get(fixedDestination(studied));
  if (everywhere) return present(everywhere, kind && `${everywhere}_${kind}`, through && `${everywhere}_${through}`);
  const range = typeof literal === 'string' ? literal.replace(/[^\da-z]+/gi, '_').replace(/^_/, '') : undefined;
  const named = wordOf(codeOf(destination));
  return present(
    ...withFamily(named),
    ...withFamily(through),
    kind,
    range,
    named && kind && `${named}_${kind}`,
    'route',
  );
}

/** The one destination that a route has in every deployment, if it is no secret. */
function fixedDestination({ route, args, passes }: Study): unknown {
  const literal = args.destinations.length === 1 ? args.destinations[0]?.attribute?.value.literal : undefined;
  const values = passes.flatMap(({ turns }) => turns.map((turn) => destinationOf(args, turn)));
  const texts = new Set(values.map((value) => gateOf(route.node.module).textOf(value)));
  return literal ?? (texts.size === 1 ? [...texts][0] : undefined);
}

/** The names in a reference that may say what it is, the best first. A provider's attribute names do not. */
function candidateNames(reference: Reference): string[] {
  const { address, rawSteps: steps } = reference;
  const hasOwnNames = /^(var|local|each)\.|^data\.terraform_remote_state\./.test(address);
  const picked = steps.flatMap((step) => {
    if (step.kind === 'attribute-step') return hasOwnNames && step.name !== 'outputs' ? step.name : [];
    const key = step.kind === 'index-step' ? reference.child(step.key).literal : undefined;
    return typeof key === 'string' ? key : [];
  });
  return [...picked.reverse(), address.slice(address.lastIndexOf('.') + 1)];
}

function withoutNoise(name: string): string {
  const words = name
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => !/^(cidrs?|blocks?|ids?|arn|ranges?|routes?|destinations?|dest)$/i.test(word));
  return words.join('_');
}
