import type { Bindings } from '../../analysis/evaluator/evaluate.js';
import type { Repetition } from '../../analysis/expansion.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { type Gate, gateOf } from '../../analysis/secrets/gate.js';
import { unwrap } from '../../model/body.js';
import { rootOf, targetOf } from '../../model/references.js';
import type { Expression } from '../../syntax/ast.js';
import { joinAddress, keySuffix } from '../../values/address.js';
import { deepMarks } from '../../values/marks.js';
import { attributeOf } from '../../values/unknowns.js';
import { doubtful, notKnown, secretAddress } from '../evidence.js';
import type { ImportCommand, StateAttribute } from '../../tree/state-changes.js';
import type { ImportTarget } from './target.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';

/** The instances of a target in one module instance, where each must be written out by its key. */
export function literalInstances(target: ImportTarget, instance: ModuleInstance): readonly Repetition[] | Refusal {
  const { module, address } = target.block;
  for (let { link } = instance; link; link = link.parent.link) {
    if (!link.mayNotExist) continue;
    const { timing, marks } = link.parent.expand(link.call.address);
    const what = `the ${link.key === undefined ? 'lifecycle.enabled' : 'count'} of ${link.call.address}`;
    return doubtful(link.parent, what, marks) ?? notKnown(module, link.parent, what, timing ?? 'plan', marks);
  }
  const { timing, marks, instances } = target.expand(instance.deployed ?? instance);
  const what = `the set of instances of ${address}`;
  if (timing) return notKnown(module, instance, what, timing, marks);
  const gate = gateOf(module);
  const hasSecretKey = ({ bindings }: Repetition): boolean => {
    const each = bindings.get('each');
    const key = each && attributeOf(each, 'key');
    return key !== undefined && gate.whySecret(key) !== undefined;
  };
  if (instances.some(hasSecretKey)) return secretAddress(instance, `the imports of ${address}`);
  return doubtful(instance, what, marks) ?? instances;
}

export function addressOf(target: ImportTarget, instance: ModuleInstance, { key }: Repetition): string {
  return (
    target.recorded?.addressOf?.(instance, key) ??
    joinAddress(instance.address ?? '', target.block.address + keySuffix(key))
  );
}

/** The import of each instance, with as much of its id written out as the code and state give. */
export function literalImports(target: ImportTarget, instance: ModuleInstance): ImportCommand[] | Refusal {
  const repetitions = literalInstances(target, instance);
  if (isRefusal(repetitions)) return repetitions;
  const commands: ImportCommand[] = [];
  for (const repetition of repetitions) {
    const id: (string | StateAttribute)[] = [];
    for (const piece of piecesOf(target.id.syntax)) {
      const part = typeof piece === 'string' ? piece : partOf(target, instance, piece, repetition.bindings);
      if (isRefusal(part)) return part;
      const last = id.at(-1);
      if (typeof part === 'string' && typeof last === 'string') id[id.length - 1] = last + part;
      else id.push(part);
    }
    commands.push({ to: addressOf(target, instance, repetition), id });
  }
  return commands;
}

export function piecesOf(id: Expression): (string | Expression)[] {
  const inner = unwrap(id);
  if (inner.kind !== 'template' || inner.parts.some(({ kind }) => kind.endsWith('-directive'))) return [inner];
  return inner.parts.flatMap((part) =>
    part.kind === 'text' ? part.value : part.kind === 'interpolation' ? piecesOf(part.expression) : [],
  );
}

function partOf(
  { block }: ImportTarget,
  instance: ModuleInstance,
  piece: Expression,
  bindings: Bindings,
): string | StateAttribute | Refusal {
  const deployed = instance.deployed ?? instance;
  const value = deployed.evaluate(piece, bindings);
  const marks = deepMarks(value);
  const what = `the import id of ${block.address}`;
  const gate = gateOf(block.module);
  const why = gate.whySecret(value);
  if (why) {
    return {
      code: 'sensitive-id',
      reason: `A part of the import id of ${block.address} ${why}, and would have to be written out.`,
      hint: 'If it is no secret, wrap it in nonsensitive() and run again. Otherwise make this change by hand, with `terraform import`.',
    };
  }
  const text = gate.textOf(value);
  const doubt = doubtful(instance, what, marks);
  if (text !== undefined && !doubt) return text;
  const found = stateAttribute(gate, deployed, piece, bindings) ?? doubt;
  if (found) return found;
  // Whatever an id reads is deployed already, so it is only the value that we lack.
  const refusal = notKnown(block.module, instance, what, 'plan', marks);
  return refusal.code !== 'not-evaluated'
    ? refusal
    : {
        code: instance.deployed ? refusal.code : 'no-value',
        reason: `The import id of ${block.address} cannot be worked out from the code${instance.deployed ? ' and state' : ' alone'}.`,
        hint: instance.deployed ? 'Write its parts out, and run again.' : 'Pass --pull-state or --state.',
        needsPlanOf: instance.deployed ? undefined : instance.deployment?.name,
      };
}

/** For `TYPE.NAME.ATTRIBUTE` or `TYPE.NAME[KEY].ATTRIBUTE`, where state has it. */
function stateAttribute(
  gate: Gate,
  instance: ModuleInstance,
  piece: Expression,
  bindings: Bindings,
): StateAttribute | undefined {
  const root = rootOf(piece);
  if (piece.kind !== 'traversal' || root === undefined) return undefined;
  const { address, used } = targetOf(root, piece.steps);
  const steps = piece.steps.slice(used);
  const last = steps.pop();
  if (instance.module.block(address)?.syntax.type !== 'resource' || last?.kind !== 'attribute-step') return undefined;
  const { kind } = instance.expand(address);
  const absolute = joinAddress(instance.address ?? '', address);
  if (kind === 'single') return steps.length === 0 ? { address: absolute, attribute: last.name } : undefined;
  const [step] = steps;
  const key = steps.length === 1 && step?.kind === 'index-step' ? instance.evaluate(step.key, bindings) : undefined;
  const text = key && gate.textOf(key);
  if (text === undefined) return undefined;
  return { address: absolute + keySuffix(kind === 'count' ? Number(text) : text), attribute: last.name };
}
