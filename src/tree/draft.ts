import { type Code, fragmentOf } from '../edit/fragment.js';
import { render } from '../edit/resolve.js';
import { cached } from '../model/groups.js';
import type * as ast from '../syntax/ast.js';
import { Source } from '../syntax/source.js';
import { signatureOf } from './code.js';
import type { Expression } from './expression.js';
import { File } from './file.js';
import type { Module } from './module.js';

const MAX_REMEMBERED = 5000;

const sources = new Map<string, Source>();
const drafts = new WeakMap<Module, Map<Source, Expression>>();

/**
 * New code as a node, so that it can be inspected and evaluated before it is written. It stands alone in a file that
 * does not exist, so it must never be edited, and no loop around its future place binds its names.
 */
export function draftOf(code: Code, module: Module): Expression {
  if (sources.size > MAX_REMEMBERED) sources.clear();
  const source = cached(sources, signatureOf(fragmentOf(code)), () => new Source('', `draft = (${render(code)}\n)\n`));
  const bySource = cached(drafts, module, () => new Map<Source, Expression>());
  return cached(bySource, source, () => {
    const { value } = source.file.items[0] as ast.Attribute;
    const file = new File(module, { path: source.path, source, role: 'primary' });
    return file.descend<Expression>((value as ast.Parentheses).expression);
  });
}
