import { expandBy, type Expansion, SINGLE } from '../../analysis/expansion.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Code, Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { addressesIn, forEachReference, stepsOf } from '../../model/references.js';
import type { Expression, Node } from '../../syntax/ast.js';
import { parseExpression } from '../../syntax/parser.js';
import { childrenOf } from '../../syntax/walk.js';
import type { InstanceKey } from '../../values/address.js';
import { deepMarks } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import type { Change, Declared } from '../../tree/change.js';
import type { ImportRequest } from '../../tree/state-changes.js';

/** New code, parsed so that it can be evaluated. */
interface Parsed {
  readonly text: string;
  readonly syntax: Expression;
}

/** The code that stands for `each.key`, `each.value` or `count.index`, by the name after the dot. */
type Meanings = Readonly<Partial<Record<string, string>>>;

/** A target that a record describes, for a caller of its module. Its `module` is then the caller's. */
export interface RecordedTarget {
  /** They evaluate the recorded code. */
  readonly instances: readonly ModuleInstance[];
  /** What the imports must write out: each key if a later release changed those, and each id too if no output gives it. */
  readonly form: 'any' | 'keyed' | 'literal';
  /** The absolute address that one of its instances has in the installed release. */
  readonly addressOf?: (instance: ModuleInstance, key: InstanceKey | undefined) => string;
}

/** What one request imports, in the terms of its target's module. */
export class ImportTarget {
  readonly block: Declared;
  readonly kind: Expansion['kind'];
  readonly id: Parsed;
  /** The `count`, the `for_each` or, for a single target, the `enabled`. */
  readonly repeat: Fragment | undefined;
  readonly isSensitive: boolean;
  readonly #repeatValue: Parsed | undefined;
  /** A block that the id reads and that is repeated alike, so that state can confirm or supply the keys. */
  readonly #sibling: string | undefined;
  readonly #idMarks: readonly boolean[];

  constructor(
    private readonly change: Change,
    { target, id, forEach, count, enabled, forEachValue }: ImportRequest,
    readonly recorded?: RecordedTarget,
  ) {
    if (forEach !== undefined && count !== undefined) throw new TypeError('import() takes forEach or count, not both.');
    const parse = (code: Code): Parsed => {
      const text = render(code, change.edits);
      return { text, syntax: parseExpression(`${text}\n`) };
    };
    const repeat = forEach ?? count ?? enabled;
    this.block = target;
    this.kind = forEach !== undefined ? 'for_each' : count !== undefined ? 'count' : 'single';
    this.id = parse(id);
    this.#repeatValue = repeat === undefined ? undefined : parse(forEachValue ?? repeat);
    this.#sibling = [...addressesIn(this.id.syntax)].find((address) => {
      const block = recorded ? undefined : target.module.block(address);
      const holder = this.kind === 'single' ? block?.blocks('lifecycle').first() : block;
      const value = holder?.attribute(this.#argument)?.value;
      return value !== undefined && [value.source, value.unwrapped.source].includes(this.#repeatValue?.text ?? '');
    });

    const { instances } = recorded ?? target.module;
    const isMarked = (value: Value): boolean => deepMarks(value).sensitive;
    this.#idMarks = instances.flatMap((instance) =>
      this.expand(instance).instances.map(({ bindings }) => isMarked(instance.evaluate(this.id.syntax, bindings))),
    );
    this.isSensitive = this.#idMarks.includes(true);
    const countMarks = this.kind === 'count' ? instances.map((instance) => this.expand(instance).marks.sensitive) : [];
    this.repeat = repeat === undefined ? undefined : unmarked(hcl.raw(render(repeat, change.edits)), countMarks);
  }

  expand(instance: ModuleInstance): Expansion {
    if (!this.#repeatValue) return SINGLE;
    if (this.#sibling !== undefined) return instance.expand(this.#sibling);
    return expandBy(this.#argument, this.block.address, instance.evaluate(this.#repeatValue.syntax));
  }

  /** What the name of the output with its ids is made of. */
  get words(): string[] {
    return wordsFor(this.block, this.change.imports);
  }

  /** The arguments from which a record gives its instances and their ids. */
  get recordArguments(): Record<string, string | undefined> {
    return { [this.#argument]: this.#repeatValue?.text, id: this.id.text };
  }

  get #argument(): string {
    return this.kind === 'single' ? 'enabled' : this.kind;
  }

  /** Whether it is a single target that `lifecycle.enabled` may switch off. */
  get isSwitched(): boolean {
    return this.kind === 'single' && this.repeat !== undefined;
  }

  /** Whether that switches the target, or a block that its id reads. */
  get followsSwitch(): boolean {
    const { model } = this.block.module;
    return this.isSwitched || [...addressesIn(this.id.syntax)].some((address) => model.enabled(address));
  }

  /** Whether the `for_each` is a set, which has no index. */
  isSet(instance: ModuleInstance): boolean {
    return this.#repeatValue !== undefined && instance.evaluate(this.#repeatValue.syntax).kind === 'set';
  }

  /** The id for a place where `each` or `count` is spelt another way. */
  idWith(meanings: Meanings = {}): Fragment {
    const { text, syntax } = this.id;
    let result = '';
    let at = 0;
    forEachReference(syntax, (reference, root) => {
      const [step] = stepsOf(reference);
      const meaning = step?.kind === 'attribute-step' ? meanings[step.name] : undefined;
      if (root !== (this.kind === 'count' ? 'count' : 'each') || !step || meaning === undefined) return;
      result += text.slice(at, reference.start) + meaning;
      at = step.end;
    });
    return unmarked(hcl.raw(result + text.slice(at)), this.#idMarks);
  }

  /** One value with the ids of all its instances: a string, a list by position or a map by key. A switched target gives a list. */
  allIds(): Fragment {
    const [index, key, value] = ['index', 'key', 'value'].map((name) => this.#loopName(name)) as [
      string,
      string,
      string,
    ];
    if (this.kind === 'single') return this.isSwitched ? hcl`${this.repeat} ? [${this.idWith()}] : []` : this.idWith();
    if (this.kind === 'count') return hcl`[for ${hcl.raw(index)} in range(${this.repeat}) : ${this.idWith({ index })}]`;
    const [keyName, valueName] = [hcl.raw(key), hcl.raw(value)];
    return hcl`{ for ${keyName}, ${valueName} in ${this.repeat} : ${keyName} => ${this.idWith({ key, value })} }`;
  }

  /** A name that no loop inside the id hides. */
  #loopName(wanted: string): string {
    const declares = (node: Node): boolean =>
      ((node.kind === 'for' || node.kind === 'for-directive') &&
        [node.keyVariable?.name, node.valueVariable.name].includes(wanted)) ||
      childrenOf(node).some(declares);
    return declares(this.id.syntax) ? this.#loopName(`import_${wanted}`) : wanted;
  }
}

/** OpenTofu rejects a sensitive id, and older releases reject `nonsensitive` on a value that is not sensitive. */
function unmarked(code: Fragment, isSensitive: readonly boolean[]): Fragment {
  if (!isSensitive.includes(true)) return code;
  return isSensitive.includes(false) ? hcl`nonsensitive(sensitive(${code}))` : hcl`nonsensitive(${code})`;
}

/** Its name. If the change imports others of that name, its type follows, without the words that all their types start with. */
function wordsFor({ module, name, address }: Declared, requests: readonly ImportRequest[]): string[] {
  const typeIn = (each: string): string[] => each.slice(0, each.indexOf('.')).split('_');
  const own = typeIn(address);
  const others = requests.flatMap(({ target }) =>
    target.module === module && target.name === name && target.address !== address ? [typeIn(target.address)] : [],
  );
  const first = own.findIndex((word, index) => others.some((type) => type[index] !== word));
  return others.length === 0 ? [name] : [name, ...own.slice(first)];
}
