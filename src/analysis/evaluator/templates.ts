import type { Template, TemplatePart } from '../../syntax/ast.js';
import { BOOL, STRING, stringValue, unknownValue } from '../../values/construct.js';
import { convertPresent } from '../../values/convert.js';
import { attempt } from '../../values/errors.js';
import { checkLength, spendOnText } from '../../values/limits.js';
import { Derivation } from '../../values/lineage.js';
import { joinAll, UNMARKED } from '../../values/marks.js';
import { outlinesOfJoined } from '../../values/outlines.js';
import { worstTiming } from '../../values/unknowns.js';
import { LINEAGE, type Marks, type Timing, type Value } from '../../values/value.js';
import { loop } from './loops.js';
import { reachedBy, type Scope } from './scope.js';

export function evaluateTemplate(node: Template, scope: Scope): Value {
  const first = node.parts[0];
  if (node.parts.length === 1 && first?.kind === 'text') return stringValue(first.value, UNMARKED, node);
  if (first?.kind === 'interpolation' && isWrapper(node)) return scope.evaluate(first.expression);

  const marks = new Set<Marks>();
  let timing: Timing | undefined;
  let text = '';
  /** The text so far, up to its last unknown part. */
  const head: (string | Value)[] = [];
  const interpolated: Value[] = [];
  let hasUnknownDirective = false;
  const use = (value: Value): Value => {
    marks.add(value.marks);
    if (value.kind === 'unknown') timing = worstTiming(timing, value.timing);
    return value;
  };
  const render = (parts: readonly TemplatePart[]): void => {
    for (const part of parts) {
      if (part.kind === 'text') text += part.value;
      else if (part.kind === 'interpolation') {
        const value = use(convertPresent(scope.evaluate(part.expression), STRING, 'an interpolated value'));
        interpolated.push(value);
        if (value.kind === 'string') text += value.value;
        else {
          head.push(text, value);
          text = '';
        }
      } else if (part.kind === 'for-directive') {
        loop(part, use(scope.evaluate(part.collection)), scope, () => render(part.parts));
        hasUnknownDirective ||= timing !== undefined;
      } else {
        const condition = use(convertPresent(scope.evaluate(part.condition), BOOL, 'the condition'));
        hasUnknownDirective ||= condition.kind !== 'bool';
        if (condition.kind === 'bool')
          reachedBy(condition.marks, () => render(condition.value ? part.whenTrue : part.whenFalse));
        else for (const branch of [part.whenTrue, part.whenFalse]) attempt(() => render(branch));
      }
      checkLength(text.length);
    }
  };
  render(node.parts);
  spendOnText(text.length);
  const lineage = interpolated.length > 0 ? new Derivation('joined', interpolated) : node;
  if (!timing) return stringValue(text, joinAll(marks), lineage);
  const outlines = hasUnknownDirective ? undefined : outlinesOfJoined([...head, text]);
  return unknownValue(timing, joinAll(marks), { type: STRING, outlines, [LINEAGE]: lineage });
}

/** Whether this is `"${x}"`, which gives x itself and not its text. Spaces that `~` strips still make it text. */
export function isWrapper({ parts, heredoc, start, end }: Template): boolean {
  const first = parts[0];
  if (parts.length !== 1 || first?.kind !== 'interpolation' || heredoc) return false;
  return first.start <= start + 1 && first.end >= end - 1;
}
