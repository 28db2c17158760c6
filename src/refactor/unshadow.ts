import type * as ast from '../syntax/ast.js';
import type { Block } from '../tree/block.js';
import { binderOf } from '../tree/expression.js';
import type { Node } from '../tree/node.js';
import { loopName } from './loop-names.js';

/** Renames the loop variables and iterators called `name` around these nodes, which would capture a new reference there. */
export function unshadow(name: string, nodes: readonly Node[]): void {
  const done = new Set<ast.Node>();
  for (const node of nodes) {
    for (let path = node.syntaxPath, binder = binderOf(name, path); binder; binder = binderOf(name, path)) {
      path = path.slice(0, path.indexOf(binder) + 1);
      if (done.has(binder)) continue;
      done.add(binder);
      const holder = node.file.descend(
        path.findLast(({ kind }) => kind === 'attribute' || kind === 'block') as ast.Node,
      );
      const other = loopName(`item${done.size > 1 ? done.size : ''}`, holder, ...holder.find('expression'));
      for (const use of holder.find('name', { root: name }))
        if (binderOf(name, use.syntaxPath) === binder) use.upTo(0).replaceWith(other);
      if (binder.kind === 'block') (holder as Block).set('iterator', other);
      else
        for (const variable of [binder.keyVariable, binder.valueVariable])
          if (variable?.name === name) holder.replacePart(variable, other);
    }
  }
}
