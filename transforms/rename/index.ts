import { type Attribute, type Block, defineTransform, type Module } from 'tf-codemod';
import {
  cached,
  declarationsNamed,
  isIdentifier,
  RESERVED_VARIABLES,
  renameAll,
  siteRefusal,
  UsageError,
} from '#analysis';

export interface RenameOptions {
  /** `[DIR:]ADDRESS` of a resource, a data source, a module call, a variable, an output or a local value. */
  readonly from: string;
  /** Its new name. */
  readonly to: string;
}

const RENAMABLE = /^(resource|data|ephemeral|module|variable|output|locals)$/;

export const rename = defineTransform<Block | Attribute, RenameOptions>({
  name: 'rename',
  summary: 'Rename a resource, data source, module call, variable, output or local value',
  keepsPlan: true,
  options: {
    from: { type: 'string', description: 'What to rename, as [DIR:]ADDRESS', required: true },
    to: { type: 'string', description: 'Its new name', required: true },
  },
  select: (module, { options }) => chosen(module, options).filter((declaration) => declaration.module === module),

  rewrite(site, change, { options, isAllowed }) {
    const declarations = chosen(site.module, options).filter(isAllowed);
    for (const declaration of declarations) change.cover(declaration);
    const refusal = declarations.map(siteRefusal).find(Boolean);
    if (refusal) return change.refuse(refusal);
    renameAll(change, declarations, newName(options));
  },
});

const choices = new WeakMap<object, WeakMap<object, (Block | Attribute)[]>>();

/** One declaration, or with `*` in the folder, the one of that address in each module. */
function chosen({ session }: Module, options: RenameOptions): (Block | Attribute)[] {
  return cached(
    cached(choices, session, () => new WeakMap()),
    options,
    () => {
      const name = newName(options);
      const named = declarationsNamed(session.modules, {
        flag: '--from',
        typed: options.from,
        accepts: ({ declaration }) => RENAMABLE.test(declaration.kind === 'block' ? declaration.keyword : 'locals'),
        isDone: (module, pattern) => {
          const own = pattern.address.replace(/^(module\.[^.]+\.)+(?=[^.]+\.)/, '');
          return pattern.matches(module, own) && module.declaration(own.replace(/[^.]*$/, name)) !== undefined;
        },
      });
      if (new Set(named.map(({ address }) => address)).size > 1)
        throw new UsageError(
          `--from ${options.from}: that names several declarations, and they cannot all be called ${name}.`,
        );
      return named.map(({ declaration }) => declaration);
    },
  );
}

/** The new name may also be given as a whole address, if the rest of that stays the same. */
function newName({ from, to }: RenameOptions): string {
  if (typeof from !== 'string' || typeof to !== 'string') throw new UsageError('rename needs the options from and to.');
  const prefix = /(?:(?:data|ephemeral)\.)?[^.:]+\.(?=[^.]+$)/.exec(from)?.[0] ?? '';
  const name = to.startsWith(prefix) ? to.slice(prefix.length) : to;
  if (!isIdentifier(name))
    throw new UsageError(
      `--to ${to}: give just the new name. It starts with a letter or an underscore, and holds only letters, digits, underscores and dashes.`,
    );
  if (prefix === 'var.' && RESERVED_VARIABLES.has(name))
    throw new UsageError(`--to ${to}: Terraform reserves that name, so no variable can have it.`);
  return name;
}
