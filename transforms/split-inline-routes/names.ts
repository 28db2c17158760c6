import type { Block, Expression, Reference } from 'tf-codemod';
import { isReference } from '../shared/sources.js';
import { type Arguments, TARGETS } from './arguments.js';
import type { Route } from './routes.js';

/** A route with what its name is chosen from. */
export interface Nameable {
  readonly route: Route;
  readonly args: Arguments;
  /** It makes any number of routes in one table. */
  readonly isMany: boolean;
}

const SAYS_NOTHING = /^(|this|main|default|id|value|key|vpc|all|destination|route|routes|rt)$/;
const EVERYWHERE: ReadonlyMap<unknown, string> = new Map([
  ['0.0.0.0/0', 'default'],
  ['::/0', 'default_ipv6'],
]);

/** For each route, the word that follows the table's name: the first of its candidates that no neighbour would take. */
export function wordsFor(table: Block, routes: readonly Nameable[]): (string | undefined)[] {
  const candidates = routes.map((each) => candidatesFor(table, each, routes.length === 1));
  const takers = new Map<string | undefined, number>();
  for (const word of candidates.flatMap((words) => [...new Set(words)])) takers.set(word, (takers.get(word) ?? 0) + 1);
  return candidates.map(
    (words) =>
      words[
        Math.max(
          words.findIndex((word) => takers.get(word) === 1),
          0,
        )
      ],
  );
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
  const words = reference ? namesIn(reference).map(withoutNoise) : [];
  return words.find((word) => !SAYS_NOTHING.test(word) && /^[a-z]/i.test(word));
}

function candidatesFor(table: Block, { route, args, isMany }: Nameable, isAlone: boolean): (string | undefined)[] {
  const [destination] = args.destinations;
  const [target] = args.targets;
  const kind = args.targets.length === 1 && target ? TARGETS.get(target.newName) : undefined;
  const own = (word: string | undefined): string | undefined =>
    word === table.name ? undefined : word?.startsWith(`${table.name}_`) ? word.slice(table.name.length + 1) : word;
  const present = (...words: (string | undefined)[]): string[] => words.flatMap((word) => word ?? []);
  if (isMany) return isAlone ? [undefined] : present(own(route.loop && wordFor(route.loop.collection)), kind, 'extra');

  const value = args.destinations.length === 1 ? destination?.attribute?.value : undefined;
  const literal = value?.literal;
  const known = value && !route.loop ? new Set(value.evaluate().map((each) => each.value)) : new Set([literal]);
  const everywhere = known.size === 1 ? EVERYWHERE.get([...known][0]) : undefined;
  if (everywhere) return present(everywhere, kind && `${everywhere}_${kind}`);
  const family = destination?.name === 'ipv6_cidr_block' ? 'ipv6' : undefined;
  const range = typeof literal === 'string' ? literal.replace(/[^\da-z]+/gi, '_').replace(/^_/, '') : undefined;
  const named = own(value && wordFor(value));
  const through = kind && target?.attribute ? own(wordFor(target.attribute.value)) : undefined;
  const word = named ?? (range === undefined ? (through ?? kind) : undefined);
  return present(
    word,
    word && family && `${word}_${family}`,
    through,
    kind,
    range,
    word && kind && `${word}_${kind}`,
    'route',
  );
}

/** The names in a reference that may say what it is, the best first. */
function namesIn(reference: Reference): string[] {
  const { address, steps } = reference;
  const name = address.slice(address.lastIndexOf('.') + 1);
  const picked = steps.flatMap((step) => {
    const key =
      step.kind === 'index-step' ? reference.child(step.key).literal : step.kind === 'attribute-step' && step.name;
    return typeof key === 'string' ? key : [];
  });
  if (/^(var|local|each)\.|^data\.terraform_remote_state\./.test(address))
    return [...picked.filter((each) => each !== 'outputs').reverse(), name];
  return [
    ...steps.flatMap((step) =>
      step.kind === 'index-step' && typeof reference.child(step.key).literal === 'string'
        ? String(reference.child(step.key).literal)
        : [],
    ),
    name,
  ];
}

function withoutNoise(name: string): string {
  const words = name
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => !/^(cidrs?|blocks?|ids?|arn|ranges?|routes?|destinations?|dest)$/i.test(word));
  return words.join('_');
}
