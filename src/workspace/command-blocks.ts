import { orInvalid } from '../analysis/lazy.js';
import { type StateInstance, StateReader } from '../analysis/state-file.js';
import { diskReader } from '../host/disk.js';
import { pullState, type Target } from '../host/terraform.js';
import type { ChangedText } from '../host/target.js';
import { pathIn } from '../model/paths.js';
import { quote } from '../syntax/quote.js';
import { formatAddress } from '../values/address.js';
import { textOf } from '../values/convert.js';
import { fromJson } from '../values/json.js';
import { canonical } from '../values/address-text.js';
import { Moves } from '../verify/moves.js';
import type { Effect } from '../migrate/effects.js';

/**
 * Blocks that do what a deployment's script does, for the scratch copy alone: running the script would write state.
 * `missing` is what an import's id needs and state does not hold.
 */
export async function blocksForCommands(
  program: string,
  target: Target,
  { commands }: Effect,
): Promise<ChangedText[] | { missing: string }> {
  const blocks = commands.moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`);
  const deployed = new Map<string, StateInstance>();
  if (commands.imports.length > 0) {
    const named = target.stateFile === undefined ? undefined : diskReader.readDocument(target.stateFile);
    const bytes = named?.bytes ?? (await pullState(program, target));
    const moves = new Moves(commands.moves);
    for (const instance of new StateReader().read(bytes, `the state of ${target.dir}`).instances)
      if (instance.status !== 'deposed')
        deployed.set(moves.follow(formatAddress(instance.segments)).destination, instance);
  }
  for (const { to, id } of commands.imports) {
    let text = '';
    for (const part of id) {
      if (typeof part === 'string') {
        text += part;
        continue;
      }
      const instance = deployed.get(canonical(part.address));
      const held = textOf(orInvalid(part.address, undefined, () => fromJson(instance?.attribute(part.attribute))));
      if (held === undefined) return { missing: `${part.address}.${part.attribute}` };
      text += held;
    }
    blocks.push(`import {\n  to = ${to}\n  id = ${quote(text)}\n}\n`);
  }
  const path = pathIn(target.dir, 'tf-codemod-state-commands.tf');
  return blocks.length > 0 ? [{ path, after: blocks.join('\n') }] : [];
}
