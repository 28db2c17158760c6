import { parserOf } from './arguments.js';
import type { Command } from './command.js';

const WIDTH = 110;

const EXIT_STATUS = `Exit status:
  0  Done, or nothing to do
  1  Something needs a person; whatever could be rewritten safely was
  2  Bad usage or a failure; nothing was written`;

export function overview(commands: ReadonlyMap<string, Command>): Promise<string> {
  const parser = parserOf(new Map()).usage('Rewrites Terraform and OpenTofu code so that the plan stays empty.');
  for (const { usage, summary } of commands.values()) parser.command(usage, summary);
  return parser
    .option('help', { alias: 'h', description: 'After a command: show its flags' })
    .option('version', { description: 'Show the version' })
    .epilogue(EXIT_STATUS)
    .wrap(WIDTH)
    .getHelp();
}

export async function commandHelp(command: Command, args: readonly string[]): Promise<string> {
  const flags = await command.flags(args);
  const parser = parserOf(flags).usage(`$0 ${command.usage}\n\n${command.summary}`);
  return parser.epilogue(EXIT_STATUS).wrap(WIDTH).getHelp();
}
