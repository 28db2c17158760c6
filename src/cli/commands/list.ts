import { parseStrictly } from '../arguments.js';
import { BUILT_INS, builtIn } from '../built-ins.js';
import { type Command, DONE } from '../command.js';
import { flagsOf, JSON_FLAG } from '../flags.js';
import { manualPage } from '../own-package.js';
import { printableJson } from '../printable.js';
import { pageLines } from '../reporters/page.js';
import { withSettings } from '../settings.js';

const FLAGS = flagsOf({ json: JSON_FLAG });

export const list: Command = {
  usage: 'list [transform]',
  summary: "List the transforms, or print one's page",
  flags: () => FLAGS,

  async run(args, { stdout }) {
    const given = withSettings(parseStrictly(args, FLAGS, list.usage), FLAGS);
    const [wanted] = given.words;
    const transforms = wanted === undefined ? [...BUILT_INS.values()] : [builtIn(wanted)];
    const entries = transforms.map(({ definition: { name, summary } }) => ({ name, summary }));
    if (given.values.get('json')) stdout.write(printableJson({ transforms: entries }));
    else if (wanted !== undefined) stdout.print(pageLines(manualPage(wanted), stdout.colors));
    else {
      const width = Math.max(...entries.map(({ name }) => name.length));
      stdout.print(entries.map(({ name, summary }) => `${stdout.colors.bold(name.padEnd(width))}  ${summary}`));
    }
    return DONE;
  },
};
