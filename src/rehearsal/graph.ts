import { MAX_MODULE_DEPTH } from '../analysis/limits.js';
import type { CallPath } from '../model/call-path.js';
import { addTo, cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import type { Project } from '../model/project.js';
import { joinAddress, type Segment } from '../values/address.js';
import { type Declaration, declarationsOf } from './declarations.js';
import type { Subject } from './effects.js';
import { type Dependency, EXPANDING_PARTS, type Part } from './parts.js';

/** The arguments of a `module` block that are the language's own. The others set variables. */
export const CALL_ARGUMENTS: ReadonlySet<string> = new Set([
  'source',
  'version',
  ...EXPANDING_PARTS,
  'providers',
  'depends_on',
]);

/** The name under which a variable has the argument that its caller gives. */
export const GIVEN = 'the given value';

/** A node of the dependency graph, and the part of it that reads something. */
export type Reader = readonly [node: GraphNode, part: string];

/** What a module declares, and who in it reads what. All the calls of one module share this. */
class Contents {
  #readers: Map<string, { address: string; part: string; dependency: Dependency }[]> | undefined;

  constructor(readonly declarations: ReadonlyMap<string, Declaration>) {}

  readersOf(wanted: string): readonly { address: string; part: string; dependency: Dependency }[] {
    if (!this.#readers) {
      this.#readers = new Map();
      for (const { address, parts } of this.declarations.values()) {
        for (const { name, dependencies } of parts.values())
          for (const each of dependencies)
            addTo(this.#readers, each.address, { address, part: name, dependency: each });
      }
    }
    return this.#readers.get(wanted) ?? [];
  }
}

const contentsByModule = new WeakMap<Module, Contents>();

/** A module at one call path of a configuration, whatever the instances of the calls on the way. */
export class ModulePath {
  /** Such as `module.network.module.subnets`; empty at the top. */
  readonly id: string;
  readonly module: Module;
  readonly contents: Contents;
  readonly #depth: number;
  readonly #nodes = new Map<string, GraphNode | undefined>();
  readonly #children = new Map<string, ModulePath | undefined>();

  constructor(
    readonly project: Project,
    /** The module, and for a Terragrunt unit the files that it copies over that. */
    readonly modules: readonly Module[],
    /** Undefined if no remote module is read. */
    private readonly callPath: CallPath | undefined,
    readonly call?: GraphNode,
  ) {
    this.id = call?.id ?? '';
    this.module = modules[0] as Module;
    this.#depth = call ? call.path.#depth + 1 : 0;
    const read = (): Contents => new Contents(declarationsOf(modules));
    this.contents = modules.length === 1 ? cached(contentsByModule, this.module, read) : read();
  }

  node(address: string): GraphNode | undefined {
    return cached(this.#nodes, address, () => {
      const declaration = this.contents.declarations.get(address);
      return declaration && new GraphNode(this, declaration);
    });
  }

  /** Its nodes, or those whose block has one keyword. */
  nodes(keyword?: string): GraphNode[] {
    const declarations = [...this.contents.declarations.values()];
    const wanted = keyword === undefined ? declarations : declarations.filter((each) => each.keyword === keyword);
    return wanted.map(({ address }) => this.node(address) as GraphNode);
  }

  /** The module that a call leads to. Undefined if that is not read, or is one that the call is already inside. */
  child(address: string): ModulePath | undefined {
    return cached(this.#children, address, () => {
      const below = this.callPath?.child(address);
      const callee =
        below?.module ?? this.modules.map((module) => this.project.calleeOf(module, address)).find(Boolean);
      const isEndless = callee !== undefined && (this.#depth >= MAX_MODULE_DEPTH || this.#isInside(callee));
      return callee && !isEndless ? new ModulePath(this.project, [callee], below, this.node(address)) : undefined;
    });
  }

  /** The node that a reference waits for. */
  resolve(dependency: Dependency): GraphNode | undefined {
    const node = this.node(dependency.address);
    const output = outputReadBy(dependency, node);
    const callee = node?.callee;
    return callee ? ((output !== undefined ? callee.node(`output.${output}`) : undefined) ?? node.end) : node;
  }

  #isInside(module: Module): boolean {
    return this.module === module || (this.call !== undefined && this.call.path.#isInside(module));
  }
}

/** A block or local value at one call path, as Terraform orders it. */
export class GraphNode implements Subject {
  /** Its address from the top, without instance keys. */
  readonly id: string;
  #end: GraphNode | undefined;
  #dependencies: readonly GraphNode[] | undefined;

  constructor(
    readonly path: ModulePath,
    readonly declaration: Declaration,
    /** A call of a module that is read has two nodes: its instances are settled first, and it ends when all in it has. */
    readonly isEnd: boolean = false,
  ) {
    this.id = joinAddress(path.id, declaration.address) + (isEnd ? ' as a whole' : '');
  }

  get dir(): string {
    return this.path.module.dir;
  }

  get address(): string {
    return this.declaration.address;
  }

  get keyword(): string {
    return this.declaration.keyword;
  }

  /** For a call of a module that is read, that module. */
  get callee(): ModulePath | undefined {
    return this.keyword === 'module' ? this.path.child(this.address) : undefined;
  }

  /** Whether it stands for live objects: it is a resource, or the call of a module that we cannot see into. */
  get isManaged(): boolean {
    return this.keyword === 'resource' || (this.keyword === 'module' && !this.callee);
  }

  /** For either node of a call, the one that settles its instances. Any other node is its own start. */
  get start(): GraphNode {
    return this.path.node(this.address) as GraphNode;
  }

  get end(): GraphNode {
    return (this.#end ??= new GraphNode(this.path, this.declaration, true));
  }

  /** The names of its parts. A variable also has the argument that sets it, which its call then has not. */
  get partNames(): string[] {
    const names = [...this.declaration.parts.keys()];
    if (this.callee) return names.filter((name) => CALL_ARGUMENTS.has(name));
    return this.part(GIVEN) ? [...names, GIVEN] : names;
  }

  part(name: string): Part | undefined {
    if (name !== GIVEN) return this.declaration.parts.get(name);
    const isVariable = this.keyword === 'variable';
    return isVariable ? this.path.call?.declaration.parts.get(this.address.slice('var.'.length)) : undefined;
  }

  /** The nodes that one of its parts refers to. */
  dependenciesOf(name: string): GraphNode[] {
    if (this.keyword === 'variable' && name !== GIVEN) return [];
    const path = name === GIVEN ? this.path.call?.path : this.path;
    return this.part(name)?.dependencies.flatMap((each) => path?.resolve(each) ?? []) ?? [];
  }

  /** All that Terraform finishes before it starts on this node. */
  get dependencies(): readonly GraphNode[] {
    if (this.#dependencies) return this.#dependencies;
    const direct = this.isEnd
      ? [
          this.start,
          ...(this.callee?.nodes() ?? [])
            .filter(({ keyword }) => keyword !== 'import')
            .map((node) => (node.callee ? node.end : node)),
        ]
      : this.partNames.flatMap((name) => this.dependenciesOf(name));
    return (this.#dependencies = [...new Set(this.path.call && !this.isEnd ? [...direct, this.path.call] : direct)]);
  }

  /** The nodes that read its value. */
  get readers(): Reader[] {
    const { call } = this.path;
    if (this.keyword !== 'output') return readersIn(this.path, this.address);
    return call ? readersIn(call.path, call.address, this.address.slice('output.'.length)) : [];
  }
}

/** The one output of a call that a reference reads; undefined if it may read any. */
function outputReadBy({ output, isKeyed }: Dependency, call: GraphNode | undefined): string | undefined {
  return isKeyed || !call?.declaration.repetition ? output : undefined;
}

/** With `output`, those that read another output of the call are left out. */
function readersIn(path: ModulePath, wanted: string, output?: string): Reader[] {
  const readers: Reader[] = [];
  for (const each of path.contents.readersOf(wanted)) {
    const read = output === undefined ? undefined : outputReadBy(each.dependency, path.node(wanted));
    if (read !== undefined && read !== output) continue;
    const node = path.node(each.address) as GraphNode;
    const { callee } = node;
    if (!callee || CALL_ARGUMENTS.has(each.part)) readers.push([node, each.part]);
    else {
      const variable = callee.node(`var.${each.part}`);
      if (variable) readers.push([variable, GIVEN]);
    }
  }
  return readers;
}

/** The block that an address names, from a module down. */
export function nodeAt(start: ModulePath, segments: readonly Segment[]): GraphNode | undefined {
  let path: ModulePath | undefined = start;
  for (const { name } of segments.slice(0, -1)) path = path?.child(name);
  return path?.node(segments.at(-1)?.name ?? '');
}
