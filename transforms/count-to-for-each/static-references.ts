import {
  type Block,
  type Expression,
  type File,
  hcl,
  type Module,
  type Node,
  type Reference,
  type Refusal,
} from 'tf-codemod';
import {
  addressesIn,
  addTo,
  type ast,
  cached,
  type InstanceKey,
  isImportsFile,
  literalKey,
  type ModuleInstance,
  objectValue,
  textOf,
  withOpenInputs,
} from '#analysis';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { argumentOf, type Conversion, type ReferenceEdit } from './conversion.js';
import { itemsOf } from './key-rules.js';
import { uneditable } from './refusals.js';

/** The places where Terraform takes an address, and no expression. */
export type StaticKind = 'order' | 'trigger' | 'import' | 'test';

/** Whether a node is in an `import` block, or in what only the imports need. */
export function servesImports({ top, file }: Node): boolean {
  return top?.keyword === 'import' || isImportsFile(file.path);
}

export function staticKindOf(reference: Reference): StaticKind | undefined {
  const argument = argumentOf(reference);
  if (!argument || reference.parent?.syntax.kind === 'traversal') return undefined;
  const { name, block } = argument;
  if (name === 'depends_on' && /^(resource|data|module|output|ephemeral)$/.test(block.keyword)) return 'order';
  if (name === 'replace_triggered_by' && block.keyword === 'lifecycle') return 'trigger';
  if (name === 'to' && block.keyword === 'import') return 'import';
  const isTest = reference.file.model.role === 'test' && block.keyword !== 'variables';
  return isTest && /^(target|replace|expect_failures)$/.test(name) ? 'test' : undefined;
}

/** The new key for each old one, if these instances agree on it. An old key on which they differ has undefined. */
function newKeys(
  { pairs }: Conversion,
  concerns: (instance: ModuleInstance) => boolean = () => true,
): Map<string, string | undefined> | undefined {
  const keys = new Map<string, string | undefined>();
  for (const [instance, each] of pairs) {
    if (!concerns(instance)) continue;
    if (!each) return undefined;
    for (const { from, to } of each)
      keys.set(String(from), keys.has(String(from)) && keys.get(String(from)) !== to ? undefined : to);
  }
  return keys;
}

const allKeys = new WeakMap<Conversion, ReturnType<typeof newKeys>>();

/** The one new key of the instance at an old key: null if no deployment has that instance, undefined if they differ. */
export function newKeyAt(
  conversion: Conversion,
  from: InstanceKey,
  concerns?: (instance: ModuleInstance) => boolean,
): string | null | undefined {
  const keys = concerns ? newKeys(conversion, concerns) : cached(allKeys, conversion, () => newKeys(conversion));
  return keys && (keys.has(String(from)) ? keys.get(String(from)) : null);
}

export function withKey(
  reference: Reference,
  step: ast.Step,
  key: string | null | undefined,
): ReferenceEdit[] | Refusal {
  if (typeof key !== 'string') return uneditable(reference, key === null ? ABSENT : VARIES);
  return [{ at: reference, readsList: false, apply: () => reference.replacePart(step, hcl`[${key}]`) }];
}

const ABSENT = 'names an instance by its position, takes only a literal key, and no deployment has that instance';

const VARIES =
  'names an instance by its position, takes only a literal key, and the key at that position is not the same in every deployment';

/** The edit of an instance key in an address. `concerns` picks the module instances that the address is about. */
export function editStatic(
  conversion: Conversion,
  reference: Reference,
  step: ast.IndexStep,
  concerns?: (instance: ModuleInstance) => boolean,
): ReferenceEdit[] | Refusal {
  const kind = staticKindOf(reference);
  const from = literalKey(step.key);
  if (from === undefined) return kind === 'import' ? editRepeatedImport(conversion, reference, step, concerns) : [];
  if (kind === 'test') {
    const { file, module } = reference;
    const tests = file.model.loadedBy?.map((test) => module.fileOf(test)) ?? [file];
    const keys = tests.map((test) => keyInTest(conversion, reference, test, from, concerns !== undefined));
    const key = keys.every((each) => JSON.stringify(each) === JSON.stringify(keys[0])) ? keys[0] : undefined;
    if (key !== 'as deployed')
      return key
        ? withKey(reference, step, key.text)
        : uneditable(reference, "names an instance by its position, and the test's own variables decide its key");
  }
  const key = newKeyAt(conversion, from, concerns);
  // An override of an instance that is not there did nothing before, either.
  if (kind === 'test' && key === null) return [];
  if (kind !== 'order') return withKey(reference, step, key);
  // To name an output takes a key, but Terraform orders by the output alone.
  if (reference.rawSteps.length > 1) return typeof key === 'string' ? withKey(reference, step, key) : [];
  return [{ at: reference, readsList: false, apply: () => waitForAll(reference) }];
}

/** No key keeps meaning a position, so `depends_on` names the whole block, once. */
function waitForAll(reference: Reference): void {
  const isAlike = (other: Expression): boolean =>
    isReference(other) && other.address === reference.address && other.rawSteps.length <= 1;
  const alike = [...(reference.wrapped.parent as Expression).elements()].filter(({ unwrapped }) => isAlike(unwrapped));
  if (alike.length > 1 && alike[0] !== reference.wrapped) reference.wrapped.remove({ keepComments: true });
  else reference.replaceWith(reference.address);
}

/** The key in an import's address may read only `each`, so the keys are written out. */
function editRepeatedImport(
  conversion: Conversion,
  reference: Reference,
  step: ast.IndexStep,
  concerns?: (instance: ModuleInstance) => boolean,
): ReferenceEdit[] | Refusal {
  if (conversion.site.positional?.slots.length) {
    const forEach = reference.top?.attribute('for_each');
    const followsKeys =
      forEach && [...addressesIn(forEach.syntax)].some((address) => /^(local|module)\./.test(address));
    return followsKeys ? [] : uneditable(reference, 'imports instances under keys that it computes itself');
  }
  const keys = [...(newKeys(conversion, concerns) ?? [['', undefined]])];
  if (keys.some(([, to]) => to === undefined)) return uneditable(reference, VARIES);
  const table = keys.every(([from], position) => from === String(position))
    ? hcl`[${keys.map(([, to]) => to)}]`
    : hcl`{ ${keys.map(([from, to]) => hcl`${from} = ${to}`)} }`;
  return [
    {
      at: reference,
      readsList: false,
      apply: () => reference.replacePart(step, hcl`[${table}[${reference.child(step.key)}]]`),
    },
  ];
}

/** A test may give the list a value of its own. `test` is the file that has the reference, or loads it as a mock. */
function keyInTest(
  { site, list }: Conversion,
  reference: Reference,
  test: File,
  from: InstanceKey,
  isInCaller: boolean,
): { text: string } | 'as deployed' | undefined {
  const { module } = site.block;
  const run = reference.closest('block', { keyword: 'run' });
  const blocks = [...test.find('block', { keyword: 'variables' })].filter(
    (block) => !run || block.parent === run || block.parent === block.file,
  );
  const read = dependenciesOf(module, list.keys);
  const assigned = blocks
    .flatMap((block) => [...block.attributes()])
    .filter(({ name }) => isInCaller || read.has(`var.${name}`));
  if (assigned.length === 0) return 'as deployed';
  const isDirect = [...read].every((address) => assigned.some(({ name }) => address === `var.${name}`));
  if (isInCaller || !isDirect || (!run && assigned.some(({ parent }) => parent?.parent !== test))) return undefined;
  const alone = withOpenInputs(module);
  const inOrder = assigned.toSorted((a, b) => Number(a.top === run) - Number(b.top === run));
  const variables = objectValue(new Map(inOrder.map(({ name, value }) => [name, alone.evaluate(value.syntax)])));
  const key = itemsOf(alone.evaluate(list.keys, new Map([['var', variables]])))[Number(from)];
  const text = key && textOf(key);
  return text === undefined ? undefined : { text };
}

/** An address in a caller that reaches into a module and picks an instance there. */
interface Reach {
  readonly reference: Reference;
  readonly step: ast.IndexStep;
  /** The literal keys of the calls on the way, by their address without keys. */
  readonly callKeys: ReadonlyMap<string, InstanceKey | undefined>;
}

const reaches = new WeakMap<Module, Map<string, Reach[]>>();

function reachesOf(caller: Module): Map<string, Reach[]> {
  return cached(reaches, caller, () => {
    const index = new Map<string, Reach[]>();
    const references = caller.model.blocks('module').flatMap(({ address }) => [...caller.references(address)]);
    for (const reference of references.filter((each) => /^(import|test)$/.test(staticKindOf(each) ?? ''))) {
      const callKeys = new Map<string, InstanceKey | undefined>();
      let path = reference.address;
      for (const step of reference.rawSteps) {
        if (step.kind === 'attribute-step') path += `.${step.name}`;
        if (step.kind !== 'index-step') continue;
        addTo(index, path, { reference, step, callKeys: new Map(callKeys) });
        callKeys.set(path, literalKey(step.key));
      }
    }
    return index;
  });
}

/** The edits of the imports and tests, in the modules above a site, that name one of its instances. */
export function editsInCallers(conversion: Conversion): (ReferenceEdit[] | Refusal)[] {
  const block: Block = conversion.site.block;
  const concerned = new Map<Reach, Set<ModuleInstance>>();
  for (const instance of conversion.pairs.keys()) {
    const links: NonNullable<ModuleInstance['link']>[] = [];
    for (let link = instance.link; link; link = link.parent.link) {
      links.unshift(link);
      const index = reachesOf(block.module.session.moduleOf(link.parent.module));
      if (index.size === 0) continue;
      const paths = links.map((_, depth) =>
        links
          .slice(0, depth + 1)
          .map(({ call }) => call.address)
          .join('.'),
      );
      for (const reach of index.get(`${paths.at(-1)}.${block.address}`) ?? []) {
        const isMeant = links.every(
          ({ key }, depth) => String(reach.callKeys.get(paths[depth] as string) ?? key) === String(key),
        );
        if (isMeant) cached(concerned, reach, () => new Set()).add(instance);
      }
    }
  }
  return [...concerned].map(([{ reference, step }, instances]) =>
    editStatic(conversion, reference, step, (instance) => instances.has(instance)),
  );
}
