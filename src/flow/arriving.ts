import { argumentOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { deepMarks, originsOf } from '../values/marks.js';
import type { Value } from '../values/value.js';
import { partsOf, type Path } from './paths.js';
import { idOf } from './premises.js';
import { attributeBehind } from './sameness.js';
import { type Source, sourcesByTags } from './sources.js';
import { valuesOf } from './values.js';

/**
 * Those of an expression's sources whose value really gets there. Code such as `type == "nat" ? id : null` lets only
 * some through, so a source behind a condition or a key counts only if some instance has its value.
 */
export function arriving(expression: Expression, path: Path, sources: readonly Source[]): readonly Source[] {
  const candidates = seenInValues(expression, path, sources);
  if (candidates.length === 0) return candidates;
  // A value that rests on an open choice seems to hold every option, so the tags in the code must tell them apart.
  const passing = new Set(sourcesByTags(expression, path).map(identityOf));
  if (candidates.every((source) => passing.has(identityOf(source)))) return candidates;
  const values = expression.module.instances.flatMap((instance) => expression.valuesIn(instance.withIdentities));
  const parts = partsIn(values, path);
  return candidates.filter((source) => passing.has(identityOf(source)) || isCertain(source, parts));
}

function identityOf(source: Source): string {
  const detail = source.kind === 'text' ? source.text : source.kind === 'resource' ? source.attribute : '';
  return `${idOf(source.at)} ${idOf(source.caller ?? source.at)} ${detail}`;
}

/** Whether one of these parts is the value of this source, and no open choice has a say in that. */
function isCertain(source: Source, parts: readonly Value[]): boolean {
  return parts.some((part) => {
    if (source.kind === 'text') return part.kind === 'string' && part.value === source.text;
    return source.kind === 'resource' && attributeBehind(part)?.address === source.at.address;
  });
}

function seenInValues(expression: Expression, path: Path, sources: readonly Source[]): readonly Source[] {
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

function partsIn(values: readonly Value[], path: Path): Value[] {
  return values.flatMap((value) => partsOf(value, path)).filter((part) => typeof part !== 'string');
}

/** The strings that an expression gives in any instance, and what its unknown values rest on. */
function evidenceOf(expression: Expression, path: Path): { texts: Set<string>; origins: ReturnType<typeof originsOf> } {
  const parts = partsIn(valuesOf(expression), path);
  return {
    texts: new Set(parts.flatMap((part) => (part.kind === 'string' ? part.value : []))),
    origins: originsOf(parts.filter(({ kind }) => kind === 'unknown').map(deepMarks)),
  };
}
