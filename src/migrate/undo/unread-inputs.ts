import type { Analysis } from '../../analysis/analysis.js';
import { attributeIn } from '../../model/body.js';
import { RESERVED_VARIABLES } from '../../model/validity.js';
import { Source } from '../../syntax/source.js';
import { isSequence } from '../../values/contents.js';
import { columnsOf, textsOf } from './items.js';
import type { UnreadSource } from './presence.js';

/** Whether a module that cannot be read is given other lists than before. */
export function hasOtherInputs(before: Analysis, now: Analysis, unread: UnreadSource): boolean {
  return inputsOf(before, unread) !== inputsOf(now, unread);
}

/** Without its module, all that is known of a unit's inputs is their code. */
function inputsOf(analysis: Analysis, { dir, call }: UnreadSource): string | undefined {
  const { project, remote, snapshot } = analysis;
  if (call === undefined) {
    const unit = remote.units.find((each) => each.dir === dir)?.units[0];
    const file = unit && snapshot.source(unit.path);
    const inputs = file instanceof Source && !file.error ? attributeIn(file.file, 'inputs') : undefined;
    return inputs && (file as Source).text.slice(inputs.start, inputs.end).replaceAll('\r\n', '\n');
  }
  const caller = project.moduleAt(dir);
  const block = caller?.block(call);
  if (!caller || !block) return undefined;
  const inputs = block.syntax.items
    .filter((item) => item.kind === 'attribute')
    .filter(({ name }) => !RESERVED_VARIABLES.has(name));
  const lists = analysis.instancesOf(caller).flatMap((instance) =>
    instance.expand(call).instances.flatMap(({ bindings }) =>
      inputs.flatMap(({ name, value }) => {
        const list = instance.evaluate(value, bindings);
        return isSequence(list) ? columnsOf(list.elements, name).map(([id, column]) => id + textsOf(column)) : [];
      }),
    ),
  );
  return lists.sort().join('\n');
}
