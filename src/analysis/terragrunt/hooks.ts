// The variable files that a unit's hooks may write before Terraform reads them. No hook is run: its words, and the
// scripts that they name, are searched for the names of such files.
import { posix } from 'node:path';
import { blocksIn } from '../../model/body.js';
import { automaticVariableFiles } from '../../model/file-names.js';
import { resolvePath } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { ANY_TEXT, fitsOutline, outlinesOf } from '../../values/outlines.js';
import { elementOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { unreadSource, type ValueSource } from '../value-sources.js';
import type { TerragruntConfig } from './config.js';
import type { Settings } from './settings.js';

export interface Hook {
  /** Stands for what it writes. */
  readonly values: ValueSource;
  /** Whether it may write a file that Terraform loads without a flag. */
  readonly writesAutomaticFile: boolean;
  mayWrite(path: string): boolean;
}

const PREPARING = ['terragrunt-read-config', 'read-config', 'init-from-module', 'init'];

/** The commands at which each kind of hook runs before a plan reads its variables. */
const EARLY_COMMANDS = { before_hook: [...PREPARING, 'plan', 'apply'], after_hook: PREPARING };

const SCRIPT = /\.(sh|bash|zsh|py|rb|pl|[cm]?[jt]s|ps1|bat|cmd)$/;

/** These run commands that their own arguments do not show. */
const TASK_RUNNER = /^(g?make|just|task|rake|mage|npm|npx|yarn|pnpm)$/;

/** A file that follows this flag is only read, as by `tflint`. */
const VAR_FILE_FLAG = /--?var-file[=\s]+\S+/g;

const HINT =
  'Pass --pull-state or --state, or give the values that the hook writes with --var-file. If it writes no variable file, pass --trust-defaults.';

/** `dirs` are the folders whose files are copied to where the hooks run. */
export function hooksOf(settings: Settings, dirs: readonly string[]): Hook[] {
  const byName = new Map<string, Hook | undefined>();
  for (const { config } of settings.layers) {
    for (const terraform of config.evaluation.disk.options.trustDefaults ? [] : config.blocks('terraform')) {
      for (const [type, early] of Object.entries(EARLY_COMMANDS)) {
        for (const block of blocksIn(terraform, type)) {
          const name = `${type} "${block.labels[0]?.value ?? ''}"`;
          // A hook takes the place of an included one with its name.
          byName.set(name, runsAt(config, block, early) ? hookOf(config, block, name, dirs) : undefined);
        }
      }
    }
  }
  return [...byName.values()].filter((hook) => hook !== undefined);
}

function runsAt(config: TerragruntConfig, block: Block, commands: readonly string[]): boolean {
  const condition = config.setting('if', block)?.value;
  if (condition && textOf(condition) === 'false') return false;
  const listed = outlinesIn(config.setting('commands', block)?.value);
  return commands.some((command) => listed.some((outline) => fitsOutline(command, outline)));
}

/** All that a text, or each text of a list, could be. */
function outlinesIn(value: Value | undefined): string[] {
  if (!value) return [];
  const items = isSequence(value) ? value.elements : [elementOf(value) ?? value];
  return items.flatMap((item) => textOf(item) ?? outlinesOf(item));
}

/** A shell's expansions become `ANY_TEXT`. */
function wordsOf(text: string): string[] {
  return text
    .replace(/^\s*#.*/gm, '')
    .replace(VAR_FILE_FLAG, '')
    .replace(/\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\*/g, (found) =>
      found.startsWith('$(') ? `${found} ${ANY_TEXT}` : ANY_TEXT,
    )
    .replace(/["']/g, '')
    .split(/[\s,;:=<>|&()[\]`]+/);
}

function hookOf(config: TerragruntConfig, block: Block, name: string, dirs: readonly string[]): Hook {
  const { disk } = config.evaluation;
  const execute = outlinesIn(config.setting('execute', block)?.value);
  const [program = ''] = execute;
  const workingDirs = outlinesIn(config.setting('working_dir', block)?.value);
  const bases = dirs.flatMap((dir) => [dir, ...workingDirs.map((each) => resolvePath(dir, each))]);
  const words = new Set(wordsOf(execute.join(' ')));
  let isOutOfSight = program.endsWith(ANY_TEXT) || [...words].some((word) => TASK_RUNNER.test(word));

  const isOwnWord = new Set(words);
  // The set grows while it is walked, as one script may run another.
  for (const word of words) {
    const isScript = SCRIPT.test(word);
    if (!isScript && !(word === program && word.includes('/'))) continue;
    const path = word.replace(new RegExp(`^${ANY_TEXT}/`), '');
    const found = bases.flatMap((dir) => disk.locate(resolvePath(dir, path)) ?? []);
    if (found.length === 0 && isOwnWord.has(word) && (isScript || !word.startsWith('/'))) isOutOfSight = true;
    for (const file of found.filter((each) => isScript || disk.project.snapshot.skim(each).startsWith('#!'))) {
      if (!bases.includes(posix.dirname(file))) bases.push(posix.dirname(file));
      for (const inner of wordsOf(disk.project.snapshot.skim(file))) words.add(inner);
    }
  }

  const names = [...words].map((word) => posix.basename(word));
  const variableFiles = names.filter((each) => each.includes('.tfvars'));
  return {
    values: unreadSource(`a variable file of the ${name} in ${config.name}`, {
      place: config.placeOf(block),
      hint: HINT,
    }),
    writesAutomaticFile:
      isOutOfSight ||
      variableFiles.some((each) => each.includes(ANY_TEXT) || automaticVariableFiles([each]).length > 0),
    mayWrite(path) {
      const file = posix.basename(path);
      return isOutOfSight || names.includes(file) || variableFiles.some((outline) => fitsOutline(file, outline));
    },
  };
}
