// A part of a block may have to stay in the parent, as an argument.
import { hcl } from '../../../edit/hcl.js';
import { atMostOneOf } from '../existence.js';
import { applyFormula } from '../formulas.js';
import { withMeanings } from '../origin.js';
import { constant, either } from '../terms.js';
import { OldBody } from './old-body.js';
import type { WrittenSetting } from './read.js';

export function leaveInParent(setting: WrittenSetting): void {
  const { change, parent, extraction } = setting.split;
  const [block] = setting.written;
  for (const [name, formula] of Object.entries(extraction.leaves ?? {})) {
    if (!block || parent.has(name)) continue;
    const value = applyFormula(formula, new OldBody(setting.holder, withMeanings(setting, [])).operands, parent.module);
    const condition = atMostOneOf(block)?.condition;
    const { code, literal } = condition ? either({ code: condition.code() }, value, constant(null)) : value;
    if (literal === null) continue;
    block.node.insertBefore(hcl`${hcl.raw(name)} = ${code}`);
    change.expect('updates', parent, { arguments: [name] });
  }
}
