import { suggestion, UsageError } from '../model/usage-error.js';
import { beforeDashes } from './arguments.js';
import { BUILT_INS } from './built-ins.js';
import { type Command, DONE, type ExitStatus, FAILED } from './command.js';
import { apply } from './commands/apply.js';
import { check } from './commands/check.js';
import { clean } from './commands/clean.js';
import { candidatesFor, completion } from './commands/completion.js';
import { list } from './commands/list.js';
import { moves } from './commands/moves.js';
import { undo } from './commands/undo.js';
import { upgrade } from './commands/upgrade.js';
import { verify } from './commands/verify.js';
import { commandHelp, overview } from './help.js';
import { ownVersion } from './own-package.js';
import { failureLines } from './reporters/failure.js';
import { type Streams, type Terminal, terminalOf } from './terminal.js';
import { WrittenFiles } from './written-files.js';

const COMMANDS = new Map<string, Command>(
  Object.entries({ apply, check, verify, upgrade, moves, clean, undo, list, completion }),
);

/** Runs one command line, and gives its exit status. */
export async function main(
  args: readonly string[],
  streams: Streams,
  written: WrittenFiles = new WrittenFiles(),
): Promise<ExitStatus> {
  const terminal = terminalOf(streams);
  try {
    return await dispatch(args, terminal, written);
  } catch (error) {
    terminal.progress.clear();
    terminal.stderr.print(failureLines(error, written, terminal.stderr.colors));
    return written.statusOfFailure;
  }
}

async function dispatch(
  [name, ...args]: readonly string[],
  terminal: Terminal,
  written: WrittenFiles,
): Promise<ExitStatus> {
  const answer = (lines: readonly string[]): ExitStatus => {
    terminal.stdout.print(lines);
    return DONE;
  };
  if (name === undefined) {
    terminal.stderr.print([await overview(COMMANDS)]);
    return FAILED;
  }
  if (name === '--version' || name === '-v') return answer([ownVersion()]);
  if (name === '--get-yargs-completions') return answer(await candidatesFor(args, COMMANDS));
  if (name === 'help' || isHelp(name)) {
    const [topic, ...rest] = args;
    return answer([await (topic === undefined ? overview(COMMANDS) : commandHelp(commandNamed(topic), rest))]);
  }
  const command = commandNamed(name);
  if (!beforeDashes(args).some(isHelp)) return command.run(args, terminal, written);
  const others = args.filter((arg) => !isHelp(arg));
  return answer([await commandHelp(command, others)]);
}

function isHelp(arg: string): boolean {
  return arg === '--help' || arg === '-h';
}

function commandNamed(name: string): Command {
  const command = COMMANDS.get(name);
  if (command) return command;
  const names = [...COMMANDS.keys()];
  if (name.startsWith('-')) throw new UsageError(`The command comes before ${name}: one of ${names.join(', ')}.`);
  const hint = BUILT_INS.has(name) ? ` Did you mean apply ${name}?` : suggestion(name, names);
  throw new UsageError(`There is no command ${name}.${hint || ` The commands are ${names.join(', ')}.`}`);
}
