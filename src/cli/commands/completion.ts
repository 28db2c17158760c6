import { parseStrictly } from '../arguments.js';
import { BUILT_INS } from '../built-ins.js';
import { type Command, DONE } from '../command.js';
import { flagsOf } from '../flags.js';
import { printCompletionScript } from '../help.js';

const FLAGS = flagsOf();

export const completion: Command = {
  usage: 'completion',
  summary: 'Print the completion script for bash or zsh',
  flags: () => FLAGS,

  async run(args, { stdout }) {
    parseStrictly(args, FLAGS, completion.usage);
    await printCompletionScript((script) => stdout.print([script]));
    return DONE;
  },
};

/** What may stand in place of the last word. With no candidate, the shell completes paths. */
export async function candidatesFor(
  line: readonly string[],
  commands: ReadonlyMap<string, Command>,
): Promise<string[]> {
  const words = /(^|\/)tf-codemod(\.js)?$/.test(line[0] ?? '') ? line.slice(1) : line;
  const current = words.at(-1) ?? '';
  const [name, ...before] = words.slice(0, -1);
  const all = name === undefined ? [...commands.keys()] : await wordsAfter(name, commands.get(name), before, current);
  return all.filter((candidate) => candidate.startsWith(current));
}

async function wordsAfter(
  name: string,
  command: Command | undefined,
  before: readonly string[],
  current: string,
): Promise<readonly string[]> {
  // Only a built-in's name is passed on: pressing Tab must not run a user's code.
  const transforms = before.filter((word) => BUILT_INS.has(word));
  const flags = (await command?.flags(transforms)) ?? FLAGS;
  const previous = flags.get(before.at(-1)?.replace(/^--/, '') ?? '');
  if (previous && previous.type !== 'boolean') return previous.choices ?? [];
  if (current.startsWith('-')) return [...flags.keys(), 'help'].map((flag) => `--${flag}`);
  const isFirst = before.every((word) => word.startsWith('-'));
  return isFirst && ['apply', 'list'].includes(name) ? [...BUILT_INS.keys()] : [];
}
