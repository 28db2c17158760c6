// The places that give a root's variables their values: files, flags and environment variables.
import { cached } from '../model/groups.js';
import { readSource, type Unreadable } from '../model/module.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Attribute } from '../syntax/ast.js';
import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression } from '../syntax/parser.js';
import { Source } from '../syntax/source.js';
import { stringValue, unknownValue } from '../values/construct.js';
import { equals } from '../values/equality.js';
import { attempt, EvaluationError } from '../values/errors.js';
import { mark, marksOf } from '../values/marks.js';
import { ANY_TEXT, fitsOutline } from '../values/outlines.js';
import { timingOf } from '../values/unknowns.js';
import type { Origin, Value } from '../values/value.js';
import { constantValue } from './variables.js';

/**
 * Computes a value that has been given. Outside a file, a variable with a primitive type or none takes the text as it
 * is, and any other reads it as HCL. Throws EvaluationError.
 */
export type Given = (takesText: boolean) => Value;

export interface ValueSource {
  /** Undefined only if it is certain that this source does not set the variable. */
  given(name: string): Given | undefined;
  /** The real paths of the variable files that it reads. */
  readonly files: readonly string[];
}

export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;

/** Several sources as one. Later ones win. */
export function layered(sources: readonly ValueSource[]): ValueSource {
  return {
    files: sources.flatMap(({ files }) => files),
    given: (name) => sources.findLast((source) => source.given(name))?.given(name),
  };
}

export const NO_VALUES: ValueSource = { files: [], given: () => undefined };

/** A source that may or may not apply, so that what it sets is not known. `what` names it, as for `unreadSource`. */
export function perhaps(source: ValueSource, what: string, details: Pick<Origin, 'place' | 'hint'>): ValueSource {
  return oneOf([source, NO_VALUES], what, details);
}

/** A source that is one of these. A value is known only where all of them agree on it. */
export function oneOf(
  sources: readonly ValueSource[],
  what: string,
  details: Pick<Origin, 'place' | 'hint'>,
): ValueSource {
  if (sources.length === 1) return sources[0] as ValueSource;
  return {
    files: [...new Set(sources.flatMap(({ files }) => files))],
    given(name) {
      const all = sources.flatMap((source) => source.given(name) ?? []);
      const unread = all.length > 0 ? unreadSource(what, details).given(name) : undefined;
      if (!unread || all.length < sources.length) return unread;
      return (takesText) => {
        const values = all.map((given) => attempt(() => given(takesText)));
        const [first] = values;
        const isKnown = (value: Value | EvaluationError | undefined): value is Value =>
          value !== undefined && !(value instanceof EvaluationError) && timingOf(value) === undefined;
        return isKnown(first) && values.every((value) => isKnown(value) && equals(value, first))
          ? first
          : unread(takesText);
      };
    },
  };
}

export function variableFile(snapshot: Snapshot, path: string): ValueSource {
  return { files: [path], given: (name) => givenIn(readSource(snapshot, path), snapshot.display(path), name) };
}

const assignmentsOf = new WeakMap<Source, ReadonlyMap<string, Attribute>>();

/** What the text of a variable file gives a variable. `file` names it for reports. */
export function givenIn(source: Source | Unreadable, file: string, name: string): Given | undefined {
  if (!(source instanceof Source)) {
    const { place, message: whyUnreadable } = source;
    const description = `${file}, which cannot be read`;
    return () => unknownValue('plan', marksOf({ kind: 'invalid', description, place, whyUnreadable }));
  }
  const index = (): Map<string, Attribute> =>
    new Map(source.file.items.flatMap((item) => (item.kind === 'attribute' ? [[item.name, item]] : [])));
  const attribute = cached(assignmentsOf, source, index).get(name);
  const origin: Origin = { kind: 'given', description: `var.${name} in ${file}` };
  return attribute && (() => mark(constantValue(attribute.value), marksOf(origin)));
}

/** `NAME=VALUE`. `describe` names the flag that has it, for reports. */
export function assignment(text: string, describe: (name: string) => string): ValueSource {
  return {
    files: [],
    given: (name) =>
      text.startsWith(`${name}=`) ? givenAsText(text.slice(name.length + 1), describe(name), true) : undefined,
  };
}

/** The `TF_VAR_*` among some environment variables. */
export function prefixedVariables(environment: EnvironmentVariables): ValueSource {
  return {
    files: [],
    given(name) {
      const text = environment[`TF_VAR_${name}`];
      return text === undefined ? undefined : givenAsText(text, `TF_VAR_${name}`, true);
    },
  };
}

/**
 * A source that cannot be read, and that may set each variable whose name fits an outline. `what` names it, as in
 * "var.zones, which `what` may set".
 */
export function unreadSource(
  what: string,
  details: Pick<Origin, 'place' | 'hint'> = {},
  names: string = ANY_TEXT,
): ValueSource {
  const origin = (name: string): Origin => ({
    kind: 'unset',
    description: `var.${name}, which ${what} may set`,
    ...details,
  });
  return {
    files: [],
    given: (name) => (fitsOutline(name, names) ? () => unknownValue('plan', marksOf(origin(name))) : undefined),
  };
}

export function givenAsText(text: string, description: string, isInNoFile: boolean = false): Given {
  return (takesText) => {
    const marks = marksOf({ kind: 'given', description, isInNoFile });
    if (takesText) return stringValue(text, marks, marks);
    try {
      return mark(constantValue(parseExpression(text)), marks);
    } catch (error) {
      if (error instanceof ParseError) throw new EvaluationError(`${description} is not valid HCL: ${error.message}`);
      throw error;
    }
  };
}
