import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type picomatch from 'picomatch';
import { sampleOfGlob } from '../../model/git-ignore.js';
import type { Expression } from '../../syntax/ast.js';
import { ParseError } from '../../syntax/diagnostics.js';
import { parseExpression } from '../../syntax/parser.js';
import { BOOL, STRING, stringValue, unknownValue } from '../../values/construct.js';
import { isMapping } from '../../values/contents.js';
import { EvaluationError } from '../../values/errors.js';
import { anyValue, strict, structural, type TerraformFunction, text, typed } from '../../values/functions/signature.js';
import { spend } from '../../values/limits.js';
import {
  deepMarks,
  joinAll,
  joinMarks,
  mark,
  marksOf,
  originsOf,
  sensitivityOnly,
  UNMARKED,
} from '../../values/marks.js';
import { lineageOf } from '../../values/lineage.js';
import { setValue } from '../../values/sets.js';
import { setOf } from '../../values/types.js';
import { outerTiming, unknownFrom, unsupported } from '../../values/unknowns.js';
import type { Type, Unknown, Value } from '../../values/value.js';
import type { Context, Scope } from './scope.js';

const require = createRequire(import.meta.url);

/** The function of this name, if it is one that reads files. */
export function fileFunction(name: string, scope: Scope): TerraformFunction | undefined {
  const read = readerOf(name, scope);
  return (
    read &&
    ((args, called) =>
      read(
        args.map((arg, i) => (i === 0 ? forAnyCaller(arg) : arg)),
        called,
      ))
  );
}

/** `path.module` differs from one caller to the next, but the files that it leads to do not. */
function forAnyCaller(path: Value): Value {
  const origins = originsOf([path.marks]).filter(
    ({ kind, description }) => kind !== 'caller' || description !== 'path.module',
  );
  return { ...path, marks: joinAll([sensitivityOnly(path.marks), ...origins.map(marksOf)]) };
}

function readerOf(name: string, scope: Scope): TerraformFunction | undefined {
  const { context } = scope;
  switch (name) {
    case 'file':
      return strict([text], STRING, (path) => {
        const contents = context.readFile?.(path);
        // The path picks the text, and none of its characters are in it.
        return contents === undefined ? undefined : stringValue(contents, UNMARKED, path);
      });
    case 'fileexists':
      return strict([text], BOOL, (path) => fileExists(path, context));
    case 'fileset':
      return strict([text, text], setOf(STRING), (dir, pattern) => fileSet(dir, pattern, context));
    case 'templatefile':
      return structural([typed(STRING), anyValue], (path, variables) => templateFile(path, variables, scope));
    default:
      return undefined;
  }
}

function fileExists(path: string, context: Context): Value | boolean | undefined {
  if (context.readFile?.(path) !== undefined) return true;
  const name = posix.basename(path);
  const listing = context.listFiles?.(posix.dirname(path));
  if (!listing || path.startsWith('~') || listing.files.some((file) => file.startsWith(`${name}/`))) return undefined;
  if (listing.files.includes(name)) return true;
  return listing.mayLack(name, (file) => file === name) && ignoredFiles('fileexists() of a file', BOOL);
}

function ignoredFiles(what: string, type: Type): Value {
  const description = `${what} that git ignores and this checkout lacks`;
  const hint = 'Run the build that makes them, or put them in place, as for a plan. Or pass --pull-state or --state.';
  return unknownValue('plan', marksOf({ kind: 'unset', description, hint }), { type });
}

/** Terraform joins the pattern to the folder as a path, and gives each match from that folder. */
function fileSet(base: string, written: string, context: Context): Value | undefined {
  const [, up = '', pattern = ''] = /^((?:\.\.\/)*)(.*?)\/?$/s.exec(posix.normalize(`./${written}`)) ?? [];
  const dir = up === '' ? base : posix.join(base, up, '.');
  // Paths are compared as they are written, so any root that is deep enough will do.
  const root = '/\0'.repeat(`${base}/${up}`.split('/').length);
  const fromBase = (file: string): string =>
    up === '' ? file : posix.relative(posix.join(root, base), posix.join(root, dir, file));
  // Terraform's matcher and ours read these differently.
  if (/^$|[()|\\"]|\[[!^:]|\.\.|[^/]\*\*|\*\*[^/]|\{[^,]*\}/.test(pattern)) return undefined;
  const options = { dot: true, nonegate: true, noextglob: true, literalBrackets: false, strictSlashes: true };
  const matcher = (require('picomatch') as typeof picomatch).makeRe(pattern, options);
  const listing = context.listFiles?.(dir, matcher);
  if (!listing) return undefined;
  const matches = (file: string): boolean => matcher.test(file);
  if (listing.mayLack(sampleOfGlob(pattern), matches)) return ignoredFiles('fileset() of files', setOf(STRING));
  return setValue(
    listing.files.filter(matches).map((file) => stringValue(fromBase(file))),
    STRING,
    UNMARKED,
  );
}

/** The result of a template that we cannot fill in. It may well read none of the variables that come with the apply. */
function unfilled(result: Unknown, path: Value, variables: Value): Value {
  return result.timing === 'apply' && outerTiming([path, variables]) !== 'apply'
    ? { ...result, timing: 'unsure' }
    : result;
}

function templateFile(path: Value, variables: Value, scope: Scope): Value {
  if (path.kind !== 'string' || variables.kind === 'unknown')
    return unfilled(unknownFrom([path, variables], STRING), path, variables);
  if (!isMapping(variables)) throw new EvaluationError('the variables of a template must be a map');
  const source = scope.context.readFile?.(path.value);
  spend(source?.length ?? 0);
  const template = source === undefined ? undefined : asHeredoc(source);
  if (!template) return unfilled(unsupported('the result of templatefile()', [path, variables]), path, variables);

  // Without the file hooks, a template cannot include itself for ever.
  const closed: Context = {
    reference(_, root): never {
      throw new EvaluationError(`the template is given no variable "${root}"`);
    },
  };
  const result = scope.open(closed, variables.entries).evaluate(template);
  const marks = joinMarks(result.marks, path.marks, variables.marks, sensitivityOnly(deepMarks(variables)));
  if (result.kind !== 'string') return mark(result, marks);
  return stringValue(source?.endsWith('\n') ? result.value : result.value.slice(0, -1), marks, lineageOf(result));
}

/** A template file reads as a heredoc does, but for the line break before the closing marker. */
function asHeredoc(source: string): Expression | undefined {
  const marker = 'END_OF_THE_TEMPLATE_FILE';
  // A lone interpolation gives its value unconverted, and a closing `~` would strip the added line break.
  if (source.includes(marker) || /^\uFEFF|^\$\{[^}]*\}$|~\}[^\S\n]*$|\r$/.test(source)) return undefined;
  try {
    return parseExpression(`<<${marker}\n${source}${source.endsWith('\n') ? '' : '\n'}${marker}\n`);
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
