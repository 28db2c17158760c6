// No `count` can test an input that some callers make in the same apply and others leave out. Those callers can say that they pass one.
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { instancesOf } from '../../../flow/iterations.js';
import { behindLocals } from '../../../flow/locals.js';
import { isKnownAfterApply } from '../../../flow/values.js';
import type { Block } from '../../../tree/block.js';
import { copyOf } from '../../../tree/copy.js';
import type { Expression } from '../../../tree/expression.js';
import { fileRefusal } from '../../../tree/guards.js';
import { conditionOf } from '../existence.js';
import type { Setting } from '../extraction.js';
import { applyFormula, applyToValue } from '../formulas.js';
import type { Split } from '../split.js';
import { passedTo } from '../terms.js';
import type { WrittenSetting } from './read.js';

/** The setting with a condition that can be planned, if its own cannot and a new input of its module helps. */
export function switchedByCallers(setting: WrittenSetting): WrittenSetting | undefined {
  const { split, conditions } = setting;
  const value = split.parent.attribute(split.nested)?.value;
  if (!value || conditions.length === 0 || !isLateIn(split.parent, testOf(split, value))) return undefined;
  const code = switchedTestOf(split, value);
  return code && { ...setting, conditions: [conditionOf([value], () => code)] };
}

function testOf({ extraction }: Split<Setting>, value: Expression): Fragment {
  return applyToValue(extraction.when ?? 'true', value).code;
}

function isLateIn(block: Block, code: Fragment): boolean {
  return instancesOf(block).some((each) => isKnownAfterApply(each.valueOf(code)));
}

/** Adds the switch beside the variable that `value` reads, and sets it in each call that passes a late value. */
function switchedTestOf(split: Split<Setting>, value: Expression): Fragment | undefined {
  const input = behindLocals(value);
  const variable = input.kind === 'reference' ? input.module.block(input.address) : undefined;
  const passed = passedTo(input)?.filter((each) => each !== undefined);
  if (!variable || !passed || [variable, ...passed].some(({ file }) => fileRefusal(file))) return undefined;

  const added = split.change.declare('var', ['has', variable.name], variable.module);
  for (const argument of passed) {
    const [call, own] = [argument.top as Block, testOf(split, argument)];
    const isLate = (code: Fragment): boolean => isLateIn(call, code);
    if (!isLate(hcl`${argument}`)) continue;
    const test = isLate(own) ? switchedTestOf(split, argument) : own;
    if (!test) return undefined;
    call.attribute(variable.name)?.insertAfter(hcl`${hcl.raw(added.name)} = ${test}`);
  }
  variable.insertAfter(hcl.body`variable ${added.name} {
      description = ${`Set this with a ${variable.name} that is not known until the apply.`}
      type = bool
      default = false
    }`);
  split.change.warn(
    `No count can test a ${variable.name} that is known only after apply, so a caller that passes one now sets ${added.name} too. Add and remove the two together, or the plan fails.`,
  );
  // Without the switch, any value may come, whatever the callers pass today.
  const plain = applyFormula(split.extraction.when ?? 'true', () => ({ code: copyOf(input) }), input.module);
  return hcl`${added.ref()} ? true : ${plain.code}`;
}
