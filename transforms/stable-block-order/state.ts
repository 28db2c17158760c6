import type { Attribute, Block } from 'tf-codemod';
import {
  cached,
  compareTexts,
  type Confirmed,
  contentOf,
  type Deployment,
  forEachOf,
  instancesOf,
  type Iteration,
  joinAddress,
  keySuffix,
  objectValue,
  textOf,
  tupleValue,
  type Value,
} from '#analysis';

/** What state says of the ordered parts of a site. */
interface Evidence {
  readonly confirmed: Confirmed;
  /** An address where state holds more or fewer items than the code gives. */
  readonly contradiction: string | undefined;
}

/** How many values are the same in the code and in state, how many differ, and how many outermost lists differ in length. */
interface Tally {
  same: number;
  other: number;
  resized: number;
}

type Compare = (written: string, stored: string) => boolean | undefined;

export function evidenceInState(site: Block, names: ReadonlySet<string>): Evidence {
  const tallies = new Map<Deployment | undefined, Tally>();
  let contradiction: string | undefined;
  for (const { deployed, deployment, address } of site.module.instances) {
    const state = deployment?.state;
    if (!deployed || !state || address === undefined) continue;
    const tally = cached(tallies, deployment, () => ({ same: 0, other: 0, resized: 0 }));
    const absolute = joinAddress(address, site.address);
    for (const iteration of instancesOf(site, [deployed])) {
      const { key } = iteration;
      const held = state.resource(absolute).get(key);
      for (const name of held ? names : []) {
        const theirs = held && state.asStored(held, name);
        const compare: Compare = (written, stored) =>
          compareTexts(written, stored, { state, type: site.type, attribute: name });
        if (theirs) tallyMatches(fieldOf(site, name, iteration), theirs, tally, compare);
        if (tally.resized > 0) contradiction ??= `${absolute}${keySuffix(key)}.${name}`;
      }
    }
  }
  const confirmed = [...tallies].filter(([, { same, other }]) => same > 0 && other === 0);
  return { confirmed: new Set(confirmed.map(([deployment]) => deployment)), contradiction };
}

/** An argument, or the nested blocks of one type, as state would hold it. Undefined if their number is not known. */
function fieldOf(body: Block, name: string, outer: Iteration): Value | undefined {
  const argument = body.attribute(name);
  if (argument) return outer.valueOf(argument.value);
  const elements: Value[] = [];
  for (const nested of body.blocks(name)) {
    const content = contentOf(nested);
    const forEach = nested.keyword === 'dynamic' ? forEachOf(nested) : undefined;
    if (!content || (forEach && outer.valueOf(forEach).kind === 'unknown')) return undefined;
    const names = [
      ...new Set(content.children.map((item) => (item.kind === 'block' ? item.type : (item as Attribute).name))),
    ];
    for (const iteration of forEach ? outer.through(nested) : [outer]) {
      const fields = names.map((inner) => [inner, fieldOf(content, inner, iteration)] as const);
      elements.push(objectValue(fields.filter((field): field is [string, Value] => field[1] !== undefined)));
    }
  }
  return tupleValue(elements);
}

function tallyMatches(
  ours: Value | undefined,
  theirs: Value | undefined,
  tally: Tally,
  compare: Compare,
  isTop: boolean = true,
): void {
  if (!ours || !theirs) return;
  if ('elements' in ours && 'elements' in theirs) {
    if (ours.elements.length === theirs.elements.length) {
      for (const [index, element] of ours.elements.entries())
        tallyMatches(element, theirs.elements[index], tally, compare, false);
      return;
    }
    tally.other++;
    if (isTop) tally.resized++;
  } else if ('entries' in ours && 'entries' in theirs) {
    for (const [name, value] of ours.entries) tallyMatches(value, theirs.entries.get(name), tally, compare, isTop);
  } else {
    const [written, held] = [textOf(ours), textOf(theirs)];
    const isSame = written && held ? written.toLowerCase() === held.toLowerCase() || compare(written, held) : undefined;
    if (isSame !== undefined) tally[isSame ? 'same' : 'other']++;
  }
}
