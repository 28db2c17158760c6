import type { Analysis } from '../analysis/analysis.js';
import type { Root } from '../analysis/roots.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { keySuffix } from '../values/address.js';
import { objectOf } from '../verify/json.js';
import { markedTexts, textsIn } from './arguments.js';
import type { Configuration } from './configuration.js';
import type { Objects } from './objects.js';

/** Takes the secret keys out of a text with addresses. The code no longer shows where an old key came from, but the plan marks it. */
export function keyRedactor(
  analysis: Analysis,
  root: Root,
  { destroyed, created }: Objects,
  { variables, sensitiveVariables }: Configuration,
): (text: string) => string {
  const secrets = [
    ...destroyed.flatMap(({ values, change }) => markedTexts(values, change.beforeSensitive)),
    ...created.flatMap(({ values, change }) => markedTexts(values, change.afterSensitive)),
    ...sensitiveVariables.flatMap((name) => textsIn(objectOf(variables[name]).value)),
  ];
  const keys = new Set(secrets.map(keySuffix));
  const gate = gateOf({ analysis, model: root.module });
  return (text) =>
    text.includes('["')
      ? gate.redact(text.replace(/\["(?:[^"\\]|\\.)*"\]/g, (key) => (keys.has(key) ? '[(sensitive)]' : key)))
      : text;
}
