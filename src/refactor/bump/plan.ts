import type { Node } from '../../tree/node.js';
import type { Refusal } from '../../tree/refusal.js';

/** An edit that several calls may ask for. */
export interface PlannedEdit {
  readonly node: Node;
  /** What it writes. Edits of one node that agree in this are made once. */
  readonly text: string;
  /** Set where other code must not rest on the node: the refusal if some does. */
  readonly ifShared?: (reader: Node) => Refusal;
  apply(): void;
}

/** What one call needs. */
export class Plan {
  /** By what they change. */
  readonly edits = new Map<string, PlannedEdit>();
  readonly warnings: string[] = [];
  readonly afterwards: string[] = [];
  refusal: Refusal | undefined;

  add(edit: PlannedEdit, id: string = idOf(edit.node)): void {
    this.edits.set(`${id}\0${edit.text}`, edit);
  }

  /** Its edit of a node, if it has one. */
  edit(node: Node): PlannedEdit | undefined {
    return [...this.edits.values()].find((edit) => edit.node === node);
  }

  refuse(refusal: Refusal | undefined): void {
    this.refusal ??= refusal;
  }
}

/** One piece of code may have several nodes, as a reference and as the read of an output. */
function idOf({ file, syntax }: Node): string {
  return `${file.model.path}:${syntax.start}:${syntax.end}`;
}
