import { append } from '../../edit/edits.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { File } from '../../tree/file.js';
import type { Node } from '../../tree/node.js';

type Write = (lines: readonly Fragment[]) => void;

/** The new lines of one change, gathered by place. Modules that share a file through a symlink get each line once. */
export class Insertions {
  readonly #places = new Map<Node['syntax'], { lines: Fragment[]; write: Write }>();

  constructor(private readonly change: Change) {}

  after(neighbour: Attribute | Block, line: Fragment): void {
    this.#add(neighbour, line, (lines) => {
      overlapAt(neighbour);
      for (const each of lines) neighbour.insertAfter(each);
    });
  }

  before(block: Block, line: Fragment): void {
    this.#add(block, line, (lines) => {
      for (const each of lines) block.insertBefore(each);
    });
  }

  /** Sets a variable in a variable file, or in the `inputs` of a Terragrunt file. */
  setIn(file: File, line: Fragment): void {
    this.#add(file, line, (lines) => {
      const inputs = file.children.find(
        (item): item is Attribute => item.kind === 'attribute' && item.name === 'inputs',
      );
      const body = hcl.join(lines, '\n');
      const object = hcl.body`{
          ${body}
        }`;
      if (file.model.role === 'variables') return file.append(body);
      if (!inputs) {
        const last = file.children.at(-1);
        if (last) overlapAt(last);
        return file.record(append(file.model.source, file.syntaxPath, hcl`inputs = ${object}`, { apart: true }));
      }
      const { value } = inputs;
      const merged = value.kind === 'call' && value.name === 'merge' && !value.expands ? value.args : [];
      const last = [...(merged.at(-1) ?? value).properties()].at(-1);
      if (last) for (const each of lines) last.insertAfter(each);
      else if (merged.length > 0) merged.at(-1)?.insertAfter(object);
      else value.replaceWith(value.kind === 'object' ? object : hcl`merge(${value}, ${object})`);
    });
  }

  write(): void {
    for (const { lines, write } of this.#places.values()) write(distinct(lines));
  }

  #add(place: Node, line: Fragment, write: Write): void {
    this.change.files.add(place.file);
    cached(this.#places, place.syntax, () => ({ lines: [], write })).lines.push(line);
  }
}

function distinct(lines: readonly Fragment[]): readonly Fragment[] {
  return lines.length > 1 ? [...new Map(lines.map((line) => [render(line), line])).values()] : lines;
}

/**
 * An edit that changes nothing, but overlaps that of another change which adds pins at the same place. That change is
 * then made anew afterwards, and finds these pins there.
 */
function overlapAt(node: Node): void {
  // Keys that the same change adds beside a local value make this very edit, and another in the name would clash with it.
  const attribute = node as Attribute;
  if (node.kind === 'attribute' && node.top?.keyword === 'locals') return attribute.rename(attribute.name);
  const { start } = node.syntax;
  const [first = ''] = node.source;
  node.replacePart({ start, end: start + first.length }, hcl.raw(first));
}
