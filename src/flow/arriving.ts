import { argumentOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { deepMarks, originsOf } from '../values/marks.js';
import { partsOf, type Path } from './paths.js';
import type { Source } from './sources.js';
import { valuesOf } from './values.js';

/**
 * Those of an expression's sources whose value really gets there. Code such as `type == "nat" ? id : null` lets only
 * some through, so a source behind a condition or a key counts only if some instance has its value.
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
