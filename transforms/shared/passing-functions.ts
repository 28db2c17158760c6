import type { Expression } from 'tf-codemod';
import { ANY, FLAT, KEY, type Path, stepFor, withinElement, withinProperty } from './value-paths.js';

/** Where a call takes one part of its result from: arguments, each with the way to that part. */
type Passes = (args: readonly Expression[], path: Path) => [Expression | undefined, Path][];

const anyElement = (path: Path): Path => [ANY, ...withinElement(path)];

const first: Passes = ([value], path) => [[value, path]];
const each: Passes = (args, path) => args.map((value) => [value, path]);
const elementOfFirst: Passes = ([list], path) => [[list, anyElement(path)]];
const elementOfEach: Passes = (args, path) => args.map((list) => [list, anyElement(path)]);

const named = (names: string, passes: Passes): [string, Passes][] => names.split(' ').map((name) => [name, passes]);

/** The functions whose result is made of parts of their arguments, unchanged. */
export const PASSING_FUNCTIONS: ReadonlyMap<string, Passes> = new Map([
  ...named('tostring tolist tomap sensitive nonsensitive trimspace', first),
  ...named('try coalesce coalescelist merge', each),
  ...named('toset compact distinct sort reverse slice setsubtract setintersection', elementOfFirst),
  ...named('concat setunion', elementOfEach),
  ['list', (args, path) => args.map((value) => [value, withinElement(path)])],
  ['flatten', ([list], path) => [[list, [FLAT, ...path.slice(1)]]]],
  ['one', ([list], path) => [[list, [ANY, ...path]]]],
  ['values', ([map], path) => [[map, anyElement(path)]]],
  ['keys', ([map]) => [[map, [KEY]]]],
  // Ids joined into one string and split again are how older code passes a list, or the one id of an optional resource.
  ['join', ([, ...lists]) => lists.map((list) => [list, [ANY]])],
  ['split', ([, text]) => [[text, []]]],
  [
    'element',
    ([list, index], path) => {
      const step = stepFor(index);
      // The index wraps around, so it picks that very element only of a list that is long enough.
      const isWithin =
        list?.unwrapped.syntax.kind === 'tuple' && list.elements().length > Number(step) && Number(step) >= 0;
      return [[list, [isWithin || step === '0' ? step : ANY, ...path]]];
    },
  ],
  [
    'lookup',
    ([map, key, fallback], path) => [
      [map, [stepFor(key), ...path]],
      [fallback, path],
    ],
  ],
  [
    'zipmap',
    ([keys, values], path) => {
      const [step, rest] = withinProperty(path);
      return [[step === KEY ? keys : values, [ANY, ...rest]]];
    },
  ],
]);
