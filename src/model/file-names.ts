import { parentOf } from './paths.js';

/** Terraform passes over hidden files, which editors leave behind. */
export function isConfiguration(name: string): boolean {
  return /^[^.].*\.(tf|tofu)(\.json)?$/.test(name);
}

/** Whether only OpenTofu reads a configuration file. */
export function isTofuFile(name: string): boolean {
  return /\.tofu(\.json)?$/.test(name);
}

/** The name of a configuration file with `.tofu` for `.tf`, or the other way round. */
export function twinOf(name: string): string {
  return name.replace(/\.(tf|tofu)(?=(\.json)?$)/, (ending) => (ending === '.tf' ? '.tofu' : '.tf'));
}

export function isOverride(name: string): boolean {
  return /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);
}

export function isTest(name: string): boolean {
  return /^[^.].*\.(tf|tofu)test\.(hcl|json)$/.test(name);
}

/** The files that a test's `mock_provider` takes from its `source`. */
export function isMock(name: string): boolean {
  return /^[^.].*\.(tf|tofu)mock\.(hcl|json)$/.test(name);
}

/** What a published module asks of its callers, and what a root has done of that. */
export const RECORD_FILE = 'tf-codemod-upgrades.hcl';
export const DONE_UPGRADES_FILE = 'tf-codemod-upgraded.hcl';

/** Any `.hcl` file but our own and a hidden one, as the lock file and the settings of tools are. */
export function isHclFile(name: string): boolean {
  return (
    /^[^.].*\.hcl$/s.test(name) && !name.endsWith('.lock.hcl') && name !== RECORD_FILE && name !== DONE_UPGRADES_FILE
  );
}

export function isVariableFile(name: string): boolean {
  return /\.tfvars(\.json)?$/.test(name);
}

const SAMPLE = /^(examples?|samples?)$/;
const TEMPLATE = /^(templates?|tmpl|tpl|dist|skel|skeleton)$/;
const GENERIC = /^(terraform|tf|tfvars|vars|variables|values|inputs?|config|settings|env|environment|my|)$/;

/**
 * Whether a name says that a variable file is there to be copied, as `terraform.example.tfvars`, `dev-sample.tfvars` and
 * `prod.tfvars.dist` do. `sample-app.tfvars` and `launch-template.tfvars` do not.
 */
export function isSampleVariableFile(name: string): boolean {
  if (!name.includes('tfvars') || automaticVariableFiles([name]).length > 0) return false;
  const parts = name
    .toLowerCase()
    .replace(/example\.(com|org|net)\b/, 'domain')
    .split('.');
  return parts.some((part) => {
    const words = part.split(/[-_]/).filter((word) => !GENERIC.test(word));
    return SAMPLE.test(words.at(-1) ?? '') || (words.length === 1 && TEMPLATE.test(words[0] as string));
  });
}

export function isSampleFolder(name: string): boolean {
  return SAMPLE.test(name) || /^_?templates?$/.test(name);
}

/** Of these names, the variable files that Terraform loads without a flag, in the order that it loads them. */
export function automaticVariableFiles(names: readonly string[]): string[] {
  return [
    ...['terraform.tfvars', 'terraform.tfvars.json'].filter((name) => names.includes(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)).sort(),
  ];
}

export const IMPORTS_STEM = 'tf-codemod-imports';
const IMPORTS_FILE = new RegExp(String.raw`(^|/)${IMPORTS_STEM}(-\d+)?\.tf$`);

/** Whether a path is that of a file of imports that we wrote. It has a number where the plain name was taken. */
export function isImportsFile(path: string): boolean {
  return IMPORTS_FILE.test(path);
}

/** Where a published module gives its callers the ids of what they must import. It stays, unlike a file of imports. */
export const IMPORT_IDS_FILE = 'tf-codemod-import-ids.tf';

/** Whether a path is that of a file to which we add moves. */
export function isMovesFile(path: string): boolean {
  return /(^|\/)moved(-\d+)?\.tf$/.test(path);
}

export const UNDO_STEM = 'tf-codemod-undo';

/** Whether a path is that of a file which `undo` wrote. */
export function isUndoFile(path: string): boolean {
  return /(^|\/)tf-codemod-undo(-unit)?\.tf$/.test(path);
}

export function isStateScript(path: string): boolean {
  return /(^|\/)tf-codemod-state-[^/]+\.sh$/.test(path);
}

export function isTerragruntFile(name: string): boolean {
  return name === 'terragrunt.hcl' || name === 'terragrunt.hcl.json';
}

/** The file in which a Terragrunt stack declares its units, and the folder that it generates them in. */
export const STACK_FILE = 'terragrunt.stack.hcl';
export const STACK_FOLDER = '.terragrunt-stack';

/** The files that a stack writes beside each unit's own. */
export const VALUES_FILE = 'terragrunt.values.hcl';
export const AUTO_INCLUDE_FILE = 'terragrunt.autoinclude.hcl';

/** Terragrunt writes this at the top of each source that it has fetched. */
export const SOURCE_VERSION_FILE = '.terragrunt-source-version';

/** The files in which a Terraform Stack declares its components. */
export function isComponentFile(name: string): boolean {
  return /\.tf(component|stack)\.(hcl|json)$/.test(name);
}

/** Folders of downloaded or generated code. */
export function isSkippedFolder(name: string): boolean {
  return /^(\.git|\.terraform|\.terragrunt-cache|\.terragrunt-stack|node_modules)$/.test(name);
}

/** The folder that a file belongs to. What `init` installs, and the state of a workspace, are their root's. */
export function folderOfFile(path: string): string {
  return /^(.+?)\/(?:\.terraform|\.terragrunt-cache|terraform\.tfstate\.d)\//.exec(path)?.[1] ?? parentOf(path);
}

/** Whether Terraform or Terragrunt may read a file for its name alone. Emacs puts `.#` before the name of a file that it has open. */
export function isTerraformInput(name: string): boolean {
  const kinds = [isConfiguration, isTest, isMock, isVariableFile, isTerragruntFile, isComponentFile];
  const terragrunt = [STACK_FILE, VALUES_FILE, AUTO_INCLUDE_FILE];
  return !name.startsWith('.#') && (kinds.some((isOfKind) => isOfKind(name)) || terragrunt.includes(name));
}

/** Whether a file shows that Terraform has run in its folder. */
export function isRunTrace(name: string): boolean {
  return name === '.terraform.lock.hcl' || /^[^.].*\.tfstate$/.test(name);
}

/** The lock, the journal and the copies that are there while we write. */
export function isOwnLeftover(name: string): boolean {
  return name.startsWith('.tf-codemod-');
}

/** Whether a file holds nothing but imports, their ids and their lookups, and can be deleted once those are applied. */
export function servesOnlyImports(path: string): boolean {
  return isImportsFile(path) || path.endsWith(`/${IMPORT_IDS_FILE}`);
}
