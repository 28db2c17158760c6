import {
  type Attribute,
  type Block,
  type Expression,
  hcl,
  type Reference,
  type Refusal,
  type TraversalStep,
} from 'tf-codemod';
import {
  argumentOf,
  arriving,
  describeSource,
  excerptWith,
  expectUpdateAt,
  fileAndLine,
  isBlankLiteral,
  isOutput,
  isRefusal,
  isSameCode,
  localValue,
  otherReaders,
  type Source,
  decidingSourcesOf,
} from '#analysis';
import { type IdKind, kindOf } from '../aws/id-kinds.js';
import { DEFAULT_KEY, lookupOfDefaultKey } from './default-key.js';
import { type Check, isIgnored } from './finding.js';

type KeySource = Extract<Source, { kind: 'resource' }>;

/** One name in a traversal, and what it becomes. */
interface Correction {
  readonly step: TraversalStep;
  readonly name: string;
  /** The reference to the default key that has the step, and must read a lookup of that key. */
  readonly defaultKey?: Reference | undefined;
}

const arnAttribute = ({ type }: KeySource): string => (type.endsWith('_alias') ? 'target_key_arn' : 'arn');

/** For an argument that AWS reports as the key's ARN: reads the ARN in place of these kinds. */
export function needsKeyArn(...kinds: readonly IdKind[]): Check {
  return (argument, hasRule) => {
    if (isIgnored(argument)) return undefined;
    const sources = decidingSourcesOf(argument.value);
    const wrong = sources.filter((source) => kinds.includes(kindOf(source) as IdKind));
    const faults = arriving(argument.value, [], wrong);
    if (faults.length === 0) return undefined;
    const literal = faults.find(({ kind }) => kind !== 'resource');
    if (literal) return writtenOut(argument, literal);
    return (change, context) => {
      const keys = faults as readonly KeySource[];
      const undeclared = keys.find(({ type, at }) => type === DEFAULT_KEY && !at.declaration);
      if (undeclared) return change.refuse(undeclaredKey(undeclared));
      const takesArn = (reader: Reference): boolean => {
        const holder = reader.closest('attribute') as Attribute;
        return testsPresence(reader) || (hasRule(holder) && context.isAllowed(reader));
      };
      const corrections = keys.map((key) => correctionFor(key, argument, sources, takesArn));
      const refusal = corrections.find(isRefusal);
      if (!refusal) {
        const byStep = new Map((corrections as Correction[]).map((correction) => [correction.step, correction]));
        for (const { step, name, defaultKey } of byStep.values()) {
          step.replaceWith(`.${name}`);
          defaultKey?.upTo(0).replaceWith(lookupOfDefaultKey(defaultKey, change));
        }
        // Other arguments that read the same value have the same fault, and are cured with this one.
        const others = keys.flatMap(({ through = [] }) => otherReaders(through));
        for (const reader of others.filter((each) => takesArn(each) && !testsPresence(each)))
          expectUpdateAt(reader, change);
      } else if (sources.length === 1 && isPlainAlias(argument, keys[0] as KeySource)) {
        const key = keys[0] as KeySource;
        const holder =
          key.type === DEFAULT_KEY
            ? hcl`${hcl.raw(lookupOfDefaultKey(key.at, change))}${hcl.join(key.at.steps.slice(0, -1), '')}`
            : key.at.upTo(key.at.steps.length - 1);
        argument.value.unwrapped.replaceWith(hcl`${holder}.${hcl.raw(arnAttribute(key))}`);
      } else return change.refuse(refusal);
      if (keys.some(({ type }) => type.endsWith('_alias') || type === DEFAULT_KEY))
        change.warn(
          'If the alias now points at another key than this resource was made with, the plan still replaces it, as it does today.',
        );
    };
  };
}

/** The lookup of a default key is repeated as that block is, and has its provider. */
function undeclaredKey({ at }: KeySource): Refusal {
  return {
    code: 'undeclared',
    reason: `The key comes from ${at.address}, which the module does not declare.`,
    hint: 'Add the missing declaration, or run on the whole module.',
    at,
  };
}

function correctionFor(
  key: KeySource,
  argument: Attribute,
  sources: readonly Source[],
  takesArn: (reader: Reference) => boolean,
): Correction | Refusal {
  const { through = [], at } = key;
  const own = lastStep(at, key.attribute);
  if (!own) {
    // The whole key is handed on, as by for_each, and the argument picks the attribute.
    const step = lastStep(argument.value.unwrapped, key.attribute);
    const areAlike = sources.every((other) => other.kind === 'resource' && other.type === key.type);
    return step && areAlike && key.type !== DEFAULT_KEY
      ? { step, name: arnAttribute(key) }
      : sharedValue(argument, key, at);
  }
  const last = through.findLastIndex(isOutput);
  // After the last output on the way comes its module's call, and then the code that reads it.
  const way = last < 0 ? through : through.slice(last + 2);
  const other = otherReaders(way).find((reader) => !takesArn(reader));
  if (other) return sharedValue(argument, key, other);
  if (last < 0) return { step: own, name: arnAttribute(key), defaultKey: key.type === DEFAULT_KEY ? at : undefined };
  // An output keeps its value, so another must give the ARN.
  const output = through[last] as Block;
  const reader = (way[0] ?? argument).find('reference', (each) => readsOutput(each, output));
  const [node] = reader;
  const step = node && lastStep(node, output.name);
  const name = arnOutput(output, key, own)?.name;
  return reader.length === 1 && step && name ? { step, name } : sharedValue(argument, key, output);
}

function lastStep(node: Expression, name: string): TraversalStep | undefined {
  const step = 'steps' in node ? node.steps.findLast((each) => each.name !== undefined) : undefined;
  return step?.name === name ? step : undefined;
}

/** Whether a reader only asks if there is a key, as `var.key != null` does. */
function testsPresence({ wrapped: { parent } }: Reference): boolean {
  return parent?.kind === 'binary' && [parent.left, parent.right].some(isBlankLiteral);
}

function readsOutput(reference: Reference, output: Block): boolean {
  const call = reference.module.block(reference.address);
  return reference.attribute === output.name && call !== undefined && call.module.calleeToRead(call) === output.module;
}

/** The output that is written as this one is, but reads the key's ARN at `step`. */
function arnOutput(output: Block, key: KeySource, step: TraversalStep): Block | undefined {
  const valueOf = (each: Block): Expression | undefined => argumentOf(each, 'value')?.value.unwrapped;
  const written = valueOf(output);
  if (!written?.contains(key.at) || key.type === DEFAULT_KEY) return undefined;
  const wanted = excerptWith(written, step, `.${arnAttribute(key)}`);
  return output.module.find('output', (other) => isSameCode(valueOf(other), wanted)).first();
}

/** Whether the argument is only another name for the reference, by way of locals, so that it can read the key itself. */
function isPlainAlias(argument: Attribute, { at, through = [], attribute }: KeySource): boolean {
  const isBare = ({ unwrapped }: Expression): boolean => unwrapped === at || localValue(unwrapped) !== undefined;
  return (
    at.steps.at(-1)?.name === attribute &&
    isBare(argument.value) &&
    through.every((holder) => holder.top?.keyword === 'locals' && isBare((holder as Attribute).value))
  );
}

function sharedValue(argument: Attribute, key: KeySource, other: Expression | Block): Refusal {
  return {
    code: 'shared-value',
    reason: `${argument.name} gets ${kindOf(key)?.name} from ${describeSource(key)} and needs the key's ARN. The same value serves ${fileAndLine(other)}, which may need it as it is.`,
    hint: `Pass the ${arnAttribute(key)} of ${key.type === DEFAULT_KEY ? 'an aws_kms_key lookup of ' : ''}${key.at.address} separately, and read that here.`,
    at: other,
  };
}

function writtenOut(argument: Attribute, source: Source): Refusal {
  return {
    code: 'literal-key',
    reason: `${argument.name} gets ${kindOf(source)?.name} as text, from ${describeSource(source)}. AWS reports the key's ARN, which that text does not give.`,
    hint: 'Write the ARN of the key there, or look the key up with the aws_kms_key data source and use its arn.',
    at: argument,
  };
}
