// Whether two values may turn out equal, where they are known only after apply.
import { textOf } from '../values/convert.js';
import { deepMarks, originsOf } from '../values/marks.js';
import type { Value } from '../values/value.js';
import type { TraversalStep } from '../tree/steps.js';
import type { Iteration } from './iterations.js';
import type { Step } from './selection.js';
import { isKnownAfterApply } from './values.js';

/** Attributes that the provider makes up for each object. */
const GENERATED =
  /(^|_)(id|arn|ip|address|name|fqdn|url|uri|link|email|endpoint|identifier|output|result|hex|dec|b64_url|b64_std)$/;

/** Those among them that name something around the object, which its siblings may share. */
const SHARED =
  /(^|_)(owner|account|tenant|subscription|project|organization|vpc|zone|subnet|region|cluster)_(id|arn|name)$/;

export function isGenerated(attribute: string): boolean {
  return GENERATED.test(attribute);
}

/** Whether the instances of a resource may have the same value in an attribute that no argument sets. */
export function isSharedAttribute(attribute: string, type: string): boolean {
  const owner = SHARED.exec(attribute)?.[2];
  return owner === undefined ? !isGenerated(attribute) && !attribute.endsWith('s') : !type.endsWith(`_${owner}`);
}

/** What some steps pick, for a fingerprint. The `output` of a `terraform_data` repeats its `input`, so that is taken. */
export function underlyingValue(iteration: Iteration, start: Value, steps: readonly TraversalStep[]): Value {
  const value = iteration.follow(start, steps);
  const at = steps.findIndex((step) => step.kind === 'attribute' && step.name === 'output');
  const origins = at < 0 ? [] : originsOf([value.marks]);
  const echo = origins.find(({ description }) => /^terraform_data\..*\.output$/.test(description));
  if (!echo) return value;
  const input = iteration.follow(start, (steps as readonly Step[]).with(at, 'input'));
  let written = iteration.instance.module.argument(echo.description.slice(0, -'.output'.length), 'input')?.syntax.value;
  for (const step of steps.slice(at + 1)) {
    const properties = written?.kind === 'object' && step.kind === 'attribute' ? written.properties : [];
    written = properties.find(({ key }) => key.kind === 'bare-key' && key.name === step.name)?.value;
  }
  // The marks of a template do not show the text around the ids in it.
  return input.kind !== 'unknown' || written?.kind === 'traversal' ? input : value;
}

/** Numbers each attribute of each instance, so that two values with one fingerprint may be equal. */
export class Fingerprints {
  readonly #numbers = new Map<object, number>();

  of(value: Value): string {
    if ('entries' in value) return JSON.stringify([...value.entries].map(([name, each]) => [name, this.of(each)]));
    if ('elements' in value) return JSON.stringify(value.elements.map((each) => this.of(each)));
    if (value.kind !== 'unknown') return JSON.stringify(textOf(value) ?? null);
    if (value.attribute || !isKnownAfterApply(value)) return `#${this.#number(value.attribute ?? value)}`;
    const origins = originsOf([deepMarks(value)]).filter(({ kind }) => kind === 'resource' || kind === 'data');
    return origins
      .map((origin) => {
        const attribute = origin.description.slice(origin.description.lastIndexOf('.') + 1);
        return isGenerated(attribute) && !SHARED.test(attribute) ? String(this.#number(origin)) : origin.description;
      })
      .sort()
      .join();
  }

  #number(identity: object): number {
    if (!this.#numbers.has(identity)) this.#numbers.set(identity, this.#numbers.size);
    return this.#numbers.get(identity) as number;
  }
}
