import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { append, type Edit, insertAfter, insertBefore, remove, replace, take } from '../../src/edit/edits.js';
import { format } from '../../src/edit/format.js';
import { excerpt } from '../../src/edit/fragment.js';
import { hcl } from '../../src/edit/hcl.js';
import { EditConflict, resolve } from '../../src/edit/resolve.js';
import { applySplices } from '../../src/edit/splice.js';
import { tokensOf } from '../../src/edit/tokens.js';
import { Source } from '../../src/syntax/source.js';
import { walk } from '../../src/syntax/walk.js';
import { validFiles } from '../syntax/generators.js';
import { pathsIn } from './editing.js';

const BLOCKS = [
  '# lead\nr "a" { # head\n  count=2 # two\n\n  # why\n  n {\n    x = [a, b,c]\n    long   = f(1, /* in */ 2)\n  } # tail\n  n { y = 1 }\n}\n',
  's {\n\tl = [\n\t\t# first\n\t\ta, # one\n\n\t\tb\n\t\t# last\n\t]\n\to = { a = 1, b : -c }\n}\n',
  't {\n  h = <<-E\n    x ${f(y)}\n  E\n  l = [<<E\nz\nE\n  , 2]\n  o = {\n    a = <<E\nz\nE\n    b = "${x}-${y[0]}",\n  }\n}\n',
  'u {}\n',
  'v { a = [] } // line\n',
  'w {\n    c = (a # if\n      ? b[*].c\n      : {})\n    /* block\n  comment */\n    f = g(\n        a,\n        b,\n    )\n    e = [ a\n        , b ]\n}\n',
];
const EXPRESSIONS = ['n', 'p ? q : r', '[\n  1,\n]', '<<N\nnew\nN', 'n # new'];

const files = fc
  .tuple(fc.shuffledSubarray(BLOCKS, { minLength: 1, maxLength: 3 }), fc.constantFrom('', '\n'), fc.boolean())
  .map(([blocks, gap, final]) => (final ? blocks.join(gap) : blocks.join(gap).trimEnd()));
const choices = fc.array(fc.tuple(fc.nat(6), fc.nat(999), fc.nat(99)), { minLength: 1, maxLength: 4 });
type Choices = [number, number, number][];

/** Each choice is an operation, the node that it is for, and the new code. */
function editsOf(source: Source, picks: Choices) {
  const paths = pathsIn(source);
  const owns = (kind = '') => /^(file|block|tuple|object|call)$/.test(kind);
  const items = paths.filter((path) => owns(path.at(-2)?.kind));
  const values = paths.filter((path) =>
    /^(variable|tuple|object|call|conditional|template|number)$/.test(path.at(-1)!.kind),
  );
  return picks.flatMap(([operation, place, variant]): Edit[] => {
    const expression = EXPRESSIONS[variant % EXPRESSIONS.length]!;
    const entry = (kind: string) => {
      if (kind === 'tuple' || kind === 'call') return expression;
      return kind === 'object' || (variant % 2 && kind !== 'file')
        ? `k${place}_${operation}_${variant} = ${expression}`
        : 'new {\n  a = 1\n}';
    };
    const item = items[place % items.length]!;
    if (operation === 0) return [remove(source, item, { keepComments: true })];
    if (operation === 1) return [insertBefore(source, item, entry(item.at(-2)!.kind))];
    if (operation === 2) return [insertAfter(source, item, entry(item.at(-2)!.kind))];
    if (operation === 3) return [append(source, item.slice(0, -1), entry(item.at(-2)!.kind))];
    if (operation === 4) {
      const { edit, comments, body } = take(source, item);
      const moved = /^(block|attribute)$/.test(item.at(-1)!.kind);
      return moved ? [edit, append(source, [source.file], hcl`${comments}\nmoved {\n  ${body}\n}`)] : [edit];
    }
    const value = values[place % values.length];
    if (!value) return [];
    return [replace(source, value, operation === 5 ? expression : hcl`[${excerpt(source, value.at(-1)!)}, 1]`)];
  });
}

function apply(text: string, picks: Choices) {
  const source = new Source('main.tf', text);
  try {
    const { splices } = resolve(editsOf(source, picks));
    return { splices, after: applySplices(source, splices) };
  } catch (error) {
    fc.pre(!(error instanceof EditConflict && picks.length > 1));
    throw error;
  }
}

const numRuns = Number(process.env.PROPERTY_RUNS ?? 300);
const check = (holds: (text: string, picks: Choices) => void) =>
  fc.assert(fc.property(files, choices, holds), { seed: 7, numRuns });
const commentsOf = (text: string) =>
  new Source('main.tf', text).file.comments.map(({ start, end }) => text.slice(start, end));

test('the result parses, and has each comment', () => {
  check((text, picks) => {
    const { after } = apply(text, picks);
    assert.is(new Source('main.tf', after).error?.message, undefined, after);
    const kept = commentsOf(after);
    for (const comment of commentsOf(text)) assert.ok(kept.includes(comment), `${comment} is not in\n${after}`);
  });
});

test('blocks that no splice touches keep every byte', () => {
  check((text, picks) => {
    const { after, splices } = apply(text, picks);
    for (const { start, end } of new Source('main.tf', text).file.items) {
      if (!splices.some((splice) => splice.start < end && splice.end > start))
        assert.ok(after.includes(text.slice(start, end)), after);
    }
  });
});

test('tidy stays tidy, with no doubled blank lines', () => {
  check((text, picks) => {
    const { after } = apply(format(text), picks);
    assert.fixture(after, format(after));
    assert.not.match(after, /\n\n\n|\{\n\n|\n\n *\}/, after);
  });
});

test('the CRLF twin agrees', () => {
  check((text, picks) => {
    fc.pre(text.includes('\n'));
    assert.fixture(
      apply(text.replaceAll('\n', '\r\n'), picks).after,
      apply(text, picks).after.replaceAll('\n', '\r\n'),
    );
  });
});

test('tokens start and end where the parser has nodes and comments, with only spacing between them', () => {
  for (const text of [...BLOCKS, ...validFiles]) {
    const tokens = tokensOf(text);
    const between = [...tokens, { start: text.length }].map(({ start }, i) => text.slice(tokens[i - 1]?.end, start));
    assert.match(between.join(''), /^\uFEFF?[ \t]*$/);

    const [starts, ends] = [new Set(tokens.map(({ start }) => start)), new Set(tokens.map(({ end }) => end))];
    const { file } = new Source('main.tf', text);
    const spans = [...file.comments];
    for (const item of file.items) walk(item, (node) => void spans.push(node));
    assert.equal(
      spans.filter(({ start, end }) => !starts.has(start) || !ends.has(end)),
      [],
    );
  }
});

test.run();
