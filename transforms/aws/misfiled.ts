import type { Attribute, Reference, Refusal } from 'tf-codemod';
import {
  addTo,
  arriving,
  describeSource,
  libraryRefusal,
  listed,
  type Path,
  type Source,
  decidingSourcesOf,
  whyLibrary,
} from '#analysis';
import { type IdKind, kindOf } from './id-kinds.js';

/** The argument that a source's value belongs under; undefined if that is not known. */
type Filing = (source: Source) => string | undefined;

/** The argument that the value of `attribute` belongs under: its own name unless some of it is shown to be wrong. */
export function rightName(attribute: Attribute, path: Path, filing: Filing): string | Refusal {
  const sources = decidingSourcesOf(attribute.value, path);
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
    const call = doubt.at.kind === 'reference' ? doubt.at.module.block((doubt.at as Reference).address) : undefined;
    const wayToKnow = isUnset ? 'Give its value with --var-file or --env.' : call?.module.whyUnread(call);
    return {
      code: 'unknown-kind',
      reason: `${known}, and also a value from ${place}, whose kind nothing shows.`,
      hint: wayToKnow === undefined ? byHand : `${wayToKnow} ${byHand}`,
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
