// Under --publish, the callers out of sight are served by a record, from which each works out its own moves and imports.
import type { Code } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { expressionOf } from '../../tree/code.js';
import { appendRefusal } from '../../tree/guards.js';
import type { Module } from '../../tree/module.js';
import type { Refusal } from '../../tree/refusal.js';
import type { Publication } from '../../tree/state-changes.js';
import { pathIn } from '../../model/paths.js';
import { IF_UNDEPLOYED, unseenCallers } from '../evidence.js';
import { RECORD, recordOf } from './record.js';
import { RecordedCode } from './recorded-code.js';

/** A block's keys for any caller, as code in its module: the new key at each old position, or the old key by the new one. */
export type KeysCode = ({ readonly keys: Code } | { readonly oldKeys: Code }) & {
  /** Whether it reads the module as the change leaves it, and not as it was. */
  readonly readsNewCode?: boolean;
};

/** Whether a module's record serves its callers out of sight. No record reaches a possible caller in the work tree. */
export function isPublished({ analysis, model }: Module): boolean {
  const library = analysis.options.publish ? analysis.reachOf(model).library : undefined;
  return library !== undefined && !analysis.roots.possibleCallerOf(library.module);
}

/** Why callers would go without moves or imports that a record could give them; undefined if all are served. */
export function unservedCallers(module: Module, needed: 'moves' | 'imports'): Refusal | undefined {
  if (module.analysis.options.undeployed || isPublished(module)) return undefined;
  const hint = `If it is released for others to call, pass --publish, which records their ${needed}. ${IF_UNDEPLOYED.hint}`;
  return unseenCallers(module, needed, { hint, flag: { name: 'publish' } });
}

export function rekeyPublication({ module, address }: Block, code: KeysCode): Publication | Refusal {
  const expressions = 'keys' in code ? { keys: code.keys } : { old_keys: code.oldKeys };
  const { readsNewCode = false } = code;
  return checked({ module, kind: 'rekey', label: address, expressions, readsNewCode });
}

/** Records the variable through which callers pin the positions of `keys`. */
export function publishPins(change: Change, module: Module, variable: string, keys: Code, beside?: string): void {
  const expressions = { keys, beside: beside === undefined ? undefined : hcl`${beside}` };
  change.publish(checked({ module, kind: 'pins', label: variable, expressions }));
}

/** The publication, or why its module's record cannot take it. */
export function checked(publication: Omit<Publication, 'itemInputs'>): Publication | Refusal {
  const { module, kind, label, expressions, readsNewCode } = publication;
  const { analysis, model, session } = module;
  const record = recordOf(analysis.snapshot, model);
  if ('message' in record) {
    return {
      code: 'unreadable-file',
      reason: `${analysis.snapshot.display(record.path)} needs a new entry, and cannot be read. ${record.message}`,
      hint: 'Run again once it can be read.',
      place: record.place,
    };
  }
  const code = new RecordedCode(analysis, [model]);
  for (const each of Object.values(expressions)) if (each !== undefined) code.add(expressionOf(each));
  // Code that had its keys already needed them at plan time before.
  const itemInputs = kind === 'rekey' && !readsNewCode ? code.itemInputs : [];
  if (kind === 'rekey') code.addInstancesOf(label);
  return code.obstacle ?? appendRefusal(session, pathIn(model.dir, RECORD.name)) ?? { ...publication, itemInputs };
}
