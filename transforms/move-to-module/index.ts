import { type Attribute, type Block, defineTransform, type Module } from 'tf-codemod';
import {
  cached,
  declarationsNamed,
  declarationsOf,
  isIdentifier,
  isMovable,
  listOf,
  moveIntoModule,
  UsageError,
} from '#analysis';

export interface MoveToModuleOptions {
  /** `[DIR:]ADDRESS` of the resources, data sources, module calls and local values to move, with `*` for any text. */
  readonly from: string | readonly string[];
  /** `module.NAME`: a call beside them, which is made if it is not there. */
  readonly to: string;
  /** For a new module: its folder, from that of the blocks. By default `./modules/NAME`. */
  readonly source?: string;
}

export const moveToModule = defineTransform<Block | Attribute, MoveToModuleOptions>({
  name: 'move-to-module',
  summary: 'Move blocks into a new or an existing local module',
  keepsPlan: true,
  afterwards: 'Run `terraform init` before you plan, so that Terraform finds the calls that are new.',
  options: {
    from: { type: 'array', description: 'What to move, as [DIR:]ADDRESS, with * for any text', required: true },
    to: { type: 'string', description: 'The call to move it into, as module.NAME', required: true },
    source: { type: 'string', description: 'The folder of a new module; ./modules/NAME by default' },
  },
  select: (module, { options }) => chosen(module, options).filter((declaration) => declaration.module === module),

  rewrite(site, change, { options, isAllowed }) {
    const declarations = chosen(site.module, options).filter(isAllowed);
    for (const declaration of declarations) change.cover(declaration);
    moveIntoModule(change, declarations, { name: callName(options), source: options.source });
  },
});

const choices = new WeakMap<object, WeakMap<object, (Block | Attribute)[]>>();

/** The declarations that move, in the order in which their module has them. */
function chosen({ session }: Module, options: MoveToModuleOptions): (Block | Attribute)[] {
  return cached(
    cached(choices, session, () => new WeakMap()),
    options,
    () => {
      const call = `module.${callName(options)}`;
      const targetOf = (module: Module): Module | undefined => {
        const block = module.block(call);
        return block && module.callee(block);
      };
      // What is in the target already has been moved by an earlier run.
      const targets = new Set(session.modules.map(targetOf));
      const named = listOf(options.from).flatMap((typed) =>
        declarationsNamed(
          /^[^:]*$/.test(typed) ? session.modules.filter((module) => !targets.has(module)) : session.modules,
          {
            flag: '--from',
            typed,
            accepts: ({ address, declaration }) =>
              isMovable(declaration) &&
              address !== call &&
              (declaration.kind === 'block' || /(^|:)local\./.test(typed)),
            isDone: (module, pattern) => {
              const target = targetOf(module);
              return (
                target !== undefined && declarationsOf(target).some(({ address }) => pattern.matches(module, address))
              );
            },
          },
        ),
      );
      const [module, other] = new Set(named.map(({ declaration }) => declaration.module));
      if (other)
        throw new UsageError(
          `--from names blocks in ${module?.path} and in ${other.path}. Move those of one module at a time.`,
        );
      const wanted = new Set(named.map(({ declaration }) => declaration));
      return (module ? declarationsOf(module) : [])
        .map(({ declaration }) => declaration)
        .filter((each) => wanted.has(each));
    },
  );
}

function callName({ from, to, source }: MoveToModuleOptions): string {
  if (listOf(from).length === 0 || typeof to !== 'string')
    throw new UsageError('move-to-module needs the options from and to.');
  if (source !== undefined && /::|:\/\/|^git@|^$/.test(source))
    throw new UsageError(`--source ${source}: give the path of a folder in this tree.`);
  const name = to.replace(/^module\./, '');
  if (isIdentifier(name)) return name;
  throw new UsageError(
    `--to ${to}: give module.NAME, for a call beside the blocks. A name holds only letters, digits, underscores and dashes.`,
  );
}
