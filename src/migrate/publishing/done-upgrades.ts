// A root's list of the upgrades whose moves and imports were written for it. It outlasts those, so that they are not
// worked out again from inputs that have changed since.
import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { followMoves } from '../../analysis/moved-blocks.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { attributeIn, stringIn } from '../../model/body.js';
import { DONE_UPGRADES_FILE } from '../../model/file-names.js';
import type { Unreadable } from '../../model/module.js';
import { pathIn, relativePath } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import type { Addition } from '../../tree/change.js';
import { joinAddress } from '../../values/address.js';
import { Damage, type FileKind, headerOf, labelOf, readBlocks } from './versioned-file.js';

export const DONE_UPGRADES: FileKind = {
  name: DONE_UPGRADES_FILE,
  format: 1,
  comment: [
    'The upgrades of called modules that each deployment has its moves and imports for. `tf-codemod upgrade` and',
    '`tf-codemod check` read this file where they have no state. Terraform does not. Commit it, and keep it.',
  ],
  repair: 'Restore it from your history.',
};

/** An entry of a record, for one call in one deployment. A text is empty where there is nothing to say. */
export interface Done {
  readonly id: string;
  /** The calls from the root, without keys: an instance that is added later starts on the new code. */
  readonly module: string;
  readonly unit: string;
  readonly workspace: string;
  readonly variable_files: string;
}

const ARGUMENTS = ['module', 'unit', 'workspace', 'variable_files'] as const;

export function doneUpgradesOf({ snapshot }: Analysis, rootDir: string): Done[] | Unreadable {
  return readBlocks(snapshot, rootDir, DONE_UPGRADES, doneIn);
}

function doneIn(block: Block): Done {
  if (block.type !== 'done') throw new Damage(block, 'it holds only done blocks');
  const id = labelOf(block, ARGUMENTS);
  const [module = '', unit = '', workspace = '', files = ''] = ARGUMENTS.map((name) => {
    const text = stringIn(block, name);
    if (text === undefined && attributeIn(block, name)) throw new Damage(block, `its ${name} must be a string`);
    return text;
  });
  return { id, module, unit, workspace, variable_files: files };
}

function callsTo({ link }: ModuleInstance): string {
  return link ? joinAddress(callsTo(link.parent), link.call.address) : '';
}

function doneFor(id: string, instance: ModuleInstance): Done {
  const { root, dir, workspace = '', files } = instance.deployment as Deployment;
  return {
    id,
    module: callsTo(instance),
    unit: relativePath(root.dir, dir),
    workspace,
    variable_files: files.map((file) => relativePath(dir, file)).join(', '),
  };
}

/** Whether the root of an instance lists an entry as done for it. A workspace that is not named stands for all. */
export function isDone(analysis: Analysis, id: string, instance: ModuleInstance): boolean {
  const { root } = instance.deployment as Deployment;
  const all = doneUpgradesOf(analysis, root.dir);
  const wanted = doneFor(id, instance);
  const renamed = (calls: string): string =>
    followMoves(
      analysis.project,
      root,
      (calls.match(/module\.[^.]+/g) ?? []).map((name) => ({ name })),
    )
      .map(({ name }) => name)
      .join('.');
  return (
    Array.isArray(all) &&
    all.some(
      (done) =>
        done.id === id &&
        done.unit === wanted.unit &&
        done.variable_files === wanted.variable_files &&
        (done.workspace === wanted.workspace || done.workspace === '' || wanted.workspace === '') &&
        (done.module === wanted.module || renamed(done.module) === wanted.module),
    )
  );
}

/** Lists an entry as done for an instance that has a deployment. */
export function markDone(id: string, instance: ModuleInstance): Addition {
  const { root } = instance.deployment as Deployment;
  const done = doneFor(id, instance);
  const lines = ARGUMENTS.flatMap((name) => (done[name] === '' ? [] : `  ${name} = ${render(hcl`${done[name]}`)}\n`));
  return {
    file: 'code',
    holder: root,
    path: pathIn(root.dir, DONE_UPGRADES.name),
    header: headerOf(DONE_UPGRADES),
    code: `done ${render(hcl`${id}`)} {${lines.length > 0 ? '\n' : ''}${lines.join('')}}`,
  };
}
