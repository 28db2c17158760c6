import { Collection } from './collection.js';
import { IndirectReference } from './indirect-reference.js';
import type { Node } from './node.js';
import type { Reference } from './reference.js';

/** The references to one thing. */
export class References extends Collection<Reference> {
  /** The code that reads one attribute or output: at once, or after a loop, a splat or a local value has passed the object on. */
  to(attribute: string): References {
    const readers = new Map<Node, Reference>();
    for (const reference of this) {
      if (reference.attribute === attribute) readers.set(reference, reference);
      if (reference.attribute !== undefined) continue;
      for (const read of reference.module.session.attributeReadsOf(reference))
        if (read.name === attribute) readers.set(read.node, new IndirectReference(reference, read));
    }
    return new References([...readers.values()], this.module);
  }
}
