// A tainted instance is replaced by the next apply, so the plan knows neither its computed attributes nor whatever is
// made of them. State still has the values that are deployed, which is what a move needs. So such a value is kept, and
// gets a `tainted` origin, for whoever needs it to be known while planning.
import { attributeIn, blocksIn, ignoredArguments } from '../model/body.js';
import { type Declaration, placeOf } from '../model/module.js';
import { addressesIn } from '../model/references.js';
import type { Block, Item } from '../syntax/ast.js';
import { joinAddress, keySuffix } from '../values/address.js';
import { unknownValue } from '../values/construct.js';
import { childrenOf, isCollection } from '../values/contents.js';
import { deepMarks, joinAll, joinMarks, marksOf, originsOf, UNMARKED } from '../values/marks.js';
import type { Marks, Value } from '../values/value.js';
import type { Bindings } from './evaluator/evaluate.js';
import type { Repetition } from './expansion.js';
import { LazyValue } from './lazy.js';
import type { ModuleInstance } from './module-instance.js';
import { META_ARGUMENTS, nestedBodies } from './resource-values.js';

/** Without a schema, a new value of any argument or block but these may replace a resource. */
const UPDATED_IN_PLACE =
  /\.(tags|tags_all)$|^terraform_data\.input$|^aws_(default_)?route_table\.(route|propagating_vgws)$/;

/** Nested blocks that are no part of the object. */
const META_BLOCKS = new Set(['lifecycle', 'provisioner', 'connection']);

/** By the `attribute` of a resource's value, which every marked copy of that value shares. */
const byObject = new WeakMap<object, PendingChanges>();

/** What tainted instances make the next plan do to one instance. Each answer is their origins, and unmarked if there are none. */
export class PendingChanges {
  readonly #replacement: LazyValue;
  readonly #change: LazyValue;

  /** Undefined where nothing is tainted, or attributes do not come from state. */
  static of(
    instance: ModuleInstance,
    declaration: Declaration<Block>,
    repetition: Repetition,
  ): PendingChanges | undefined {
    return instance.readsState && instance.state?.tainted.size
      ? new PendingChanges(instance, declaration, repetition)
      : undefined;
  }

  private constructor(
    private readonly instance: ModuleInstance,
    private readonly declaration: Declaration<Block>,
    private readonly repetition: Repetition,
  ) {
    const lazily = (compute: () => Marks): LazyValue =>
      new LazyValue(declaration.address, placeOf(declaration), () => unknownValue('plan', compute()));
    const { type, labels } = declaration.syntax;
    const mayReplace = (name: string): boolean => !UPDATED_IN_PLACE.test(`${labels[0]?.value}.${name}`);
    this.#replacement = lazily(() =>
      type === 'resource'
        ? joinMarks(this.#inState(), this.#triggers(), this.#inParts(mayReplace))
        : joinMarks(
            this.#inState(),
            this.#awaited(),
            this.#inParts(() => true),
          ),
    );
    this.#change = lazily(() =>
      joinMarks(
        this.#replacement.get().marks,
        this.#inParts(() => true),
      ),
    );
  }

  /** Lets code that takes the instance whole find its changes. */
  attachTo(attribute: object): void {
    byObject.set(attribute, this);
  }

  /** Why the plan may not know an attribute, or an output of a module outside the tree. */
  ofAttribute(name: string): Marks {
    const { instance, declaration, repetition } = this;
    const { address, syntax } = declaration;
    const argument = syntax.type === 'resource' ? instance.module.argument(address, name) : undefined;
    const value = argument && instance.evaluate(argument.syntax.value, repetition.bindings);
    if (value && value.kind !== 'null') return PendingChanges.#inValue(value);
    const source = syntax.labels[0]?.value === 'terraform_data' && name === 'output' ? 'input' : name;
    return joinMarks(
      taintsIn(this.#replacement.get().marks),
      this.#inParts((part) => part === source),
    );
  }

  /** Of a module outside the tree we cannot tell which output reads which resource, so all that are in it count. */
  #inState(): Marks {
    const { instance, declaration, repetition } = this;
    const address = joinAddress(instance.address ?? '', declaration.address + keySuffix(repetition.key));
    return declaration.syntax.type === 'module' ? taintsBelow(instance, address) : taintOf(instance, address);
  }

  #triggers(): Marks {
    const triggers = blocksIn(this.declaration.syntax, 'lifecycle').flatMap(
      (block) => attributeIn(block, 'replace_triggered_by') ?? [],
    );
    return joinAll(triggers.map((trigger) => this.#inItem(trigger, this.repetition.bindings)));
  }

  /** A data source is read only during the apply if anything that it waits for is to change. */
  #awaited(): Marks {
    const { instance, declaration } = this;
    const waiting = [{ within: instance, block: declaration.syntax }];
    for (let { link } = instance; link; link = link.parent.link)
      waiting.push({ within: link.parent, block: link.call.syntax });
    return joinAll(
      waiting.flatMap(({ within, block }) => {
        const dependsOn = attributeIn(block, 'depends_on');
        const named = dependsOn ? [...addressesIn(dependsOn)] : [];
        const isResource = (address: string): boolean => within.module.block(address)?.syntax.type === 'resource';
        const resources = (block.type === 'data' ? [...addressesIn(block)] : named).filter(isResource);
        return [
          ...resources.map((address) => PendingChanges.#inValue(within.valueOf(address))),
          ...named
            .filter((address) => address.startsWith('module.'))
            .map((call) => taintsBelow(within, joinAddress(within.address ?? '', call))),
        ];
      }),
    );
  }

  /** In some of its arguments and nested blocks, also those of an override file. */
  #inParts(isWanted: (name: string) => boolean): Marks {
    const { instance, declaration, repetition } = this;
    const ignored = ignoredArguments(declaration.syntax);
    if (ignored.includes('all')) return UNMARKED;
    const items = instance.module
      .declarations(declaration.address)
      .flatMap(({ syntax }) => (syntax.kind === 'block' ? syntax.items : []));
    const wanted = items.filter((item) => {
      const name =
        item.kind === 'attribute' ? item.name : item.type === 'dynamic' ? (item.labels[0]?.value ?? '') : item.type;
      return !META_ARGUMENTS.has(name) && !META_BLOCKS.has(name) && !ignored.includes(name) && isWanted(name);
    });
    return joinAll(wanted.map((item) => this.#inItem(item, repetition.bindings)));
  }

  #inItem(item: Item, bindings: Bindings): Marks {
    const { instance } = this;
    if (item.kind === 'attribute') return PendingChanges.#inValue(instance.evaluate(item.value, bindings));
    const forEach = item.type === 'dynamic' ? attributeIn(item, 'for_each') : undefined;
    return joinAll([
      forEach ? taintsIn(instance.evaluate(forEach.value, bindings).marks) : UNMARKED,
      ...nestedBodies(instance, item, bindings).flatMap((body) =>
        body.block.items.map((inner) => this.#inItem(inner, body.bindings)),
      ),
    ]);
  }

  static #inValue(value: Value): Marks {
    const ofInstances = (part: Value): Marks => {
      if (isCollection(part)) return joinAll(childrenOf(part).map(ofInstances));
      const pending = part.kind === 'unknown' && part.attribute ? byObject.get(part.attribute) : undefined;
      return pending ? pending.#change.get().marks : UNMARKED;
    };
    return taintsIn(joinMarks(deepMarks(value), ofInstances(value)));
  }
}

function taintsIn(marks: Marks): Marks {
  return joinAll(originsOf([marks]).flatMap((origin) => (origin.kind === 'tainted' ? marksOf(origin) : [])));
}

function taintOf({ state }: ModuleInstance, address: string): Marks {
  const origin = state?.tainted.get(address);
  return origin ? marksOf(origin) : UNMARKED;
}

function taintsBelow({ state }: ModuleInstance, call: string): Marks {
  const isBelow = (address: string): boolean => address.startsWith(`${call}.`) || address.startsWith(`${call}[`);
  return joinAll([...(state?.tainted ?? [])].flatMap(([address, origin]) => (isBelow(address) ? marksOf(origin) : [])));
}
