import { readFileSync } from 'node:fs';
import fc from 'fast-check';

export const validFiles = JSON.parse(readFileSync(new URL('syntax.json', import.meta.url), 'utf8'))
  .filter(({ valid, text }) => valid && text !== '')
  .map(({ text }) => text);

/** A template literal whose holes are arbitraries. */
const code = (texts, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: texts }, ...values));
const list = (item, separator) => fc.array(item, { maxLength: 3 }).map((items) => items.join(separator));

export const COMMENT = /\/\*note\*\/|# note|\/\/ note/g;
const gap = fc.constantFrom(' ', ' ', '\t', ' /*note*/ ');
const lineBreak = fc.constantFrom('\n', '\r\n', ' # note\n', ' // note\r\n');
const anyGap = fc.oneof(gap, lineBreak);
const name = fc.constantFrom('a', 'each', 'b-c', '_', 'größe', '𠮷');
const operator = fc.constantFrom('||', '&&', '==', '!=', '<', '<=', '>', '>=', '+', '-', '*', '/', '%');
const text = fc.constantFrom('x', ' ', 'é😀', '\\n', '$${', '%%{', '$ ', '}');
const strip = fc.constantFrom('', '~');
const leaf = fc.oneof(name, fc.constantFrom('1', '2.5e3', 'true', 'null'));

export const { expression, body } = fc.letrec((tie) => {
  const e = tie('expression');
  const parts = list(tie('part'), '');
  const step = fc.oneof(code`.${name}`, code`[${anyGap}${e}]`, fc.constantFrom('[*]', '.*.a[0]', '.a.0 .b'));
  const nested = { maxDepth: 4, depthIdentifier: 'expression' };
  return {
    expression: fc.oneof(
      nested,
      leaf,
      code`${e}${gap}${operator}${gap}${e}`,
      code`${e}${gap}?${gap}${e}${gap}:${gap}${e}`,
      code`${fc.constantFrom('!', '-')}${e}`,
      code`${fc.oneof(name, code`(${e})`)}${step}${list(step, '')}`,
      code`(${anyGap}${e}${anyGap})`,
      code`[${anyGap}${list(e, ',\n')}${anyGap}]`,
      code`{${anyGap}${list(code`${e}${gap}=${gap}${e}${lineBreak}`, '')}}`,
      code`${fc.constantFrom('f', 'provider::p::f')}(${list(e, ', ')}${anyGap})`,
      code`[for ${name} in ${e}${anyGap}: ${e} if ${e}]`,
      code`{${anyGap}for k, v in ${e} : ${e} => ${e} ...}`,
      code`"${parts}"`,
      code`(<<${fc.constantFrom('', '-')}END\n  ${parts}\n   ${parts}\n  END\n)`,
    ),
    part: fc.oneof(
      nested,
      text,
      code`\${${strip}${e}${anyGap}${strip}}`,
      code`%{${strip} if ${e} }${parts}%{ else }${parts}%{ endif ${strip}}`,
      code`%{ for ${name} in ${e} }${parts}%{ endfor }`,
    ),
    body: fc.oneof(
      { maxDepth: 2 },
      code`x${gap}=${gap}${e}${lineBreak}y = ${e}${lineBreak}`,
      code`b "l" ${name}${gap}{${lineBreak}${tie('body')}}${lineBreak}c { x = ${e} }${lineBreak}`,
    ),
  };
});

const FRAGMENTS = [
  ...'"\\\n\r\t {}[]().,:?=!<>+-*/%$~#&|10e_é'.split(''),

  '${',
  '%{',
  '~}',
  '$${',
  '/*',
  '*/',
  '...',
  '=>',
  '::',
  '.*',
  '[*]',
  '\r\n',
  '<<E\n',
  '<<-E\n',
  '\nE\n',
  '\\u00e9',
  'for ',
  ' in ',
  ' if ',
  'null',
  '%{ if a }',
  '%{ else }',
  '%{ endif }',
  '%{ for a in b }',
  '%{ endfor }',
];

/** A valid file with a few characters cut, added or replaced. */
export const mutant = fc
  .tuple(
    fc.oneof(fc.constantFrom(...validFiles), body),
    fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(2), fc.constantFrom('', ...FRAGMENTS)), {
      minLength: 1,
      maxLength: 2,
    }),
  )
  .map(([file, edits]) => {
    const characters = Array.from(file);
    for (const [at, cut, added] of edits) characters.splice(at % (characters.length + 1), cut, added);
    return characters.join('');
  });
