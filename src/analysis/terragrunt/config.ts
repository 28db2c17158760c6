import type { FilePattern } from '../../model/folder-watch.js';
import { attributeIn, blocksIn, unwrap } from '../../model/body.js';
import { VALUES_FILE } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import { parentOf, pathIn, resolvePath } from '../../model/paths.js';
import type { Attribute, Block, Expression, Item, Step } from '../../syntax/ast.js';
import { type Place, Source } from '../../syntax/source.js';
import { objectValue, unknownValue } from '../../values/construct.js';
import { attempt, EvaluationError } from '../../values/errors.js';
import { marksOf, UNMARKED } from '../../values/marks.js';
import { ANY_TEXT, outlinesOf, outlinesOfJoined } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import { type Context, evaluate } from '../evaluator/evaluate.js';
import type { Listing } from '../evaluator/scope.js';
import { fileAccess } from '../file-access.js';
import { LazyValue, orInvalid, unknownFrom } from '../lazy.js';
import type { Disk } from './disk.js';
import { exposedIncludes } from './exposed.js';
import { featureValue } from './features.js';
import { callTerragruntFunction } from './functions.js';
import { type Include, includesOf } from './includes.js';
import { throughJson } from './inputs.js';

export interface Body {
  readonly items: readonly Item[];
}

/** A value that a Terragrunt file sets, and where. */
export interface Setting {
  readonly value: Value;
  readonly place: Place;
}

/** What all the files that are evaluated for one unit or stack have in common. */
export class Evaluation {
  /** The real paths of the files and folders that have been read. */
  readonly paths = new Set<string>();
  /** The files that `read_terragrunt_config` has opened. */
  readonly configs = new Map<string, TerragruntConfig>();

  constructor(
    readonly disk: Disk,
    /** The folder of the unit or stack. */
    readonly dir: string,
    /** Whether a stack out of sight may give it `values`, if none here does. */
    readonly mayGetValues: boolean,
  ) {}

  /** The real path of a file, which then counts as read. */
  locate(path: string): string | undefined {
    const real = this.disk.locate(path);
    if (real !== undefined) this.paths.add(real);
    return real;
  }
}

/** The folders that a file's functions start from. */
export interface Position {
  /** Where Terragrunt opens the file. For a copy or a symlink, its source is somewhere else. */
  readonly path: string;
  /** What `get_terragrunt_dir()` gives: the file's folder or, if it is included, that of the file that includes it. */
  readonly dir: string;
  /** Where Terragrunt is run, if that is not `dir`. */
  readonly workingDir?: string;
  /** Whether its own `include` blocks count. They do not in an included file, nor for their own paths. */
  readonly hasIncludes: boolean;
}

/** One Terragrunt file, evaluated for one unit or stack. */
export class TerragruntConfig implements Context {
  /** Whether one of the arguments that have been evaluated fails, as it would in Terragrunt. */
  hasFailed = false;
  /** Whether one of them reads `values`. */
  readsValues = false;
  readonly #arguments = new Map<Attribute, LazyValue>();
  #includes: readonly Include[] | undefined;
  #values: { value: Value | undefined } | undefined;

  constructor(
    readonly evaluation: Evaluation,
    readonly source: Source,
    readonly position: Position,
  ) {
    evaluation.paths.add(source.path);
  }

  /** For reports. */
  get name(): string {
    return this.evaluation.disk.project.snapshot.display(this.source.path);
  }

  get includes(): readonly Include[] {
    return (this.#includes ??= this.position.hasIncludes ? includesOf(this) : []);
  }

  blocks(type: string): Block[] {
    return blocksIn(this.source.file, type);
  }

  placeOf({ start, end }: { start: number; end: number }): Place {
    return { source: this.source, start, end };
  }

  /** An argument of a block, or of the file. One that is null counts as not set. */
  setting(name: string, body: Body = this.source.file): Setting | undefined {
    const attribute = attributeIn(body, name);
    const value = attribute && this.#valueOf(attribute);
    return attribute && value && value.kind !== 'null' ? { value, place: this.placeOf(attribute) } : undefined;
  }

  /** The arguments of a body, as an object. */
  argumentsOf(body: Body): Value {
    return objectValue(
      body.items.flatMap((item) => (item.kind === 'attribute' ? [[item.name, this.#valueOf(item)] as const] : [])),
    );
  }

  /** Evaluates every argument, so that `hasFailed`, `readsValues` and the paths that were read are complete. */
  evaluateAll(body: Body = this.source.file): void {
    this.argumentsOf(body);
    for (const item of body.items) if (item.kind === 'block' && item.type !== 'include') this.evaluateAll(item);
  }

  /** A value that lies outside the tree. */
  outOfSight(what: string, hint?: string): Value {
    return unknownValue('plan', marksOf({ kind: 'unset', description: `${what} in ${this.name}`, hint }));
  }

  reference(_node: unknown, root: string, steps: readonly Step[]): { value: Value; used: number } {
    const name = steps[0]?.kind === 'attribute-step' ? steps[0].name : undefined;
    const locals = root === 'local' ? { items: this.blocks('locals').flatMap(({ items }) => items) } : undefined;
    const local = locals && name !== undefined ? attributeIn(locals, name) : undefined;
    if (local) return { value: this.#valueOf(local), used: 1 };
    if (locals && name !== undefined) throw new EvaluationError(`local.${name} is not declared`);
    if (root === 'include') return { value: exposedIncludes(this), used: 0 };
    if (root === 'values') return { value: this.#stackValues(), used: 0 };
    if (root === 'feature' && name !== undefined)
      return { value: objectValue([['value', featureValue(this, name)]]), used: 1 };
    // A dependency's `mock_outputs` say nothing of what is deployed.
    return { value: this.outOfSight(name === undefined ? root : `${root}.${name}`), used: name === undefined ? 0 : 1 };
  }

  call(name: string, args: readonly Value[]): Value | undefined {
    return callTerragruntFunction(this, name, args);
  }

  /** Terraform's own functions start from the folder of the file, even if it is included. */
  pathOfFile(path: string): string {
    return resolvePath(parentOf(this.position.path), path);
  }

  readFile(path: string): string | undefined {
    const real = this.evaluation.locate(this.pathOfFile(path));
    return real && fileAccess(this.evaluation.disk.project, parentOf(real)).readFile(real);
  }

  listFiles(path: string, wanted?: FilePattern): Listing | undefined {
    const { disk } = this.evaluation;
    const dir = this.pathOfFile(path);
    if (disk.hasCopiesBelow(dir)) return undefined;
    return fileAccess(disk.project, this.evaluation.locate(dir) ?? dir).listFiles('.', wanted);
  }

  /** Each file sees only the `terragrunt.values.hcl` of its own folder, so an included one does not see the unit's. */
  #stackValues(): Value {
    this.readsValues = true;
    const { value } = (this.#values ??= { value: this.valuesIn(parentOf(this.position.path)) });
    if (!value) throw new EvaluationError('no stack gives it values');
    return value;
  }

  /** The contents of a folder's `terragrunt.values.hcl`, which a stack may be yet to write. */
  valuesIn(dir: string): Value | undefined {
    const { evaluation } = this;
    const given = evaluation.disk.valuesAt(dir);
    if (given) return throughJson(given);
    const path = pathIn(dir, VALUES_FILE);
    if (path === this.position.path) return undefined;
    if (evaluation.disk.exists(path)) {
      const source = evaluation.disk.read(path);
      return source instanceof Source
        ? new TerragruntConfig(evaluation, source, { ...this.position, path, hasIncludes: false }).argumentsOf(
            source.file,
          )
        : unknownFrom('plan', 'invalid', `${VALUES_FILE} beside ${this.name}, which cannot be read`, source.place);
    }
    if (!evaluation.mayGetValues || dir !== evaluation.dir) return undefined;
    return this.outOfSight(
      'values',
      'No stack here uses that file. If none elsewhere does either, pass --all-callers-here.',
    );
  }

  #valueOf(attribute: Attribute): Value {
    const [what, place] = [`${attribute.name} in ${this.name}`, this.placeOf(attribute)];
    const compute = (): Value => {
      const result = attempt(() => evaluate(attribute.value, this));
      if (!(result instanceof EvaluationError)) return result;
      this.hasFailed = true;
      const { marks } = orInvalid(what, place, () => {
        throw result;
      });
      return unknownValue('plan', marks, { outlines: this.#outlinesDespiteError(attribute.value) });
    };
    return cached(this.#arguments, attribute, () => new LazyValue(what, place, compute)).get();
  }

  /** A part that fails here may work where the unit is deployed, and the rest of a path still shows where it leads. */
  #outlinesDespiteError(expression: Expression): readonly string[] {
    const result = attempt(() => evaluate(expression, this));
    if (!(result instanceof EvaluationError)) return outlinesOf(result);
    const node = unwrap(expression);
    if (node.kind === 'conditional')
      return [node.whenTrue, node.whenFalse].flatMap((branch) => this.#outlinesDespiteError(branch));
    if (node.kind !== 'template') return [ANY_TEXT];
    const parts = node.parts.map((part) => {
      if (part.kind !== 'interpolation') return part.kind === 'text' ? part.value : ANY_TEXT;
      return unknownValue('plan', UNMARKED, { outlines: this.#outlinesDespiteError(part.expression) });
    });
    return outlinesOfJoined(parts);
  }
}
