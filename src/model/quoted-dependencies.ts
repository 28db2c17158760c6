import type { Attribute, Block, Node, Step, Template, Traversal } from '../syntax/ast.js';
import { cached } from './groups.js';

const ADDRESS = /^([A-Za-z_][\w-]*)((?:\.[\w-]+|\[\d+\])+)(?:\[".*|\.\*)?$/;

/** Whether an argument is the `depends_on` of a block that takes one. */
export function isDependsOn(block: Node, argument: Node): argument is Attribute {
  return (
    argument.kind === 'attribute' &&
    argument.name === 'depends_on' &&
    /^(resource|data|module|output|ephemeral)$/.test((block as Block).type)
  );
}

const traversals = new WeakMap<Template, Traversal | undefined>();

/** The address in a quoted entry of `depends_on`, with the spans that its parts have between the quotes. */
export function addressInQuotes(entry: Node): Traversal | undefined {
  if (entry.kind !== 'template' || entry.parts.length !== 1 || entry.heredoc) return undefined;
  return cached(traversals, entry, () => {
    const [part] = entry.parts;
    const [, name, rest] = (part?.kind === 'text' && ADDRESS.exec(part.value)) || [];
    if (name === undefined || rest === undefined) return undefined;
    const source = { kind: 'variable', name, start: entry.start + 1, end: entry.start + 1 + name.length } as const;
    const steps = Array.from(rest.matchAll(/\.([\w-]+)|\[(\d+)\]/g), (match): Step => {
      const start = source.end + match.index;
      const span = { start, end: start + match[0].length };
      const word = (match[1] ?? match[2]) as string;
      if (!/^\d+$/.test(word)) return { kind: 'attribute-step', name: word, ...span };
      const key = { kind: 'number', text: word, start: start + 1, end: start + 1 + word.length } as const;
      return { kind: 'index-step', key, legacy: match[1] !== undefined, ...span };
    });
    return { kind: 'traversal', source, steps, start: source.start, end: source.end + rest.length };
  });
}
