// The places in a module's code that take a secret. It reads syntax alone, so that a module without any costs little.
import { unwrap } from '../../model/body.js';
import { cached } from '../../model/groups.js';
import { addressOfBlock, type Declaration, type Module, type ModuleFile } from '../../model/module.js';
import type { Block, Expression, Item, Node } from '../../syntax/ast.js';
import { childrenOf, walk } from '../../syntax/walk.js';
import type { AttributePath } from '../state-instance.js';
import { isSensitive } from '../variables.js';
import { takesSecret } from './provider-secrets.js';

/** The argument of a call of `sensitive()` or `nonsensitive()`. */
export interface MarkingCall {
  readonly argument: Expression;
  /** From the file to the call. */
  readonly path: readonly Node[];
  /** The top-level block that it lies in. */
  readonly address: string;
}

export interface MarkedCode {
  /** The addresses of the sensitive and ephemeral variables and outputs. */
  readonly declarations: readonly string[];
  /** The arguments that providers mark, by their block. */
  readonly arguments: ReadonlyMap<Block, readonly AttributePath[]>;
  readonly marking: readonly MarkingCall[];
  readonly unmarking: readonly MarkingCall[];
  readonly isEmpty: boolean;
}

const byModule = new WeakMap<Module, MarkedCode>();

/** The blocks whose arguments go to a provider or to another module. */
export function configuredBlocks(module: Module): Declaration<Block>[] {
  return ['resource', 'data', 'ephemeral', 'provider', 'module'].flatMap((type) => module.blocks(type));
}

export function typeOfBlock({ type, labels }: Block): string {
  return type === 'module' ? '' : (labels[0]?.value ?? '');
}

/** The name under which state holds an argument or a nested block. */
export function fieldNameOf(item: Item): string {
  if (item.kind === 'attribute') return item.name;
  return item.type === 'dynamic' ? (item.labels[0]?.value ?? '') : item.type;
}

export function markedCodeOf(module: Module): MarkedCode {
  return cached(byModule, module, () => {
    const declarations = [...module.blocks('variable'), ...module.blocks('output')]
      .map(({ address }) => address)
      .filter((address) => isSensitive(module, address));
    const byBlock = new Map<Block, AttributePath[]>();
    for (const { syntax } of configuredBlocks(module)) {
      const paths = secretArguments(typeOfBlock(syntax), syntax, []);
      if (paths.length > 0) byBlock.set(syntax, paths);
    }
    const { marking, unmarking } = markingCalls(module);
    const isEmpty = declarations.length + byBlock.size + marking.length + unmarking.length === 0;
    return { declarations, arguments: byBlock, marking, unmarking, isEmpty };
  });
}

function secretArguments(type: string, body: Block, within: readonly string[]): AttributePath[] {
  const found: AttributePath[] = [];
  for (const item of body.items) {
    const path = body.type === 'dynamic' ? within : [...within, fieldNameOf(item)];
    if (item.kind === 'block') found.push(...secretArguments(type, item, path));
    else if (body.type !== 'dynamic' && takesSecret(type, path)) found.push(path);
  }
  return found;
}

function isCallOf(name: string, node: Node | undefined): boolean {
  return node?.kind === 'call' && node.name === name;
}

function mayHoldMarkingCall({ role, source }: ModuleFile): boolean {
  return role !== 'test' && (source.file.functions.has('sensitive') || source.file.functions.has('nonsensitive'));
}

function markingCalls(module: Module): Pick<MarkedCode, 'marking' | 'unmarking'> {
  const found = { marking: [] as MarkingCall[], unmarking: [] as MarkingCall[] };
  for (const { source } of module.files.filter(mayHoldMarkingCall)) {
    walk(source.file, (node) => {
      const argument = node.kind === 'call' ? node.args[0] : undefined;
      const isUnmarking = isCallOf('nonsensitive', node);
      if (!argument || !(isUnmarking || isCallOf('sensitive', node))) return true;
      const path = pathTo(node, source.file);
      const [, block] = path;
      if (block?.kind === 'block')
        found[isUnmarking ? 'unmarking' : 'marking'].push({ argument, path, address: addressOfBlock(block) });
      // `nonsensitive(sensitive(x))` marks nothing. Older releases reject `nonsensitive(x)` where x may have no mark.
      return !(isUnmarking && isCallOf('sensitive', unwrap(argument)));
    });
  }
  return found;
}

function pathTo(node: Node, top: Node): Node[] {
  const path = [top];
  for (let inner: Node | undefined = top; inner && inner !== node; ) {
    inner = childrenOf(inner).find(({ start, end }) => start <= node.start && node.end <= end);
    if (inner) path.push(inner);
  }
  return path;
}
