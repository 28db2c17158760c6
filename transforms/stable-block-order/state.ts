import type { Block } from 'tf-codemod';
import {
  type ast,
  type Bindings,
  cached,
  compareTexts,
  type Deployment,
  joinAddress,
  keySuffix,
  type ModuleInstance,
  nestedBodies,
  textOf,
  UNMARKED,
  type Value,
} from '#analysis';

/** What state says of the ordered parts of a site. */
interface Testimony {
  /** The deployments whose state holds just what the code gives. */
  readonly confirmed: ReadonlySet<Deployment | undefined>;
  /** An address where state holds more or fewer items than the code gives. */
  readonly contradiction: string | undefined;
}

interface Tally {
  same: number;
  other: number;
  resized: number;
}

type Compare = (written: string, stored: string) => boolean | undefined;

export function testimonyOf(site: Block, names: ReadonlySet<string>): Testimony {
  const tallies = new Map<Deployment | undefined, Tally>();
  let contradiction: string | undefined;
  for (const { deployed, deployment, address } of site.module.instances) {
    const state = deployment?.state;
    if (!deployed || !state || address === undefined) continue;
    const tally = cached(tallies, deployment, () => ({ same: 0, other: 0, resized: 0 }));
    const absolute = joinAddress(address, site.address);
    for (const { key, bindings } of deployed.expand(site.address).instances) {
      const held = state.resource(absolute).get(key);
      for (const name of held ? names : []) {
        const theirs = held && state.asStored(held, name);
        const compare: Compare = (written, stored) =>
          compareTexts(written, stored, { state, type: site.type ?? '', attribute: name });
        if (theirs) tallyMatches(fieldOf(deployed, site.syntax, name, bindings), theirs, tally, compare);
        if (tally.resized > 0) contradiction ??= `${absolute}${keySuffix(key)}.${name}`;
      }
    }
  }
  const confirmed = [...tallies].filter(([, { same, other }]) => same > 0 && other === 0);
  return { confirmed: new Set(confirmed.map(([deployment]) => deployment)), contradiction };
}

function nameOf(item: ast.Item): string {
  if (item.kind === 'attribute') return item.name;
  return item.type === 'dynamic' ? (item.labels[0]?.value ?? '') : item.type;
}

/** An argument, or the nested blocks of one type, as state would hold it. Undefined if their number is not known. */
function fieldOf(instance: ModuleInstance, body: ast.Block, name: string, bindings: Bindings): Value | undefined {
  const elements: Value[] = [];
  for (const item of body.items.filter((each) => nameOf(each) === name)) {
    if (item.kind === 'attribute') return instance.evaluate(item.value, bindings);
    const forEach = item.items.find((each) => item.type === 'dynamic' && nameOf(each) === 'for_each');
    if (forEach?.kind === 'attribute' && instance.evaluate(forEach.value, bindings).kind === 'unknown')
      return undefined;
    for (const nested of nestedBodies(instance, item, bindings)) {
      const entries = new Map<string, Value>();
      for (const inner of new Set(nested.block.items.map(nameOf))) {
        const value = fieldOf(instance, nested.block, inner, nested.bindings);
        if (value) entries.set(inner, value);
      }
      elements.push({ kind: 'object', entries, marks: UNMARKED });
    }
  }
  return { kind: 'tuple', elements, marks: UNMARKED };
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
