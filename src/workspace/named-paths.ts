// The paths that a module's code gives to file functions, providers and remote modules.
import type { Bindings } from '../analysis/evaluator/evaluate.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { unwrap } from '../model/body.js';
import { addressOfBlock } from '../model/module.js';
import type { Project } from '../model/project.js';
import type { Block, Call, Expression, Node } from '../syntax/ast.js';
import { walk } from '../syntax/walk.js';
import { textOf } from '../values/convert.js';
import { ANY_TEXT, isExactOutline, outlinesOf } from '../values/outlines.js';
import type { Value } from '../values/value.js';

export interface NamedPath {
  readonly outline: string;
  /**
   * `probed`: the plan changes without the file, but does not fail. `read`: it fails, naming the file. `packed`: a
   * folder of which every file counts. `argument`: an argument that looks like a path. `text`: any other argument.
   */
  readonly use: 'probed' | 'read' | 'packed' | 'argument' | 'text';
}

const READS_FILE = /^(core::)?(file(exists|base64|md5|sha1|sha256|sha512|base64sha256|base64sha512)?|templatefile)$/;
const PATH_ARGUMENT = /(^|_)(file(name)?|path|dir(ectory)?|folder|source|chart|context|program)s?$/;
const PACKED_ARGUMENT = /^source_(dir|path)$/;
const MAX_PATH_LENGTH = 1024;

export function pathsNamedIn(project: Project, instance: ModuleInstance): NamedPath[] {
  const { module } = instance;
  const paths: NamedPath[] = [];
  for (const { source } of module.files.filter(({ role }) => role !== 'test')) {
    for (const block of source.file.items.filter((item) => item.kind === 'block')) {
      const address = addressOfBlock(block);
      const repetitions = module.repetition(address) ? instance.expand(address).instances : [];
      // Terraform also validates a block that has no instance, and reads its files then.
      for (const bindings of repetitions.length > 0 ? repetitions.map((each) => each.bindings) : [undefined]) {
        const reader = new PathReader(instance, bindings, paths);
        reader.calls(block, false);
        const isRemoteCall = block.type === 'module' && !project.calleeOf(module, address);
        if (isRemoteCall || /^(resource|data|ephemeral|provider|terraform|check)$/.test(block.type))
          reader.arguments(block);
      }
    }
  }
  return paths;
}

class PathReader {
  constructor(
    private readonly instance: ModuleInstance,
    private readonly bindings: Bindings | undefined,
    private readonly paths: NamedPath[],
  ) {}

  /** `isCaught`: an error here would not fail the plan. */
  calls(within: Node, isCaught: boolean): void {
    walk(within, (node) => {
      if (node.kind !== 'call') return true;
      const name = node.name.replace(/^core::/, '');
      const [path] = node.args;
      if (name === 'fileset') this.#fileSet(node);
      else if (path && READS_FILE.test(name)) {
        const use = isCaught || name === 'fileexists' ? 'probed' : 'read';
        for (const outline of this.#outlinesOf(path)) this.paths.push({ outline, use });
      }
      for (const argument of node.args) this.calls(argument, isCaught || name === 'try' || name === 'can');
      return false;
    });
  }

  arguments(block: Block): void {
    for (const item of block.items) {
      if (item.kind === 'block') {
        if (!/^(provisioner|connection|lifecycle|required_providers)$/.test(item.type)) this.arguments(item);
      } else if (item.name !== 'output_path' && item.name !== 'depends_on') {
        this.#leaves(item.name, this.#valueOf(item.value));
      }
    }
  }

  #leaves(name: string, value: Value): void {
    if ('entries' in value) for (const [key, entry] of value.entries) this.#leaves(key, entry);
    else if ('elements' in value) for (const element of value.elements) this.#leaves(name, element);
    else if (value.kind === 'string' || value.kind === 'unknown') {
      for (const outline of outlinesOf(value).filter((each) => each.length < MAX_PATH_LENGTH && !/[\n\0]/.test(each))) {
        const isPath = PATH_ARGUMENT.test(name) || /^\.\.?\/|\/\.\.\//.test(outline);
        if (PACKED_ARGUMENT.test(name)) this.paths.push({ outline, use: 'packed' });
        else if (isPath || isExactOutline(outline)) this.paths.push({ outline, use: isPath ? 'argument' : 'text' });
      }
    }
  }

  #fileSet(call: Call): void {
    const [dir, glob] = call.args;
    if (!dir || !glob) return;
    const found = this.#valueOf(call);
    const names =
      'elements' in found
        ? found.elements.flatMap((element) => textOf(element) ?? [])
        : this.#outlinesOf(glob).map((each) => each.replace(/(\*\*\/|[*?]|\[[^\]]*\]|\{.*\})+/g, ANY_TEXT));
    for (const start of this.#outlinesOf(dir))
      for (const name of names) this.paths.push({ outline: `${start}/${name}`, use: 'probed' });
  }

  #outlinesOf(path: Expression): readonly string[] {
    return outlinesOf(this.#valueOf(path));
  }

  /** `abspath(x)` is not evaluated, since it differs from one checkout to the next, but it names what `x` names. */
  #valueOf(expression: Expression): Value {
    const inner = unwrap(expression);
    const path = inner.kind === 'call' && inner.name === 'abspath' ? inner.args[0] : undefined;
    return path ? this.#valueOf(path) : this.instance.evaluate(expression, this.bindings);
  }
}
