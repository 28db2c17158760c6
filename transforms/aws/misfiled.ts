import type { Attribute, Expression, Refusal } from 'tf-codemod';
import {
  addTo,
  argumentOf,
  deepMarks,
  libraryRefusal,
  listed,
  originsOf,
  partsOf,
  type Path,
  type Source,
  sourcesOf,
  valuesOf,
  whyLibrary,
  describeSource,
} from '#analysis';
import { type IdKind, kindOf } from './id-kinds.js';

/** The argument that a source's value belongs under; undefined if that is not known. */
type Filing = (source: Source) => string | undefined;

/** The argument that the value of `attribute` belongs under: its own name unless some of it is shown to be wrong. */
export function rightName(attribute: Attribute, path: Path, filing: Filing): string | Refusal {
  const sources = sourcesOf(attribute.value, path);
  const wrong = sources.filter((source) => (filing(source) ?? attribute.name) !== attribute.name);
  const [fault] = arriving(attribute.value, path, wrong);
  if (!fault) return attribute.name;
  const name = filing(fault) as string;
  if (sources.some((source) => (filing(source) ?? name) !== name))
    return mixedKinds(
      attribute,
      sources.filter((source) => filing(source) !== undefined),
    );
  const unknown = sources.filter((source) => filing(source) === undefined);
  const doubt = unknown.find(({ kind }) => kind !== 'unseen') ?? unknown[0];
  return doubt ? unknownKind(attribute, fault, doubt, name) : name;
}

/**
 * The sources that get to an expression. Code that sorts its input, as `type == "nat" ? id : null` does, is right
 * though every kind flows towards it, so a selected source counts only if some instance has its value.
 */
export function arriving(expression: Expression, path: Path, sources: readonly Source[]): readonly Source[] {
  if (!sources.some(({ isSelected }) => isSelected)) return sources;
  const { texts, origins } = evidenceOf(expression, path);
  if (origins.some(({ kind }) => kind === 'unsupported' || kind === 'invalid')) return sources;
  const read = new Set(origins.map(({ description }) => description));
  const isOpen = origins.some(({ kind }) => kind === 'unset');
  const arrives = (source: Source): boolean => {
    if (source.kind === 'text') return isOpen || texts.has(source.text);
    if (source.kind !== 'resource') return true;
    const [name = ''] = source.attribute.split('.');
    if (read.has(source.at.address) || read.has(`${source.at.address}.${name}`)) return true;
    // An attribute that the resource sets has the value of that argument.
    const block = source.at.module.block(source.at.address);
    const argument = block && argumentOf(block, name);
    const own = argument && evidenceOf(argument.value, []);
    return (
      own !== undefined &&
      ([...own.texts].some((text) => texts.has(text)) || own.origins.some(({ description }) => read.has(description)))
    );
  };
  return sources.filter((source) => !source.isSelected || arrives(source));
}

/** The strings that an expression gives in any instance, and what its unknown values rest on. */
function evidenceOf(expression: Expression, path: Path): { texts: Set<string>; origins: ReturnType<typeof originsOf> } {
  const parts = valuesOf(expression)
    .flatMap((value) => partsOf(value, path))
    .filter((part) => typeof part !== 'string');
  return {
    texts: new Set(parts.flatMap((part) => (part.kind === 'string' ? part.value : []))),
    origins: originsOf(parts.filter(({ kind }) => kind === 'unknown').map(deepMarks)),
  };
}

function mixedKinds(attribute: Attribute, sources: readonly Source[]): Refusal {
  const byKind = new Map<IdKind | undefined, string[]>();
  for (const source of sources) addTo(byKind, kindOf(source), describeSource(source));
  const kinds = [...byKind].map(([kind, places]) => `${kind?.name ?? 'a name'} from ${listed(places, 10)}`);
  return {
    code: 'mixed-kinds',
    reason: `${attribute.name} gets ${kinds.join('; and ')}. No one argument takes them all.`,
    hint: 'Give each kind its own argument, and its own variable if callers pass it; an argument that is null counts as unset.',
    at: attribute,
  };
}

function unknownKind(attribute: Attribute, fault: Source, doubt: Source, name: string): Refusal {
  const known = `${attribute.name} gets ${kindOf(fault)?.name} from ${describeSource(fault)}, which belongs under ${name}`;
  const byHand = `If that belongs under ${name} too, rename the argument by hand.`;
  if (doubt.kind !== 'unseen') {
    const place = describeSource({ ...doubt, caller: undefined });
    const isUnset = doubt.at.top === doubt.at && doubt.at.top.keyword === 'variable';
    return {
      code: 'unknown-kind',
      reason: `${known}, and also a value from ${place}, whose kind nothing shows.`,
      hint: isUnset ? `Give its value with --var-file or --env. ${byHand}` : byHand,
      at: doubt.at,
    };
  }
  const { module, top } = doubt.at;
  const reason = `${known}. It also reads ${top?.address}, and the module ${whyLibrary(module)}: callers out of sight may pass another kind.`;
  return {
    ...libraryRefusal(module, reason, 'If every caller passes that kind, rename the argument by hand.'),
    at: doubt.at,
  };
}
