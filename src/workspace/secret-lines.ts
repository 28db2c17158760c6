// The lines of a file that give a secret to a variable. A diff leaves them out of its context.
import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { mayNameSecret } from '../analysis/secrets/provider-secrets.js';
import { isSensitive } from '../analysis/variables.js';
import { attributeIn } from '../model/body.js';
import { isVariableFile } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { addressOfBlock } from '../model/module.js';
import { parentOf } from '../model/paths.js';
import type { Item } from '../syntax/ast.js';
import { Source } from '../syntax/source.js';

export class SecretLines {
  #readers: Map<string, Deployment[]> | undefined;

  constructor(private readonly analysis: Analysis) {}

  /** Tells whether a line of a file as it was read, counted from 1, is such a line. */
  of(path: string): (line: number) => boolean {
    const source = this.analysis.snapshot.original(path);
    if (!(source instanceof Source) || source.error) return () => false;
    const assigns = isVariableFile(posix.basename(path));
    const byLine = new Map<number, Item>();
    for (const item of source.file.items) {
      const isVariable = item.kind === 'block' && item.type === 'variable';
      const given = isVariable ? attributeIn(item, 'default') : assigns ? item : undefined;
      if (!given) continue;
      const last = source.positionOf(given.end - 1).line;
      for (let { line } = source.positionOf(given.start); line <= last; line++) byLine.set(line, item);
    }
    const verdicts = new Map<Item, boolean>();
    return (line) => {
      const item = byLine.get(line);
      if (!item) return false;
      return cached(verdicts, item, () =>
        item.kind === 'block'
          ? this.#hasSecretDefault(path, addressOfBlock(item))
          : this.#assignsSecret(path, item.name),
      );
    };
  }

  #hasSecretDefault(path: string, address: string): boolean {
    const { analysis } = this;
    const model = analysis.project.moduleAt(parentOf(path));
    if (!model) return false;
    if (isSensitive(model, address)) return true;
    const gate = gateOf({ analysis, model });
    return analysis.instancesOf(model).some((instance) => gate.whySecret(instance.valueOf(address)) !== undefined);
  }

  #assignsSecret(path: string, name: string): boolean {
    const { analysis } = this;
    const address = `var.${name}`;
    const readers = this.#readersOf(path).filter(({ root }) => root.module.block(address));
    return (
      mayNameSecret(name) ||
      readers.some((each) => !gateOf({ analysis, model: each.root.module }).mayPrint(each.input(address)))
    );
  }

  #readersOf(path: string): Deployment[] {
    if (!this.#readers) {
      this.#readers = new Map();
      for (const root of this.analysis.roots.inside.values())
        for (const each of this.analysis.deploymentsOf(root))
          for (const file of each.variableFiles) addTo(this.#readers, file, each);
    }
    return this.#readers.get(path) ?? [];
  }
}
