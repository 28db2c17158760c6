// The one table of what Terraform's functions keep of their arguments. Nothing may be assumed of a function that it lacks.
import type { AnyNode } from '../tree/node.js';

/** Which parts of the arguments are in the result, unchanged. */
export type Passing =
  /** The first argument, or any one of them, or for `merge` their entries under the same keys. */
  | 'first'
  | 'any'
  /** The elements of the first argument, or of all, perhaps at other positions. */
  | 'elements'
  | 'all-elements'
  /** The elements at any depth of nested lists. */
  | 'flattened'
  /** One element of the first argument, which the second picks. A third stands in where there is none. */
  | 'one-element'
  /** Each argument, as an element. */
  | 'arguments'
  /** The keys of a map, as elements. */
  | 'keys'
  /** The elements of the first argument as keys, and those of the second as their values. */
  | 'entries'
  /** Lists that hold one element of each argument, or some elements of the first. */
  | 'product'
  | 'chunks'
  /** Texts that are joined into one, or parted again. */
  | 'joined'
  | 'split';

/** The ways to give nothing: a collection with nothing in it, null or "", or an error. */
export type Absence = 'empty' | 'blank' | 'error';

export interface FunctionFacts {
  readonly passes?: Passing;
  /**
   * What becomes of the order of a list that it is given. `keeps`: the result has its elements in that order, or in one
   * that follows from it. `ignores`: any order gives the same result. `picks`: it takes elements by position.
   * `pairs`: it pairs them by position with those of another list. `prints`: it writes them into a text.
   */
  readonly order?: 'keeps' | 'ignores' | 'picks' | 'pairs' | 'prints';
  /** The elements that it leaves out: second copies, or those that a comparison with other sets rules out. */
  readonly omits?: 'repeats' | 'unmatched';
  /** The result has each element of its one collection under the same key or position. */
  readonly keepsKeys?: boolean;
  /** The arguments, or the elements of its list, that it passes over. */
  readonly skips?: Absence;
  readonly skipsElements?: Absence;
  /** It raises an error of its own if it passes over every argument. */
  readonly failsIfAllSkipped?: boolean;
  /** Its one collection gives an empty result if it is empty. */
  readonly keepsEmpty?: boolean;
  /** The kind of its result, where that does not depend on the arguments. A tuple counts as a list, and an object as a map. */
  readonly gives?: 'list' | 'set' | 'map' | 'string' | 'number' | 'bool';
  /** The kind of the elements that it makes. */
  readonly givesElements?: 'list' | 'string';
  /** `document`: it gives the content of a file, or encoded data. `edited`: it gives a text that it is given, altered. */
  readonly text?: 'document' | 'edited';
  /** It gives a list with each element of its one collection, or each key of a map, exactly once. */
  readonly listsAll?: boolean;
  /** What its main argument must be. `any-collection` never fails on a list, set or map that is not null. */
  readonly takes?: 'any-collection' | 'strings' | 'scalars';
  /** `keeps`: null gives null. `drops`: it leaves nulls out. `finds`: it may find one in data. Any other never gives null. */
  readonly nulls?: 'keeps' | 'drops' | 'finds';
  /** It reads only the size or the keys of a collection, or whether there is a value at all, and no element. */
  readonly readsNoElement?: boolean;
  /** It gives the properties of its second argument to a template, which may do anything with them. */
  readonly rendersTemplate?: boolean;
}

const KEEPS_ALL = { keepsKeys: true, keepsEmpty: true } as const;

const TABLE: [names: string, facts: FunctionFacts][] = [
  [
    'tolist',
    {
      passes: 'first',
      listsAll: true,
      order: 'keeps',
      ...KEEPS_ALL,
      gives: 'list',
      takes: 'any-collection',
      nulls: 'keeps',
    },
  ],
  ['tomap', { passes: 'first', ...KEEPS_ALL, gives: 'map', nulls: 'keeps' }],
  [
    'toset',
    {
      passes: 'elements',
      omits: 'repeats',
      order: 'ignores',
      keepsEmpty: true,
      gives: 'set',
      takes: 'any-collection',
      nulls: 'keeps',
    },
  ],
  ['tostring', { passes: 'first', gives: 'string', takes: 'scalars', nulls: 'keeps' }],
  ['tonumber', { gives: 'number', takes: 'scalars', nulls: 'keeps' }],
  ['tobool', { gives: 'bool', nulls: 'keeps' }],
  ['sensitive nonsensitive', { passes: 'first', order: 'keeps', ...KEEPS_ALL, nulls: 'keeps' }],
  ['try', { passes: 'any', skips: 'error', order: 'keeps', nulls: 'keeps' }],
  ['coalesce', { passes: 'any', skips: 'blank', failsIfAllSkipped: true, order: 'keeps', nulls: 'drops' }],
  ['coalescelist', { passes: 'any', skips: 'empty', failsIfAllSkipped: true, order: 'keeps', gives: 'list' }],
  ['merge', { passes: 'any', skips: 'empty', gives: 'map', takes: 'any-collection' }],

  ['concat', { passes: 'all-elements', skips: 'empty', order: 'keeps', gives: 'list', takes: 'any-collection' }],
  ['list', { passes: 'arguments', gives: 'list' }],
  [
    'distinct',
    { passes: 'elements', omits: 'repeats', order: 'keeps', keepsEmpty: true, gives: 'list', takes: 'any-collection' },
  ],
  [
    'compact',
    {
      passes: 'elements',
      order: 'keeps',
      keepsEmpty: true,
      gives: 'list',
      takes: 'strings',
      nulls: 'drops',
      skipsElements: 'blank',
    },
  ],
  ['reverse', { passes: 'elements', listsAll: true, order: 'keeps', keepsEmpty: true, gives: 'list' }],
  ['sort', { passes: 'elements', listsAll: true, order: 'ignores', keepsEmpty: true, gives: 'list', takes: 'strings' }],
  ['slice', { passes: 'elements', order: 'picks', gives: 'list' }],
  ['flatten', { passes: 'flattened', skipsElements: 'empty', order: 'keeps', keepsEmpty: true, gives: 'list' }],
  ['chunklist', { passes: 'chunks', order: 'keeps', gives: 'list', givesElements: 'list' }],
  // Of lists it gives a list in their order. Only if an argument is a set does it give a set.
  ['setproduct', { passes: 'product', order: 'keeps', givesElements: 'list' }],
  ['setunion', { passes: 'all-elements', omits: 'repeats', skips: 'empty', order: 'ignores', gives: 'set' }],
  ['setintersection setsubtract', { passes: 'elements', omits: 'unmatched', order: 'ignores', gives: 'set' }],
  ['matchkeys', { passes: 'elements', order: 'pairs', gives: 'list' }],
  ['range', { gives: 'list' }],
  ['fileset', { gives: 'set', givesElements: 'string', takes: 'scalars' }],

  ['values', { passes: 'elements', keepsEmpty: true, gives: 'list', takes: 'any-collection' }],
  [
    'keys',
    { passes: 'keys', listsAll: true, keepsEmpty: true, gives: 'list', takes: 'any-collection', readsNoElement: true },
  ],
  ['zipmap', { passes: 'entries', order: 'pairs', gives: 'map' }],

  ['element', { passes: 'one-element', order: 'picks', nulls: 'finds' }],
  ['lookup', { passes: 'one-element', nulls: 'finds' }],
  ['one', { passes: 'one-element', order: 'ignores', nulls: 'finds' }],
  ['index', { order: 'picks', gives: 'number' }],

  ['length', { order: 'ignores', gives: 'number', takes: 'any-collection', readsNoElement: true }],
  ['can issensitive', { order: 'ignores', gives: 'bool', readsNoElement: true }],
  ['contains alltrue anytrue', { order: 'ignores', gives: 'bool' }],
  ['sum min max', { order: 'ignores', gives: 'number' }],
  ['floor ceil abs', { gives: 'number' }],

  // Ids joined into one string and split again are how older code passes a list, or the one id of an optional resource.
  ['join', { passes: 'joined', skips: 'empty', order: 'prints', gives: 'string', takes: 'strings' }],
  ['split', { passes: 'split', gives: 'list', takes: 'scalars' }],
  ['formatlist', { order: 'pairs', gives: 'list', givesElements: 'string' }],
  ['format', { order: 'prints', gives: 'string', text: 'edited' }],
  ['jsonencode yamlencode', { order: 'prints', gives: 'string', text: 'document' }],
  ['templatefile templatestring', { order: 'prints', gives: 'string', text: 'document', rendersTemplate: true }],
  ['jsondecode yamldecode', { nulls: 'finds' }],
  ['trimspace', { passes: 'first', gives: 'string', takes: 'scalars', text: 'edited' }],
  ['trim trimprefix trimsuffix chomp replace indent', { gives: 'string', takes: 'scalars', text: 'edited' }],
  ['lower upper title substr', { gives: 'string', takes: 'scalars' }],
  ['file filebase64', { gives: 'string', takes: 'scalars', text: 'document' }],
  ['base64encode base64gzip', { order: 'prints', gives: 'string', takes: 'scalars', text: 'document' }],
  ['basename dirname filemd5 filesha1 filesha256 filebase64sha256', { gives: 'string', takes: 'scalars' }],
  ['cidrhost cidrnetmask cidrsubnet md5 sha1 sha256 sha512', { gives: 'string', takes: 'scalars' }],
  ['cidrsubnets', { gives: 'list', givesElements: 'string', takes: 'scalars' }],
  ['regexall', { gives: 'list', takes: 'scalars' }],
  ['regex', { takes: 'scalars' }],
  ['startswith endswith strcontains fileexists', { gives: 'bool', takes: 'scalars' }],
];

const FACTS = new Map(TABLE.flatMap(([names, facts]) => names.split(' ').map((name) => [name, facts] as const)));

const NO_FACTS: FunctionFacts = {};

/** What is known of the function that a node calls. Of any other node, nothing is. */
export function factsOf(node: AnyNode | undefined): FunctionFacts {
  return (node?.kind === 'call' && FACTS.get(node.name)) || NO_FACTS;
}

/** Whether it gives a list or a set that holds every element of its lists, and nothing else. */
export function keepsElements(node: AnyNode): boolean {
  const { passes, order, omits, skipsElements, gives } = factsOf(node);
  const passesElements =
    passes === 'first' || passes === 'elements' || passes === 'all-elements' || passes === 'flattened';
  const dropsNone = (order === 'keeps' || order === 'ignores') && omits !== 'unmatched' && skipsElements !== 'blank';
  return passesElements && dropsNone && (gives === 'list' || gives === 'set');
}
