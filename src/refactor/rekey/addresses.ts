// The places where Terraform takes the address of an instance and no expression, so that a key must be written out.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { hcl } from '../../edit/hcl.js';
import { dependenciesOf } from '../../flow/dependencies.js';
import { Iteration } from '../../flow/iterations.js';
import { itemsOf } from '../../flow/values.js';
import { isImportsFile } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import { repetitionOf } from '../../tree/blocks.js';
import { CallerReference } from '../../tree/caller-references.js';
import type { Expression } from '../../tree/expression.js';
import type { File } from '../../tree/file.js';
import { withOpenInputs } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import type { Refusal } from '../../tree/refusal.js';
import type { IndexStep } from '../../tree/steps.js';
import type { InstanceKey } from '../../values/address.js';
import { objectValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { type ReaderEdit, type Rekeying, uneditable } from './rekeying.js';

/** Whether a node is in an `import` block, or in what only the imports need. */
export function servesImports({ top, file }: Node): boolean {
  return top?.keyword === 'import' || isImportsFile(file.path);
}

/** The edit of the instance key in `depends_on`, `replace_triggered_by`, an import or a test. */
export function addressEdits(all: Rekeying, reference: Reference): ReaderEdit[] | Refusal {
  const { role, steps } = reference;
  const [step] = steps;
  if (step?.kind !== 'index') return [];
  const rekeying = reference instanceof CallerReference ? within(reference, all) : all;
  if (rekeying !== all && rekeying.pairs.size === 0) return [];
  const from = step.literal;
  if (from === undefined)
    return role === 'import' ? (rekeying.editOf?.(reference) ?? repeatedImportEdits(rekeying, reference, step)) : [];
  if (role === 'test-target') return testEdits(rekeying, reference, step, from);
  const key = newKeyAt(rekeying, from);
  if (role !== 'dependency') return withKey(reference, step, key);
  // To name an output takes a key, but Terraform orders by the output alone.
  if (steps.length > 1) return typeof key === 'string' ? withKey(reference, step, key) : [];
  return [{ at: reference, needsLookup: false, apply: () => waitForAll(reference) }];
}

/** The same with only the module instances that the address in a caller leads into. */
function within({ calls }: CallerReference, rekeying: Rekeying): Rekeying {
  const isNamed = (instance: ModuleInstance): boolean => {
    let { link } = instance;
    for (const { call, key } of calls.toReversed()) {
      if (link?.parent.module !== call.module.model || link.call.address !== call.address) return false;
      if (String(key?.literal ?? link.key) !== String(link.key)) return false;
      link = link.parent.link;
    }
    return true;
  };
  return { ...rekeying, pairs: new Map([...rekeying.pairs].filter(([instance]) => isNamed(instance))) };
}

type KeyTable = ReadonlyMap<string, string | undefined>;

const tables = new WeakMap<Rekeying, KeyTable | undefined>();

/** The new key for each old one, or undefined for one on which the module's instances differ. */
function keyTableOf(rekeying: Rekeying): KeyTable | undefined {
  return cached(tables, rekeying, () => {
    const table = new Map<string, string | undefined>();
    for (const pairs of rekeying.pairs.values()) {
      if (!pairs) return undefined;
      for (const { from, to } of pairs)
        table.set(String(from), table.has(String(from)) && table.get(String(from)) !== to ? undefined : to);
    }
    return table;
  });
}

/** The one new key of the instance at an old key: null if no deployment has that instance, undefined if they differ. */
export function newKeyAt(rekeying: Rekeying, from: InstanceKey): string | null | undefined {
  const table = keyTableOf(rekeying);
  return table && (table.has(String(from)) ? table.get(String(from)) : null);
}

const ABSENT = 'names an instance by its old key, takes only a literal key, and no deployment has that instance';

const VARIES =
  'names an instance by its old key, takes only a literal key, and the new key is not the same in every deployment';

export function withKey(at: Reference, step: IndexStep, key: string | null | undefined): ReaderEdit[] | Refusal {
  if (typeof key !== 'string') return uneditable(at, key === null ? ABSENT : VARIES);
  return [{ at, needsLookup: false, apply: () => step.replaceWith(hcl`[${key}]`) }];
}

/** No new key keeps meaning what the old one did, so `depends_on` names the whole block, once. */
function waitForAll(reference: Reference): void {
  const { wrapped, address } = reference;
  const alike = [...(wrapped.parent as Expression).elements()].filter(
    ({ unwrapped: other }) => other.kind === 'reference' && other.address === address && other.steps.length <= 1,
  );
  if (alike.length > 1 && alike[0] !== wrapped) wrapped.remove({ keepComments: true });
  else reference.replaceWith(address);
}

/** The key in an import's address may read only `each`, so the keys are written out. */
function repeatedImportEdits(rekeying: Rekeying, at: Reference, step: IndexStep): ReaderEdit[] | Refusal {
  const table = keyTableOf(rekeying);
  const keys = [...(table ?? [])];
  if (!table || keys.some(([, to]) => to === undefined)) return uneditable(at, VARIES);
  const code = keys.every(([from], position) => from === String(position))
    ? hcl`[${keys.map(([, to]) => to)}]`
    : hcl`{ ${keys.map(([from, to]) => hcl`${from} = ${to}`)} }`;
  return [{ at, needsLookup: false, apply: () => step.replaceWith(hcl`[${code}[${step.key}]]`) }];
}

/** A mock file's override holds in each test that loads it. */
function testEdits(rekeying: Rekeying, at: Reference, step: IndexStep, from: InstanceKey): ReaderEdit[] | Refusal {
  const tests = at.file.model.loadedBy?.map((test) => at.module.fileOf(test)) ?? [at.file];
  const [key, ...others] = new Set(tests.map((test) => keyInTest(rekeying, at, test, from)));
  if (key === undefined || others.length > 0)
    return uneditable(at, "names an instance by its old key, and the test's own variables decide the new one");
  const newKey = key === AS_DEPLOYED ? newKeyAt(rekeying, from) : key;
  // An override of an instance that is not there did nothing before, either.
  return newKey === null ? [] : withKey(at, step, newKey);
}

const AS_DEPLOYED = Symbol('the test sets no variable that decides the keys');

/** The new key under a test's own variables; undefined if we cannot tell it. */
function keyInTest(
  { block, newKeys }: Rekeying,
  reference: Reference,
  test: File,
  from: InstanceKey,
): string | typeof AS_DEPLOYED | undefined {
  const isInCaller = reference instanceof CallerReference;
  const run = reference.closest('block', { keyword: 'run' });
  const read = dependenciesOf(newKeys ?? repetitionOf(block) ?? []);
  const assigned = [...test.find('block', { keyword: 'variables' })]
    .filter(({ parent }) => !run || parent === run || parent === test)
    .flatMap((variables) => [...variables.attributes()])
    .filter(({ name }) => isInCaller || read.has(`var.${name}`));
  if (assigned.length === 0) return AS_DEPLOYED;
  const isDirect = [...read].every((address) => assigned.some(({ name }) => address === `var.${name}`));
  const differsByRun = !run && assigned.some(({ parent }) => parent?.parent !== test);
  if (!newKeys || isInCaller || !isDirect || differsByRun) return undefined;
  const alone = new Iteration(withOpenInputs(block.module));
  const inOrder = assigned.toSorted((a, b) => Number(a.top === run) - Number(b.top === run));
  const variables = objectValue(new Map(inOrder.map(({ name, value }) => [name, alone.valueOf(value)])));
  const key = itemsOf(alone.with({ var: variables }).valueOf(newKeys))[Number(from)];
  return key && textOf(key);
}
