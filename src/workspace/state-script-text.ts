import type { VariableFlag } from '../analysis/options.js';
import type { ImportCommand } from '../engine/imports/commands.js';
import type { Move } from '../engine/moves.js';
import { shellWord } from './shell-word.js';
import { STATE_CHECK } from './state-check.js';
import type { Telltale } from './telltales.js';

/** All that one environment's script needs to know. */
export interface StateScript {
  /** The deployment, as seen from the script's folder. */
  readonly name: string;
  /** The scripts of earlier runs for the same environment that are still there. */
  readonly earlier: readonly string[];
  readonly program: string;
  readonly isUnit: boolean;
  /** For a unit of a stack: the stack's folder from the script's, and the unit's from the stack's. */
  readonly stack?: { readonly dir: string; readonly unit: string } | undefined;
  readonly workspace: string | undefined;
  /** Where the workspace is not known: the names that would be another environment's. */
  readonly otherWorkspaces: readonly string[];
  readonly telltales: readonly Telltale[];
  readonly moves: readonly Move[];
  readonly imports: readonly ImportCommand[];
  /** For `import`, with paths from the deployment's folder. */
  readonly variableFlags: readonly VariableFlag[];
}

/** With every character escaped that a terminal or an editor would act on. */
function json(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff]/gu, escape);
}

/** Terragrunt runs Terraform in another folder, so a file needs its whole path. */
function flagOf(flag: VariableFlag): string {
  return 'file' in flag ? `-var-file="$PWD"/${shellWord(flag.file)}` : shellWord(`-var=${flag.assignment}`);
}

/** The body of the script's `steps` function. */
function stepLines({ telltales, moves, imports }: StateScript): string[] {
  const line = (...words: string[]): string => `  ${words.map(shellWord).join(' ')}`;
  return [
    ...telltales.map(({ address, path, value }) => line('refuse', address, json({ path, value }))),
    ...moves.map(({ from, to, witness }) => line('move', from, to, ...(witness ? [json(witness)] : []))),
    ...imports.map(({ to, id }) => `${line('adopt', to, json(id))} "$@"`),
  ];
}

/** The script lies in the unit's template, where nothing is deployed. */
function stackEntry({ stack }: StateScript): string {
  if (!stack) return '';
  const enter = (dir: string): string => `CDPATH='' cd -P -- ${shellWord(dir)}`;
  return `${enter(stack.dir)}\n"$tf" stack generate || stop 'Cannot generate the stack.'\n${enter(stack.unit)}\n\n`;
}

function workspaceCheck({ workspace, otherWorkspaces, isUnit }: StateScript): string {
  if (workspace === undefined && otherWorkspaces.length === 0) return '';
  // Terragrunt passes `workspace` on only through `run`, which its older releases lack.
  const show = isUnit ? '"$tf" run -- workspace show 2>/dev/null || "$tf" workspace show' : '"$tf" workspace show';
  const test =
    workspace === undefined
      ? `case $selected in ${otherWorkspaces.map(shellWord).join(' | ')}) stop "The workspace $selected is another environment's." ;; esac`
      : `workspace=${shellWord(workspace)}\n[ "$selected" = "$workspace" ] || stop "The workspace is $selected, and this script is for $workspace."`;
  return `selected=$(${show}) || stop "Cannot tell which workspace is selected."
selected=$(printf '%s\\n' "$selected" | tail -n 1 | tr -d '\\r')
${test}

`;
}

export function stateScriptText(script: StateScript): string {
  const { name, earlier, program, isUnit, variableFlags } = script;
  const header = [
    `Moves and imports in the state of ${name}.`,
    ...earlier.map((file) => `It comes after ${file}.`),
    'Run it with the new code in place, before the next apply there, and then delete it. It changes nothing unless',
    'the state is the one that it was made for. If it is cut short, run it again.',
    `It needs Node.js. TF_CODEMOD_TERRAFORM names another program than ${program}. Arguments are passed to import.`,
  ];
  return String.raw`#!/bin/sh
${header.map((line) => `# ${line.replace(/\p{Cc}/gu, '?')}`).join('\n')}
set -eu

# refuse ADDRESS VALUE: a state with this value is another environment's.
# move FROM TO [VALUE]: state mv, of an instance that must have this value.
# adopt TO ID: import. Parts of the id may be read from state.
steps() {
${stepLines(script).join('\n')}
}

tf=${'$'}{TF_CODEMOD_TERRAFORM:-${program}}
${isUnit ? 'export TG_TF_FORWARD_STDOUT=true\n' : ''}CDPATH='' cd -P -- "$(dirname -- "$0")"

stop() {
  printf '%s\n' "$*" 'Nothing was changed.' >&2
  exit 1
}

command -v node >/dev/null || stop 'This script checks the state with Node.js, which was not found.'
command -v "$tf" >/dev/null || stop "$tf was not found. Name the program in TF_CODEMOD_TERRAFORM."

${stackEntry(script)}${workspaceCheck(script)}check='${STATE_CHECK}'

state=$("$tf" state pull) || stop 'Cannot pull the state.'
pending=$(
  refuse() { printf 'refuse\t%s\t\t%s\n' "$1" "$2"; }
  move() { printf 'move\t%s\t%s\t%s\n' "$1" "$2" "${'$'}{3-}"; }
  adopt() { printf 'adopt\t%s\t\t%s\n' "$1" "$2"; }
  { steps && printf '\n%s\n' "$state"; } | node -e "$check"
) || stop 'Is this the right backend and workspace, and has the old code been applied there?'
eval "$pending"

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
refuse() { number=$((number + 1)); }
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
  "$tf" import ${['-input=false', ...variableFlags.map(flagOf)].join(' ')} "$@" "$to" "$id" >/dev/null || fail
}
steps "$@"
echo 'The state now fits the new code.'
`;
}
