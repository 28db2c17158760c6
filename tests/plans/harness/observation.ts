// What a state holds of one generated module, without what may differ between two runs: instance keys and ids.
import type { Member } from './batch.js';

interface Typed {
  readonly value: unknown;
  readonly type: unknown;
}

export interface StateFile {
  readonly outputs: Readonly<Record<string, Typed>>;
  readonly resources: readonly {
    readonly module: string;
    readonly name: string;
    readonly provider: string;
    readonly instances: readonly { attributes: { id: string; input: Typed | null; triggers_replace: Typed | null } }[];
  }[];
}

export interface Observation {
  /** A description of each object, by its id. */
  readonly objects: ReadonlyMap<string, string>;
  readonly outputs: readonly string[];
}

const ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

/** With `mayReorder`, the lists that the module declares as reordered count as unordered. */
export function observe(state: StateFile, member: Member, mayReorder: boolean): Observation {
  const resources = state.resources.filter(({ module }) => `${module}.`.startsWith(`module.${member.name}.`));
  const byId = new Map(
    resources.flatMap((resource) =>
      resource.instances.map(({ attributes }) => [attributes.id, { resource, attributes }]),
    ),
  );
  /** An id is spelt as the object that has it, so that one which leads to another object is a difference. */
  const spell = (value: unknown): string => {
    if (typeof value === 'string') return `"${value.replace(ID, (id) => `<${describe(id)}>`)}"`;
    if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
    if (typeof value !== 'object' || value === null) return String(value);
    const entries = Object.entries(value).map(([key, entry]) => `${spell(key)}: ${spell(entry)}`);
    return `{${entries.sort().join(', ')}}`;
  };
  /** A value with its types. An empty collection shows only its kind, since it holds nothing of any type. */
  const typed = (given: Typed | null): string => {
    if (!given || !Array.isArray(given.type) || given.value === null) return spell(given?.value ?? null);
    const [kind, inner] = given.type;
    const parts = Object.entries(given.value as object).map(([key, value]) => {
      const part = typed({ value, type: kind === 'tuple' || kind === 'object' ? inner[key] : inner });
      return Array.isArray(given.value) ? part : `${spell(key)}: ${part}`;
    });
    return `${kind}(${(kind === 'tuple' || kind === 'list' ? parts : parts.sort()).join(', ')})`;
  };
  const unordered = (list: unknown): string => `any order of [${(list as unknown[]).map(spell).sort().join(', ')}]`;
  const describe = (id: string): string => {
    const found = byId.get(id);
    if (!found) return 'no object';
    const { resource, attributes } = found;
    const [stem] = resource.name.split('_');
    const isReordered = mayReorder && stem === member.reorderedResource;
    const input = isReordered ? unordered(attributes.input?.value) : typed(attributes.input);
    const alias = resource.provider.replace(/^.*\]/, '');
    return `${stem}${alias} ${input} ${typed(attributes.triggers_replace)}`;
  };

  const [exact, reordered] = ['exact', 'reordered'].map((name) => state.outputs[`${member.name}_${name}`]);
  const eachOf = ({ value, type }: Typed): string[] =>
    (value as unknown[]).map((element, position) => typed({ value: element, type: type[1][position] }));
  return {
    objects: new Map(Array.from(byId.keys(), (id) => [id, describe(id)])),
    outputs: [...eachOf(exact), ...(mayReorder ? (reordered.value as unknown[]).map(unordered) : eachOf(reordered))],
  };
}

/** The first difference between what the old and the new code made. */
export function differenceBetween(old: Observation, rewritten: Observation): string | undefined {
  const surplus = [...rewritten.objects.values()];
  const missing = [...old.objects.values()].filter((object) => {
    const position = surplus.indexOf(object);
    if (position >= 0) surplus.splice(position, 1);
    return position < 0;
  });
  if (missing.length + surplus.length > 0)
    return `The objects differ.\n  only old: ${missing.join('\n            ')}\n  only new: ${surplus.join('\n            ')}`;
  const position = old.outputs.findIndex((output, each) => output !== rewritten.outputs[each]);
  return position < 0
    ? undefined
    : `Output ${position} differs.\n  old: ${old.outputs[position]}\n  new: ${rewritten.outputs[position]}`;
}

/** An object that the old code kept as it was, and that the new code destroyed to make its like again. */
export function needlessLoss(deployed: Observation, old: Observation, rewritten: Observation): string | undefined {
  const keptBy = ({ objects }: Observation, object: string): number =>
    [...deployed.objects].filter(([id, each]) => each === object && objects.get(id) === object).length;
  const destroyed = [...deployed.objects].filter(([id]) => !rewritten.objects.has(id)).map(([, object]) => object);
  const made = new Set([...rewritten.objects].flatMap(([id, object]) => (deployed.objects.has(id) ? [] : object)));
  const lost = destroyed.find((object) => made.has(object) && keptBy(old, object) > keptBy(rewritten, object));
  return lost && `The new code replaces an object that the old code keeps: ${lost}`;
}
