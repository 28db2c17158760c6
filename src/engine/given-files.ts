// The files that a function of one file is given.
import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import { listOf, type Repeatable } from '../analysis/options.js';
import {
  AUTO_INCLUDE_FILE,
  isHclFile,
  isMock,
  isSkippedFolder,
  isTest,
  STACK_FILE,
  VALUES_FILE,
} from '../model/file-names.js';
import { isModuleCode, readSource, type Unreadable } from '../model/module.js';
import { parentOf, pathIn, relativePath } from '../model/paths.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import { Source } from '../syntax/source.js';
import { File } from '../tree/file.js';
import type { Session } from '../tree/session.js';

const EXTENSIONS = ['tf', 'hcl', 'tfvars'];

/** How many files a function of one file was not given, by the word for `extensions` that would add them. */
export interface LeftOut {
  readonly hcl?: number;
  readonly tfvars?: number;
}

/** @internal Throws UsageError for a word that is no kind of file. */
export function extensionsOf(typed: Repeatable | undefined): ReadonlySet<string> {
  const words = listOf(typed).flatMap((list) => list.split(',').map((word) => word.trim().replace(/^\./, '')));
  const unknown = words.find((word) => !EXTENSIONS.includes(word));
  if (unknown === undefined) return new Set(words.length > 0 ? words : ['tf']);
  const advice = unknown === 'tofu' ? ' tf covers .tofu files.' : suggestion(unknown, EXTENSIONS);
  throw new UsageError(`--extensions takes any of ${EXTENSIONS.join(',')}; not "${unknown}".${advice}`);
}

/** @internal A file that several paths lead to is listed for each. */
export function givenFiles(
  session: Session,
  folders: ReadonlySet<string> | undefined,
): { files: File[]; unreadable: Unreadable[]; leftOut: LeftOut } {
  const { analysis } = session;
  const { project, snapshot } = analysis;
  const wanted = extensionsOf(analysis.options.extensions);
  const files = (wanted.has('tf') ? session.modulesIn(folders) : []).flatMap((module) =>
    module.model.files.filter((file) => isModuleCode(file) && !file.source.isJson).map((file) => module.fileOf(file)),
  );
  const unreadable: Unreadable[] = [];
  const leftOut: { hcl?: number; tfvars?: number } = {};
  const { hclFiles, variableFiles } = project.inside;
  const native = variableFiles.filter((path) => path.endsWith('.tfvars') && !posix.basename(path).startsWith('.#'));
  const paths = [...hclFiles, ...native].filter(
    (path) => folders?.has(parentOf(path)) !== false && isWrittenByHand(analysis, path),
  );
  // A file is reported under its own name, and not under that of a link to it.
  const isLink = (path: string): number => Number(snapshot.realPath(path) !== path);
  for (const path of paths.toSorted((a, b) => isLink(a) - isLink(b))) {
    const extension = path.endsWith('.hcl') ? 'hcl' : 'tfvars';
    if (!wanted.has(extension)) {
      leftOut[extension] = (leftOut[extension] ?? 0) + 1;
      continue;
    }
    const source = readSource(snapshot, path);
    if (source instanceof Source) files.push(new File(ownerOf(session, path), { path, source, role: roleOf(path) }));
    else unreadable.push(source);
  }
  return { files, unreadable, leftOut };
}

function isWrittenByHand({ project, roots, snapshot }: Analysis, path: string): boolean {
  const [dir, name] = [parentOf(path), posix.basename(path)];
  if (project.offLimits(dir, name)) return false;
  const target = snapshot.resolve(path);
  if (relativePath(snapshot.folder, target).split('/').some(isSkippedFolder)) return false;
  if (target.endsWith('.hcl') && !isHclFile(posix.basename(target))) return false;
  // A stack writes these two beside the files that it copies.
  const copies = name === VALUES_FILE || name === AUTO_INCLUDE_FILE ? ['terragrunt.hcl', STACK_FILE] : [name];
  return !copies.some((each) => roots.terragrunt.isCopiedFile(pathIn(dir, each)));
}

function roleOf(path: string): File['model']['role'] {
  const name = posix.basename(path);
  if (isTest(name) || isMock(name)) return 'test';
  return name.endsWith('.tfvars') ? 'variables' : 'terragrunt';
}

/** A test belongs to the module that runs it, and any other file to its folder. */
function ownerOf(session: Session, path: string): File['module'] {
  const dir = parentOf(path);
  const above = roleOf(path) === 'test' ? session.analysis.project.moduleAt(parentOf(dir)) : undefined;
  return above?.files.some((file) => file.path === path) ? session.moduleOf(above) : session.folderAt(dir);
}
