import { createHash } from 'node:crypto';
import { foldedForScripts } from '../../analysis/normalised-attributes.js';
import type { ImportCommand, Move, Witness } from '../../tree/state-changes.js';
import type { Fingerprint } from './environment-fingerprints.js';
import { shellWord } from '../shell-word.js';
import { STATE_CHECK } from './state-check.js';

export const SCRIPT_PREFIX = 'tf-codemod-state-';

/** The second line of each script. The scripts of release 0.1.0 have none, and are format 1. */
export const FORMAT_NUMBER = 2;
const FORMAT = `tf-codemod state script, format ${FORMAT_NUMBER}`;

export const LAST_LINE = "echo 'The state now fits the new code.'";

/** All that one environment's script needs to know. */
export interface StateScript {
  /** The deployment, as seen from the script's folder. */
  readonly name: string;
  /** The word in its file's name, which is also the answer when it asks. */
  readonly label: string;
  /** The scripts of earlier runs for the same environment that are still there. */
  readonly earlier: readonly string[];
  readonly program: string;
  readonly isUnit: boolean;
  /** For a unit of a stack: the stack's folder from the script's, and the unit's from the stack's. */
  readonly stack?: { readonly dir: string; readonly unit: string } | undefined;
  readonly workspace: string | undefined;
  /** Present where the workspace is not known, and other environments share the folder. */
  readonly fingerprint: Fingerprint | undefined;
  /** The name that a workspace for this environment would have. */
  readonly likelyWorkspace: string;
  /** The path of its variable file, before and after that name. */
  readonly aroundLabel: readonly [string, string] | undefined;
  readonly moves: readonly Move[];
  readonly imports: readonly ImportCommand[];
  /** Resources to take out of state, at the addresses that the moves lead to. */
  readonly forgets?: readonly string[] | undefined;
  /** For `import`, with paths from the deployment's folder. */
  readonly variableFiles: readonly string[];
  /** The variables that `import` needs, and that no file gives. */
  readonly variablesToSupply: readonly string[];
}

/** With every character escaped that a terminal or an editor would act on. */
function json(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff]/gu, escape);
}

/** Terragrunt runs Terraform in another folder, so a file needs its whole path. */
function flagOf(file: string): string {
  return `-var-file="$PWD"/${shellWord(file)}`;
}

function sha256(...parts: readonly string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex');
}

/** It is made from what the script spells out anyway, so that the same migration always gives the same script. */
function saltOf({ name, moves, imports }: StateScript): string {
  const addresses = [...moves.map(({ from, to }) => `${from} ${to}`), ...imports.map(({ to }) => to)];
  return sha256(FORMAT, name, addresses.join('\n')).slice(0, 32);
}

/** A value as `holds` in the check expects it: the hashes of the forms in which state may have it. */
function hashed(salt: string, { path, value, within }: Witness): string {
  const forms = new Set([value, foldedForScripts(value)]);
  return json({ path, within, hashes: Array.from(forms, (text) => sha256(salt, path.join('.'), text).slice(0, 16)) });
}

/** The body of the script's `steps` function. */
function stepLines({ fingerprint, moves, imports, forgets = [] }: StateScript, salt: string): string[] {
  const line = (...words: string[]): string => `  ${words.map(shellWord).join(' ')}`;
  return [
    ...(fingerprint?.expected ?? []).map((argument) => line('expect', argument.address, hashed(salt, argument))),
    ...moves.map(({ from, to, witness }) => line('move', from, to, ...(witness ? [hashed(salt, witness)] : []))),
    ...imports.map(({ to, id }) => `${line('adopt', to, json(id))} "$@"`),
    ...forgets.map((address) => line('forget', address)),
  ];
}

/** The script lies in the unit's template, where nothing is deployed. */
function stackEntry({ stack }: StateScript): string {
  if (!stack) return '';
  const enter = (dir: string): string => `CDPATH='' cd -P -- ${shellWord(dir)}`;
  return `${enter(stack.dir)}\n"$tf" stack generate || stop 'Cannot generate the stack.'\n${enter(stack.unit)}\n\n`;
}

/** A workspace is named after another environment if that name has a script, or a variable file beside this one's. */
function siblingWorkspaceCheck({ likelyWorkspace, aroundLabel }: StateScript): string {
  const file = aroundLabel?.map((part) => part && shellWord(part)).join('"$selected"');
  const tests = [`[ -e "$here/${SCRIPT_PREFIX}$selected.sh" ]`, ...(file ? [`[ -e ./${file} ]`] : [])];
  return `case $selected in
  default) ;;
  ${shellWord(likelyWorkspace)}) is_ambiguous= ;;
  *) if ${tests.join(' || ')}; then stop "The workspace $selected is another environment's."; fi ;;
esac`;
}

/** The value of a flag outranks every file, so one from the environment is passed on as a flag. */
function suppliedVariables({ variablesToSupply }: StateScript): string {
  if (variablesToSupply.length === 0) return '';
  return `for name in ${variablesToSupply.map(shellWord).join(' ')}; do
  case " $*" in *" -var=$name="* | *" -var $name="*) continue ;; esac
  value=$(printenv "TF_VAR_$name") || stop "The imports need var.$name. Set TF_VAR_$name, or pass -var to this script."
  set -- "-var=$name=$value" "$@"
done

`;
}

function workspaceCheck(script: StateScript): string {
  const { workspace, fingerprint, isUnit } = script;
  if (workspace === undefined && !fingerprint) return '';
  // Terragrunt passes `workspace` on only through `run`, which its older releases lack.
  const show = isUnit ? '"$tf" run -- workspace show 2>/dev/null || "$tf" workspace show' : '"$tf" workspace show';
  const test =
    workspace === undefined
      ? siblingWorkspaceCheck(script)
      : `workspace=${shellWord(workspace)}\n[ "$selected" = "$workspace" ] || stop "The workspace is $selected, and this script is for $workspace."`;
  return `selected=$(${show}) || stop "Cannot tell which workspace is selected."
selected=$(printf '%s\\n' "$selected" | tail -n 1 | tr -d '\\r')
${test}

`;
}

export function stateScriptText(script: StateScript): string {
  const { name, label, earlier, program, isUnit, fingerprint, variableFiles } = script;
  const salt = saltOf(script);
  const header = [
    FORMAT,
    `Moves and imports in the state of ${name}.`,
    ...earlier.map((file) => `It comes after ${file}.`),
    'Run it with the new code in place, before the next apply there, and then delete it. It changes nothing unless',
    'the state is the one that it was made for. If it is cut short, run it again.',
    `It needs Node.js. TF_CODEMOD_TERRAFORM names another program than ${program}. Arguments are passed to import.`,
    ...(fingerprint
      ? [`If it is in doubt about the state, it asks. TF_CODEMOD_CONFIRM=${label} gives the answer.`]
      : []),
  ];
  return String.raw`#!/bin/sh
${header.map((line) => `# ${line.replace(/\p{Cc}/gu, '?')}`).join('\n')}
set -eu

# expect ADDRESS HASH: the state of this environment has a value with this salted hash.
# move FROM TO [HASH]: state mv, of an instance that must have such a value.
# adopt TO ID: import. Parts of the id may be read from state.
# forget ADDRESS: state rm, which destroys nothing.
steps() {
${stepLines(script, salt).join('\n')}
}

label=${shellWord(label)}
salt=${salt}
is_ambiguous=${fingerprint?.isAmbiguous ? 'yes' : ''}
tf=${'$'}{TF_CODEMOD_TERRAFORM:-${program}}
${isUnit ? 'export TG_TF_FORWARD_STDOUT=true\n' : ''}CDPATH='' cd -P -- "$(dirname -- "$0")"
here=$PWD

stop() {
  printf '%s\n' "$*" 'Nothing was changed.' >&2
  exit 1
}

command -v node >/dev/null || stop 'This script checks the state with Node.js, which was not found.'
command -v "$tf" >/dev/null || stop "$tf was not found. Name the program in TF_CODEMOD_TERRAFORM."

${suppliedVariables(script)}${stackEntry(script)}${workspaceCheck(script)}check='${STATE_CHECK}'

state=$("$tf" state pull) || stop 'Cannot pull the state.'
pending=$(
  expect() { printf 'expect\t%s\t\t%s\n' "$1" "$2"; }
  move() { printf 'move\t%s\t%s\t%s\n' "$1" "$2" "${'$'}{3-}"; }
  adopt() { printf 'adopt\t%s\t\t%s\n' "$1" "$2"; }
  forget() { printf 'forget\t%s\t\t\n' "$1"; }
  { steps && printf '\n%s\n' "$state"; } | node -e "$check" "$salt"
) || stop 'Is this the right backend and workspace, and has the old code been applied there?'
eval "$pending"

# The check has set doubt if the state lacks an expected value, and has_work unless every step is done.
if [ -z "$doubt" ] && [ -n "$is_ambiguous" ] && [ -n "$has_work" ]; then
  doubt='Nothing in the state tells this environment from the others.'
fi
answer=${'$'}{TF_CODEMOD_CONFIRM-}
if [ -n "$doubt" ] && [ -z "$answer" ] && [ -t 0 ]; then
  printf '%s\nIf you are sure that this is the state of %s, type that name: ' "$doubt" "$label" >&2
  read -r answer || answer=
fi
[ -z "$doubt" ] || [ "$answer" = "$label" ] ||
  stop "$doubt If you are sure that this is the state of $label, run again with TF_CODEMOD_CONFIRM=$label."

# The check has set step_N for each step: to nothing if it is done, and for an import to its id.
number=0
is_pending() {
  number=$((number + 1))
  eval "id=\$step_$number"
  [ -n "$id" ]
}
fail() {
  echo 'The steps before this one are done. Put the cause right, and run this script again.' >&2
  exit 1
}
expect() { number=$((number + 1)); }
move() {
  is_pending || return 0
  printf 'Moving %s to %s\n' "$1" "$2"
  "$tf" state mv "$1" "$2" >/dev/null || fail
}
adopt() {
  is_pending || return 0
  to=$1
  shift 2
  printf 'Importing %s\n' "$to"
  "$tf" import ${['-input=false', ...variableFiles.map(flagOf)].join(' ')} "$@" "$to" "$id" >/dev/null || fail
}
forget() {
  is_pending || return 0
  printf 'Forgetting %s\n' "$1"
  "$tf" state rm "$1" >/dev/null || fail
}
steps "$@"
${LAST_LINE}
`;
}
