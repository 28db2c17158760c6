import { type Context, defineTransform, type Module, type Node } from 'tf-codemod';
import {
  type Bump,
  bumpsIn,
  cached,
  isIdentifier,
  isLocalSource,
  listOf,
  RESERVED_VARIABLES,
  type Release,
  UsageError,
} from '#analysis';

export interface BumpModuleOptions {
  /** The module's source, in any spelling and without a version. With `//FOLDER`, only that folder and those below it. */
  readonly source: string;
  /** The new version, constraint or git ref. */
  readonly to: string;
  /** `OLD=NEW`, for each input that the release renames. */
  readonly renameInput?: string | readonly string[];
  /** `OLD=NEW`, for each output that the release renames. */
  readonly renameOutput?: string | readonly string[];
}

export const bumpModule = defineTransform<Node, BumpModuleOptions>({
  name: 'bump-module',
  summary: 'Move every call of a remote module to another version or ref',
  options: {
    source: { type: 'string', description: "The module's source, without a version", required: true },
    to: { type: 'string', description: 'The new version or ref', required: true },
    renameInput: { type: 'array', description: 'An input that the release renames, as OLD=NEW' },
    renameOutput: { type: 'array', description: 'An output that the release renames, as OLD=NEW' },
  },
  select: () => [],
  selectInTree: (session, context) => [...bumpsOf(session, context).keys()],
  rewrite: (site, change, context) => bumpsOf(site.module.session, context).get(site)?.(change),
});

const bumps = new WeakMap<object, Map<Node, Bump>>();

/** Each round of a run has a context of its own. */
function bumpsOf(session: Module['session'], context: Context<BumpModuleOptions>): Map<Node, Bump> {
  return cached(bumps, context, () => bumpsIn(session, releaseOf(context.options), context.isAllowed));
}

/** No message repeats the source, which may hold a token. */
function releaseOf({ source, to, renameInput, renameOutput }: BumpModuleOptions): Release {
  if (typeof source !== 'string' || typeof to !== 'string' || source === '' || to.trim() === '')
    throw new UsageError('bump-module needs the options source and to.');
  if (isLocalSource(source)) throw new UsageError('--source: a local module has no version. Name a remote one.');
  if (source.includes('?'))
    throw new UsageError('--source: leave out the part from the question mark on. --to gives the new version.');
  const inputs = renamesOf('--rename-input', listOf(renameInput));
  const reserved = [...inputs].flat().find((name) => RESERVED_VARIABLES.has(name));
  if (reserved) throw new UsageError(`--rename-input: Terraform reserves the name ${reserved}, so no input has it.`);
  return { source, to, inputs, outputs: renamesOf('--rename-output', listOf(renameOutput)) };
}

function renamesOf(flag: string, pairs: readonly string[]): Map<string, string> {
  const renames = new Map<string, string>();
  for (const pair of new Set(pairs)) {
    const [old = '', name = '', ...rest] = pair.split('=');
    if (!isIdentifier(old) || !isIdentifier(name) || rest.length > 0 || old === name)
      throw new UsageError(`${flag} ${pair}: give two different names, as OLD=NEW.`);
    if (renames.has(old) || [...renames.values()].includes(name))
      throw new UsageError(`${flag} ${pair}: another ${flag} has the same old name, or the same new one.`);
    renames.set(old, name);
  }
  return renames;
}
