import type { Argv, Options } from 'yargs';
import type { Command } from './command.js';
import type { Flag, Flags } from './flags.js';

const WIDTH = 110;

const EXIT_STATUS = `Exit status:
  0  Done, or nothing to do
  1  Something needs a person; whatever could be rewritten safely was
  2  Bad usage or a failure; nothing was written`;

/** Reading flags takes only yargs's parser. The rest of it is slow to set up, so it is loaded when it is needed. */
async function describerOf(flags: Flags): Promise<Argv> {
  const { default: yargs } = await import('yargs');
  return yargs()
    .scriptName('tf-codemod')
    .locale('en')
    .help(false)
    .version(false)
    .options(Object.fromEntries([...flags].map(([name, flag]) => [name, optionOf(flag)])))
    .exitProcess(false);
}

function optionOf({ type, description, choices, default: fallback, required }: Flag): Options {
  const shown = `${description}${required ? ' (required)' : ''}`;
  const defaultDescription = fallback === undefined ? undefined : JSON.stringify(fallback);
  const option = { description: shown, defaultDescription, ...(choices && { choices }) };
  return type === 'boolean' ? { ...option, type } : { ...option, type: 'string', array: type === 'array' };
}

export async function overview(commands: ReadonlyMap<string, Command>): Promise<string> {
  const parser = await describerOf(new Map());
  parser.usage('Rewrites Terraform and OpenTofu code so that the plan stays empty.');
  for (const { usage, summary } of commands.values()) parser.command(usage, summary);
  return parser
    .option('help', { alias: 'h', description: 'After a command: show its flags' })
    .option('version', { description: 'Show the version' })
    .epilogue(EXIT_STATUS)
    .wrap(WIDTH)
    .getHelp();
}

export async function commandHelp(command: Command, args: readonly string[]): Promise<string> {
  const parser = await describerOf(await command.flags(args));
  return parser.usage(`$0 ${command.usage}\n\n${command.summary}`).epilogue(EXIT_STATUS).wrap(WIDTH).getHelp();
}

export async function printCompletionScript(print: (script: string) => void): Promise<void> {
  const parser = await describerOf(new Map());
  await parser.completion().parseAsync(['completion'], {}, (_error, _argv, script) => print(script));
}
