import { createHash } from 'node:crypto';
import type { Analysis } from '../../analysis/analysis.js';
import { render } from '../../edit/resolve.js';
import { addTo } from '../../model/groups.js';
import { pathIn } from '../../model/paths.js';
import { parseExpression } from '../../syntax/parser.js';
import { quote } from '../../syntax/quote.js';
import type { Addition, Change } from '../../tree/change.js';
import type { Module } from '../../tree/module.js';
import type { Publication } from '../../tree/state-changes.js';
import { markDone } from './done-upgrades.js';
import { RECORD, recordOf } from './record.js';
import { RecordedCode } from './recorded-code.js';
import { headerOf } from './versioned-file.js';

interface Published {
  readonly publication: Publication;
  readonly change: Change;
}

/**
 * An entry for the record of each module in which these changes of one round publish something. The roots in sight
 * have their moves and imports already, so the entry is done for them. `after` is the tree with the changes applied.
 */
export function newEntries(transform: string, changes: readonly Change[], after: Analysis): Addition[] {
  const byModule = new Map<Module, Published[]>();
  for (const change of changes)
    for (const publication of change.publications) addTo(byModule, publication.module, { publication, change });
  return [...byModule].flatMap(([module, published]) => {
    const { analysis, model } = module;
    const body = bodyOf(module, published, after);
    const earlier = recordOf(analysis.snapshot, model);
    const position = 'message' in earlier ? 0 : earlier.length;
    // A number alone would stand for different entries on two release branches.
    const id = `${transform}-${createHash('sha256').update(`${position} ${body}`).digest('hex').slice(0, 8)}`;
    const served = module.instances.filter(
      ({ deployment }) => deployment && !analysis.project.offLimits(deployment.root.dir),
    );
    const entry: Addition = {
      file: 'code',
      holder: model,
      path: pathIn(model.dir, RECORD.name),
      header: headerOf(RECORD),
      code: `upgrade ${quote(id)} {\n${body}\n}`,
    };
    return [entry, ...served.map((instance) => markDone(id, instance))];
  });
}

function bodyOf({ analysis, model }: Module, published: readonly Published[], after: Analysis): string {
  const rewritten = after.project.moduleAt(model.dir) ?? model;
  const readsNewCode = published.some(({ publication }) => publication.readsNewCode);
  // Old code may read a value that the change adds beside it.
  const code = new RecordedCode(analysis, readsNewCode ? [rewritten] : [model, rewritten]);
  const instructions = published.map(({ publication: { kind, label, expressions }, change }) => {
    const lines = Object.entries(expressions).flatMap(([name, value]) => {
      if (value === undefined) return [];
      const text = render(value, readsNewCode ? change.edits : undefined);
      code.add(parseExpression(`${text}\n`));
      return `${name} = ${text}\n`;
    });
    return `${kind} ${quote(label)} {\n${lines.join('')}}`;
  });
  const rekeys = published.flatMap(({ publication }) =>
    publication.kind === 'rekey' && !readsNewCode ? publication : [],
  );
  for (const { label } of rekeys) code.addInstancesOf(label);
  for (const { label, itemInputs } of rekeys) code.addWitnesses(label, itemInputs);
  const blocks = code.text;
  return [...new Set(instructions), ...(blocks.length > 0 ? [`code {\n${blocks.join('\n\n')}\n}`] : [])].join('\n\n');
}
