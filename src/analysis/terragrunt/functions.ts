// Terragrunt's own functions, and those of Terraform's that know more in a Terragrunt file.
import { ancestorsOf, isAbsolute, parentOf, relativePath, resolvePath } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import { boolValue, objectValue, STRING, stringList, stringValue, unknownValue } from '../../values/construct.js';
import { isMapping } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { EvaluationError } from '../../values/errors.js';
import { callFunction } from '../../values/functions/call.js';
import { jsonText } from '../../values/json.js';
import { deepMarks, mark, UNMARKED } from '../../values/marks.js';
import { outlinesOf } from '../../values/outlines.js';
import { either, timingOf, unknownFrom } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { unknownFrom as unknownBecause } from '../lazy.js';
import { constantValue } from '../variables.js';
import type { TerragruntConfig } from './config.js';
import { PUT_IN_PLACE } from './disk.js';
import { readConfig } from './exposed.js';
import { configFileIn } from './includes.js';
import { jsonOutline, mergeMaps } from './inputs.js';

/** The functions whose answer is a text that lies outside the tree. */
const OUT_OF_SIGHT =
  /^(get_env|run_cmd|sops_decrypt_file|get_aws_.*|get_platform|get_working_dir|get_terraform_command|get_terragrunt_source_cli_flag)$/;

const COMMANDS = new Map([
  ['get_terraform_commands_that_need_vars', ['apply', 'console', 'destroy', 'import', 'plan', 'push', 'refresh']],
  ['get_terraform_commands_that_need_locking', ['apply', 'destroy', 'import', 'plan', 'refresh', 'taint', 'untaint']],
  ['get_terraform_commands_that_need_input', ['apply', 'import', 'init', 'plan', 'refresh']],
  ['get_terraform_commands_that_need_parallelism', ['apply', 'plan', 'destroy']],
]);

/** A function whose first argument, if it has one, is a known text. Undefined leaves the call to Terraform's function. */
type PathFunction = (
  config: TerragruntConfig,
  first: string | undefined,
  second: Value | undefined,
) => Value | undefined;

const PATH_FUNCTIONS = new Map<string, PathFunction>([
  ['get_terragrunt_dir', ({ position }) => stringValue(position.dir)],
  ['get_original_terragrunt_dir', ({ evaluation }) => stringValue(evaluation.dir)],
  ['get_parent_terragrunt_dir', ofInclude((parent) => parent)],
  ['path_relative_to_include', ofInclude((parent, dir) => relativePath(parent, dir))],
  ['path_relative_from_include', ofInclude((parent, dir) => relativePath(dir, parent))],
  ['get_repo_root', ofRepository((top) => top)],
  ['get_path_from_repo_root', ofRepository((top, dir) => relativePath(top, dir))],
  ['get_path_to_repo_root', ofRepository((top, dir) => relativePath(dir, top))],
  ['find_in_parent_folders', findInParentFolders],
  ['read_terragrunt_config', readTerragruntConfig],
  ['read_tfvars_file', readVariableFile],
  ['mark_as_read', (_, path = '') => stringValue(path)],
  ['abspath', absolutePath],
  ['file', (config, path = '') => ifAbsent(config, config.pathOfFile(path))],
  ['fileexists', (config, path = '') => ifAbsent(config, config.pathOfFile(path), boolValue(false))],
]);

/** Undefined means that Terraform's function of that name answers. */
export function callTerragruntFunction(
  config: TerragruntConfig,
  name: string,
  args: readonly Value[],
): Value | undefined {
  const commands = COMMANDS.get(name);
  if (commands) return stringList(commands);
  if (OUT_OF_SIGHT.test(name)) return unknownFrom([config.outOfSight(`${name}()`)], STRING);
  if (name === 'get_terraform_cli_args') return config.outOfSight(`${name}()`);
  const [first, second] = args;
  if (name === 'merge') return merge(args);
  if (name === 'jsonencode' && first && isMapping(first) && timingOf(first))
    return unknownValue('plan', deepMarks(first), { type: STRING, outlines: [jsonOutline(first)] });

  const run = PATH_FUNCTIONS.get(name);
  const text = first && textOf(first);
  if (!run || text?.startsWith('~')) return undefined;
  if (first && text === undefined) return name === 'abspath' ? partlyKnownPath(config, first) : unknownFrom(args);
  const result = run(config, text, second);
  return result && mark(result, first?.marks ?? UNMARKED);
}

/** As Terraform's, but it tells the keys that are sure to be in the result from those that may be. */
function merge(args: readonly Value[]): Value {
  const merged = callFunction('merge', args);
  if (merged.kind !== 'unknown') return merged;
  const strict = args.reduce((earlier, later) => mergeMaps(earlier, later, false), objectValue([]));
  return strict.kind === 'unknown' ? { ...merged, attribute: strict.attribute } : merged;
}

/** A function of the included file's folder. A file that includes nothing is its own parent. */
function ofInclude(compute: (parent: string, dir: string) => string): PathFunction {
  return (config, name) => {
    const { includes, position } = config;
    const include = includes.length === 1 ? includes[0] : includes.find((each) => each.name === name);
    if (includes.length > 1 && !include) throw new EvaluationError('the function needs the name of an include block');
    const paths = (include?.candidates ?? [config]).map((each) =>
      'position' in each
        ? stringValue(compute(parentOf(each.position.path), position.dir) || '.')
        : config.outOfSight('the path of an included file'),
    );
    return paths.length === 1 ? paths[0] : mark(either(paths), include?.path.marks ?? UNMARKED);
  };
}

function ofRepository(compute: (top: string, dir: string) => string): PathFunction {
  return (config) => {
    const { snapshot, workTree } = config.evaluation.disk.project;
    const dir = config.position.workingDir ?? config.position.dir;
    const top = ancestorsOf(dir).find((each) => snapshot.has(each, '.git')) ?? workTree;
    return top === undefined
      ? config.outOfSight('the top of the repository', 'Run tf-codemod in a git checkout.')
      : stringValue(compute(top, dir) || '.');
  };
}

function findInParentFolders(config: TerragruntConfig, name: string | undefined, fallback: Value | undefined): Value {
  const { evaluation, position } = config;
  const paths = ancestorsOf(position.dir)
    .slice(1)
    .map((dir) => (name ? resolvePath(dir, `./${name}`) : configFileIn(evaluation.disk, dir)));
  const found = paths.find((path) => evaluation.disk.exists(path));
  if (found !== undefined) {
    // A folder that is found is only the start of a path, and what is read in it counts by itself.
    if (evaluation.disk.list(found).length === 0) evaluation.locate(found);
    return stringValue(found);
  }
  const ignored = paths.find((path) => evaluation.disk.mayBeIgnored(path));
  if (ignored !== undefined) return ignoredFile(config, ignored);
  if (!fallback) throw new EvaluationError('find_in_parent_folders() finds no such file');
  return fallback;
}

/** The file that `read_terragrunt_config()` opens for a path. */
export function configFileAt({ evaluation: { disk }, position }: TerragruntConfig, path: string): string {
  const named = resolvePath(position.dir, path);
  return disk.list(named).length > 0 ? configFileIn(disk, named) : named;
}

function readTerragruntConfig(config: TerragruntConfig, path: string = '', fallback?: Value): Value {
  const file = configFileAt(config, path);
  return ifAbsent(config, file, fallback) ?? readConfig(config, file);
}

function readVariableFile(config: TerragruntConfig, path: string = ''): Value {
  const { evaluation, position } = config;
  const file = resolvePath(position.workingDir ?? position.dir, path);
  const absent = ifAbsent(config, file);
  if (absent) return absent;
  evaluation.locate(file);
  const source = evaluation.disk.read(file);
  if (!(source instanceof Source)) {
    const name = evaluation.disk.project.snapshot.display(source.path);
    return unknownBecause('plan', 'invalid', `${name}, which cannot be read`, source.place);
  }
  if (source.isJson) return stringValue(source.text);
  const entries = source.file.items.flatMap((item) =>
    item.kind === 'attribute' ? [[item.name, constantValue(item.value)] as const] : [],
  );
  const variables = objectValue(entries);
  return timingOf(variables) ? unknownFrom([variables], STRING) : stringValue(jsonText(variables));
}

/** What reading a file gives if it is not there; undefined if it is. Throws if there is no fallback. */
function ifAbsent(config: TerragruntConfig, path: string, fallback?: Value): Value | undefined {
  const { disk } = config.evaluation;
  if (disk.exists(path)) return undefined;
  if (disk.mayBeIgnored(path)) return ignoredFile(config, path);
  if (!fallback) throw new EvaluationError('there is no such file');
  return fallback;
}

function ignoredFile(config: TerragruntConfig, path: string): Value {
  const name = config.evaluation.disk.project.snapshot.display(path);
  return config.outOfSight(`the git-ignored file ${name}, which is named`, PUT_IN_PLACE);
}

/** A relative path starts from wherever Terragrunt is run. */
function absolutePath({ position }: TerragruntConfig, path: string = ''): Value | undefined {
  return isAbsolute(path, position.dir) ? stringValue(resolvePath(position.dir, path)) : undefined;
}

/** The outlines of an absolute path name the same folders before `abspath()` as after it, and that is all they are used for. */
function partlyKnownPath({ position }: TerragruntConfig, path: Value): Value {
  return outlinesOf(path).every((outline) => isAbsolute(outline, position.dir)) ? path : unknownFrom([path], STRING);
}
